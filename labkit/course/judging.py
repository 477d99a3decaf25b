"""Finds the exercise that a student's function answers, and tries it."""

from dataclasses import replace

from labkit.course.catalogue import exercises
from labkit.messages import LabError, text
from labkit.notebook.exercises.checking import Function, Verdict, assess, show
from labkit.notebook.exercises.comparing import brief
from labkit.notebook.work.status import Status


def check(function: Function) -> None:
    """Try the function of an exercise and show the verdict. Wrong code raises nothing."""
    show(judge(function))


def judge(function: Function, name: str | None = None) -> Verdict:
    """`name` is that of the exercise, by default the function's own."""
    if not callable(function):
        raise LabError("checks.not_a_function", value=brief(function))
    name = name or str(getattr(function, "__name__", ""))
    if name not in exercises():
        raise LabError("checks.unknown", name=name, known=text("common.comma").join(exercises()))
    verdict = assess(function, exercises()[name])
    if verdict.status == Status.FAILED and not verdict.endless:
        for earlier in exercises()[name].uses:
            helper = getattr(function, "__globals__", {}).get(earlier)
            if helper and assess(helper, exercises()[earlier]).status == Status.FAILED:
                advice = text("checks.earlier_first", name=name, earlier=earlier)
                return replace(verdict, message=advice)
    return verdict
