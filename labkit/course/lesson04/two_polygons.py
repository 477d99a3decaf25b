"""Three computing layers: lines make two polygons, and the output combines the polygons."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.course.lesson04.cells import WINDOW, Cells, cut_plane, polygon_layer, shade
from labkit.course.lesson04.regions import RegionDemo
from labkit.course.shared.boundaries import plane_frame
from labkit.messages import text
from labkit.messages.numbers import factor
from labkit.notebook.panels.experiment import Values
from labkit.notebook.views.network import network, network_frame
from labkit.notebook.views.plots import write
from labkit.training.knob import Knob


def _polygon_knobs(which: str, sides: int, centre: float) -> tuple[Knob, ...]:
    return (
        Knob(f"sides_{which}", f"lesson04.sides_{which}", sides, 3, 6),
        Knob(f"size_{which}", f"lesson04.size_{which}", 0.3, 0.1, 0.9, 0.05),
        Knob(f"centre_{which}", f"lesson04.centre_{which}", centre, -0.8, 0.8, 0.05),
    )


class Demo(RegionDemo):
    key = "two_polygons"
    title = "lesson04.polygons_title"
    knobs = (
        *_polygon_knobs("a", 4, -0.6),
        *_polygon_knobs("b", 3, 0.5),
        Knob("weight_a", "lesson04.weight_a", 1, -1, 1),
        Knob("weight_b", "lesson04.weight_b", 1, -1, 1),
        Knob("theta", "lesson04.xor_out_theta", 0.5, -1.5, 1.5),
    )
    presets = {
        "lesson04.notch": {"sides_b": 4, "centre_a": -0.1, "centre_b": 0.4, "size_a": 0.6}
        | {"weight_b": -1},
        "lesson04.ring": {"sides_a": 6, "size_a": 0.8, "centre_a": 0.0, "weight_b": -1}
        | {"sides_b": 6, "size_b": 0.4, "centre_b": 0.0},
        "lesson04.overlap": {"size_a": 0.6, "centre_a": -0.3, "centre_b": 0.3, "theta": 1.5},
    }
    size = (9.2, 2.3)

    def compute(self, values: Values) -> Iterator[Cells]:
        a, b = (
            polygon_layer(*(values[f"{part}_{which}"] for part in ("sides", "size", "centre")))
            for which in "ab"
        )
        sides = np.array([values["sides_a"], values["sides_b"]])
        ands = np.vstack([0.5 - sides, np.repeat(np.eye(2), sides, axis=0)])
        output = np.array([[-values["theta"]], [values["weight_a"]], [values["weight_b"]]])
        yield cut_plane([np.hstack([a, b]), ands, output])

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        axes = figure.subplots(1, 4, width_ratios=(1.15, 1, 1, 1))
        network_frame(axes[0])
        plane_frame(axes[1], *WINDOW, text("lesson04.unit_fires", unit="A"))
        plane_frame(axes[2], *WINDOW, text("lesson04.unit_fires", unit="B"))
        plane_frame(axes[3], *WINDOW, text("lesson04.output_fires"))
        return axes

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        network(axes[0], [5 * w for w in result.weights])  # the same network, in bolder lines
        write(axes[0], [(2 / 3, 0.69), (2 / 3, 0.31)], ["A", "B"], 10)
        first, ands, _ = result.weights
        for ax, unit in zip(axes[1:3], ands.T, strict=True):
            own = unit[1:] > 0
            alone = cut_plane([first[:, own], unit[np.append(True, own), None]])
            shade(ax, alone, 0.5 * alone.outputs[-1][:, 0])
        shade(axes[3], result, 0.6 * result.outputs[-1][:, 0])

    def working(self, values: Values, result: Cells) -> list[str]:
        a, b, theta = (factor(values[name], "g") for name in ("weight_a", "weight_b", "theta"))
        return [f"O = step({a} × A + {b} × B − {theta})"]
