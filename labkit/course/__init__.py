"""The lessons' content: a folder for each."""
