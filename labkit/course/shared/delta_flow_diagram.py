"""The two passes of BP through one hidden unit: outputs go forwards, and δ comes back."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from labkit.course.shared.kit import COLOURS, INK, text, tint

SIZE = (9.0, 2.95)
CAPTION = "shared.flow_caption"

BEFORE = [(0.0, 1.1), (0.0, 0), (0.0, -1.1)]  # the centres of the previous layer's units
UNIT = (2.2, 0)
AFTER = [(4.4, 1.1), (4.4, 0), (4.4, -1.1)]  # the centres of the next layer's units
CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}


def draw(figure: Figure) -> None:
    """Draw one hidden unit twice: in the forward pass on the left, and in the backward pass."""
    left, right = figure.subplots(1, 2)
    _units(left, "shared.flow_forward", "O", COLOURS[0])
    for node in BEFORE:
        _arrow(left, node, UNIT, COLOURS[0])
    for node in AFTER:
        _arrow(left, UNIT, node, COLOURS[0])
        _arrow(left, node, (node[0] + 1.3, node[1]), COLOURS[0])
    left.text(5.9, 0, "$E_p$", size=13, **CENTRED)
    _formulas(left, r"$\mathrm{net}_j = \sum_i w_{ij}\,O_i$", r"$O_j = f(\mathrm{net}_j)$")

    _units(right, "shared.flow_backward", r"\delta", COLOURS[1])
    for node in BEFORE:
        _arrow(right, UNIT, node, COLOURS[1])
    for node in AFTER:
        _arrow(right, node, UNIT, COLOURS[1])
        _arrow(right, (node[0] + 1.3, node[1]), node, COLOURS[1])
    right.text(6.05, 0, "$O_l - y_l$", size=11, **CENTRED)
    _formulas(
        right,
        r"$\delta_j = f'(\mathrm{net}_j)\,\sum_l w_{jl}\,\delta_l$",
        r"$\partial E_p/\partial w_{ij} = \delta_j\,O_i$",
    )


def _units(ax: Axes, title: str, symbol: str, colour: str) -> None:
    """Draw what both passes share: the title, the circles and the names of units and weights."""
    ax.set(xlim=(-0.6, 6.7), ylim=(-2.7, 1.65), aspect="equal")
    ax.set_title(text(title), size=11)
    ax.set_axis_off()
    for centre in [*BEFORE, UNIT, *AFTER]:
        fill = tint(colour, 0.4 if centre == UNIT else 0.12)
        ax.add_patch(Circle(centre, 0.36, facecolor=fill, edgecolor=INK))
    for centre, index in [(BEFORE[0], "i"), (UNIT, "j"), (AFTER[0], "l")]:
        ax.text(*centre, f"${symbol}_{index}$", size=12, **CENTRED)
    ax.text(1.25, 0.9, "$w_{ij}$", size=12, **CENTRED)
    ax.text(3.1, 0.9, "$w_{jl}$", size=12, **CENTRED)


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float], colour: str) -> None:
    """Draw an arrow between two units' centres, stopping short of their circles."""
    style = {"arrowstyle": "-|>", "color": colour, "lw": 1.5, "shrinkA": 17, "shrinkB": 17}
    ax.annotate("", end, start, arrowprops=style)


def _formulas(ax: Axes, first: str, second: str) -> None:
    """Write two formulas side by side under the network."""
    ax.text(1.3, -2.2, first, size=11, **CENTRED)
    ax.text(4.9, -2.2, second, size=11, **CENTRED)
