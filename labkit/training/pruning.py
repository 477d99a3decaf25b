"""The handout's way to size a hidden layer: begin large, then try to do without each node."""

from collections.abc import Generator
from dataclasses import dataclass, replace

import numpy as np

from labkit.core.backprop import Weights
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, text
from labkit.training import checks
from labkit.training.progress import finish
from labkit.training.run import Run
from labkit.training.settings import DEFAULTS, Settings, check_settings
from labkit.training.stop import Stop
from labkit.training.trainer import Training, snapshots, train_steps

CLEARLY_WORSE = 1.5  # in function fitting, as a multiple of the first network's E


@dataclass(frozen=True)
class Trial:
    """An attempt to do without one hidden node."""

    node: int  # its index in the first network
    run: Run  # retrained without it
    removed: bool  # or else it was put back


@dataclass(frozen=True, repr=False)
class Pruning:
    """The first network, and the attempts made so far to do without its hidden nodes."""

    start: Run  # the first network, with every node
    trials: tuple[Trial, ...] = ()
    done: bool = False

    @property
    def run(self) -> Run:
        """The smallest network accepted so far."""
        return next((trial.run for trial in reversed(self.trials) if trial.removed), self.start)

    @property
    def nodes(self) -> list[int]:
        """The indices of the first network's hidden nodes that have not been removed."""
        gone = {trial.node for trial in self.trials if trial.removed}
        return [node for node in range(self.total) if node not in gone]

    @property
    def finished(self) -> int:
        """How many of the hidden nodes have been tried so far."""
        return len(self.trials)

    @property
    def total(self) -> int:
        """The number of hidden nodes in the first network."""
        return self.start.layers[1]

    def __repr__(self) -> str:
        return text("training.pruned", before=self.total, after=len(self.nodes), run=self.run)


def remove_node(weights: Weights, j: int) -> Weights:
    """New weights without node j (from 0) of the first hidden layer: its column, and its row."""
    if len(weights) < 2:
        raise LabError("training.prune_layers", hidden=())
    into, out_of, *rest = weights
    j = checks.whole("j", j, 0, np.shape(into)[1] - 1)
    # Row 0 of the next layer holds its biases.
    return [np.delete(into, j, axis=1), np.delete(out_of, 1 + j, axis=0), *map(np.copy, rest)]


def prune_steps(
    data: Dataset, settings: Settings = DEFAULTS, tolerance: int = 0
) -> Generator[Pruning, None, None]:
    """The pruning so far, after each short slice of work. The last one is done."""
    tolerance = checks.whole("tolerance", tolerance, 0)
    if len(check_settings(settings).hidden) != 1:
        raise LabError("training.prune_layers", hidden=settings.hidden)
    for start in snapshots(Training(data, settings), untrained=True):
        yield Pruning(start)
    state = Pruning(start)
    for node in range(state.total):
        if len(state.nodes) == 1 or start.stop == Stop.DIVERGED:
            break
        weights = remove_node(state.run.weights, state.nodes.index(node))
        for run in train_steps(data, settings.replace(hidden=len(state.nodes) - 1), weights):
            if run.running:
                yield state
        trial = Trial(node, run.as_one_of(state.total), _good_enough(run, start, tolerance))
        state = replace(state, trials=(*state.trials, trial))
        yield state
    yield replace(state, done=True)


def prune(data: Dataset, settings: Settings = DEFAULTS, tolerance: int = 0) -> Pruning:
    """Train. Then remove each hidden node in turn, retrain, and put it back if that went badly.

    Badly means that more training samples are wrong than at first, by over `tolerance`. In function
    fitting it means that E misses ε and is over 1.5 times what it was at first.
    """
    last = finish(prune_steps(data, settings, tolerance), text("training.trials"))
    return replace(last, start=last.start.halted())


def _good_enough(run: Run, start: Run, tolerance: int) -> bool:
    """Whether the smaller network does about as well as the first.

    The comparison is always with the first network, so that small losses cannot add up.
    """
    if run.stop == Stop.DIVERGED:
        return False
    if run.wrong is None or start.wrong is None:
        return run.stop == Stop.EPSILON or run.error <= CLEARLY_WORSE * start.error
    return run.wrong <= start.wrong + tolerance
