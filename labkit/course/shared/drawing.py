"""The pen, the eraser and the drawn samples, for panels in which the student draws."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from labkit.core.neuron import Array
from labkit.course.shared.dragging import rounded
from labkit.course.shared.geometry import distances_along, points_along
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
    length = distances_along(stroke.points)[-1]
    return points_along(stroke.points, np.arange(0, length + 1e-9, spacing))


def swept(stroke: Stroke, points: Array, radius: float) -> Array:
    """For each point, whether a round brush that follows the stroke has passed over it."""
    brush_centres = trail(stroke, spacing=radius / 3)
    distances = np.linalg.norm(points[:, None] - brush_centres, axis=2)  # [point][brush centre]
    return distances.min(axis=1) < radius


@dataclass(frozen=True)
class Sketch:
    """Samples in the plane, which may be too few to train on."""

    rows: Array  # x₁, x₂ and an index into `names`
    names: Sequence[str]

    @property
    def X(self) -> Array:
        """The samples' places, a row (x₁, x₂) each."""
        return self.rows[:, :2]

    @property
    def labels(self) -> Array:
        """Each sample's class, as an index into `names`."""
        return self.rows[:, 2].astype(int)

    @property
    def can_be_trained_on(self) -> bool:
        """Whether there are samples of at least two classes."""
        return len(set(self.labels)) >= 2

    @property
    def why_untrainable(self) -> str:
        """For too few classes, the key of the message that asks the student to draw more."""
        return "shared.one_class" if len(self.rows) else "shared.no_samples"

    @property
    def data(self) -> Dataset:
        """The samples as a data set of the classes present. Fewer than two raise a LabError."""
        if not self.can_be_trained_on:
            raise LabError(self.why_untrainable)
        present, y = np.unique(self.labels, return_inverse=True)
        return Dataset(self.X, y, classes=[self.names[label] for label in present], name=DRAWN)

    def erased(self, stroke: Stroke) -> Array:
        """The rows that are left after the eraser has followed the stroke."""
        return self.rows[~swept(stroke, self.X, stroke.reach.max())]

    def changed_to(self, rows: Array, values: Values) -> Values:
        """The values of the knobs "data" and "samples" that replace this sketch by `rows`.

        Places are rounded to hundredths, to keep worked steps short. If `rows` is no change, a
        ready-made data set stays selected.
        """
        if np.array_equal(rows, self.rows):
            return {"data": values["data"], "samples": values["samples"]}
        samples = [(rounded(x1, 2), rounded(x2, 2), int(label)) for x1, x2, label in rows.tolist()]
        return {"data": DRAWN, "samples": tuple(samples)}


class Drawing(Experiment):
    """An experiment in which the student draws with a pen."""

    def shown(self, values: Values) -> dict[str, str]:
        """The settings to record, leaving out the pen and a drawing that is empty or unused."""
        drawing_is_selected = values.get("data", DRAWN) == DRAWN
        columns = {}
        for knob in self.knobs:
            if knob.name == "pen":
                continue
            if knob.drawn and not (drawing_is_selected and values[knob.name]):
                continue
            columns[text(knob.label)] = knob.show(values[knob.name])
        return columns
