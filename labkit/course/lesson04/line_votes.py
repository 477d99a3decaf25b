"""Two computing layers: each hidden unit votes for a half-plane, and the output counts votes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from labkit.core.neuron import Array
from labkit.course.lesson04.convex_pieces import (
    Cells,
    cut_plane,
    nearest_line,
    polygon_layer,
    shade,
)
from labkit.course.lesson04.regions import RegionDemo, headline
from labkit.course.shared.dragging import nudged, travel
from labkit.course.shared.kit import Knob, Stroke, Values, readout, text, write

ROOMY = 0.2  # a cell this wide and high has room for its number


def _lines(values: Values) -> Array:
    """The hidden layer's weights: a column for each side of the regular polygon."""
    return polygon_layer(values["lines"], values["distance"], degrees=values["turn"])


class Demo(RegionDemo):
    key = "line_votes"
    title = "lesson04.votes_title"
    knobs = (
        Knob("lines", "settings.hidden", 3, low=1, high=8),
        Knob("needed", "lesson04.needed", 3, low=1, high=8),
        Knob("distance", "lesson04.distance", 0.4, low=-0.6, high=0.9, step=0.05),
        Knob("turn", "lesson04.turn", 0, low=0, high=360, step=5),
    )
    presets = {
        "lesson04.half_plane": {"lines": 1, "needed": 1},
        "lesson04.octagon": {"lines": 8, "needed": 8, "distance": 0.7},
        "lesson04.star": {"lines": 5, "needed": 4, "distance": 0.3},
        "lesson04.wedges": {"lines": 3, "needed": 2, "distance": -0.2},
    }
    hint = "lesson04.votes_hint"

    def hidden_knobs(self, values: Values) -> list[str]:
        return ["turn"]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the nearest line with the pointer. All lines share its distance from the origin."""
        lines = _lines(values)
        inwards = lines[1:, nearest_line(lines, stroke.points[0])]
        return nudged(self.knobs, values, distance=-float(inwards @ travel(stroke)))

    def compute(self, values: Values) -> Iterator[Cells]:
        """Cut the plane by a network whose output fires where enough hidden units do."""
        bias = 0.5 - values["needed"]
        output = np.vstack([bias, np.ones((values["lines"], 1))])
        yield cut_plane([_lines(values), output])

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        """Shade the region where the output fires, and write the votes in each cell with room."""
        plane, sidebar = axes
        centres, hidden, _ = result.outputs
        shade(plane, result, strength=0.5)
        roomy = [np.ptp(polygon, axis=0).min() > ROOMY for polygon in result.polygons]
        write(
            plane, centres[roomy], [f"{votes:.0f}" for votes in hidden[roomy].sum(axis=1)], size=11
        )
        needs = text("lesson04.needs_votes", needed=values["needed"], lines=values["lines"])
        readout(sidebar, headline(result), [needs, text("lesson04.numbers_are_votes")])

    def working(self, values: Values, result: Cells) -> list[str]:
        """The output's formula: a step of the hidden units' votes, less its threshold."""
        votes = " + ".join(f"O_{{{j}}}" for j in range(3, 3 + values["lines"]))
        return [f"O = step({votes} − {values['needed'] - 0.5})"]
