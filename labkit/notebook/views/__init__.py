"""The panels and plots that work with any data set."""
