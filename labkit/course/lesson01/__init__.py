"""Lesson 01: the neuron."""
