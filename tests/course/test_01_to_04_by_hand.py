"""Strokes on the panels of lessons 01 to 04, and what becomes of a drawing."""

import json
from pathlib import Path

import numpy as np
import pytest
from claims import Trial
from panels import press, restart, save

import labkit as lk
from labkit.course.shared.drawing import ERASER
from labkit.marking.check.verifying import verify
from labkit.messages import LANGUAGES, LabError, speaking, text
from labkit.notebook.page import session
from labkit.notebook.panels.canvas import Canvas, for_screen
from labkit.notebook.panels.experiment import END, Stroke
from labkit.notebook.records.entries import from_json

OLD = json.loads(Path(__file__).with_name("records_01_to_04_format_1.json").read_bytes())
THREE = tuple((x, y / 4, label) for label, x in enumerate((-0.7, 0.0, 0.7)) for y in range(-3, 4))
DRAWINGS = {
    "hebb_memory": {"painted": tuple((pixel, 1) for pixel in range(20)), "step": 5},
    "perceptron_steps": {"data": "drawn", "samples": ((0.0, 1.0, 0), (1.0, 0.25, 1)), "step": 1},
    "hidden_views": {"data": "drawn", "samples": THREE, "max_epochs": 20},
}


def touched(trial, *points):
    """The knobs that a stroke through those points changes."""
    stroke = Stroke(trial.demo.touchable[0], np.array(points, float), np.full(2, 0.12), True)
    return trial.demo.touch(trial.values, stroke)


@pytest.mark.parametrize(
    ("points", "changes"),
    [
        ([(1.02, 1.48), (0, 2), (-0.98, 0.98)], {"w1": -1, "w2": 1}),
        ([(2, 1), (-1.52, 0.31)], {"x1": -1.5, "x2": 0.3}),
        ([(2, 1), (3, -3)], {"x1": 2.5, "x2": -2.5}),
        ([(1, 0), (0, 0)], {"theta": 0}),  # the line stays under the pointer
        ([(1, 0), (-2, 2)], {"theta": 1}),  # along the line
        ([(1, 0), (3, 3)], {"theta": 3}),
    ],
)
def test_a_drag_moves_the_arrow_the_input_or_the_line(points, changes):
    assert touched(Trial("neuron_line"), *points) == changes


def test_an_arrow_of_no_length_can_be_pulled_out_again():
    assert touched(Trial("neuron_line", w1=0, w2=0), (0, 0), (1, 2)) == {"w1": 1, "w2": 2}


def test_a_quick_stroke_paints_every_pixel_on_its_way_and_shows_the_recall():
    changes = touched(Trial("hebb_memory", pen=0), (0.5, 2.5), (9.5, 2.5))
    assert changes == {"painted": tuple((pixel, 1) for pixel in range(20, 30)), "step": END}
    again = touched(Trial("hebb_memory", **changes), (3.5, 2.5))
    assert {pixel for pixel, value in again["painted"] if value == 1} == {*range(20, 30)} - {23}
    copies = Trial("hebb_memory", **again).result[0][0]
    assert copies[0, 20:30].tolist() == [1, 1, 1, -1, 1, 1, 1, 1, 1, 1]
    assert np.array_equal(copies[1:], Trial("hebb_memory").result[0][0][1:])


def test_a_sample_is_moved_added_or_removed_and_the_others_stay():
    rows = ((0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0))
    gate = {"name": "perceptron_steps", "data": "and"}
    moved = touched(Trial(**gate), (1.05, 1), (0.55, 0.75))
    assert moved == {"data": "drawn", "samples": (*rows[:3], (0.5, 0.75, 0)), "step": END}
    assert touched(Trial(**gate, pen=1), (0.5, 0.5))["samples"] == (*rows, (0.5, 0.5, 1))
    assert touched(Trial(**gate, pen=ERASER), (-0.5, 0), (1.5, 0))["samples"] == rows[1::2]
    unchanged = {"data": "and", "samples": (), "step": END}
    assert touched(Trial(**gate, pen=ERASER), (0.5, 0.5)) == unchanged
    assert touched(Trial(**gate), (1, 1), (0.5, 0.5), (1, 1)) == unchanged


def test_a_pen_lays_samples_evenly_and_a_longer_stroke_only_adds_to_them():
    blank = Trial("hidden_views", "shared.blank", pen=2)
    short = touched(blank, (0, 0), (0.3, 0))["samples"]
    assert short == ((0, 0, 2), (0.13, 0, 2), (0.26, 0, 2))
    assert touched(blank, (0, 0), (0.3, 0), (0.3, 0), (0.3, 1))["samples"][:3] == short


@pytest.mark.parametrize(("name", "most"), [("perceptron_steps", 40), ("hidden_views", 300)])
def test_a_full_page_takes_no_more_and_says_so(name, most):
    samples = tuple((k / 1000, k % 2, k % 2) for k in range(most))
    trial = Trial(name, data="drawn", samples=samples, max_epochs=1)
    assert touched(trial, (-0.5, -0.5))["samples"] == samples
    assert trial.words.endswith(text("shared.full", words="", most=most))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", ["perceptron_steps", "hidden_views"])
def test_too_little_data_gets_a_plain_message_and_the_same_frame(name, lang):
    with speaking(lang):
        usual = Trial(name, max_epochs=1)
        canvas, pictures = Canvas(usual.demo), []
        for samples, key in [((), "shared.no_samples"), (((0.5, 0.5, 1),), "shared.one_class")]:
            trial = Trial(name, data="drawn", samples=samples)
            assert (trial.words, trial.columns) == (text(key), {})
            layouts = {t.demo.layout(t.values, t.result) for t in (trial, usual)}
            assert len(layouts) == 1
            pictures.append(canvas.paint(for_screen, trial.values, trial.result))
            with pytest.raises(LabError, match=text(key)):
                trial.result.data  # noqa: B018
        assert pictures[0] != pictures[1]


def test_a_drawing_trains_from_code_to_the_panels_own_result():
    run = Trial("hidden_views", data="drawn", samples=THREE).result
    assert (run.notation, run.wrong, run.data.classes) == ("2-4-3", 0, ("1", "2", "3"))
    assert np.array_equal(lk.train(run.data, run.settings).weights[0], run.weights[0])
    two = Trial("hidden_views", data="drawn", samples=THREE[:7] + THREE[14:]).result
    assert (two.notation, two.data.classes) == ("2-4-1", ("1", "3"))
    data = Trial("perceptron_steps", "lesson03.two_rows").result.data
    assert lk.train(data).classify([[0.5, 1], [0.5, 0]]) == ["+1", "−1"]


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_recorded_drawing_survives_a_restart_verifies_and_loads(name, notebook):
    panel = lk.demo(name)
    panel.set(**DRAWINGS[name])
    panel.record()
    picture = panel.picture.value
    press(panel, text("panel.reset"))
    save(notebook)
    restart(notebook)
    panel = lk.demo(name)
    panel.wait()
    assert panel.picture.value != picture
    press(panel, text("panel.load"))
    assert text("panel.loaded", number=1) in panel.notice.value
    assert panel.picture.value == picture
    found = verify(session.logbook(), lk.load("table1"))
    assert (found.facts, found.uncheckable, found.checked) == ({}, 0, name == "hidden_views")


@pytest.mark.parametrize("saved", OLD, ids=lambda saved: saved["panel"])
def test_a_record_of_version_0_1_0_loads_over_a_drawing_and_gives_its_results_again(
    saved, notebook
):
    session.keep(old := from_json(saved))
    panel = lk.demo(old.panel)
    panel.set(**DRAWINGS.get(old.panel, {}))
    panel.wait()
    press(panel, text("panel.load"))
    assert text("panel.loaded", number=1) in panel.notice.value
    panel.record()
    new = session.logbook().records(old.panel)[-1]
    assert list(new.results.values()) == list(old.results.values())
    keys = [[r.keys.get(heading, heading) for heading in r.results] for r in (old, new)]
    assert keys[0] == keys[1]


def test_undo_goes_back_through_presets_and_whole_strokes(notebook):
    panel = lk.demo("hidden_views")
    press(panel, text("shared.blank"))
    middle, reach = panel._canvas.areas[0].corners.mean(axis=0), np.full(2, 0.01)
    states = []
    for turn in (0.02, -0.02):
        states.append(panel.controls.values)
        panel.touch.follow(np.array([middle]), reach, begins=True, done=False)
        panel.touch.follow(np.array([middle + turn]), reach, begins=False, done=True)
    states.append(panel.controls.values)
    press(panel, text("panel.reset"))
    assert not panel.controls.values["samples"] and states[2]["samples"] != states[1]["samples"]
    for state in [*reversed(states), panel.controls.defaults]:
        press(panel, "Undo")
        assert panel.controls.values == state
    assert panel.touch.undo.disabled
