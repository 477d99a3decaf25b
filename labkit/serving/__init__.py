"""The server extension's part for a course folder: its settings, and the course on a hub."""
