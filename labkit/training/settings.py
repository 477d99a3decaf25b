"""Everything that decides a run, apart from the data.

Each field is declared once, with its check and its control.
"""

import dataclasses
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from labkit.datasets.dataset import Dataset
from labkit.messages import LabError
from labkit.training import checks
from labkit.training.checks import shown
from labkit.training.knob import Knob

MAX_EPOCHS = 10_000_000  # the learning curve then takes 80 MB
MAX_NODES = 256
MAX_HIDDEN_LAYERS = 8
# A linear output's slope is at least four times a logistic's, so it needs shorter steps.
FITTING_ETA = 0.02

# What the handout and other libraries call the fields.
SYNONYMS = {
    "η": "eta",
    "lr": "eta",
    "learning_rate": "eta",
    "α": "alpha",
    "momentum": "alpha",
    "n": "max_epochs",
    "max_iter": "max_epochs",
    "iterations": "max_epochs",
    "ε": "epsilon",
    "tol": "epsilon",
    "nodes": "hidden",
    "layers": "hidden",
    "batch": "mode",
    "random_state": "seed",
}


def _parts(value: Any) -> tuple[Any, ...]:
    """The items of a sequence or an array, or else the value alone, as a tuple."""
    plain = value.tolist() if isinstance(value, np.ndarray) else value
    return tuple(plain) if isinstance(plain, tuple | list) else (plain,)


def _hidden(name: str, value: Any) -> tuple[int, ...]:
    """The checked sizes of the hidden layers. A single number stands for one layer."""
    layers = _parts(value)
    if len(layers) > MAX_HIDDEN_LAYERS:
        raise LabError("settings.too_deep", layers=len(layers), high=MAX_HIDDEN_LAYERS)
    return tuple(checks.whole(name, nodes, 1, MAX_NODES) for nodes in layers)


def _momentum(name: str, value: Any) -> float:
    """The checked α, which must be at least 0 and below 1."""
    alpha = checks.number(name, value)
    if alpha >= 1:
        raise LabError("settings.alpha_too_large", value=shown(value))
    if alpha < 0:
        raise LabError("settings.alpha_negative", value=shown(value))
    return alpha


def _goal(name: str, value: Any) -> float:
    """The checked ε, which must not be negative."""
    epsilon = checks.number(name, value)
    if epsilon < 0:
        raise LabError("settings.epsilon_negative", value=shown(value))
    return epsilon


def _range(name: str, value: Any) -> tuple[float, ...]:
    """The checked ends of the initial weights' range, the lower first."""
    ends = tuple(checks.number(name, end) for end in _parts(value))
    if len(ends) != 2 or not -checks.LARGEST <= ends[0] <= ends[1] <= checks.LARGEST:
        raise LabError("settings.not_a_range", value=shown(value), high=checks.LARGEST)
    return ends


def _round_values(first: int, last: int, leading: tuple[int, ...]) -> tuple[float, ...]:
    """Each leading digit times each power of ten from `first` to `last`: 1, 2, 5, 10, 20, 50."""
    return tuple(float(f"{d}e{power}") for power in range(first, last + 1) for d in leading)


EPOCH_STOPS = (*(int(stop) for stop in _round_values(0, 5, (1, 2, 3, 5))), 1_000_000)
ALPHA_STOPS = (*(k / 100 for k in range(100)), 0.995, 0.999)
GOAL_STOPS = (0.0, *_round_values(-5, -1, (1, 2, 3, 5)), 1.0, 2.0, 3.0)


def _field(default: Any, check: Callable[[str, Any], Any], **control: Any) -> Any:
    """A field of `Settings`, with its check and the arguments of its `Knob`."""
    return dataclasses.field(default=default, metadata={"check": check, "control": control})


def _one_of(*options: str) -> Any:
    """A field of `Settings` that takes one of these words. The first is its default."""
    labels = {option: f"settings.choice_{option}" for option in options}
    return _field(options[0], partial(checks.choice, choices=options), choices=labels)


@dataclass(frozen=True)
class Settings:
    """How to train. The legal range of a field is wider than its slider.

    hidden: nodes in each hidden layer; an int means one layer, and () none.
    eta, alpha: the learning rate η and the momentum α.
    max_epochs, epsilon: the limit N and the error goal ε; ε = 0 runs to N.
    init: the range of the uniform initial weights.
    mode: "sample" or "batch".
    reduce: whether E, and so the batch gradient, is the "mean" or the "sum" over the samples.
    activation, output_activation: "logistic" or "tanh"; the output may be "linear".
    targets: "hard" at the ends of the output's range, or "soft", 10% inside them.
    single_output: one output node for two classes.
    standardize: scale each feature to mean 0 and deviation 1 on the training samples.
    shuffle: take the samples in a new order each epoch.
    seed: decides the initial weights and the sample order.
    standardize_targets: scale each target to be fitted as `standardize` scales a feature.

    Three fields have other defaults for data that is to be fitted: see `suited_to`.
    """

    __slots__ = ("__dict__", "_given")  # the names of the fields that were not left to defaults

    hidden: tuple[int, ...] = _field((8,), _hidden, low=1, high=32)
    eta: float = _field(0.1, checks.learning_rate, low=0.001, high=10, log=True)
    alpha: float = _field(0.9, _momentum, stops=ALPHA_STOPS)
    max_epochs: int = _field(
        10_000, partial(checks.whole, low=1, high=MAX_EPOCHS), stops=EPOCH_STOPS
    )
    epsilon: float = _field(0.003, _goal, stops=GOAL_STOPS)
    init: tuple[float, float] = _field((-1.0, 1.0), _range, low=-10, high=10, step=0.1)
    mode: str = _one_of("sample", "batch")
    reduce: str = _one_of("mean", "sum")
    activation: str = _one_of("logistic", "tanh")
    output_activation: str = _one_of("logistic", "tanh", "linear")
    targets: str = _one_of("soft", "hard")
    single_output: bool = _field(False, checks.flag)
    standardize: bool = _field(True, checks.flag)
    shuffle: bool = _field(True, checks.flag)
    seed: int = _field(0, partial(checks.whole, low=0), low=0, high=99)
    standardize_targets: bool = _field(False, checks.flag)

    def __new__(cls, /, *in_order: Any, **values: Any) -> "Settings":
        # The generated __init__ would answer an unknown name with a bare TypeError.
        for name in values:
            check_name(name)
        settings = super().__new__(cls)
        names = list(cls.__dataclass_fields__)[: len(in_order)]
        object.__setattr__(settings, "_given", (*names, *values))
        return settings

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Settings, **self._chosen()), ()

    def _chosen(self) -> dict[str, Any]:
        """The fields that were given, and not left to their defaults, with their values."""
        return {name: getattr(self, name) for name in self._given}  # type: ignore[attr-defined]

    def __post_init__(self) -> None:
        for name, field in self.__dataclass_fields__.items():
            object.__setattr__(self, name, field.metadata["check"](name, getattr(self, name)))

    def replace(self, /, **changes: Any) -> "Settings":
        """A copy with some fields changed."""
        return Settings(**self._chosen() | changes)

    def suited_to(self, data: Dataset) -> "Settings":
        """The settings as training uses them. A field that was given always stands.

        Data to be fitted gets a linear output, standardised targets and a smaller η. It does not
        if `standardize` is off, or if another output was chosen.
        """
        if checks.dataset(data).targets is None or not self.standardize:
            return self
        # With no hidden layer to bound them, each input adds to the length of a step.
        eta = FITTING_ETA if self.hidden else FITTING_ETA / len(data.features)
        fitting = {"output_activation": "linear", "standardize_targets": True, "eta": eta}
        suited: dict[str, Any] = fitting | self._chosen()
        if suited["output_activation"] != "linear":
            return self
        return Settings(**suited)

    def to_json(self) -> dict[str, Any]:
        return {name: list(v) if isinstance(v, tuple) else v for name, v in vars(self).items()}

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Settings":
        if not isinstance(saved, Mapping):
            raise LabError("training.not_settings", value=shown(saved))
        return cls(**DEFAULTS.to_json() | dict(saved))  # 0.1.0 never standardised the targets


class FrozenSettingError(LabError, dataclasses.FrozenInstanceError):
    """The error for `settings.eta = 0.5`. Python's own would not say what to do instead."""


def _refuse_change(_: Settings, name: str, value: Any) -> None:
    raise FrozenSettingError("settings.frozen", name=name, value=shown(value))


# A frozen dataclass may not define this in its body.
Settings.__setattr__ = _refuse_change  # type: ignore[assignment]


def check_name(name: str) -> None:
    """Raise a LabError unless this is the name of a field of `Settings`."""
    checks.known(name, Settings.__dataclass_fields__, SYNONYMS)


def check_settings(value: Any) -> Settings:
    if not isinstance(value, Settings):
        raise LabError("training.not_settings", value=shown(value))
    return value


KNOBS = {
    f.name: Knob(
        f.name, f"settings.{f.name}", f.default, check=f.metadata["check"], **f.metadata["control"]
    )
    for f in dataclasses.fields(Settings)
}

DEFAULTS = Settings()

HANDOUT = Settings(
    hidden=(4,),
    eta=0.1,
    alpha=0,
    max_epochs=100_000,
    epsilon=0.3,
    init=(0, 1),
    reduce="sum",
    targets="hard",
    standardize=False,
    shuffle=False,
)
