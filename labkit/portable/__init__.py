"""The portable folder for Windows: building its zip, and running from it."""
