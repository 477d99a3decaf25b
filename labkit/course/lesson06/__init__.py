"""Lesson 06: the hyperparameters."""
