"""Lesson 04: multilayer networks."""
