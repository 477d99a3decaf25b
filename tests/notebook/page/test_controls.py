"""What only a real browser shows of the controls."""

import nbformat
import pytest
from browser import Lab, expect, until
from nbformat.v4 import new_code_cell, new_notebook

import labkit as lk

CELLS = {
    "setup": 'import labkit as lk\nlk.setup(name="Student A", number="0001")',
    "odd": "odd = lk.Settings(eta=0.033, alpha=0.955, init=(-0.25, 12), max_epochs=77)\n"
    'lk.explore(lk.load("table1"), odd, name="odd", presets=["saturation"])',
    "steps": 'lk.demo("perceptron_steps")',
}


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    cells = [new_code_cell(source, id=name) for name, source in CELLS.items()]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(new_notebook(cells=cells, metadata=kernel), folder / "work.ipynb")
    with Lab(browser, folder) as running:
        running.open("work.ipynb")
        running.run_all()
        yield running


def test_the_browser_keeps_given_values_that_are_off_a_sliders_grid(lab):
    cell = lab.cell("odd")
    cell.get_by_role("button", name="Saturation").click()
    expect(cell.locator(".labkit-knob-init .widget-readout")).to_contain_text("30")
    for label in ("Reset", "Record"):
        cell.get_by_role("button", name=label, exact=True).click()
    expect(cell).to_contain_text("Kept as record 1.")
    lab.save()
    settings = lk.records(lab.folder / "work.ipynb")[0].settings
    assert (settings.eta, settings.alpha, settings.init) == (0.033, 0.955, (-0.25, 12))
    assert settings.max_epochs == 77


def test_play_pause_and_the_steps_move_the_picture_and_the_formula(lab):
    cell = lab.cell("steps")
    step, words = cell.locator(".labkit-knob-step .widget-readout"), cell.locator(".labkit-status")
    expect(step).to_have_text("0")
    first = words.inner_text()
    cell.get_by_role("button", name="Forward").click()
    expect(step).to_have_text("1")
    until(lambda: words.inner_text() != first)
    cell.get_by_role("button", name="Back").click()
    until(lambda: words.inner_text() == first)
    play = cell.locator(".widget-play button").first
    play.click()
    until(lambda: int(step.inner_text()) >= 2)
    play.click()
    lab.page.wait_for_timeout(1500)
    paused = step.inner_text()
    lab.page.wait_for_timeout(1500)
    assert step.inner_text() == paused
    play.click()
    until(lambda: step.inner_text() != paused)
    cell.get_by_role("button", name="Reset").click()
    lab.page.wait_for_timeout(2000)
    expect(step).to_have_text("0")
