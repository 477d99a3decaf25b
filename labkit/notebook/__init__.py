"""What any labkit notebook runs on. It knows no lesson."""
