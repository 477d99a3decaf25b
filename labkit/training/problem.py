"""From a data set and settings to what BP works on: layers, scaled inputs and target outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from labkit.core.backprop import Weights
from labkit.core.neuron import ACTIVATIONS, Activation, Array
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError
from labkit.training import checks
from labkit.training.settings import Settings, check_settings

SOFT_MARGIN = 0.1
MAX_WEIGHTS = 1_000_000
MAX_OUTPUTS = 30_000_000  # samples × computing nodes: a forward pass holds them all, in 240 MB


@dataclass(frozen=True, eq=False)
class Scaling:
    """x → (x − mean) / scale, for each feature, or for each target."""

    mean: Array
    scale: Array

    def __call__(self, X: Array) -> Array:
        return (X - self.mean) / self.scale

    def undo(self, scaled: Array) -> Array:
        return self.mean + self.scale * scaled


def scaling_for(data: Dataset, settings: Settings) -> Scaling:
    """The scaling from raw features to the network's inputs."""
    return _scaling(data.X, settings.standardize)


def target_scaling_for(data: Dataset, settings: Settings) -> Scaling:
    """The scaling from raw targets to the network's outputs. For classes it changes nothing."""
    if data.targets is None:
        return _scaling(np.zeros((1, layers_for(data, settings)[-1])), wanted=False)
    return _scaling(data.targets, settings.standardize_targets)


def _scaling(X: Array, wanted: bool) -> Scaling:
    """The scaling that standardises each column of X or, if not `wanted`, changes nothing."""
    if not wanted:
        return Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]))
    # Dividing by a power of two is exact, and keeps the squares of 1e200 or 1e−200 in range.
    _, exponents = np.frexp(np.abs(X).max(axis=0))
    unit = np.ldexp(1.0, exponents - 1)
    mean = (X / unit).mean(axis=0) * unit
    deviation = (X / unit).std(axis=0) * unit
    # Rounding can give a constant feature a tiny deviation, which must not be blown up to 1.
    constant = np.all(X[0] == X, axis=0) | (deviation == 0)
    return Scaling(np.where(constant, X[0], mean), np.where(constant, 1.0, deviation))


def activations_for(settings: Settings) -> list[Activation]:
    """The activation function of each computing layer."""
    hidden = [ACTIVATIONS[settings.activation]] * len(settings.hidden)
    return [*hidden, ACTIVATIONS[settings.output_activation]]


def layers_for(data: Dataset, settings: Settings) -> tuple[int, ...]:
    """The network's shape, such as (3, 4, 3). Refuses data and settings that do not go together."""
    checks.dataset(data)
    check_settings(settings)
    if data.targets is not None:
        outputs = data.targets.shape[1]
    elif len(data.classes) < 2:
        raise LabError("training.one_class", name=checks.shown(data.classes[0]))
    elif settings.single_output and len(data.classes) != 2:
        raise LabError("training.single_output", classes=len(data.classes))
    else:
        outputs = 1 if settings.single_output else len(data.classes)
    layers = (data.X.shape[1], *settings.hidden, outputs)
    network = notation(layers)
    if count_weights(layers) > MAX_WEIGHTS:
        raise LabError("training.too_many_weights", network=network, high=MAX_WEIGHTS)
    if len(data) * sum(layers[1:]) > MAX_OUTPUTS:
        raise LabError("training.too_much_work", network=network, n=len(data), high=MAX_OUTPUTS)
    return layers


def notation(layers: tuple[int, ...]) -> str:
    """The network's shape as text, such as "3-4-3"."""
    return "-".join(map(str, layers))


def weight_shapes(layers: tuple[int, ...]) -> list[tuple[int, int]]:
    """The shape of each layer's matrix, which has one more row for the biases."""
    return [(1 + inputs, outputs) for inputs, outputs in pairwise(layers)]


def count_weights(layers: tuple[int, ...]) -> int:
    return sum(rows * columns for rows, columns in weight_shapes(layers))


def layers_of(weights: Sequence[Array]) -> tuple[int, ...]:
    """The number of nodes in each layer of the network that has these weights."""
    return (len(weights[0]) - 1, *(w.shape[1] for w in weights))


def targets_for(data: Dataset, settings: Settings, scaling: Scaling | None = None) -> Array:
    """The desired outputs, a row for each sample. A single output is high for the second class.

    A test set to fit takes the `scaling` of the training set's targets.
    """
    if data.targets is not None:
        scaling = scaling or target_scaling_for(data, settings)
        return scaling(data.targets)
    output = ACTIVATIONS[settings.output_activation]
    margin = SOFT_MARGIN * (output.high - output.low) if settings.targets == "soft" else 0.0
    output_classes = [1] if settings.single_output else range(len(data.classes))
    is_own_class = np.equal.outer(data.y, output_classes)
    return np.where(is_own_class, output.high - margin, output.low + margin)


def checked_weights(given: Any, layers: tuple[int, ...]) -> Weights:
    """A copy of a user's initial weights, if they fit the network."""
    needed, network = weight_shapes(layers), notation(layers)
    matrices = given if isinstance(given, list | tuple) else [given]
    weights = [checks.array(f"weights[{i}]", w) for i, w in enumerate(matrices)]
    shapes = [w.shape for w in weights]
    if shapes != needed:
        given = checks.shown(shapes)
        raise LabError("training.weight_shapes", shapes=given, network=network, needed=needed)
    return weights
