"""`labkit mark`: the marking page. Python decides all; the script only sends keys and shows."""
