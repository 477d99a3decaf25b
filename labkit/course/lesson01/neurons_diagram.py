"""The biological neuron beside the artificial one, with matching parts in matching colours."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse

from labkit.course.shared.kit import COLOURS, GREY, INK, text, tint

SIZE = (9.2, 3.2)
CAPTION = "lesson01.neurons_caption"
DENDRITE, SYNAPSE, SOMA, AXON = COLOURS[0], COLOURS[1], COLOURS[2], COLOURS[6]
CENTRED: dict[str, Any] = {"ha": "center", "va": "center"}


def draw(figure: Figure) -> None:
    """Draw a nerve cell on the left, and an artificial neuron on the right."""
    axes = figure.subplots(1, 2)
    for ax, title in zip(axes, ("lesson01.biological", "lesson01.artificial"), strict=True):
        ax.set(xlim=(-3.2, 6.8), ylim=(-3.3, 3.1), aspect="equal")
        ax.set_title(text(title), size=11)
        ax.set_axis_off()
    _biological(axes[0])
    _artificial(axes[1])


def _branch(ax: Axes, start: complex, reach: complex, forks: int, colour: str) -> list[complex]:
    """Draw a branch that forks `forks` times, and return its tips. A point is x + yj."""
    end = start + reach
    x, y = (start.real, end.real), (start.imag, end.imag)
    ax.plot(x, y, color=colour, linewidth=1 + 1.3 * forks, solid_capstyle="round")
    if not forks:
        return [end]
    twigs = (reach * 0.62 * np.exp(0.5j), reach * 0.72 * np.exp(-0.42j))
    return [tip for twig in twigs for tip in _branch(ax, end, twig, forks - 1, colour)]


def _label(ax: Axes, key: str, part: complex, place: tuple[float, float], colour: str) -> None:
    """Write the message `key` at `place`, with a line that points to `part` of the neuron."""
    pointer = {"arrowstyle": "-", "color": GREY, "linewidth": 0.7, "shrinkB": 4}
    xy = (part.real, part.imag)
    ax.annotate(text(key), xy, place, color=colour, size=10, arrowprops=pointer, **CENTRED)


def _biological(ax: Axes) -> None:
    """Draw a nerve cell with its dendrites, soma, axon and synapses. A point is x + yj."""
    roots = np.exp(1j * np.radians([75, 128, 180, 232, 285]))
    tips = [tip for root in roots for tip in _branch(ax, 0.6 * root, 0.85 * root, 2, DENDRITE)]
    circle = np.exp(1j * np.linspace(0, 2 * np.pi, 200))
    # The soma is a circle that bulges towards each dendrite, and towards the axon at 1 + 0j.
    distances = np.abs(circle[:, None] - [*roots, 1])
    bulges = np.exp(-(distances**2) / 0.05).sum(axis=1)
    body = circle * (0.68 + 0.2 * bulges)
    ax.fill(body.real, body.imag, facecolor=tint(SOMA, 0.3), edgecolor=SOMA, zorder=3)
    ax.add_patch(Circle((0, 0), 0.25, color=SOMA, zorder=4))
    ax.plot((0.8, 4.6), (0, 0), color=AXON, linewidth=3.6)
    for x in (1.6, 2.45, 3.3, 4.15):
        ax.add_patch(Ellipse((x, 0), 0.76, 0.36, fc=tint(AXON, 0.25), ec=AXON, zorder=3))
    ends = _branch(ax, 4.4, 0.8, 2, AXON)
    contacts = np.array([*ends, *tips[1::3]])
    ax.plot(contacts.real, contacts.imag, "o", color=SYNAPSE, markersize=6, zorder=5)
    ax.annotate("", (3.9, -0.65), (1.9, -0.65), arrowprops={"arrowstyle": "-|>", "color": GREY})
    ax.text(2.9, -1.05, text("lesson01.pulses"), color=GREY, **CENTRED)
    _label(ax, "lesson01.dendrites", 1.3 * roots[0], (3.0, 2.6), DENDRITE)
    _label(ax, "lesson01.soma", 0.4 - 0.4j, (2.9, -2.4), SOMA)
    _label(ax, "lesson01.axon", 2.9 + 0.05j, (3.0, 1.2), AXON)
    _label(ax, "lesson01.synapse", ends[-1], (5.7, -1.9), SYNAPSE)
    _label(ax, "lesson01.synapse", tips[13], (-2.2, -3.0), SYNAPSE)


def _artificial(ax: Axes) -> None:
    """Draw an artificial neuron: inputs, weights, the sum, the function f and the output."""
    for y, signal, weight in (
        (2.4, "x_0=1", r"w_0=-\theta"),
        (1.0, "x_1", "w_1"),
        (-0.3, "x_2", "w_2"),
        (-2.0, "x_n", "w_n"),
    ):
        ax.text(-1.8, y, f"${signal}$", color=DENDRITE, size=12, ha="right", va="center")
        ax.plot((-1.65, -0.3, 1.9), (y, y, 0), color=DENDRITE, linewidth=1.6)
        ax.plot(-0.3, y, "o", color=SYNAPSE, markersize=8)
        ax.text(-0.3, y + 0.42, f"${weight}$", color=SYNAPSE, size=12, **CENTRED)
    ax.text(-2.05, -1.15, r"$\vdots$", color=DENDRITE, size=12, **CENTRED)
    for x, symbol in ((1.9, r"$\Sigma$"), (4.3, "$f$")):
        ax.add_patch(Circle((x, 0), 0.62, fc=tint(SOMA, 0.3), ec=SOMA, zorder=3))
        ax.text(x, 0, symbol, size=16, color=INK, zorder=4, **CENTRED)
    for start, end, colour in ((2.5, 3.7, SOMA), (4.9, 6.2, AXON)):
        head = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.8}
        ax.annotate("", (end, 0), (start, 0), arrowprops=head)
    ax.text(3.05, 0.42, "net", size=11, **CENTRED)
    ax.text(6.45, 0, "$O$", color=AXON, size=13, **CENTRED)
    for key, x, y, colour in (
        ("lesson01.inputs", -2.1, -2.9, DENDRITE),
        ("lesson01.weights", -0.3, -2.9, SYNAPSE),
        ("lesson01.sum_and_activation", 3.1, -1.5, SOMA),
        ("lesson01.neuron_output", 5.9, 0.8, AXON),
    ):
        ax.text(x, y, text(key), color=colour, size=10, **CENTRED)
