"""A training as a student examines it: its learning curve, its hidden outputs and its weights."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.clinic.cases import RINGS, is_cured
from labkit.course.clinic.causes import HEALTHY
from labkit.course.shared.kit import GREY, INK, Run, number, plots, text

ERRORS = (0.002, 1.0)  # the limits of the learning curve's E axis
WEIGHT_TICKS = (-100, -30, -10, -3, -1, 0, 1, 3, 10, 30, 100)
HEAVIEST = 120  # a larger weight is drawn at the edge
PLANE = 1.4  # a square shows x₁ and x₂ this far on either side of 0
GRID = 48  # points along each side of a square
COLUMNS = 4  # more squares than this in a row are drawn smaller
BEFORE, AFTER = 1.7, 0.5  # the heights of the two rows' centres, in widths of a column
TITLE_SIZE = 11


class Views(NamedTuple):
    curve: Axes
    nodes: Axes
    weights: Axes


def frame(figure: Figure, epochs: int) -> Views:
    """Set up the axes of the learning curve, of the hidden nodes' maps and of the weights."""
    views = Views(*figure.subplots(1, 3, width_ratios=[2.6, 4.7, 1.15]))
    plots.curve_frame(views.curve, 1.3 * epochs, ERRORS)
    plots.goal_line(views.curve, HEALTHY.epsilon)
    _nodes_frame(views.nodes)
    _weights_frame(views.weights)
    for ax in views:
        ax.title.set_fontsize(TITLE_SIZE)
    return views


def _nodes_frame(ax: Axes) -> None:
    """Set up two rows for the hidden nodes' maps: before training, and after it."""
    ax.set(xlim=(0, COLUMNS), ylim=(0, 2.45), aspect="equal", xticks=[], yticks=[])
    ax.set_title(text("clinic.nodes"))
    ax.set_xlabel(text("clinic.nodes_key"), linespacing=1.5)
    ax.spines[:].set_visible(False)
    for height, label in [(BEFORE, "clinic.before"), (AFTER, "clinic.after")]:
        ax.text(COLUMNS / 2, height + 0.52, text(label), ha="center", size=10)


def _weights_frame(ax: Axes) -> None:
    """Set up the axes in which each weight runs from its first value to its last."""
    ax.set_yscale("asinh", linear_width=1)
    ax.set_yticks(WEIGHT_TICKS, [number(tick) for tick in WEIGHT_TICKS])
    ax.set_yticks([], minor=True)
    ax.set_xticks([0, 1], [text("clinic.start"), text("clinic.end")], size=10)
    ax.set(xlim=(-0.15, 1.15), ylim=(-1.2 * HEAVIEST, 1.2 * HEAVIEST))
    ax.set(title=text("clinic.weights"), xlabel=text("clinic.weights_key"))
    ax.grid(axis="y")


def draw(views: Views, run: Run, untreated: Run) -> None:
    """Draw the run's curve, hidden nodes and weights, with the curve of `untreated` to compare."""
    plots.learning_curve(views.curve, *run.curve(), color=plots.colour(0), lw=1.8)
    if run.settings != untreated.settings:  # on top, since a longer run follows the same path
        plots.learning_curve(views.curve, *untreated.curve(), color=INK, ls=":", lw=1)
    _draw_nodes(views.nodes, replace(run, weights=run.initial_weights), BEFORE)
    _draw_nodes(views.nodes, run, AFTER)
    _draw_weights(views.weights, run)
    if not run.running:
        _draw_verdict(views.curve, run)


def _draw_verdict(ax: Axes, run: Run) -> None:
    """Write over the learning curve whether the run is cured."""
    key = "clinic.verdict_cured" if is_cured(run) else "clinic.verdict_failed"
    ax.text(0.5, 0.99, text(key), transform=ax.transAxes, ha="center", va="top", size=16)


def _draw_nodes(ax: Axes, run: Run, height: float) -> None:
    """A row of squares. Each is the input plane, shaded by one hidden node's output."""
    line = np.linspace(-PLANE, PLANE, GRID)
    points = np.stack(np.meshgrid(line, line), axis=-1).reshape(-1, 2)
    outputs = run.activations(points)[1].T.reshape(-1, GRID, GRID)
    pitch = min(1, COLUMNS / len(outputs))
    half = 0.47 * pitch
    corners = half * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)])
    for j, output in enumerate(outputs):
        x = COLUMNS / 2 + pitch * (j - (len(outputs) - 1) / 2)
        extent = (x - half, x + half, height - half, height + half)
        ax.imshow(
            output, "Blues", vmin=0, vmax=1, extent=extent, origin="lower", interpolation="bilinear"
        )
        centre = np.array([x, height])
        ax.add_line(Line2D(*(centre + corners).T, color=GREY, lw=0.8))
        plots.samples(ax, centre + RINGS.X * half / PLANE, RINGS.y, size=3.6 * pitch)


def _draw_weights(ax: Axes, run: Run) -> None:
    """A line for each weight of the hidden layer, from its first value to its last."""
    ends = np.column_stack([run.initial_weights[0].ravel(), run.weights[0].ravel()])
    ends = ends.clip(-HEAVIEST, HEAVIEST)
    lines = [[(0, first), (1, last)] for first, last in ends]
    ax.add_collection(LineCollection(lines, colors=plots.colour(0), linewidths=1.2))
    ax.add_line(Line2D(np.tile([0, 1], len(ends)), ends.ravel(), ls="", marker=".", color=INK))
