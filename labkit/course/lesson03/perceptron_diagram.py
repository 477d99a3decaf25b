"""A perceptron with m outputs, and the matrix that holds its weights."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from labkit.course.shared.kit import GREY, INK, POSITIVE, text, tint

SIZE = (9.2, 3.1)
CAPTION = "lesson03.perceptron_caption"
CENTRED: dict[str, Any] = {"ha": "center", "va": "center", "size": 12}
SMALL: dict[str, Any] = CENTRED | {"size": 10}
INPUTS = {"0": 0.0, "1": 1.0, "i": 2.5, "n": 4.0}  # subscript → place, from the top
OUTPUTS = {"1": 0.5, "j": 2.0, "m": 3.5}


def draw(figure: Figure) -> None:
    """Draw the perceptron on the left, and its weight matrix on the right."""
    axes = figure.subplots(1, 2, width_ratios=(1.4, 1))
    for ax in axes:
        ax.set_axis_off()
    _layers(axes[0])
    _matrix(axes[1])


def _layers(ax: Axes) -> None:
    """Draw the inputs, the sgn outputs and the links, with the links into output j in blue."""
    ax.set(xlim=(-1, 5.2), ylim=(4.5, -1.1))
    for i, y in INPUTS.items():
        for j, end in OUTPUTS.items():
            colour, width = (POSITIVE, 2) if j == "j" else (tint(GREY, 0.6), 0.8)
            ax.plot((0, 3), (y, end), color=colour, linewidth=width, zorder=width / 2)
        ax.plot(0, y, "s", markersize=11, mfc="white", mec=INK)
        ax.text(-0.2, y, "$x_0=1$" if i == "0" else f"$x_{i}$", ha="right", va="center", size=12)
    for j, y in OUTPUTS.items():
        fill = tint(POSITIVE, 0.25 if j == "j" else 0)
        ax.plot(3, y, "o", markersize=32, mfc=fill, mec=INK)
        ax.text(3, y, "sgn", **SMALL)
        ax.annotate("", (4.1, y), (3.28, y), arrowprops={"arrowstyle": "-|>", "color": INK})
        ax.text(4.35, y, f"$O_{j}$", **CENTRED)
    for x, y in ((0, 1.75), (0, 3.25), (3, 1.25), (3, 2.75)):
        ax.text(x, y, r"$\vdots$", **CENTRED)
    ax.text(0.8, 2.37, "$w_{ij}$", color=POSITIVE, backgroundcolor="white", **CENTRED)
    ax.text(0, -0.8, text("lesson03.input_layer"), **SMALL)
    ax.text(3, -0.8, text("lesson03.output_layer"), **SMALL)


def _matrix(ax: Axes) -> None:
    """Write out the matrix W in brackets, with the column of output j shaded."""
    ax.set(xlim=(-1.3, 5.4), ylim=(5.1, -1.1))
    ax.add_patch(Rectangle((1.5, -0.4), 1, 4.8, color=tint(POSITIVE, 0.25)))
    for j, x in OUTPUTS.items():
        for i, y in INPUTS.items():
            ax.text(x, y, f"$w_{{{i}{j}}}$", **CENTRED)
        for y in (1.75, 3.25):
            ax.text(x, y, r"$\vdots$", **CENTRED)
    for y in INPUTS.values():
        for x in (1.18, 2.82):
            ax.text(x, y, r"$\cdots$", **SMALL)
    for edge, inwards in ((-0.1, 0.15), (4.1, -0.15)):
        ax.plot((edge + inwards, edge, edge, edge + inwards), (-0.45, -0.45, 4.45, 4.45), color=INK)
    ax.text(-0.75, 2, "$W=$", **CENTRED)
    ax.text(4.3, 0, text("lesson03.biases"), va="center", size=10)
    ax.text(2, 4.85, text("lesson03.column"), color=POSITIVE, **SMALL)
