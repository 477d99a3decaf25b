"""A feedforward 4-4-3 network, with the names of its parts."""

from itertools import pairwise, product
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from labkit.course.shared.kit import COLOURS, GREY, INK, text, tint

SIZE = (7.6, 3.5)
CAPTION = "shared.layers_caption"

RADIUS = 0.3
Layer = list[tuple[float, float]]
INPUTS: Layer = [(0, y) for y in (1.5, 0.5, -0.5, -1.5)]
HIDDEN: Layer = [(3.6, y) for y in (1.5, 0.5, -0.5, -1.5)]
OUTPUTS: Layer = [(7.2, y) for y in (1, 0, -1)]


def draw(figure: Figure) -> None:
    """Draw a 4-4-3 network, with its layers named and two of its weights labelled."""
    ax = figure.subplots()
    ax.set(xlim=(-2, 9.2), ylim=(-2.85, 2.55), aspect="equal")
    ax.set_axis_off()
    _draw_links(ax)
    _draw_layers(ax)
    _draw_inputs_and_outputs(ax)


def _draw_links(ax: Axes) -> None:
    """Draw an arrow for every weight, and pick out and name w_ij and w_jl."""
    arrow = {"arrowstyle": "-|>", "shrinkA": 15, "shrinkB": 15, "mutation_scale": 8}
    thin, bold = {"color": "#aaaaaa", "lw": 0.7}, {"color": COLOURS[1], "lw": 1.8}
    for left, right in pairwise([INPUTS, HIDDEN, OUTPUTS]):
        for start, end in product(left, right):
            ax.annotate("", end, start, arrowprops=arrow | thin)
    for start, end, name in [(INPUTS[0], HIDDEN[0], "ij"), (HIDDEN[0], OUTPUTS[0], "jl")]:
        ax.annotate("", end, start, arrowprops=arrow | bold)
        middle = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2 + 0.15
        ax.text(*middle, f"$w_{{{name}}}$", color=COLOURS[1], size=12, ha="center", va="bottom")


def _draw_layers(ax: Axes) -> None:
    """Draw each layer's nodes, with its name above them and its role below."""
    layers = [
        (INPUTS, GREY, "i", "shared.input_layer", "shared.input_role"),
        (HIDDEN, COLOURS[0], "j", "shared.hidden_layer", "shared.hidden_role"),
        (OUTPUTS, COLOURS[2], "l", "shared.output_layer", "shared.output_role"),
    ]
    for nodes, colour, index, name, role in layers:
        for centre in nodes:
            ax.add_patch(Circle(centre, RADIUS, facecolor=tint(colour, 0.3), edgecolor=INK))
        x, top_y = nodes[0]
        ax.text(x, top_y, f"${index}$", size=11, ha="center", va="center")
        ax.text(x, 2.2, text(name), size=11, ha="center")
        ax.text(x, -2.05, text(role), ha="center", va="top", linespacing=1.6)


def _draw_inputs_and_outputs(ax: Axes) -> None:
    """Draw a named arrow into each input node, and one out of each output node."""
    outside: dict[str, Any] = {"size": 12, "va": "center", "ha": "center"}
    for i, (x, y) in enumerate(INPUTS, 1):
        inwards = {"arrowstyle": "-|>", "color": INK, "shrinkB": 14}
        ax.annotate(f"$x_{i}$", (x, y), (x - 1.3, y), arrowprops=inwards, **outside)
    for node, (x, y) in enumerate(OUTPUTS, 1 + len(INPUTS) + len(HIDDEN)):
        outwards = {"arrowstyle": "<|-", "color": INK, "shrinkB": 14}
        ax.annotate(f"$O_{{{node}}}$", (x, y), (x + 1.3, y), arrowprops=outwards, **outside)
