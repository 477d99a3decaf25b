"""Lesson 05 still imports this name from here."""

from labkit.training.progress import paced

__all__ = ["paced"]
