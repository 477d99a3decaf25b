"""Samples drawn by the network's outputs, so that where one lies is exactly how it is decided."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Wedge

from labkit.core.neuron import ACTIVATIONS, Array, decide
from labkit.messages import text
from labkit.messages.wording import short
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import FAINT, GREY
from labkit.training.settings import Settings

ANGLES = (90, 210, 330)
CORNERS = np.column_stack([np.cos(np.radians(ANGLES)), np.sin(np.radians(ANGLES))])
REACH = 1.12  # of the picture from its centre, where the outputs' range reaches 1
MOST_SPREAD = 200  # samples; more have no room to stand side by side
SPACING = 1.2  # between samples that are moved apart, in markers' widths
NOWHERE = -1  # in place of a region


class OutputPicture:
    """A picture of the samples, each placed by the network's outputs for it.

    Two classes lie along one axis, cut in the middle. Three lie at Σ O_j · c_j, where the c_j are
    the corners of a triangle, whose three sectors are the decisions. With more, the own class's
    output is drawn against the largest other, and the diagonal parts right from wrong.
    """

    def __init__(self, classes: Sequence[str], settings: Settings) -> None:
        self.classes, self.single = [short(name, 12) for name in classes], settings.single_output
        self.activation = ACTIVATIONS[settings.output_activation]
        low, high = self.activation.low, self.activation.high
        plain = self.single or len(classes) > 3  # the axes show outputs, not their differences
        self.centre = (low + high) / 2 if plain else 0.0
        self.radius = (high - low) / 2 if plain else high - low

    def frame(self, ax: Axes) -> None:
        """Draw the axes, and shade the region of each decision."""
        low, high = (self.centre + side * REACH * self.radius for side in (-1, 1))
        ticks = [self.centre + side * self.radius for side in (-1, 0, 1)]
        ax.set(xlim=(low, high), ylim=(low, high), xticks=ticks, title=text("plots.decisions"))
        border: Any = {"edgecolor": GREY, "linewidth": 0.6}
        if len(self.classes) == 2:
            for k, side in enumerate([low, high]):
                ax.axvspan(side, self.centre, facecolor=plots.tint(plots.colour(k)), **border)
            lead = text("plots.lead", first=self.classes[0], second=self.classes[1])
            ax.set(xlabel=text("plots.output") if self.single else lead)
            ax.set(ylim=(-0.05, 1.05), yticks=[], ylabel=text("plots.sample"))
        elif len(self.classes) == 3:
            for k, angle in enumerate(ANGLES):
                looks = border | {"facecolor": plots.tint(plots.colour(k))}
                ax.add_patch(Wedge((0, 0), 0.99 * high, angle - 60, angle + 60, **looks))
            ax.set(aspect="equal", xticks=[], yticks=[], xlabel=text("plots.corners"))
            ax.set_frame_on(False)
        else:
            ax.fill([low, high, low], [low, high, high], facecolor=FAINT, **border)
            ax.set(yticks=ticks, xlabel=text("plots.own_output"), ylabel=text("plots.other_output"))

    def places(self, outputs: Array, y: Any) -> Array:
        """Where each sample lies in the picture.

        A linear output can leave the picture. It is then drawn in, along its line to the centre.
        """
        if len(self.classes) == 2:
            points = outputs if self.single else np.diff(outputs)
        elif len(self.classes) == 3:
            points = outputs @ CORNERS
        else:
            own = np.equal.outer(y, range(len(self.classes)))
            points = np.column_stack([outputs[own], np.where(own, -np.inf, outputs).max(axis=1)])
        offsets = points - self.centre
        norm = 2 if len(self.classes) == 3 else np.inf  # the picture is round, or else square
        far = np.linalg.norm(offsets, norm, axis=1, keepdims=True)
        points = self.centre + offsets / np.maximum(far / self.radius, 1)
        if len(self.classes) == 2:
            return np.column_stack([points, np.linspace(0, 1, len(points))])
        return points

    def draw(self, ax: Axes, outputs: Array, y: Any) -> None:
        """Draw the samples, with a ring around each wrong one. A row of NaN is not drawn."""
        with np.errstate(all="ignore"):
            places = self.places(outputs, y)
        decided = decide(outputs, self.activation)
        size = 6 if len(y) <= 60 else 4
        if len(y) <= MOST_SPREAD:
            regions = decided if len(self.classes) <= 3 else decided != y
            places = self._spread_out(ax, places, regions, SPACING * size)
        plots.samples(ax, places, y, decided != y, size)

    def _spread_out(self, ax: Axes, places: Array, regions: Any, spacing: float) -> Array:
        """Move each sample to the nearest free site of a honeycomb, within its own region.

        Trained outputs put many samples on one spot, where they would pass for one.
        """
        sites = _honeycomb(ax, spacing)
        site_regions = self._regions(sites)
        # Pixels as complex numbers x + iy, so that `abs` gives distances.
        on_screen = ax.transData.transform(sites) @ (1, 1j)
        wanted = ax.transData.transform(places) @ (1, 1j)
        spread = places.copy()
        for region in np.unique(regions):
            (rows,) = np.nonzero((regions == region) & np.isfinite(wanted))
            (own,) = np.nonzero(site_regions == region)
            distances = np.abs(wanted[rows, None] - on_screen[own])
            for k, row in enumerate(rows[: len(own)]):
                nearest = distances[k].argmin()
                distances[:, nearest] = np.inf  # it is taken
                spread[row] = sites[own[nearest]]
        return spread

    def _regions(self, points: Array) -> Any:
        """The class decided at each point or, with more than three, whether it is wrong.

        Points on a border or beyond the picture are NOWHERE.
        """
        offsets = (points - self.centre) / self.radius
        if len(self.classes) == 2:
            scores = np.outer(offsets[:, 0], (-0.5, 0.5))
        elif len(self.classes) == 3:
            scores = offsets @ CORNERS.T
        else:
            scores = offsets
        second, best = np.sort(scores, axis=1)[:, -2:].T
        is_clear = best - second > 0.04
        if len(self.classes) == 3:
            is_clear &= np.linalg.norm(offsets, axis=1) < REACH - 0.05
        return np.where(is_clear, scores.argmax(axis=1), NOWHERE)


def _honeycomb(ax: Axes, spacing: float) -> Array:
    """Sites that fill the axes, `spacing` points apart, in the data's coordinates."""
    step = spacing * ax.figure.dpi / 72
    left, bottom, right, top = ax.bbox.padded(-step / 2).extents
    x, y = np.meshgrid(np.arange(left, right - step / 2, step), np.arange(bottom, top, 0.87 * step))
    x[1::2] += step / 2
    return ax.transData.inverted().transform(np.column_stack([x.ravel(), y.ravel()]))
