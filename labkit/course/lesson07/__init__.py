"""Lesson 07: generalisation."""
