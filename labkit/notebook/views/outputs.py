"""Samples drawn by the network's outputs, so that where one lies is exactly how it is decided."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Wedge

from labkit.core.neuron import ACTIVATIONS, Array, decide
from labkit.messages import text
from labkit.messages.wording import short
from labkit.notebook.panels.canvas import FAINT, GREY
from labkit.notebook.views import plots
from labkit.training.settings import Settings

ANGLES = (90, 210, 330)
CORNERS = np.column_stack([np.cos(np.radians(ANGLES)), np.sin(np.radians(ANGLES))])
REACH = 1.12  # of the picture from its centre, where the outputs' range reaches 1
PILE = 0.025  # of the picture's width: rings that are closer cannot be told apart
MOST_COUNTED = 30  # among more rings the counts would only hide them


class OutputPicture:
    """Two classes: along one axis, cut in the middle. Three: at Σ O_j · c_j, where the c_j are the
    corners of a triangle, whose three sectors are the decisions. More: the own class's output
    against the largest other, with the diagonal between right and wrong."""

    def __init__(self, classes: Sequence[str], settings: Settings) -> None:
        self.classes, self.single = [short(name, 12) for name in classes], settings.single_output
        self.activation = ACTIVATIONS[settings.output_activation]
        low, high = self.activation.low, self.activation.high
        plain = self.single or len(classes) > 3  # the axes show outputs, not their differences
        self.centre = (low + high) / 2 if plain else 0.0
        self.radius = (high - low) / 2 if plain else high - low

    def frame(self, ax: Axes) -> None:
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
        """A linear output can leave the picture. It is drawn in, along its line to the centre."""
        if len(self.classes) == 2:
            points = outputs if self.single else np.diff(outputs)
        elif len(self.classes) == 3:
            points = outputs @ CORNERS
        else:
            own = np.equal.outer(y, range(len(self.classes)))
            points = np.column_stack([outputs[own], np.where(own, -np.inf, outputs).max(axis=1)])
        offsets = points - self.centre
        far = np.linalg.norm(offsets, 2 if len(self.classes) == 3 else np.inf, 1, keepdims=True)
        points = self.centre + offsets / np.maximum(far / self.radius, 1)
        if len(self.classes) == 2:
            return np.column_stack([points, np.linspace(0, 1, len(points))])
        return points

    def draw(self, ax: Axes, outputs: Array, y: Any) -> None:
        """A row of NaN is not drawn."""
        with np.errstate(all="ignore"):
            places = self.places(outputs, y)
        wrong = decide(outputs, self.activation) != y
        plots.samples(ax, places, y, wrong, size=6 if len(y) < 100 else 4)
        if np.sum(wrong) <= MOST_COUNTED:
            _count_piles(ax, places[wrong])


def _count_piles(ax: Axes, places: Array) -> None:
    """Saturated outputs put several samples on one spot, where their rings would pass for one."""
    span = np.ptp([ax.get_xlim(), ax.get_ylim()], axis=1)
    left, piles = places[np.isfinite(places).all(axis=1)], {}
    while len(left):
        near = np.linalg.norm((left - left[0]) / span, axis=1) < PILE
        if near.sum() > 1:
            piles[tuple(left[0] + (0.09, 0) * span)] = f"×{near.sum()}"
        left = left[~near]
    plots.write(ax, list(piles), list(piles.values()))
