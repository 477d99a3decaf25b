"""The main experiment: train one network by BP, and look at it from four sides."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from labkit.datasets.dataset import Dataset
from labkit.messages import text
from labkit.notebook.panels.experiment import Experiment, Values
from labkit.notebook.records.record import CURVE_POINTS, Curve
from labkit.notebook.views import plots
from labkit.notebook.views.network import network, network_frame
from labkit.notebook.views.plane import Plane
from labkit.training import checks
from labkit.training.knob import Knob
from labkit.training.loops import ready
from labkit.training.progress import GLANCE_SECONDS
from labkit.training.run import Run
from labkit.training.settings import EPOCH_STOPS, KNOBS, Settings, check_name, check_settings
from labkit.training.signs import RUN_SIGNS, signs_of
from labkit.training.trainer import train_steps

MAIN_KNOBS = ("eta", "alpha", "max_epochs", "epsilon", "init", "hidden", "seed", "mode")
# A record's table always names these, and the others where they are not as in `Settings()`.
ALWAYS_SHOWN = (*MAIN_KNOBS, "reduce")


def _layer(k: int) -> str:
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
    changes = {name: value for name, value in values.items() if name in KNOBS}
    hidden = tuple(values.get(_layer(k), nodes) for k, nodes in enumerate(settings.hidden))
    return settings.replace(**changes | {"hidden": hidden})


def error_range(data: Dataset, settings: Settings) -> tuple[float, float]:
    """Limits for E that no slider but `reduce` changes."""
    return plots.decades(1e-3, len(data) * 1.5) if settings.reduce == "sum" else (1e-5, 3)


def outcome(run: Run) -> dict[str, str]:
    columns = {"views.epochs": f"{run.epochs:,}", "views.final_error": f"{run.error:.3g}"}
    if run.wrong is not None:
        columns["views.wrong"] = f"{run.wrong}/{len(run.data)} = {run.error_rate:.1%}"
    columns["views.stopped"] = text(f"views.stop_{run.halted().stop}")
    return {text(key): value for key, value in columns.items()}


def kept_curve(run: Run) -> Curve:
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

    def __init__(self, data: Dataset, settings: Settings, knobs: Iterable[str]) -> None:
        self.data = checks.dataset(data)
        self.settings = check_settings(settings).suited_to(data)
        self.knobs = settings_knobs(self.settings, knobs)

    def shown(self, values: Values) -> dict[str, str]:
        columns = {text("views.data"): f"{self.data.name} ({len(self.data)})".strip()}
        for name, value in vars(apply(self.settings, values)).items():
            if name in ALWAYS_SHOWN or name in values or value != KNOBS[name].default:
                columns[text(KNOBS[name].label)] = KNOBS[name].show(value)
        return columns

    def limits(self, values: Values, settings: Settings) -> tuple[float, tuple[float, float]]:
        """Of the epochs and of E. Where N or ε has a slider, they allow for all its values, so
        that the axes stay still during a drag."""
        epochs = max(settings.max_epochs, EPOCH_STOPS[-1] if "max_epochs" in values else 10)
        low, high = error_range(self.data, settings)
        if settings.epsilon and "epsilon" not in values:
            low = min(plots.decades(settings.epsilon / 2, high)[0], high / 30)
        return 1.3 * epochs, (low, high)

    def layout(self, values: Values, result: Any) -> Hashable:
        return self.limits(values, apply(self.settings, values))


class TrainingView(SettingsView, RunView):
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
        # A preset may move only what the student can see, so its settings get knobs too.
        moved = [name for changes in presets.values() for name in changes]
        super().__init__(data, settings, [*chosen_knobs(knobs), *moved])
        self.presets = {
            label: {
                knob.name: knob.default
                for knob in settings_knobs(self.settings.replace(**changes), changes)
            }
            for label, changes in presets.items()
        }
        self.plane = Plane(data)

    def compute(self, values: Values) -> Iterator[Run]:
        return train_steps(self.data, apply(self.settings, values))

    def subject(self) -> Hashable:
        return type(self), self.data.digest, self.data.classes, self.data.features

    def layout(self, values: Values, result: Run) -> Hashable:
        outputs = result.settings.single_output, result.settings.output_activation
        return super().layout(values, result), outputs

    def frame(self, figure: Figure, values: Values, result: Run) -> Any:
        widths = [1.25, 1.15, 0.9, 0.7] if self.data.classes else [1.25, 1.5, 0.9]
        axes = figure.subplots(1, len(widths), width_ratios=widths)
        plots.curve_frame(axes[0], *self.limits(values, result.settings))
        self.plane.frame(axes[1], result.settings)
        network_frame(axes[2])
        if self.data.classes:
            plots.confusion_frame(axes[3], self.data.classes)
        handles = self.plane.legend()
        note = [Line2D([], [], ls="", label=self.plane.note())]
        crowded = sum(len(str(h.get_label()).encode()) + 5 for h in handles + note) > 165
        rows = {"upper": handles, "lower": note} if crowded else {"lower": handles + note}
        for side, row in rows.items():
            place: Any = {"loc": f"outside {side} center", "ncols": len(row), "borderpad": 0}
            figure.legend(handles=row, handletextpad=0.2, columnspacing=1, **place)
        return axes

    def draw(self, axes: Any, values: Values, result: Run) -> None:
        plots.goal_line(axes[0], result.settings.epsilon)
        plots.learning_curve(axes[0], *result.curve(300), **plots.line(0))
        self.plane.draw(axes[1], result)
        network(axes[2], result.weights)
        if self.data.classes:
            plots.confusion(axes[3], result.confusion())
