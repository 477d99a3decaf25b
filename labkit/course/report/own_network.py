"""The student's own BP trains on the lab's table, beside labkit's from the same initial weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.course.report.own_training import OwnTraining
from labkit.course.shared.kit import (
    EPOCH_STOPS,
    Curve,
    CurveScales,
    Dataset,
    Plane,
    Run,
    Settings,
    SettingsView,
    Values,
    apply,
    curve_scales,
    facts,
    kept_curve,
    outcome,
    plots,
    text,
    train_steps,
)
from labkit.course.shared.legends import legend_entry
from labkit.notebook.exercises.live_code import Function, Snapshot

# What the exercises ask for, with values that converge within seconds in plain numpy.
SETTINGS = Settings(hidden=(10,), max_epochs=3000, epsilon=0.3, reduce="sum", shuffle=False)
RANGES: dict[str, Any] = {
    "eta": {"high": 1},
    "hidden": {"high": 16},
    "max_epochs": {"stops": tuple(stop for stop in EPOCH_STOPS if stop <= 10_000)},
}
LABKIT: dict[str, Any] = {"color": plots.tint(plots.colour(0), 0.45), "lw": 4}
OWN: dict[str, Any] = {"color": plots.colour(1), "lw": 1.2}


@dataclass(frozen=True)
class Comparison:
    """labkit's run, and the student's run from the same initial weights."""

    reference: Run
    own: Run | None = None  # None until the reference has finished
    fault: str = ""  # what is wrong with the student's run, in words, if anything is

    @property
    def accepted(self) -> Run | None:
        """The student's run if it has ended without a fault, and otherwise None."""
        if self.own is None or self.own.running:  # a faulty run stays marked as running
            return None
        return self.own


class OwnNetwork(SettingsView):
    key = "own_network"
    title = "report.own_title"
    size = (9.2, 3.0)

    def __init__(self, data: Dataset, code: Sequence[Function]) -> None:
        """`code` holds the student's `train`, `sample_epoch` and `batch_epoch`, in that order."""
        self.code = Snapshot(*code)
        self.train, sample_epoch, batch_epoch = self.code.functions
        self.epoch_functions = {"sample": sample_epoch, "batch": batch_epoch}
        names = ["eta", "alpha", "max_epochs", "epsilon", "hidden", "seed", "mode"]
        super().__init__(data, SETTINGS, names)
        self.knobs = [replace(knob, **RANGES.get(knob.name, {})) for knob in self.knobs]
        self.plane = Plane(data)

    def is_outdated(self) -> bool:
        return self.code.is_outdated()

    def compute(self, values: Values) -> Iterator[Comparison]:
        """Train with labkit, and then with the student's code from the same initial weights."""
        for reference in train_steps(self.data, apply(self.settings, values)):
            yield Comparison(reference)
        training = OwnTraining(reference, self.train, self.epoch_functions[values["mode"]])
        for own, fault in training.steps():
            yield Comparison(reference, own, fault)

    def scales(self, values: Values, result: Comparison) -> CurveScales:
        """Limits that fit both learning curves, or only labkit's until the student's begins."""
        return curve_scales([result.reference, result.own or result.reference])

    def frame(self, figure: Figure, values: Values, result: Comparison) -> Any:
        """Set up the learning curves, the plane of the samples, and the sidebar."""
        curves, plane, sidebar = axes = figure.subplots(1, 3, width_ratios=[1.8, 1.15, 1])
        plots.curve_frame(curves, *self.scales(values, result))
        self.plane.frame(plane)
        plots.readout_frame(sidebar)
        own = legend_entry("report.own_code", **OWN)
        self.plane.add_legend(figure, [own, Line2D([], [], label="labkit", **LABKIT)])
        return axes

    def draw(self, axes: Any, values: Values, result: Comparison) -> None:
        """Draw both learning curves and the student's regions, and say if the two runs agree."""
        curves, plane, sidebar = axes
        plots.goal_line(curves, values["epsilon"])
        plots.learning_curve(curves, *result.reference.curve(points=300), **LABKIT)
        if result.own and (result.own.epochs or not result.own.running):
            plots.learning_curve(curves, *result.own.curve(points=300), **OWN)
            self.plane.draw(plane, result.own)
        if result.accepted:
            plots.readout(sidebar, text("report.curves_agree"), facts(result.accepted))
        elif result.fault:
            plots.readout(sidebar, text("report.not_right_yet"), color=plots.NEGATIVE)

    def progress(self, values: Values, result: Comparison) -> str:
        if not result.own:
            return text("report.labkit_first")
        return text("report.own_progress", epochs=result.own.epochs, error=result.own.error)

    def describe(self, values: Values, result: Comparison) -> str:
        run = result.accepted
        if run is None:
            return text("report.not_yet", fault=result.fault)
        return text("report.agrees", why=run.why(), own=run.epochs, labkit=result.reference.epochs)

    def results(self, values: Values, result: Comparison) -> dict[str, str]:
        if result.own is None or result.own.epochs == 0:
            return {}
        if result.accepted is None:
            return {text("report.agreement"): text("common.no")}
        return {text("report.agreement"): text("common.yes")} | outcome(result.accepted)

    def curve(self, values: Values, result: Comparison) -> Curve | None:
        return kept_curve(result.accepted) if result.accepted else None

    def runs(self, result: Comparison) -> list[Run]:
        """The student's run, if it ended without a fault. Only then does a record count."""
        return [result.accepted] if result.accepted else []
