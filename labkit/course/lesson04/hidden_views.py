"""A trained network with a map of the plane for every hidden unit."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from labkit.course.shared.two_classes import classes_frame, draw_classes
from labkit.datasets.generators import circles, spirals
from labkit.messages import text
from labkit.notebook.panels.canvas import COLOURS, INK
from labkit.notebook.panels.experiment import SEED, Experiment, Values
from labkit.notebook.views import plots
from labkit.notebook.views.training import TrainingView
from labkit.training.knob import Knob
from labkit.training.problem import activations_for
from labkit.training.run import Run
from labkit.training.settings import KNOBS, Settings
from labkit.training.trainer import train_steps

DATA = {"circles": circles(120), "spirals": spirals(120)}
BASE = Settings(alpha=0.8, epsilon=0.002, activation="tanh", single_output=True, standardize=False)
WINDOW = (-1.3, 1.3)
MOST, SIDE, GAP = 8, 40, 6  # maps in a row; pixels along a map, and between two
HALF = SIDE / (SIDE + GAP) / 2
SHADES = LinearSegmentedColormap.from_list("signal", [COLOURS[6], "#f4f4f4", COLOURS[2]])


class Demo(TrainingView):
    key = "hidden_views"
    title = "lesson04.views_title"
    size = (9.2, 3.3)
    shown = Experiment.shown

    def __init__(self) -> None:
        self.knobs = [
            Knob("data", "views.data", "circles", choices={d: f"lesson04.{d}" for d in DATA}),
            Knob("first", "lesson04.first_hidden", 4, 1, MOST),
            Knob("second", "lesson04.second_hidden", 0, 0, MOST),
            replace(KNOBS["eta"], default=0.03),
            replace(KNOBS["max_epochs"], default=3000),
            SEED,
        ]
        self.presets = {
            "lesson04.too_few": {"first": 2},
            "lesson04.spirals_flat": {"data": "spirals", "first": 8},
            "lesson04.spirals_deep": {"data": "spirals", "first": 5, "second": 5},
        }

    def compute(self, values: Values) -> Iterator[Run]:
        hidden = [nodes for nodes in (values["first"], values["second"]) if nodes]
        changes = {name: values[name] for name in ("eta", "max_epochs", "seed")}
        return train_steps(DATA[values["data"]], BASE.replace(hidden=hidden, **changes))

    def layout(self, values: Values, result: Any) -> None:
        return None

    def frame(self, figure: Figure, values: Values, result: Run) -> Any:
        maps, plane = figure.subplots(1, 2, width_ratios=(2.1, 1))
        maps.set(xlim=(-1.3, MOST), ylim=(3.15, -0.55), title=text("lesson04.unit_maps"))
        maps.set_axis_off()
        classes_frame(figure, plane, WINDOW)
        return maps, plane

    def draw(self, axes: Any, values: Values, result: Run) -> None:
        maps, plane = axes
        side = np.linspace(*WINDOW, SIDE)
        layers = result.activations(np.stack(np.meshgrid(side, -side), axis=-1).reshape(-1, 2))
        rows = [_row(maps, layer, y) for layer, y in zip(layers[1:-1], (0, 1.65), strict=False)]
        names = [text("lesson04.row_first"), text("lesson04.row_second")][: len(rows)]
        plots.write(maps, [(-0.7, row[0, 1]) for row in rows], names, 9)
        plots.write(maps, [(-0.7, 2.9)], [text("shared.output_layer")], 9)
        rows.append(np.array([[MOST / 2, 2.9 + HALF]]))
        for w, above, below in zip(result.weights[1:], rows, rows[1:], strict=False):
            edge = np.array([0, HALF])
            pairs = [(a + edge, b - edge) for a in above for b in below]
            links = np.nan_to_num(w[1:]).ravel()
            colours = [plots.POSITIVE if link >= 0 else plots.NEGATIVE for link in links]
            widths = 0.2 + 2 * np.tanh(np.abs(links) / 5)
            maps.add_collection(LineCollection(pairs, colors=colours, linewidths=widths, alpha=0.7))
        maps.plot(MOST / 2, 2.9, "o", ms=15, mfc="white", mec=INK, zorder=3)
        plots.write(maps, [(MOST / 2, 2.9)], ["O"], 9)
        data, functions = DATA[values["data"]], activations_for(result.settings)
        draw_classes(plane, data.X, np.asarray(data.y), result.weights, functions)

    def describe(self, values: Values, result: Run) -> str:
        facts = {"network": result.notation, "epochs": result.epochs, "error": result.error}
        facts |= {"wrong": result.wrong, "n": len(result.data), "goal": BASE.epsilon}
        return text("lesson04.views_state", **facts)


def _row(ax: Axes, outputs: Any, y: float) -> Any:
    """Draw a layer's maps as one image, which is quicker than one each. Return their centres."""
    count = outputs.shape[1]
    tiles = SHADES((outputs.T.reshape(count, SIDE, SIDE) + 1) / 2, bytes=True)
    strip = np.hstack(list(np.pad(tiles, ((0, 0), (0, 0), (GAP // 2, GAP // 2), (0, 0)))))
    left = (MOST - count) / 2
    extent = (left, left + count, y + HALF, y - HALF)
    ax.imshow(strip, extent=extent, aspect="auto", interpolation="nearest")
    return np.column_stack([left + 0.5 + np.arange(count), np.full(count, y)])
