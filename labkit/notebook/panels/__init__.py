"""Plots and panels."""
