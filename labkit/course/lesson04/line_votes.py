"""Two computing layers: each hidden unit votes for a half-plane, and the output counts votes."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.course.lesson04.cells import WINDOW, Cells, cut_plane, polygon_layer, shade
from labkit.course.lesson04.regions import RegionDemo
from labkit.course.shared.boundaries import plane_frame
from labkit.messages import text
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views.plots import write
from labkit.training.knob import Knob

ROOMY = 0.2  # a cell this wide and high has room for its number


class Demo(RegionDemo):
    key = "line_votes"
    title = "lesson04.votes_title"
    knobs = (
        Knob("lines", "settings.hidden", 3, 1, 8),
        Knob("needed", "lesson04.needed", 3, 1, 8),
        Knob("distance", "lesson04.distance", 0.4, -0.6, 0.9, 0.05),
        Knob("turn", "lesson04.turn", 0, 0, 360, 5),
    )
    presets = {
        "lesson04.half_plane": {"lines": 1, "needed": 1},
        "lesson04.octagon": {"lines": 8, "needed": 8, "distance": 0.7},
        "lesson04.star": {"lines": 5, "needed": 4, "distance": 0.3},
        "lesson04.wedges": {"lines": 3, "needed": 2, "distance": -0.2},
    }

    def compute(self, values: Values) -> Iterator[Cells]:
        hidden = polygon_layer(values["lines"], values["distance"], degrees=values["turn"])
        output = np.vstack([0.5 - values["needed"], np.ones((values["lines"], 1))])
        yield cut_plane([hidden, output])

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        axes = figure.subplots(1, 3)
        plane_frame(axes[0], *WINDOW, text("lesson04.one_vote"))
        plane_frame(axes[1], *WINDOW, text("lesson04.all_votes"))
        plane_frame(axes[2], *WINDOW, text("lesson04.output_fires"))
        return axes

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        centres, hidden, output = result.outputs
        votes = hidden.sum(axis=1)
        shade(axes[0], result, 0.3 * hidden[:, 0])
        shade(axes[1], result, 0.6 * (votes / values["lines"]) ** 2)
        roomy = [np.ptp(polygon, axis=0).min() > ROOMY for polygon in result.polygons]
        write(axes[1], centres[roomy], [f"{count:.0f}" for count in votes[roomy]])
        shade(axes[2], result, 0.6 * output[:, 0])

    def working(self, values: Values, result: Cells) -> list[str]:
        votes = " + ".join(f"O_{{{j}}}" for j in range(3, 3 + values["lines"]))
        return [f"O = step({votes} − {values['needed'] - 0.5})"]
