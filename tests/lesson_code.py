"""A lesson's own code cells, so that its claims are tested with the settings that students get."""

from functools import cache
from types import SimpleNamespace

import numpy as np
from claims import SEEDS

import labkit as lk
from lessons import build


class Lesson:
    """Runs cells with no widgets. Each panel's call is noted in `panels`, by the panel's name."""

    def __init__(self, stem, *cells, seed=SEEDS[0], solved=True):
        notebook = build.notebook(build.LESSONS / f"{stem}.md", "en", solved)
        self.sources = {cell.id[3:]: cell.source for cell in notebook.cells}
        self.panels = {}
        quiet = {
            name: getattr(lk, name)
            for name in ("Settings", "HANDOUT", "Prediction", "prescribed", "load", "split")
        }
        quiet |= dict.fromkeys(["explore", "explore_sweep", "explore_modes"], self._note)
        quiet |= {"train": lk.train, "student_seed": lambda: seed}
        silenced = ["check", "demo", "samples", "settings_table"]
        quiet |= dict.fromkeys(silenced, lambda *_, **__: None)
        self.names = {"np": np, "lk": SimpleNamespace(**quiet)}
        self.sweep = cache(self._sweep)
        for cell in cells:
            exec(self.sources[cell], self.names)

    def _note(self, data, settings, name, **options):
        self.panels[name] = data, settings, options

    def runs(self, panel, count, **changes):
        """One for each of `count` students."""
        data, settings, _ = self.panels[panel]
        return [lk.train(data, settings.replace(seed=seed, **changes)) for seed in SEEDS[:count]]

    def _sweep(self, panel, seeds=40, **changes):
        """Value → its group of runs."""
        data, settings, options = self.panels[panel]
        (factor,) = options.keys() - {"knobs", "seeds"}
        start = settings.replace(seed=SEEDS[0], **changes)
        groups = lk.sweep(data, start, seeds, **{factor: options[factor]}).groups
        return dict(zip(options[factor], groups, strict=True))
