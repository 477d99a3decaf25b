"""Runs a lesson's panel with no widgets, to test what the lesson says of it."""

import os
from collections import deque

import numpy as np

from labkit.course.catalogue import panels
from labkit.storage.student import seed_of

SEEDS = [seed_of(f"2026{number:04}") for number in range(200)]  # those of a large class
STUDENTS = SEEDS[:100]


def students(usually):
    """For a claim that is too costly to try on a hundred every time. LABKIT_ALL_STUDENTS=1 does."""
    return STUDENTS if os.environ.get("LABKIT_ALL_STUDENTS") else STUDENTS[:usually]


def nearly_all(verdicts):
    """A lesson may say what holds for at least 98 students in 100. Give one verdict for each.

    Among fewer than 50 students, that allows no exception.
    """
    verdicts = np.array(list(verdicts), dtype=bool)
    assert verdicts.ndim == 1 and verdicts.size
    assert verdicts.mean() >= 0.98, f"false for students {np.flatnonzero(~verdicts).tolist()}"


class Trial:
    """The panel's finished result, from its defaults or a preset, with some sliders moved."""

    def __init__(self, name, preset=None, options=None, **moved):
        demo = self.demo = panels()[name](**options or {})
        values = {knob.name: knob.default for knob in demo.knobs}
        assert set(moved) <= set(values)
        values |= dict(demo.presets[preset] if preset else {}) | moved
        (self.result,) = deque(demo.compute(values), maxlen=1)
        if "step" in values:
            values["step"] = min(values["step"], demo.last_step(values, self.result))
        self.values = values

    @property
    def words(self):
        return self.demo.describe(self.values, self.result)

    @property
    def working(self):
        return self.demo.working(self.values, self.result)

    @property
    def columns(self):
        return self.demo.results(self.values, self.result)


def each(seeds, name, preset=None, options=None, **moved):
    """The panel's result for each of these students."""
    return [Trial(name, preset, options, seed=seed, **moved).result for seed in seeds]


def trials(name, count, preset=None, **moved):
    """One for each of `count` students."""
    return [Trial(name, preset, seed=seed, **moved) for seed in SEEDS[:count]]
