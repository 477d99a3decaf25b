"""The pruning procedure, one trial a step."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from labkit.course.shared.axis_limits import round_up
from labkit.course.shared.kit import (
    COLOURS,
    END,
    FAINT,
    GREY,
    INK,
    STEP,
    Dataset,
    Knob,
    Pruning,
    Run,
    Settings,
    SettingsView,
    Shapes,
    Table,
    Trial,
    Values,
    apply,
    links,
    network_frame,
    nodes,
    places,
    plots,
    prune_steps,
    remove_node,
    text,
)
from labkit.course.shared.legends import legend_below, legend_entry
from labkit.course.shared.readings import Reading, write_readings

MOST_NODES = 16
KEPT = COLOURS[6]  # the colour of the nodes kept, and of the counts before retraining
NEEDED = plots.tint(KEPT, 0.55)  # the fill of a node that was put back
ROW = -0.14  # the height of the row of nodes, as a share of the tallest bar that fits
HEADROOM = 1.42  # the top of the axes, in heights of that bar: room for counts before retraining


class Scales(NamedTuple):
    """The number of hidden nodes in the row, and the upper limit of the axis of wrong samples."""

    nodes: int
    wrong: float


def _up_to_step(values: Values, result: Pruning) -> Pruning:
    """The pruning as it stood at the step on show, without the later trials."""
    return replace(result, trials=result.trials[: values["step"]])


def _table_row(trial: Trial) -> list[str]:
    """A trial's row in the table: the node, the network, its epochs, wrong samples, the verdict."""
    run = trial.run
    verdict = text("lesson07.removed" if trial.removed else "lesson07.put_back")
    return [str(trial.node + 1), run.notation, f"{run.epochs:,}", str(run.wrong), verdict]


def _allowed(values: Values, result: Pruning) -> int:
    """The most samples that a smaller network may get wrong and still be accepted."""
    return (result.start.wrong or 0) + values["tolerance"]


def wrong_before_retraining(pruning: Pruning) -> list[int]:
    """For each trial, how many samples are wrong as soon as its node has been taken out."""
    counts = []
    for k, trial in enumerate(pruning.trials):
        before = replace(pruning, trials=pruning.trials[:k])
        weights = remove_node(before.run.weights, before.nodes.index(trial.node))
        counts.append(replace(before.run, weights=weights).wrong or 0)
    return counts


def _draw_kept(ax: Axes, now: Pruning) -> None:
    """Draw the smallest network so far, its hidden nodes numbered and filled as in the trials."""
    weights = now.run.weights
    inputs, hidden, outputs = centres = places(weights)
    for w, left, right in zip(weights, centres, centres[1:], strict=False):
        links(ax, left, right, w[1:], widest=2)
    nodes(ax, np.vstack([inputs, outputs]), (), "white", size=9)
    fills = [_fill(node, now) for node in now.nodes]
    nodes(ax, hidden, [str(node + 1) for node in now.nodes], fills, size=min(18, 190 / len(hidden)))


def _fill(node: int, now: Pruning) -> Any:
    """The colour of a hidden node, counted from 0: for removed, for put back, or for untried."""
    for trial in now.trials:
        if trial.node == node:
            return FAINT if trial.removed else NEEDED
    return "white"


def _draw_trials(ax: Axes, now: Pruning) -> None:
    """Draw a row of the first network's hidden nodes, with a bar over each that has been tried.

    A bar counts the wrong samples after retraining. The counts before it stand along the top.
    """
    top = ax.get_ylim()[1] / HEADROOM
    bars, bar_fills, above_bars, along_top = [], [], [], []
    for trial in now.trials:
        x, wrong = trial.node + 1, trial.run.wrong or 0
        bars.append([(x - 0.3, 0), (x - 0.3, wrong), (x + 0.3, wrong), (x + 0.3, 0)])
        bar_fills.append(_fill(trial.node, now))
        above_bars.append((x, wrong + 0.055 * top))
        along_top.append((x, 1.2 * top))
    if now.trials:
        Shapes(bars, bar_fills, edges=GREY, widths=0.6).onto(ax, zorder=1)
        plots.write(ax, above_bars, [str(trial.run.wrong) for trial in now.trials], size=11)
        counts_before = [str(count) for count in wrong_before_retraining(now)]
        plots.write(ax, along_top, counts_before, size=11, color=KEPT)
    hidden = range(now.total)
    centres = np.array([(node + 1, ROW * top) for node in hidden])
    fills = [_fill(node, now) for node in hidden]
    nodes(ax, centres, [str(node + 1) for node in hidden], fills, size=min(22, 300 / now.total))


def _trials_frame(ax: Axes, scales: Scales) -> None:
    """Set up the axes of the trials' bars, with room below for the nodes and above for counts."""
    top = 1.12 * scales.wrong
    ticks = MaxNLocator(5, integer=True).tick_values(0, scales.wrong)
    ax.set(xticks=[], yticks=ticks, xlim=(0.3, scales.nodes + 0.7))
    ax.set(ylim=(1.7 * ROW * top, HEADROOM * top), title=text("lesson07.trials"))
    heading = text("lesson07.wrong_at_once")
    plots.write(ax, [(0.6, 1.26 * top)], [heading], size=10, color=KEPT, centred=False)
    ax.set(xlabel=text("lesson07.node_tried"), ylabel=text("lesson07.wrong_tried"))
    ax.spines["bottom"].set_visible(False)
    ax.spines["left"].set_bounds(0, top)


class Demo(SettingsView):
    key = "pruning"
    title = "lesson07.prune_title"
    size = (9.2, 3.8)
    pace = 1200

    def __init__(self, data: Dataset) -> None:
        settings = Settings(hidden=(12,), epsilon=0.01, max_epochs=2000)
        super().__init__(data, settings, ["hidden", "seed"])
        hidden, seed = self.knobs
        tolerance = Knob("tolerance", "lesson07.tolerance", 0, low=0, high=5, limits=(0, len(data)))
        step = replace(STEP, default=END)
        hidden = replace(hidden, low=2, high=MOST_NODES, check=None, limits=(2, 32))
        self.knobs = [hidden, tolerance, seed, step]

    def shown(self, values: Values) -> dict[str, str]:
        return super().shown(values) | {text("lesson07.tolerance"): str(values["tolerance"])}

    def compute(self, values: Values) -> Iterator[Pruning]:
        """Train a network, and then try to remove each of its hidden nodes in turn."""
        return prune_steps(self.data, apply(self.settings, values), values["tolerance"])

    def last_step(self, values: Values, result: Pruning) -> int:
        return len(result.trials)

    def layout(self, values: Values, result: Pruning) -> None:
        """None, because the frame is the same at every setting."""
        return None

    def scales(self, values: Values, result: Pruning) -> Scales:
        """Limits that fit every hidden node, every trial's bar, and the line of what is allowed."""
        counts = [trial.run.wrong or 0 for trial in result.trials]
        return Scales(result.total, round_up(max(3, _allowed(values, result), *counts)))

    def frame(self, figure: Figure, values: Values, result: Pruning) -> Any:
        """Set up the bars of the trials, the picture of the network kept, and the sidebar."""
        trials, diagram, sidebar = axes = figure.subplots(1, 3, width_ratios=(2.9, 1.1, 1))
        _trials_frame(trials, self.scales(values, result))
        network_frame(diagram)
        diagram.set_title(text("lesson07.network_kept"))
        plots.readout_frame(sidebar)
        node: dict[str, Any] = {"marker": "o", "ms": 11, "mec": INK, "mew": 0.8, "ls": ""}
        entries = [
            legend_entry("lesson07.removed", mfc=FAINT, **node),
            legend_entry("lesson07.put_back", mfc=NEEDED, **node),
            legend_entry("lesson07.untried", mfc="white", **node),
            legend_entry("lesson07.allowed", color=INK, ls="--", lw=1),
        ]
        legend_below(figure, entries)
        return axes

    def draw(self, axes: Any, values: Values, result: Pruning) -> None:
        """Draw the trials up to this step, and the smallest network that they have accepted."""
        trials, diagram, sidebar = axes
        now = _up_to_step(values, result)
        trials.plot(trials.get_xlim(), [_allowed(values, now)] * 2, "--", color=INK, linewidth=1)
        _draw_trials(trials, now)
        _draw_kept(diagram, now)
        if result.done:
            write_readings(
                sidebar,
                Reading(text("lesson07.nodes_left"), f"{now.total} → {len(now.nodes)}", KEPT),
                Reading(text("lesson07.samples_wrong"), f"{now.start.wrong} → {now.run.wrong}"),
            )

    def progress(self, values: Values, result: Pruning) -> str:
        return text("lesson07.prune_progress", finished=result.finished, total=result.total)

    def describe(self, values: Values, result: Pruning) -> str:
        now = _up_to_step(values, result)
        if not now.trials:
            return text("lesson07.prune_start", network=now.start.notation, wrong=now.start.wrong)
        trial = now.trials[-1]
        words = text(
            "lesson07.prune_removed" if trial.removed else "lesson07.prune_put_back",
            node=trial.node + 1,
            epochs=trial.run.epochs,
            wrong=trial.run.wrong,
            allowed=_allowed(values, now),
            network=now.run.notation,
        )
        if now.finished < result.finished:
            return words
        return text("lesson07.prune_over", left=len(now.nodes), total=now.total, words=words)

    def results(self, values: Values, result: Pruning) -> dict[str, str]:
        now = _up_to_step(values, result)
        return {
            text("lesson07.nodes_tried"): f"{now.finished}/{now.total}",
            text("lesson07.pruned_to"): now.run.notation,
            text("lesson07.wrong_before"): str(result.start.wrong),
            text("lesson07.wrong_after"): str(now.run.wrong),
        }

    def details(self, values: Values, result: Pruning) -> Table:
        """The table of the trials up to this step, for a record."""
        keys = ["lesson07.node_tried", "lesson07.tried", "views.epochs", "lesson07.wrong_tried"]
        header = [text(key) for key in [*keys, "lesson07.verdict"]]
        rows = list(map(_table_row, _up_to_step(values, result).trials))
        return Table(text("lesson07.trials_table"), header, rows)

    def runs(self, result: Pruning) -> list[Run]:
        """A record keeps the network from before pruning."""
        return [result.start]
