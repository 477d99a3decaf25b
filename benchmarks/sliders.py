"""From a slider's move to the first changed picture, in real JupyterLab in Chromium.

Every panel of the solved English notebooks gets the same moves as a twin made with `interact`.
The twin draws the same first result, so the time that training takes is not held against it.
Each panel's own figures go to stderr.
"""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from browser import Lab, chromium, expect

from lessons import build

Row = tuple[str, str, str, bool]
MOVES = 16
RUNNING = ".labkit-buttons button:enabled:text-is('Stop')"

TWIN = """
import gc, ipywidgets, matplotlib.pyplot as plt
from labkit.notebook.panels import canvas, job, panel, sliders
live = (p for p in gc.get_objects() if isinstance(p, panel.Panel))
original = next(p for p in live if p.name == %r)
experiment, start = original.experiment, original.controls.defaults
def twin(control):
    value = start[control.knob.name]
    if isinstance(value, tuple):
        return ipywidgets.SelectionRangeSlider(options=list(control.stops), value=value)
    nearest = min(control.stops, key=lambda stop: abs(stop - value))
    return ipywidgets.SelectionSlider(options=list(control.stops), value=nearest)
controls = original.controls.each.items()
@ipywidgets.interact(**{name: twin(c) for name, c in controls if isinstance(c, sliders.Slider)})
def draw(**moved):
    values = start | moved
    work = job.Job(experiment, values)
    work.advance()
    values = work.settled(values)
    figure = plt.figure(figsize=experiment.size, dpi=canvas.DPI, layout="constrained")
    experiment.draw(experiment.frame(figure, values, work.result), values, work.result)
    canvas.keep_text_plain(figure)
    plt.show()
"""
LARGEST = """
worst = lk.Settings(hidden=32, max_epochs=1_000_000, epsilon=0)
lk.explore(lk.load("digits"), worst, name="largest")
"""
# Move a slider, and give the milliseconds until a new picture is decoded and a frame is due.
MOVE = """async (cell, [turn, knob, place, words]) => {
    const all = [...cell.querySelectorAll(`${knob} .noUi-target`)];
    const slider = all[turn % all.length].noUiSlider, {min, max} = slider.options.range;
    const picture = () => cell.querySelector('.labkit-picture, .widget-output img');
    const node = picture(), old = node.src, [was] = [slider.get()].flat();
    const fresh = () => picture() && (picture() !== node || node.src !== old);
    const ready = () => fresh() && cell.textContent.includes(words), began = performance.now();
    slider.set(min + place * (max - min));
    if ([slider.get()].flat()[0] === was) return null;
    const changed = await new Promise(done => {
        const watcher = new MutationObserver(() => ready() && end(true));
        const end = outcome => { watcher.disconnect(); done(outcome) };
        watcher.observe(cell, {subtree: true, childList: true, attributeFilter: ['src']});
        setTimeout(end, 2500, false);
    });
    if (!changed) return null;  // as when N grows, but the run had reached ε
    await picture().decode().catch(() => {});
    await new Promise(requestAnimationFrame);
    return performance.now() - began;
}"""


def delays(lab: Lab, cell: Any) -> list[float]:
    """Each slider in turn, to places all over its range, from rest."""
    found = []
    for turn, place in enumerate(np.arange(1, MOVES + 1) * 0.618 % 1):
        found.append(cell.evaluate(MOVE, [turn, "", place, ""]))
        lab.page.wait_for_timeout(50)
        cell.locator(RUNNING).evaluate_all("buttons => buttons.forEach(stop => stop.click())")
        expect(cell.locator(RUNNING)).to_have_count(0)
        lab.page.wait_for_timeout(150)
    return [delay for delay in found if delay]


def run_cell(lab: Lab, source: str) -> Any:
    """In the last cell."""
    cell = lab.cell(lab.notebook("return nb.content.widgets.at(-1).model.id"))
    lab.notebook("nb.content.activeCell.model.sharedModel.setSource(argument)", source)
    lab.command("notebook:run-cell")
    picture = cell.locator(".labkit-picture, .widget-output img")
    expect(picture).to_be_visible()
    picture.scroll_into_view_if_needed()
    lab.page.wait_for_timeout(500)
    return cell


def panels_of(lab: Lab) -> list[list[str]]:
    """The id of each cell with sliders, and its panel's name."""
    return lab.notebook(
        """return nb.content.widgets.flatMap(({model}) => (model.outputs?.toJSON() ?? [])
            .map(output => output.metadata?.labkit)
            .filter(mark => mark?.live && !['checklist', 'final_weights'].includes(mark.panel))
            .map(mark => [model.id, mark.panel]))"""
    )


def compared(work: str, mine: list[float], theirs: list[float]) -> Row:
    (median, p95), (their_median, their_p95) = (np.percentile(d, [50, 95]) for d in (mine, theirs))
    measured = (
        f"median {median:.0f} ms against {their_median:.0f} ({median / their_median:.2f}×), "
        f"p95 {p95:.0f} ms against {their_p95:.0f} ({p95 / their_p95:.2f}×)"
    )
    met = median <= their_median / 3 and p95 <= their_p95 / 3
    return work, measured, "both at most a third of `interact`", bool(met)


def largest(lab: Lab) -> Row:
    """Moves in the middle of a run. "Working…" comes only with a new value's first picture."""
    cell, mine = run_cell(lab, LARGEST), []
    for place in [23 / 24, 1] * (MOVES // 2):
        mine.append(cell.evaluate(MOVE, [0, ".labkit-knob-max_epochs", place, "Working…"]))
        lab.page.wait_for_timeout(400 + 37 * len(mine))
    cell.locator(RUNNING).click()
    theirs = delays(lab, run_cell(lab, TWIN % "largest"))
    return compared("Slider to picture during a run: digits, 64-32-10, N = 1,000,000", mine, theirs)


def rows(only: str = "") -> Iterator[Row]:
    pairs, run_all = {}, {}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        shutil.copytree(build.TEACHERS / "en", Path(folder, "en"))
        with Lab(browser, Path(folder, "en"), "en") as lab:
            for source in (s for s in build.sources()[1:] if s.stem.startswith(only)):
                lab.open(f"{source.stem}.ipynb")
                began = time.perf_counter()
                lab.run_all()
                panels = panels_of(lab)
                for cell_id, _ in panels:
                    expect(lab.cell(cell_id).locator(".labkit-picture")).to_be_visible()
                    expect(lab.page.locator(RUNNING)).to_have_count(0)
                run_all[source.stem] = time.perf_counter() - began
                for cell_id, name in panels:
                    if (cell := lab.cell(cell_id)).locator(".noUi-target").count():
                        work = f"{source.stem[:2]} {name}"
                        pairs[work] = delays(lab, cell), delays(lab, run_cell(lab, TWIN % name))
                        print(*compared(work, *pairs[work])[:2], file=sys.stderr, flush=True)
                if source == build.sources()[-1]:
                    yield largest(lab)
                lab.notebook("await nb.sessionContext.shutdown()")

    mine, theirs = (np.concatenate(side).tolist() for side in zip(*pairs.values(), strict=True))
    yield compared(f"Slider to picture, all {len(mine)} moves", mine, theirs)
    missed = [work for work, pair in pairs.items() if not compared(work, *pair)[-1]]
    measured = f"{len(pairs) - len(missed)} of {len(pairs)} meet it"
    measured += f"; not {', '.join(missed)}" if missed else ""
    yield "The same, panel by panel", measured, "every panel", not missed
    medians = {work: float(np.median(pair[0])) for work, pair in pairs.items()}
    slowest = max(medians, key=medians.__getitem__)
    measured = f"{medians[slowest]:.0f} ms ({slowest})"
    yield "The slowest panel's median", measured, "under 100 ms", medians[slowest] < 100
    longest = max(run_all, key=run_all.__getitem__)
    measured = f"{min(run_all.values()):.0f} to {run_all[longest]:.0f} s ({longest})"
    yield "Run All, until every panel has finished", measured, "under 30 s", run_all[longest] < 30
