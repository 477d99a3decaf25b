"""Lesson 02: Hebb's rule."""
