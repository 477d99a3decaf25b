"""Lesson 05 still imports this name from here."""

from matplotlib.axes import Axes

from labkit.course.shared.neuron import plane_frame


def square_frame(ax: Axes, title: str, window: tuple[float, float], labels=("x₁", "x₂")) -> None:
    plane_frame(ax, *window, title, labels=labels)
