"""Working the panel of failed trainings as a student who tries each cause in turn."""

from labkit.course.clinic.cases import OWN_CASES, _cause_of, is_cured
from labkit.course.clinic.causes import CAUSES
from labkit.messages import text
from labkit.storage.student import seed_of


def cure(panel):
    """Name causes, each with its slider at the far end, until the case on show is cured."""
    for name, cause in CAUSES.items():
        panel.set(cause=name, **{cause.slider.name: cause.slider.stops[-1]})
        if is_cured(panel.result.run):
            return name
    raise AssertionError("No slider cures this case")


def cure_all(panel):
    """Cure the three cases, and record each."""
    for number in OWN_CASES:
        panel.set(case=number)
        cure(panel)
        panel.record()


def cures_of(number):
    """For each of that student's cases, what to choose and to type in the page to cure it."""
    moves = []
    for case in OWN_CASES:
        name = _cause_of(seed_of(number), case)
        slider = CAUSES[name].slider
        labels = {"case": text(f"clinic.case_{case}"), "cause": text(f"clinic.cause_{name}")}
        moves.append(labels | {slider.name: slider.stops[-1]})
    return moves
