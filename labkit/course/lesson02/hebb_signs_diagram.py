"""The four cases of Hebb's rule for signals of ±1."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from labkit.course.shared.kit import INK, NEGATIVE, POSITIVE, text

SIZE = (9.2, 1.5)
CAPTION = "lesson02.signs_caption"


def draw(figure: Figure) -> None:
    """Draw the four pairs of signals x and y side by side."""
    cases = ((1, 1), (-1, -1), (1, -1), (-1, 1))
    for ax, (x, y) in zip(figure.subplots(1, 4), cases, strict=True):
        _draw_case(ax, x, y)


def _draw_case(ax: Axes, x: int, y: int) -> None:
    """Draw two units with signals of ±1, and the link that grows if they agree or else shrinks."""
    if x == y:
        title, colour, link_width, sign = "lesson02.agree", POSITIVE, 4, "+"
    else:
        title, colour, link_width, sign = "lesson02.disagree", NEGATIVE, 1, "-"
    ax.set(xlim=(-0.5, 1.5), ylim=(-1, 1))
    ax.set_axis_off()
    ax.set_title(text(title), size=10)
    link = {"arrowstyle": "-|>", "color": colour, "linewidth": link_width}
    ax.annotate("", (0.82, 0), (0.18, 0), arrowprops=link)
    for place, name, signal in ((0, "$x_i$", x), (1, "$y$", y)):
        fill, ink = (INK, "white") if signal > 0 else ("white", INK)
        ax.plot(place, 0, "o", markersize=28, mfc=fill, mec=INK)
        ax.text(place, 0, f"${signal:+}$", color=ink, ha="center", va="center", size=11)
        ax.text(place, 0.45, name, ha="center", size=12)
    ax.text(0.5, -0.7, rf"$\Delta w_i={sign}\eta$", color=colour, ha="center", size=12)
