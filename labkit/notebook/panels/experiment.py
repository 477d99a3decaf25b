"""What a panel needs to know of an experiment. The panel does the widgets, threads and records."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from labkit.core.neuron import Array
from labkit.messages import text
from labkit.storage.record import Curve, Table
from labkit.training.knob import Knob
from labkit.training.progress import SLICE_SECONDS
from labkit.training.run import Run
from labkit.training.settings import KNOBS

Values = Mapping[str, Any]  # knob name → value

# Among the knobs, STEP gives play, pause, back and forward, from 0 to `last_step`. From the last
# step, it follows the end of each new result; `replace(STEP, default=END)` starts there.
STEP = Knob("step", "panel.step", 0, view_only=True)
END = 10**9
# The panel moves this knob to the student's own seeds.
SEED = KNOBS["seed"]


@dataclass(frozen=True)
class Stroke:
    """The path of the mouse, a finger or the keyboard's cursor since it was pressed."""

    axes: int  # the index, in `figure.axes`, of the axes in which it began
    points: Array  # n × 2, in their data coordinates, and kept within their limits
    reach: Array  # a fingertip's width along x and y, in the same coordinates
    done: bool  # it has been released

    @property
    def has_moved(self) -> bool:
        """Whether the pointer has moved by more than a hand trembles in a click."""
        return bool(np.any(np.ptp(self.points, axis=0) >= self.reach / 3))

    @property
    def is_tap(self) -> bool:
        return self.done and not self.has_moved

    def grabs(self, points: Any) -> int | None:
        """The row of `points` nearest to where it began, if one is within reach."""
        offsets = (np.reshape(points, (-1, 2)) - self.points[0]) / self.reach
        distances = np.hypot(*offsets.T)
        return int(distances.argmin()) if np.any(distances <= 1) else None


class Experiment(ABC):
    """What a panel computes, draws and records for the values of its knobs.

    Every method but `__init__` may run on the worker thread, and none changes `self`.
    """

    key: str  # its name in `lk.demo` and in saved records, so it never changes
    title: str  # a key of the catalogue
    knobs: Sequence[Knob]
    presets: Mapping[str, Values] = {}  # key of the button's label → changes from the defaults
    size = (9.2, 3.0)  # inches, at 100 screen pixels each
    pace = 700  # milliseconds a step, while playing
    glance = SLICE_SECONDS  # of work after a move, until a partial result will do for its picture
    touchable: Sequence[int] = ()  # the indices, in `figure.axes`, of those that take strokes
    taps_move_sliders = False  # otherwise only a drag does, and a click leaves typed values alone
    signs_offered: Collection[str] = ()  # all that `signs` can give
    hint = ""  # a key of the catalogue: what can be dragged or drawn

    @abstractmethod
    def compute(self, values: Values) -> Iterator[Any]:
        """Yield the result. Long work yields a partial one every 10 to 30 ms, and the whole last.

        The same values give the same result.
        """

    def subject(self) -> Hashable:
        """What the frame is a picture of.

        Panels with the same subject and layout share one frame, which is slow to draw.
        """
        return self

    def layout(self, values: Values, result: Any) -> Hashable:
        """What `frame` depends on, apart from `scales`. A change costs a slow redraw."""
        return None

    def scales(self, values: Values, result: Any) -> Hashable:
        """Round axis limits that suit this result, for `frame` to use. A change costs a redraw.

        During a drag the picture keeps the limits that it had. It is fitted when the drag ends,
        and again when the work ends, so this must also suit a partial result.
        """
        return None

    @abstractmethod
    def frame(self, figure: Figure, values: Values, result: Any) -> Any:
        """Draw what stays: axes with their limits, plain titles and legends. Return the axes."""

    @abstractmethod
    def draw(self, axes: Any, values: Values, result: Any) -> None:
        """Add what moves, with ordinary calls on the axes. It covers what `frame` drew."""

    @abstractmethod
    def describe(self, values: Values, result: Any) -> str:
        """What the picture shows, in a sentence or two of plain text."""

    @abstractmethod
    def results(self, values: Values, result: Any) -> dict[str, str]:
        """The result's columns in the table of records: heading → text.

        With none, there is nothing to record.
        """

    def touch(self, values: Values, stroke: Stroke) -> Values:
        """The knobs that a stroke of the mouse on the picture changes, with their new values.

        It is called each time that the stroke grows, always with the values from when it began.
        """
        return {}

    def adjust(self, before: Values, after: Values) -> Values:
        """Further knobs to change, now that the values have gone from `before` to `after`."""
        return {}

    def hidden_knobs(self, values: Values) -> Collection[str]:
        """The knobs whose controls are out of sight at these values."""
        return ()

    def is_outdated(self) -> bool:
        """Whether the student's code that it was made with has changed. It is then made again."""
        return False

    def heading(self) -> str:
        return text(self.title)

    def shown(self, values: Values) -> dict[str, str]:
        """The settings' columns in the table of records."""
        return {text(knob.label): knob.show(values[knob.name]) for knob in self.knobs}

    def progress(self, values: Values, result: Any) -> str:
        """How far a partial result has got, such as "12 of 120 runs". It draws no conclusion.

        It stands in place of `describe` while the work goes on, and after Stop.
        """
        return ""

    def working(self, values: Values, result: Any) -> Sequence[str]:
        """Lines of formulas with this step's numbers in them. `w_{ij}` sets a subscript."""
        return ()

    def last_step(self, values: Values, result: Any) -> int:
        """The number of this result's last step, for an experiment that has the knob STEP."""
        return 0

    def curve(self, values: Values, result: Any) -> Curve | None:
        """The line that stands for this result where records are overlaid."""
        return None

    def details(self, values: Values, result: Any) -> Table | None:
        """A table that a record keeps beside its figure."""
        return None

    def signs(self, values: Values, result: Any) -> Collection[str]:
        """What a finished result shows, in the words that `shows` has in required.toml."""
        return ()

    def runs(self, result: Any) -> Sequence[Run]:
        """The runs whose settings and weights a record keeps, so that they can be verified."""
        return ()
