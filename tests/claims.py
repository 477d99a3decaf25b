"""Runs a lesson's panel with no widgets, to test what the lesson says of it."""

from labkit.course.catalogue import panels
from labkit.notebook.panels.job import Job
from labkit.notebook.records.student import seed_of

SEEDS = [seed_of(f"2026{number:04}") for number in range(200)]  # those of a large class


class Trial:
    """The panel's finished result, from its defaults or a preset, with some sliders moved."""

    def __init__(self, name, preset=None, options=None, **moved):
        demo = panels()[name](**options or {})
        values = {knob.name: knob.default for knob in demo.knobs}
        assert set(moved) <= set(values)
        job = Job(demo, values | dict(demo.presets[preset] if preset else {}) | moved)
        while not job.done:
            job.advance()
        self.values, self.result = job.settled(job.values), job.result
        self.words = demo.describe(self.values, self.result)
        self.working = demo.working(self.values, self.result)
        self.columns = demo.results(self.values, self.result)


def trials(name, count, preset=None, **moved):
    """One for each of `count` students."""
    return [Trial(name, preset, seed=seed, **moved) for seed in SEEDS[:count]]
