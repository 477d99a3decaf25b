"""The pruning procedure, one trial a step."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels.canvas import COLOURS, GREY
from labkit.notebook.panels.experiment import END, STEP, Values
from labkit.notebook.records.record import Table
from labkit.notebook.views import plots
from labkit.notebook.views.network import network, network_frame
from labkit.notebook.views.plane import Plane
from labkit.notebook.views.training import SettingsView, apply
from labkit.training.knob import Knob
from labkit.training.pruning import Pruning, Trial, prune_steps
from labkit.training.run import Run
from labkit.training.settings import Settings

MOST_NODES = 16
VERDICTS: dict[bool, tuple[str, dict[str, Any]]] = {
    True: ("lesson07.removed", {"marker": "v", "color": COLOURS[2], "ms": 7, "ls": ""}),
    False: ("lesson07.put_back", {"marker": "X", "color": COLOURS[1], "ms": 8, "ls": ""}),
}


def _until(values: Values, result: Pruning) -> Pruning:
    return replace(result, trials=result.trials[: values["step"]])


def _row(trial: Trial) -> list[str]:
    run, verdict = trial.run, text(VERDICTS[trial.removed][0])
    return [str(trial.node + 1), run.notation, f"{run.epochs:,}", str(run.wrong), verdict]


class Demo(SettingsView):
    key = "pruning"
    title = "lesson07.prune_title"
    size = (9.2, 3.2)
    pace = 1200

    def __init__(self, data: Dataset) -> None:
        settings = Settings(hidden=(12,), epsilon=0.01, max_epochs=2000)
        super().__init__(data, settings, ["hidden", "seed"])
        hidden, seed = self.knobs
        tolerance = Knob("tolerance", "lesson07.tolerance", 0, low=0, high=5, limits=(0, len(data)))
        step = replace(STEP, default=END)
        hidden = replace(hidden, low=2, high=MOST_NODES, check=None, limits=(2, 32))
        self.knobs = [hidden, tolerance, seed, step]
        self.plane = Plane(data)

    def shown(self, values: Values) -> dict[str, str]:
        return super().shown(values) | {text("lesson07.tolerance"): str(values["tolerance"])}

    def compute(self, values: Values) -> Iterator[Pruning]:
        return prune_steps(self.data, apply(self.settings, values), values["tolerance"])

    def last_step(self, values: Values, result: Pruning) -> int:
        return len(result.trials)

    def layout(self, values: Values, result: Pruning) -> int:
        return max(MOST_NODES, values["hidden"])

    def frame(self, figure: Figure, values: Values, result: Pruning) -> Any:
        trials, plane, diagram = axes = figure.subplots(1, 3, width_ratios=(1.3, 1.1, 0.9))
        nodes, samples = self.layout(values, result), len(self.data)
        trials.set_yscale("asinh", linear_width=2)  # room for the small counts, which decide
        ticks = [tick for tick in (0, 1, 2, 3, 5, 10, 20, 50, 100) if tick < samples]
        trials.set_yticks([*ticks, samples], [*map(str, ticks), str(samples)])
        trials.set_yticks([], minor=True)
        trials.set(xlim=(0.3, nodes + 0.7), ylim=(-0.4, 1.3 * samples))
        trials.set(xticks=range(1, nodes + 1, 1 + nodes // 20), title=text("lesson07.trials"))
        trials.set(xlabel=text("lesson07.node_tried"), ylabel=text("lesson07.wrong_tried"))
        trials.grid(axis="y")
        self.plane.frame(plane)
        network_frame(diagram)
        diagram.set_title(text("lesson07.network_kept"))
        plane.set_title(text("lesson07.regions_tried"))
        handles = [Line2D([], [], label=text(key), **looks) for key, looks in VERDICTS.values()]
        handles.append(Line2D([], [], color=GREY, ls="--", label=text("lesson07.allowed")))
        handles += self.plane.legend()
        figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
        if note := self.plane.note():
            figure.suptitle(note, size=8, color=GREY)
        return axes

    def draw(self, axes: Any, values: Values, result: Pruning) -> None:
        trials, plane, diagram = axes
        now = _until(values, result)
        allowed = (now.start.wrong or 0) + values["tolerance"]
        trials.plot((0.3, now.total + 0.7), [allowed] * 2, "--", color=GREY, linewidth=1)
        for removed, (_, looks) in VERDICTS.items():
            alike = [trial for trial in now.trials if trial.removed == removed]
            wrong = [trial.run.wrong or 0 for trial in alike]
            trials.add_line(Line2D([trial.node + 1 for trial in alike], wrong, **looks))
        places = np.reshape([(t.node + 1, t.run.wrong or 0) for t in now.trials], (-1, 2))
        plots.write(trials, places * (1, 1.25) + (0, 0.5), [str(n) for n in places[:, 1]])
        self.plane.draw(plane, now.trials[-1].run if now.trials else now.start)
        network(diagram, now.run.weights)

    def progress(self, values: Values, result: Pruning) -> str:
        return text("lesson07.prune_progress", finished=result.finished, total=result.total)

    def describe(self, values: Values, result: Pruning) -> str:
        now = _until(values, result)
        if not now.trials:
            return text("lesson07.prune_start", network=now.start.notation, wrong=now.start.wrong)
        trial = now.trials[-1]
        return text(
            "lesson07.prune_removed" if trial.removed else "lesson07.prune_put_back",
            node=trial.node + 1,
            epochs=trial.run.epochs,
            wrong=trial.run.wrong,
            allowed=(now.start.wrong or 0) + values["tolerance"],
            network=now.run.notation,
        )

    def results(self, values: Values, result: Pruning) -> dict[str, str]:
        now = _until(values, result)
        return {
            text("lesson07.nodes_tried"): f"{now.finished}/{now.total}",
            text("lesson07.pruned_to"): now.run.notation,
            text("lesson07.wrong_before"): str(result.start.wrong),
            text("lesson07.wrong_after"): str(now.run.wrong),
        }

    def details(self, values: Values, result: Pruning) -> Table:
        keys = ["lesson07.node_tried", "lesson07.tried", "views.epochs", "lesson07.wrong_tried"]
        header = [text(key) for key in [*keys, "lesson07.verdict"]]
        rows = list(map(_row, _until(values, result).trials))
        return Table(text("lesson07.trials_table"), header, rows)

    def runs(self, result: Pruning) -> list[Run]:
        return [result.start]
