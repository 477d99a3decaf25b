"""The main experiment: train one network by BP, and see its learning curve and its decisions."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels import plots
from labkit.notebook.panels.data_names import data_column
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.views.plane import Plane
from labkit.notebook.views.scales import CurveScales, curve_scales
from labkit.storage.record import CURVE_POINTS, Curve
from labkit.training import checks
from labkit.training.knob import Knob
from labkit.training.loops import ready
from labkit.training.progress import GLANCE_SECONDS
from labkit.training.run import Run
from labkit.training.settings import KNOBS, Settings, check_name, check_settings
from labkit.training.signs import RUN_SIGNS, signs_of
from labkit.training.stop import Stop
from labkit.training.trainer import train_steps

MAIN_KNOBS = ("eta", "alpha", "max_epochs", "epsilon", "init", "hidden", "seed", "mode")
# A record's table always names these, and the others where they are not as in `Settings()`.
ALWAYS_SHOWN = (*MAIN_KNOBS, "reduce")
ENDINGS = {
    Stop.EPSILON: "views.verdict_reached",
    Stop.MAX_EPOCHS: "views.verdict_missed",
    Stop.DIVERGED: "views.verdict_diverged",
}


def _layer(k: int) -> str:
    """The name of the knob for the k-th hidden layer, from 0: "hidden", "hidden2" and so on."""
    return f"hidden{k + 1}" if k else "hidden"


def chosen_knobs(knobs: Sequence[str] | None) -> Sequence[str]:
    """The names that `lk.explore` was given: several, one, or None for the main ones."""
    if knobs is None:
        return MAIN_KNOBS
    return [knobs] if isinstance(knobs, str) else knobs


def settings_knobs(settings: Settings, names: Iterable[str]) -> list[Knob]:
    """Knobs that start at `settings`. "hidden" gives one for each hidden layer."""
    knobs = []
    for name in dict.fromkeys(names):
        check_name(name)
        if name != "hidden":
            knobs.append(replace(KNOBS[name], default=getattr(settings, name)))
            continue
        for k, nodes in enumerate(settings.hidden):
            label = "views.layer" if k else KNOBS[name].label
            knobs.append(replace(KNOBS[name], name=_layer(k), label=label, default=nodes))
    return knobs


def apply(settings: Settings, values: Values) -> Settings:
    """The settings, changed to the values of the knobs that stand for them."""
    changes = {name: value for name, value in values.items() if name in KNOBS}
    hidden = tuple(values.get(_layer(k), nodes) for k, nodes in enumerate(settings.hidden))
    return settings.replace(**changes | {"hidden": hidden})


def error_range(data: Dataset, settings: Settings) -> tuple[float, float]:
    """Limits for E that no slider but `reduce` changes."""
    return plots.round_limits([1e-3, len(data)]) if settings.reduce == "sum" else (1e-5, 3)


def outcome(run: Run) -> dict[str, str]:
    """A run's columns in the table of records: epochs, final E, mistakes and why it stopped."""
    columns = {"views.epochs": f"{run.epochs:,}", "views.final_error": f"{run.error:.3g}"}
    if run.wrong is not None:
        columns["views.wrong"] = f"{run.wrong}/{len(run.data)} = {run.error_rate:.1%}"
    columns["views.stopped"] = text(f"views.stop_{run.halted().stop}")
    return {text(key): value for key, value in columns.items()}


def facts(run: Run) -> list[str]:
    """A run's epochs, error and mistakes, as the lines of a readout."""
    lines = [text("views.after_epochs", epochs=run.epochs), f"E = {run.error:.3g}"]
    if run.wrong is not None:
        lines.append(text("views.wrong_of", wrong=run.wrong, n=len(run.data)))
    return lines


def kept_curve(run: Run) -> Curve:
    """The run's learning curve, thinned to what a record keeps."""
    epochs, errors = run.curve(CURVE_POINTS)
    return Curve(list(epochs), list(errors), text("plots.epoch"), text("plots.error"), log=True)


class RunView(Experiment):
    """An experiment whose result is one run of BP."""

    signs_offered = RUN_SIGNS

    def describe(self, values: Values, result: Run) -> str:
        return result.why()

    def progress(self, values: Values, result: Run) -> str:
        if not ready():
            return text("views.compiling")
        limit = result.settings.max_epochs
        return text("views.training", epochs=result.epochs, limit=limit, error=result.error)

    def results(self, values: Values, result: Run) -> dict[str, str]:
        return {text("views.network"): result.notation} | outcome(result)

    def curve(self, values: Values, result: Run) -> Curve:
        return kept_curve(result)

    def signs(self, values: Values, result: Run) -> set[str]:
        return signs_of(result)

    def runs(self, result: Run) -> list[Run]:
        return [result]


class SettingsView(Experiment):
    """An experiment on one data set, whose knobs are fields of `Settings`."""

    def __init__(
        self,
        data: Dataset,
        settings: Settings,
        knobs: Iterable[str],
        presets: Mapping[str, Values] = {},
    ) -> None:
        self.data = checks.dataset(data)
        self.settings = check_settings(settings).suited_to(data)
        # A preset may move only what the student can see, so its settings get knobs too.
        moved = [name for changes in presets.values() for name in changes]
        self.knobs = settings_knobs(self.settings, [*knobs, *moved])
        self.presets = {label: self._knob_values(changes) for label, changes in presets.items()}

    def _knob_values(self, changes: Values) -> Values:
        """A preset's changes to the settings, as values of knobs. Each hidden layer has its own."""
        changed = self.settings.replace(**changes)
        return {knob.name: knob.default for knob in settings_knobs(changed, changes)}

    def shown(self, values: Values) -> dict[str, str]:
        columns = {text("views.data"): data_column(self.data)}
        for name, value in vars(apply(self.settings, values)).items():
            if name in ALWAYS_SHOWN or name in values or value != KNOBS[name].default:
                columns[text(KNOBS[name].label)] = KNOBS[name].show(value)
        return columns


class TrainingView(SettingsView, RunView):
    """The main panel: one run's learning curve, its decisions and its figures."""

    key = "training_view"
    title = "views.training_title"
    glance = GLANCE_SECONDS

    def __init__(
        self,
        data: Dataset,
        settings: Settings,
        knobs: Sequence[str] | None = None,
        presets: Mapping[str, Values] = {},
    ) -> None:
        super().__init__(data, settings, chosen_knobs(knobs), presets)
        self.plane = Plane(data)
        # The first slider says what the panel is about, and hidden nodes shape the regions.
        is_about_nodes = bool(self.knobs) and self.knobs[0].name == "hidden"
        self.regions_lead = is_about_nodes and not self.plane.by_outputs
        self.size = (9.2, 4.0) if self.regions_lead else (9.2, 3.0)

    def compute(self, values: Values) -> Iterator[Run]:
        return train_steps(self.data, apply(self.settings, values))

    def subject(self) -> Hashable:
        return type(self), self.size, self.data.digest, self.data.classes, self.data.features

    def layout(self, values: Values, result: Run) -> Hashable:
        return result.settings.single_output, result.settings.output_activation

    def scales(self, values: Values, result: Run) -> CurveScales:
        return curve_scales([result])

    def frame(self, figure: Figure, values: Values, result: Run) -> Any:
        if self.regions_lead:
            curve, plane, figures = figure.subplots(1, 3, width_ratios=[1.1, 1.8, 1])
        else:
            curve, plane, figures = figure.subplots(1, 3, width_ratios=[1.8, 1.15, 1])
        plots.curve_frame(curve, *self.scales(values, result))
        self.plane.frame(plane, result.settings)
        self.plane.add_legend(figure)
        plots.readout_frame(figures)
        return curve, plane, figures

    def draw(self, axes: Any, values: Values, result: Run) -> None:
        curve, plane, figures = axes
        plots.goal_line(curve, result.settings.epsilon)
        plots.learning_curve(curve, *result.curve(300), color=plots.POSITIVE, lw=2)
        self.plane.draw(plane, result)
        if result.stop in ENDINGS:
            plots.readout(figures, text(ENDINGS[result.stop]), facts(result))
            largest = np.max([np.abs(weights).max() for weights in result.weights])
            plots.footnote(figures, [text("views.largest_weight", size=largest)])
