"""The epochs needed for every pair of η and α, and the same against η/(1 − α)."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.shared.kit import (
    FAINT,
    INK,
    KNOBS,
    Dataset,
    Group,
    Knob,
    Run,
    Settings,
    SettingsView,
    Sweep,
    Table,
    Values,
    apply,
    plots,
    sweep_steps,
    text,
)

# η and 1/(1 − α) both grow about threefold a cell, so η/(1 − α) is constant along a diagonal.
ETAS = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
ALPHAS = (0, 0.7, 0.9, 0.97, 0.99)
CELL = 0.48 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])  # a cell's corners, from its centre


def effective_rate(group: Group) -> float:
    """η/(1 − α): the learning rate that momentum builds up to on a steady slope."""
    return group.values["eta"] / (1 - group.values["alpha"])


def converges(group: Group) -> bool:
    """Whether more than half of the group's runs reached ε."""
    return group.reached > len(group.runs) / 2


def _quickest(sweep: Sweep) -> Group | None:
    """Among the groups that converge, the one with the lowest median of epochs."""
    return min(filter(converges, sweep.groups), key=lambda group: group.median_epochs, default=None)


def _label(group: Group, seeds: int) -> str:
    """A cell's text: its median epochs, or × if it fails. Until all its runs end, their count."""
    if len(group.runs) < seeds:
        return f"({len(group.runs)}/{seeds})"
    return f"{group.median_epochs:,.0f}" if converges(group) else "×"


def _marker(row: int) -> dict[str, Any]:
    """The style of the line for the α in this row of the map."""
    return {"marker": plots.MARKERS[row], "color": plots.colour(row), "ms": 5, "lw": 0.7}


def _fill(group: Group, max_epochs: int) -> Any:
    """A cell's colour: grey if its runs fail, else a green that is darker for fewer epochs."""
    if not converges(group):
        return FAINT
    speed = 1 - np.log1p(group.median_epochs) / np.log1p(max_epochs)  # from 0 to 1
    return colormaps["Greens"](0.1 + 0.5 * speed)


def _rows(sweep: Sweep) -> list[list[Group]]:
    """The sweep's groups as the map arranges them: a row for each α, a column for each η."""
    return [[group for group in sweep.groups if group.values["alpha"] == alpha] for alpha in ALPHAS]


def _draw_cells(ax: Axes, sweep: Sweep) -> None:
    """Colour and label the cell of each pair of η and α that has at least one run."""
    centres, fills, labels = [], [], []
    for row, groups in enumerate(_rows(sweep)):
        for column, group in enumerate(groups):
            if group.runs:
                centres.append((column, row))
                fills.append(_fill(group, sweep.settings.max_epochs))
                labels.append(_label(group, len(sweep.seeds)))
    if centres:
        ax.add_collection(PolyCollection([centre + CELL for centre in centres], facecolors=fills))
        plots.write(ax, centres, labels, size=14, color=INK)


def _draw_lines(ax: Axes, sweep: Sweep) -> None:
    """For each α, plot the median epochs against η/(1 − α), for the pairs with all runs ended."""
    for row, groups in enumerate(_rows(sweep)):
        finished = [group for group in groups if len(group.runs) == len(sweep.seeds)]
        rates = [effective_rate(group) for group in finished]
        medians = [group.median_epochs for group in finished]
        ax.add_line(Line2D(rates, medians, **_marker(row)))


class Demo(SettingsView):
    key = "eta_alpha_map"
    title = "lesson06.map_title"
    size = (9.2, 4.1)

    def __init__(self, data: Dataset, settings: Settings) -> None:
        super().__init__(data, settings, ["hidden", "seed"])
        self.knobs = [*self.knobs, Knob("seeds", "views.seeds", 5, low=1, high=20, limits=(1, 100))]

    def shown(self, values: Values) -> dict[str, str]:
        """The settings' columns: without η and α, which are swept, and with the number of seeds."""
        swept = [text(KNOBS[name].label) for name in ("eta", "alpha")]
        columns = super().shown(values)
        fixed = {label: value for label, value in columns.items() if label not in swept}
        return fixed | {text("views.seeds"): str(values["seeds"])}

    def compute(self, values: Values) -> Iterator[Sweep]:
        """Train with every pair of η and α, from several seeds each."""
        settings = apply(self.settings, values)
        return sweep_steps(self.data, settings, values["seeds"], alpha=ALPHAS, eta=ETAS)

    def layout(self, values: Values, result: Sweep) -> Hashable:
        """None, because the frame is the same at every setting."""
        return None

    def frame(self, figure: Figure, values: Values, result: Sweep) -> Any:
        """Set up the map of η and α, and log axes for the epochs against η/(1 − α)."""
        grid, line = axes = figure.subplots(1, 2, width_ratios=(1.8, 1))
        grid.set(xlim=(-0.5, len(ETAS) - 0.5), ylim=(-0.5, len(ALPHAS) - 0.5))
        grid.set_xticks(range(len(ETAS)), [f"{eta:g}" for eta in ETAS])
        grid.set_yticks(range(len(ALPHAS)), [f"{alpha:g}" for alpha in ALPHAS])
        grid.set(xlabel=text(KNOBS["eta"].label), ylabel=text(KNOBS["alpha"].label))
        grid.set_title(text("lesson06.map_grid"))
        grid.tick_params(labelsize=10, length=0)
        plots.log_axis(line, "x", 0.002, 1500)
        plots.log_axis(line, "y", 1, 1.5 * self.settings.max_epochs)
        line.set(title=text("lesson06.map_line"), xlabel=text("lesson06.effective"))
        line.set_ylabel(text("views.epochs"))
        line.grid()
        handles = [
            Line2D([], [], label=f"α = {alpha:g}", **_marker(row))
            for row, alpha in enumerate(ALPHAS)
        ]
        figure.legend(handles=handles, loc="outside lower right", ncols=len(ALPHAS), fontsize=9)
        return axes

    def draw(self, axes: Any, values: Values, result: Sweep) -> None:
        grid, line = axes
        _draw_cells(grid, result)
        _draw_lines(line, result)

    def describe(self, values: Values, result: Sweep) -> str:
        best = _quickest(result)
        if best is None:
            return text("lesson06.map_none")
        rate, epochs = effective_rate(best), best.median_epochs
        return text("lesson06.map_best", rate=rate, epochs=epochs, **best.values)

    def progress(self, values: Values, result: Sweep) -> str:
        return text("views.sweeping", finished=result.finished, total=result.total)

    def results(self, values: Values, result: Sweep) -> dict[str, str]:
        count = sum(map(converges, result.groups))
        return {text("lesson06.map_pairs"): f"{count}/{len(result.groups)}"}

    def details(self, values: Values, result: Sweep) -> Table:
        """The map as a table, for a record."""
        rows = [
            [f"α = {alpha:g}", *(_label(group, values["seeds"]) for group in groups)]
            for alpha, groups in zip(ALPHAS, _rows(result), strict=True)
        ]
        rows.reverse()  # as in the picture, where α grows upwards
        return Table(text("lesson06.map_table"), ["η", *(f"{eta:g}" for eta in ETAS)], rows)

    def runs(self, result: Sweep) -> list[Run]:
        """The one run that a record keeps: the first of the quickest pair, or else of the map."""
        group = _quickest(result) or result.groups[0]
        return group.runs[:1]
