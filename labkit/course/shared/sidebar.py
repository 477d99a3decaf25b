"""The column beside a panel's picture, which holds its result in large type and its legend."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.shared.kit import plots

RIGHT, WRONG = plots.colour(2), plots.NEGATIVE


def sidebar_frame(ax: Axes, legend: Sequence[Line2D] = ()) -> None:
    """Set up blank axes for `plots.readout` to write in, with the legend at the bottom."""
    plots.readout_frame(ax)
    if legend:
        box = ax.legend(handles=legend, loc="lower left", fontsize=10, borderaxespad=0)
        box.set_in_layout(False)


def verdict_colour(succeeded: bool) -> str:
    """Green for a success, and orange for a failure."""
    return RIGHT if succeeded else WRONG


def columns_and_corner(figure: Figure, widths: Sequence[float]) -> list[Axes]:
    """Make a row of axes, the last a sidebar, and append small axes that cover its lower part."""
    grid = figure.add_gridspec(2, len(widths), width_ratios=widths, height_ratios=(1.4, 1))
    columns = [figure.add_subplot(grid[:, column]) for column in range(len(widths))]
    plots.readout_frame(columns[-1])
    return [*columns, figure.add_subplot(grid[1, -1])]
