"""Lesson 05 still imports these names from here."""

from labkit.messages.numbers import factor, number, products

__all__ = ["factor", "number", "products"]
