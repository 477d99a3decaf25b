"""The pen, the eraser and the drawn samples, for panels in which the student draws."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labkit.core.neuron import Array
from labkit.course.shared.kit import Dataset, Experiment, Knob, LabError, Stroke, Values, text

DRAWN = "drawn"  # the value of the knob "data" that selects the student's own samples
SAMPLES = Knob("samples", "shared.samples", (), drawn=True)  # rows of x₁, x₂ and the class
BLANK = {"data": DRAWN}  # the preset that starts an empty drawing
ERASER = -1  # the eraser's value of the knob "pen"; the pens count from 0


def pen_knob(*labels: str) -> Knob:
    """The knob that chooses between a pen for each label and the eraser."""
    pens = {**dict(enumerate(labels)), ERASER: "shared.eraser"}
    return Knob("pen", "shared.pen", 0, choices=pens, view_only=True)


def trail(stroke: Stroke, spacing: float) -> Array:
    """Evenly spaced points along the stroke, however fast the hand moved."""
    along = np.append(0, np.hypot(*np.diff(stroke.points, axis=0).T).cumsum())
    marks = np.arange(0, along[-1] + 1e-9, spacing)
    return np.column_stack([np.interp(marks, along, part) for part in stroke.points.T])


def swept(stroke: Stroke, points: Array, radius: float) -> Array:
    """For each point, whether a round brush that follows the stroke has passed over it."""
    return np.linalg.norm(points[:, None] - trail(stroke, radius / 3), axis=2).min(axis=1) < radius


@dataclass(frozen=True)
class Sketch:
    """Samples in the plane, which may be too few to train on."""

    rows: Array  # x₁, x₂ and an index into `names`
    names: Sequence[str]

    @property
    def X(self) -> Array:
        return self.rows[:, :2]

    @property
    def labels(self) -> Array:
        return self.rows[:, 2].astype(int)

    @property
    def lack(self) -> str:
        """The key of a message on what is missing, or "" if there are two classes."""
        return {0: "shared.no_samples", 1: "shared.one_class"}.get(len(set(self.labels)), "")

    @property
    def data(self) -> Dataset:
        """The samples as a data set of the classes present. Fewer than two raise a LabError."""
        if self.lack:
            raise LabError(self.lack)
        present, y = np.unique(self.labels, return_inverse=True)
        return Dataset(self.X, y, classes=[self.names[c] for c in present], name=DRAWN)

    def erased(self, stroke: Stroke) -> Array:
        """The rows that are left after the eraser has followed the stroke."""
        return self.rows[~swept(stroke, self.X, stroke.reach.max())]

    def changed_to(self, rows: Array, values: Values) -> Values:
        """The knob values that store `rows`, rounded to hundredths to keep worked steps short."""
        if np.array_equal(rows, self.rows):
            return {"data": values["data"], "samples": values["samples"]}
        samples = tuple((round(a, 2) + 0, round(b, 2) + 0, int(c)) for a, b, c in rows.tolist())
        return {"data": DRAWN, "samples": samples}


class Drawing(Experiment):
    """An experiment in which the student draws with a pen."""

    def shown(self, values: Values) -> dict[str, str]:
        """The settings to record, leaving out the pen and a drawing that is empty or unused."""
        used = values.get("data", DRAWN) == DRAWN
        knobs = [k for k in self.knobs if not k.drawn or (used and values[k.name])]
        return {text(k.label): k.show(values[k.name]) for k in knobs if k.name != "pen"}
