"""Working the panel of failed trainings as a student who tries each cause in turn."""

from labkit.course.clinic.cases import OWN_CASES, is_cured
from labkit.course.clinic.causes import CAUSES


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
