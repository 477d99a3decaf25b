"""Directions, turns and paths in the plane. Angles are in radians, anticlockwise."""

import numpy as np

from labkit.core.neuron import Array

UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])  # its corners, in order


def direction(angle: float) -> Array:
    """The unit vector at this angle from the x₁ axis."""
    return np.array([np.cos(angle), np.sin(angle)])


def angle_of(vector: Array) -> float:
    """The angle from the x₁ axis to the vector."""
    return np.arctan2(vector[1], vector[0])


def perpendicular(vector: Array) -> Array:
    """The vector turned anticlockwise by a right angle."""
    return np.array([-vector[1], vector[0]])


def rotated(points: Array, angle: float) -> Array:
    """One point, or rows of points, turned about the origin by the angle."""
    new_x_axis = direction(angle)
    return points @ np.array([new_x_axis, perpendicular(new_x_axis)])


def distances_along(path: Array) -> Array:
    """For each point of a path, the length of the path up to that point."""
    segment_lengths = np.hypot(*np.diff(path, axis=0).T)
    return np.append(0, segment_lengths.cumsum())


def points_along(path: Array, distances: Array) -> Array:
    """The points that lie at these distances from a path's start, measured along the path."""
    known = distances_along(path)
    x, y = path.T
    return np.column_stack([np.interp(distances, known, x), np.interp(distances, known, y)])
