"""Pieces that many pictures share. A `*_frame` goes in `frame`, and the rest in `draw`."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from contourpy import contour_generator
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from labkit.core.neuron import Array
from labkit.messages import text
from labkit.messages.wording import short
from labkit.notebook.panels.canvas import COLOURS, GREY, INK
from labkit.notebook.panels.shapes import Shapes

MARKERS = "os^DvP<X>*"
DASHES = ("-", "--", "-.", ":")
POSITIVE, NEGATIVE = COLOURS[:2]
LOWEST_ERROR, HIGHEST_ERROR = 1e-10, 1e6  # that an axis of E shows
GRID = 64  # points along each side of a map of regions
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def colour(k: int) -> str:
    return COLOURS[k % len(COLOURS)]


def line(k: int) -> dict[str, Any]:
    """The looks of the k-th curve, which differs from the others in grey print too."""
    return {"color": colour(k), "ls": DASHES[k % len(DASHES)], "lw": 1.4}


def tint(colour: str, strength: float = 0.18) -> tuple[float, ...]:
    """The colour mixed with white. A strength of 0 gives white, and 1 the colour itself."""
    return tuple(1 - strength * (1 - part) for part in to_rgb(colour))


def write(
    ax: Axes,
    places: Any,
    labels: Sequence[str],
    size: float = 8,
    color: Any = INK,
    zorder: int = 5,
    centred: bool = True,
) -> None:
    """Write short labels on their places, or just above them. Many times faster than `ax.text`."""
    outlines = Shapes((_outline(label, centred) for label in labels), color)
    outlines.at(places, size / 10).onto(ax, zorder, clip=False)


def readout_frame(ax: Axes) -> None:
    """Make the axes a blank place for `readout`."""
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.set_axis_off()


def readout(ax: Axes, headline: str, lines: Sequence[str] = (), color: Any = POSITIVE) -> None:
    """A panel's result in large type, beside its picture. Keep each line to a few words."""
    write(ax, [(0.04, 0.82)], [headline], 17, color, centred=False)
    if lines:
        places = [(0.04, 0.66 - 0.13 * row) for row in range(len(lines))]
        write(ax, places, lines, 14, centred=False)


def footnote(ax: Axes, lines: Sequence[str]) -> None:
    """One or two lesser lines at the foot of a readout."""
    places = [(0.04, 0.17 - 0.1 * row) for row in range(len(lines))]
    write(ax, places, lines, 11, GREY, centred=False)


@lru_cache(256)  # a sentence's outline takes about 20 KB, and each move of a drag brings a new one
def _outline(label: str, centred: bool) -> Path:
    """The outline of a label's letters.

    It is put together from words and digits, since in a drag only the digits are new.
    """
    if not label.strip():
        return Path(np.empty((0, 2)))
    vertices, codes, pen = [], [], 0.0
    for piece in re.findall(r"\d|\D+", label):
        outline, advance = _piece(piece)
        vertices.append(np.add(outline.vertices, (pen, 0)))
        codes.append(outline.codes)
        pen += advance
    all_vertices, all_codes = np.vstack(vertices), np.hstack(codes)
    x = all_vertices[all_codes != Path.CLOSEPOLY, 0]
    origin = ((x.min() + x.max()) / 2, 3.6) if centred else (0, -3)
    return Path(all_vertices - origin, all_codes)


@lru_cache(4096)
def _piece(words: str) -> tuple[Any, float]:
    """The outline of the words' letters, and their width.

    The width is measured by writing a bar after them, and seeing where it lands.
    """
    bar: Any = TextPath((0, 0), "|", size=10)
    both: Any = TextPath((0, 0), words.replace("$", r"\$") + "|", size=10)
    end = len(both.vertices) - len(bar.vertices)
    return Path(both.vertices[:end], both.codes[:end]), both.vertices[end, 0] - bar.vertices[0, 0]


def power_of_ten(value: float, _: object = None) -> str:
    """The label of a tick on a log axis, such as 10 or 10⁻³."""
    if value == 0 or 0.01 <= value <= 100:
        return f"{value:g}"
    return "10" + str(round(math.log10(value))).translate(_SUPERSCRIPTS)


def log_axis(ax: Axes, which: str, low: float, high: float) -> None:
    """A log scale on "x" or "y". From `low` = 0 it is linear up to 1, so that epoch 0 shows."""
    axis = getattr(ax, f"{which}axis")
    scale = getattr(ax, f"set_{which}scale")
    if low:
        scale("log")
    else:
        scale("symlog", linthresh=1, linscale=0.5)
    ax.set(**{f"{which}lim": (low, high)})
    powers = range(math.ceil(math.log10(low or 1)), math.floor(math.log10(high)) + 1)
    stride = 1 + len(powers) // 9
    ticks = [10.0**power for power in powers[::stride]]
    axis.set_major_locator(FixedLocator(ticks if low else [0, *ticks]))
    axis.set_minor_locator(NullLocator())
    axis.set_tick_params(labelfontfamily="DejaVu Sans")  # the CJK font has only some superscripts
    axis.set_major_formatter(FuncFormatter(power_of_ten))


def round_limits(heights: Sequence[float]) -> tuple[float, float]:
    """Round limits for a log axis that holds these heights, at least two powers of ten apart."""
    usable = np.clip(heights or [1], LOWEST_ERROR, HIGHEST_ERROR / 2)
    high = 10.0 ** math.ceil(math.log10(1.1 * usable.max()))
    return min(round_below(usable.min()), high / 100), high


def round_below(height: float) -> float:
    """1 or 3 times a power of ten, with some room between it and the height."""
    power = 10.0 ** math.floor(math.log10(height / 1.5))
    return 3 * power if 3 * power <= height / 1.5 else power


def curve_frame(ax: Axes, epochs: float = 1e5, errors: tuple[float, float] = (1e-4, 1)) -> None:
    """Set up log axes for learning curves, up to so many epochs and over that range of E."""
    log_axis(ax, "x", 0, epochs)
    log_axis(ax, "y", *errors)
    ax.set(title=text("plots.curve"), xlabel=text("plots.epoch"), ylabel=text("plots.error"))
    ax.grid()


def learning_curve(ax: Axes, epochs: Array, errors: Array, **looks: Any) -> None:
    """Draw E against the epoch, with a dot at the end. Beyond the axes it runs along their edge."""
    errors = np.clip(errors, *ax.get_ylim())
    ax.add_line(Line2D(epochs, errors, marker="o", markevery=[-1], ms=4, **looks))


def goal_line(ax: Axes, epsilon: float) -> None:
    """Draw a dashed line at E = ε, if that lies within the axes."""
    if epsilon >= ax.get_ylim()[0]:
        ax.add_line(Line2D(ax.get_xlim(), (epsilon, epsilon), ls="--", color=GREY, linewidth=1))
        write(ax, [(0.25, epsilon)], [f"ε = {epsilon:g}"], 10, centred=False)


def _marker(k: int, size: float) -> dict[str, Any]:
    """The looks of the k-th class's samples."""
    shape = MARKERS[k % len(MARKERS)]
    return {"marker": shape, "ms": size, "color": colour(k), "mec": "white", "mew": 0.5, "ls": ""}


def class_labels(classes: Sequence[str]) -> list[str]:
    """Legend labels for the first ten classes. Where there is room, "1" becomes "class 1"."""
    if len(classes) <= 3 and all(name.isdecimal() for name in classes):
        return [text("plots.class_number", name=name) for name in classes]
    return list(classes[:10])


def class_handles(classes: Sequence[str]) -> list[Line2D]:
    """A legend entry for each class. A legend belongs outside the axes, or what moves covers it."""
    return [
        Line2D([], [], label=short(name, 12), **_marker(k, 6)) for k, name in enumerate(classes)
    ]


def ring_handle() -> Line2D:
    """The legend entry for the ring around a sample with the wrong class."""
    return Line2D([], [], marker="o", ms=9, mfc="none", mec=INK, ls="", label=text("plots.wrong"))


def samples(ax: Axes, points: Array, y: Any, wrong: Any = None, size: float = 6) -> None:
    """Each class in its own colour and shape, with a ring around the rows marked in `wrong`."""
    for k in np.unique(y):
        ax.add_line(Line2D(*points[y == k].T, zorder=3, **_marker(int(k), size)))
    if wrong is not None and np.any(wrong):
        ring: Any = {"ms": size * 1.9, "mfc": "none", "mec": INK, "mew": 0.9, "ls": ""}
        ax.add_line(Line2D(*points[wrong].T, marker="o", zorder=4, **ring))


def regions(ax: Axes, scores: Callable[[Array], Array], grid: int = GRID) -> None:
    """Shade the plane by class. `scores` maps points to one column a class; the largest wins."""
    x, y = np.linspace(*ax.get_xlim(), grid), np.linspace(*ax.get_ylim(), grid)
    score = np.nan_to_num(scores(np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)))
    winner = score.argmax(axis=1)
    second, best = np.sort(score, axis=1)[:, -2:].T
    for k in np.unique(winner):
        lead = score[:, k] - np.where(winner == k, second - 1e-12, best)
        pieces = contour_generator(x, y, lead.reshape(grid, grid), fill_type="ChunkCombinedCode")
        (points,), (codes,), *_ = pieces.filled(0, np.inf)
        if points is not None:
            Shapes([Path(points, codes)], tint(colour(k)), GREY, 0.6).onto(ax, 1)


def confusion_frame(ax: Axes, classes: Sequence[str]) -> None:
    """Set up the axes of a confusion matrix."""
    n = len(classes)
    ax.set(xlim=(-0.5, n - 0.5), ylim=(n - 0.5, -0.5), aspect="equal")
    ax.set(title=text("plots.confusion"), xlabel=text("plots.decided"), ylabel=text("plots.true"))
    names = [short(name, 10) for name in classes] if n <= 12 else []
    rotation = 45 if sum(map(len, names)) > 10 else 0
    ax.set_xticks(range(len(names)), names, rotation=rotation, parse_math=False)
    ax.set_yticks(range(len(names)), names, parse_math=False)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(True)


def confusion(ax: Axes, counts: Any) -> None:
    """Draw a confusion matrix: a square for each count, shaded by its share of the true class."""
    true, decided = np.nonzero(counts)
    places = np.column_stack([decided, true])
    share = counts[true, decided] / counts.sum(axis=1)[true]
    fills = [
        tint(POSITIVE if i == j else NEGATIVE, 0.15 + 0.35 * part)
        for i, j, part in zip(true, decided, share, strict=True)
    ]
    square = 0.47 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    Shapes(places[:, None] + square, fills).onto(ax, 1)
    if len(counts) <= 12:
        write(ax, places, [str(n) for n in counts[true, decided]], size=min(10, 64 / len(counts)))
