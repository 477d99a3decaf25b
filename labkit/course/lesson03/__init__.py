"""Lesson 03: the perceptron."""
