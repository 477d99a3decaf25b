"""Three computing layers: lines make two polygons, and the output combines the polygons."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array, net
from labkit.course.lesson04.convex_pieces import (
    Cells,
    cut_plane,
    polygon_layer,
    shade,
    threshold_pass,
)
from labkit.course.lesson04.regions import RegionDemo, headline
from labkit.course.shared.dragging import nudged, travel
from labkit.course.shared.kit import (
    INK,
    NEGATIVE,
    Knob,
    Shapes,
    Stroke,
    Values,
    factor,
    plots,
    readout,
    text,
    write,
)

COLOURS = {"a": INK, "b": NEGATIVE}
CASES = {  # the outputs of A and B
    "lesson04.in_a": (1, 0),
    "lesson04.in_b": (0, 1),
    "lesson04.in_both": (1, 1),
    "lesson04.in_neither": (0, 0),
}


def _polygon_knobs(which: str, sides: int, centre: float) -> tuple[Knob, ...]:
    """The sliders of polygon "a" or "b": its sides, its size, and its centre's x₁ and x₂."""
    return (
        Knob(f"sides_{which}", f"lesson04.sides_{which}", sides, low=3, high=6),
        Knob(f"size_{which}", f"lesson04.size_{which}", 0.3, low=0.1, high=0.9, step=0.05),
        Knob(f"centre_{which}", f"lesson04.centre_{which}", centre, low=-0.8, high=0.8, step=0.05),
        Knob(f"level_{which}", f"lesson04.level_{which}", 0.0, low=-0.8, high=0.8, step=0.05),
    )


def _sides(values: Values, which: str) -> Array:
    """The first layer's units for polygon "a" or "b"."""
    centre = values[f"centre_{which}"], values[f"level_{which}"]
    return polygon_layer(values[f"sides_{which}"], values[f"size_{which}"], centre)


def _corners(sides: Array) -> Array:
    """A polygon's corners, where the line of each unit in `sides` meets its neighbour's."""
    units = sides.T
    corners = []
    for k in range(len(units)):
        neighbours = units[[k, k - 1]]
        biases, weights = neighbours[:, 0], neighbours[:, 1:]
        corners.append(np.linalg.solve(weights, -biases))  # where both net inputs are 0
    return np.array(corners)


class Demo(RegionDemo):
    key = "two_polygons"
    title = "lesson04.polygons_title"
    knobs = (
        *_polygon_knobs("a", sides=4, centre=-0.6),
        *_polygon_knobs("b", sides=3, centre=0.5),
        Knob("weight_a", "lesson04.weight_a", 1, low=-1, high=1),
        Knob("weight_b", "lesson04.weight_b", 1, low=-1, high=1),
        Knob("theta", "lesson04.xor_out_theta", 0.5, low=-1.5, high=1.5),
    )
    presets = {
        "lesson04.notch": {
            "sides_b": 4,
            "centre_a": -0.1,
            "centre_b": 0.4,
            "size_a": 0.6,
            "weight_b": -1,
        },
        "lesson04.ring": {
            "sides_a": 6,
            "size_a": 0.8,
            "centre_a": 0.0,
            "weight_b": -1,
            "sides_b": 6,
            "size_b": 0.4,
            "centre_b": 0.0,
        },
        "lesson04.overlap": {"size_a": 0.6, "centre_a": -0.3, "centre_b": 0.3, "theta": 1.5},
    }
    hint = "lesson04.polygons_hint"

    def hidden_knobs(self, values: Values) -> list[str]:
        return [f"{part}_{which}" for part in ("sides", "centre", "level") for which in "ab"]

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """Move the polygon under the pointer: the smaller if both are, the nearer if neither is."""
        # The distance from the pointer to a polygon's nearest side, which is negative outside.
        depths = {which: net(stroke.points[0], _sides(values, which)).min() for which in "ab"}
        if min(depths.values()) >= 0:
            held = "a" if values["size_a"] < values["size_b"] else "b"
        else:
            held = "a" if depths["a"] > depths["b"] else "b"
        right, up = travel(stroke)
        return nudged(self.knobs, values, **{f"centre_{held}": right, f"level_{held}": up})

    def compute(self, values: Values) -> Iterator[Cells]:
        """Cut the plane by a network of lines, an AND unit for each polygon, and one output."""
        lines = np.hstack([_sides(values, "a"), _sides(values, "b")])
        side_counts = np.array([values["sides_a"], values["sides_b"]])
        # An AND unit has weight 1 from its own polygon's lines, and needs all of them to fire.
        own_lines = np.repeat(np.eye(2), side_counts, axis=0)
        ands = np.vstack([0.5 - side_counts, own_lines])
        output = np.array([[-values["theta"]], [values["weight_a"]], [values["weight_b"]]])
        yield cut_plane([lines, ands, output])

    def frame(self, figure: Figure, values: Values, result: Cells) -> Any:
        _, sidebar = axes = super().frame(figure, values, result)
        plots.footnote(sidebar, [text("lesson04.lines_are"), text("lesson04.polygons_are")])
        return axes

    def draw(self, axes: Any, values: Values, result: Cells) -> None:
        """Shade where the output fires, outline both polygons, and list the output's four cases."""
        plane, sidebar = axes
        shade(plane, result, strength=0.5)
        for which, colour in COLOURS.items():
            corners = _corners(_sides(values, which))
            outline = np.vstack([corners, corners[:2]])  # overlapping, so that no corner is open
            Shapes([outline], edges=colour, widths=2).onto(plane)
            above = corners[:, 0].mean(), corners[:, 1].max() + 0.1
            write(plane, [np.clip(above, -1.1, 1.1)], [which.upper()], size=14, color=colour)
        _, outputs = threshold_pass(list(CASES.values()), result.weights[-1:])  # the last layer
        cases = [text(key, output=int(o)) for key, o in zip(CASES, outputs.flat, strict=True)]
        readout(sidebar, headline(result), cases)

    def working(self, values: Values, result: Cells) -> list[str]:
        """The output's formula, in terms of the two polygons' units A and B."""
        a, b, theta = (factor(values[name], "g") for name in ("weight_a", "weight_b", "theta"))
        return [f"O = step({a} × A + {b} × B − {theta})"]
