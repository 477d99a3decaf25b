"""A legend that stands under the whole figure, and the entries of legends."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.shared.kit import GREY, text

# The style of a history's curve beyond the step that is shown.
STILL_TO_COME: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "alpha": 0.5}


def legend_entry(label_key: str, **style: Any) -> Line2D:
    """A legend's entry: a line or marker in this style, beside the message `label_key`."""
    return Line2D([], [], label=text(label_key), **style)


def legend_below(
    figure: Figure, entries: Sequence[Artist], side: str = "left", fontsize: int = 10, **looks: Any
) -> None:
    """Put the entries in one row under the figure, at its "left", "center" or "right"."""
    place: Any = f"outside lower {side}"
    figure.legend(
        handles=entries, loc=place, ncols=len(entries), fontsize=fontsize, borderpad=0, **looks
    )
