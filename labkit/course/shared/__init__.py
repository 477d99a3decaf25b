"""What several lessons draw or check."""
