"""What the teacher asks for and how it is weighed, as required.toml says it.

The panels, the checklist and the mark all ask this module, so they cannot disagree.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from labkit.reading.cover_design import CoverDesign
from labkit.reading.needs import Need, Standing, faults_in, measure
from labkit.reading.questions import Question
from labkit.reading.versions import UNNUMBERED
from labkit.reading.work import Attempt, Work
from labkit.storage.record import Record
from labkit.training.settings import HANDOUT, Settings

PARTS = ("experiments", "exercises", "answers")
USUAL_POINTS = 10  # for a written answer


@dataclass(frozen=True)
class HandPart:
    """A part that the teacher marks by hand, such as attendance."""

    weight: float
    points: float = 100


@dataclass(frozen=True)
class Aim:
    """An aim of the course, whose attainment the school asks the teacher to report."""

    title: str
    parts: list[str]  # questions' ids, and the names of whole parts


@dataclass(frozen=True)
class Required:
    """The contents of a required.toml."""

    needs: dict[str, dict[str, Need]]  # lesson → panel → what its records must be
    weights: dict[str, float]  # one for each of PARTS
    edition: int = UNNUMBERED  # of the notebooks that the list was written for
    skip_optional: set[str] = field(default_factory=set)  # lessons
    problem: str = ""  # why the folder's own file could not be used
    points: dict[str, float] = field(default_factory=dict)  # by the question's id
    by_hand: dict[str, HandPart] = field(default_factory=dict)
    aims: dict[str, Aim] = field(default_factory=dict)
    prescribed: Settings = HANDOUT
    cover: CoverDesign = field(default_factory=CoverDesign)
    unweighted: list[str] = field(default_factory=list)  # parts that the file gives no weight

    @property
    def notebooks(self) -> dict[str, dict[str, int]]:
        """Lesson → panel → the least number of records."""
        return {
            lesson: {panel: need.records for panel, need in needs.items()}
            for lesson, needs in self.needs.items()
        }

    def points_of(self, question: Question) -> float:
        return self.points.get(question.id, USUAL_POINTS)

    def standing(self, lesson: str, panel: str, records: Sequence[Record]) -> Standing:
        """How far a panel's need is met. `records` are all the notebook's that may count."""
        return measure(self.needs.get(lesson, {}), panel, records)

    def unmet(self, lesson: str, records: Sequence[Record]) -> set[str]:
        """The ids of the records that are not what their panel asks for."""
        needs = self.needs.get(lesson, {})
        unmet: set[str] = set()
        for panel in needs:
            faults = faults_in(needs, panel, records)
            unmet.update(record_id for record_id, fault in faults.items() if fault)
        return unmet

    def questions(self, work: Work) -> list[Question]:
        """The notebook's questions that the student must answer."""
        return [q for q in work.questions if self._asks(work, q.optional)]

    def exercises(self, work: Work) -> list[Attempt]:
        """The notebook's exercises that the student must do."""
        return [e for e in work.exercises if self._asks(work, e.optional)]

    def _asks(self, work: Work, optional: bool) -> bool:
        """Whether a question or an exercise of this notebook is required.

        A teacher who lists a lesson asks for its optional parts too, unless they say otherwise.
        """
        if not optional:
            return True
        return work.lesson in self.needs and work.lesson not in self.skip_optional
