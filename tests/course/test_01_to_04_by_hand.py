"""Strokes on the panels of lessons 01 to 04, and what becomes of a drawing."""

import json
import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from claims import Trial
from panels import press, restart, save
from wording import saying

import labkit as lk
from labkit.course.catalogue import panels
from labkit.course.lesson03.perceptron_steps import TWO_ROWS
from labkit.course.lesson04.convex_pieces import threshold_pass
from labkit.course.lesson04.unit_maps import HEADING
from labkit.course.shared.dragging import line_handles
from labkit.course.shared.drawing import ERASER
from labkit.marking.check.verifying import verify
from labkit.messages import LANGUAGES, LabError, speaking, text
from labkit.notebook.page import session
from labkit.notebook.panels.canvas import Canvas, Frame, for_screen, pixels
from labkit.notebook.panels.experiment import END, Stroke
from labkit.storage.entries import from_json

OLD = json.loads(Path(__file__).with_name("records_01_to_04_format_1.json").read_bytes())
EARLY_PANELS = [
    name for name, demo in panels().items() if re.search(r"lesson0[1-4]", demo.__module__)
]
THREE = tuple((x, y / 4, label) for label, x in enumerate((-0.7, 0.0, 0.7)) for y in range(-3, 4))
DRAWINGS = {
    "hebb_memory": {"painted": tuple((pixel, 1) for pixel in range(20)), "step": 5},
    "perceptron_steps": {"data": "drawn", "samples": ((0.0, 1.0, 0), (1.0, 0.25, 1)), "step": 1},
    "hidden_views": {"data": "drawn", "samples": THREE, "max_epochs": 20},
}


def touched(trial, *points, axes=0):
    """The knobs that a stroke through those points changes."""
    stroke = Stroke(trial.demo.touchable[axes], np.array(points, float), np.full(2, 0.12), True)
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


TYPED = {
    "neuron_line": {"theta": 0.25, "w1": 1.03, "w2": 7.0, "x1": 1.97},
    "activations": {"net": 0.25},
    "gain": {"theta": 0.25},
    "gates": {"theta": 0.25, "w1": 1.03},
    "xor_gates": {"h1_theta": 0.25, "h2_first": -1.03, "out_theta": 0.55},
    "line_votes": {"distance": 0.33},
    "two_polygons": {"centre_a": -0.33, "centre_b": 0.52},
    "curve_by_hand": {"height1": 0.83, "centre2": 0.505},
}


@pytest.mark.parametrize("name", TYPED)
def test_a_click_anywhere_changes_no_typed_value_even_if_the_hand_trembles(name):
    trial = Trial(name, **TYPED[name])
    places = np.array(list(product(np.linspace(-1, 2, 31), repeat=2)))
    for axes, place in product(range(len(trial.demo.touchable)), places):
        changes = touched(trial, place, place + 0.03, axes=axes)
        assert changes and trial.values | changes == trial.values


def test_a_drag_along_one_axis_keeps_what_was_typed_for_the_other():
    assert touched(Trial("neuron_line", x2=1.03), (2, 1), (1, 1)) == {"x1": 1, "x2": 1.03}


def test_and_can_be_built_with_the_pointer_alone():
    start = Trial("gates")
    lower, _ = sorted(line_handles(start.result.w).tolist(), key=lambda place: place[1])
    turned = touched(start, lower, (1, 0))
    w1, w2, theta = (turned[name] for name in ("w1", "w2", "theta"))
    assert w1 == pytest.approx(w2, abs=0.25) and np.hypot(w1, w2) == pytest.approx(1.1, abs=0.1)
    on_the_line = np.full(2, theta / (w1 + w2))
    slid = touched(Trial("gates", **turned), on_the_line, (0.75, 0.75))
    assert Trial("gates", **turned | slid).columns == {text("shared.rows_right"): "4/4"}


@pytest.mark.parametrize("degrees", range(15, 360, 30))
def test_a_lines_handle_follows_the_pointer_round_the_centre(degrees):
    start = Trial("gates", w1=2.0, w2=2.0, theta=3.0)
    handle = complex(*line_handles(start.result.w)[0] - 0.5)
    end = handle * np.exp(1j * np.radians(degrees))
    path = [(0.5 + place.real, 0.5 + place.imag) for place in (handle, end)]
    w = Trial("gates", **touched(start, *path)).result.w
    assert line_handles(w)[0] == pytest.approx(path[-1], abs=0.05)


def test_each_line_of_xor_is_dragged_in_its_own_picture():
    trial = Trial("xor_gates")
    assert touched(trial, (0.25, 0.25), (0.75, 0.75)) == {"h1_theta": 1.5}
    assert touched(trial, (0.75, 0.75), (0.25, 0.25)) == {"h2_theta": -0.5}
    assert touched(trial, (0.5, 0.5), (0.8, 0.5), axes=1) == {"out_theta": 0.8}
    no_first_line = Trial("xor_gates", h1_first=0, h1_second=0)
    assert touched(no_first_line, (0, 0), (-0.2, 0)) == {"h2_theta": -1.3}


def test_dragging_one_polygon_into_the_other_makes_a_hole_there():
    trial = Trial("two_polygons", size_a=0.9, centre_a=-0.2, size_b=0.1, weight_b=-1)
    moved = touched(trial, (0.5, 0), (-0.3, 0.4))
    assert moved == {"centre_b": -0.3, "level_b": 0.4}
    weights = Trial("two_polygons", **trial.values | moved).result.weights
    assert threshold_pass([(-0.3, 0.4), (0.5, 0), (-0.3, -0.4)], weights)[-1].T.tolist() == [
        [0, 1, 1]
    ]
    assert touched(trial, (-0.8, 0), (-0.6, 0)) == {"centre_a": 0, "level_a": 0}


@pytest.mark.parametrize(("start", "end"), [(0.4, 0.7), (-0.2, 0.3)])
def test_a_voting_line_stays_under_the_pointer(start, end):
    trial = Trial("line_votes", distance=start)
    assert touched(trial, (0, -start), (0, -end)) == {"distance": end}


def test_the_bump_can_be_fitted_by_dragging_the_middles_of_the_two_steps():
    start = Trial("curve_by_hand")
    first, second = (
        touched(start, (-0.5, 0.4), (-0.2, 0.65)),
        touched(start, (0.5, 0.2), (0.2, -0.65)),
    )
    assert (first, second) == ({"centre1": -0.2, "height1": 1.3}, {"centre2": 0.2, "height2": -1.3})
    assert float(Trial("curve_by_hand", **first, **second).columns[text("lesson04.gap")]) < 0.1


def test_raising_n_after_loading_a_finished_run_shows_it_converge(notebook):
    panel = lk.demo("perceptron_steps")
    panel.set(data="drawn", samples=(TWO_ROWS[0], (0.5, 0.05, 0), *TWO_ROWS[2:]), step=END)
    panel.record()
    press(panel, text("panel.reset"))
    press(panel, text("panel.load"))
    assert saying("lesson03.gave_up").search(panel.status.value)
    panel.controls.each["max_epochs"].number.value = "500"
    panel.wait()
    assert "Converged" in panel.status.value


@pytest.mark.parametrize("name", DRAWINGS)
def test_a_record_gives_a_drawing_by_the_number_of_its_parts(name):
    trial = Trial(name, **DRAWINGS[name])
    (knob,) = (knob for knob in trial.demo.knobs if knob.drawn)
    assert trial.demo.shown(trial.values)[text(knob.label)] == str(len(DRAWINGS[name][knob.name]))


@pytest.mark.parametrize(
    ("name", "moved", "limits"),
    [
        ("perceptron_steps", {"data": "xor", "step": 8}, (20, 5)),
        ("perceptron_steps", {"data": "xor", "step": END}, (500, 5)),
        ("perceptron_table", {"max_epochs": 300}, (300, 20)),
    ],
)
def test_a_history_has_axes_that_fit_it(name, moved, limits):
    trial = Trial(name, **moved)
    assert trial.demo.scales(trial.values, trial.result) == limits


@pytest.mark.parametrize(
    ("step", "said"),
    [(0, [text("lesson03.no_line")]), (2, []), (3, [text("lesson03.line_outside", side="+1")])],
)
def test_the_perceptrons_picture_says_why_it_shows_no_line(step, said, monkeypatch):
    trial, written = Trial("perceptron_steps", step=step, seed=0), []
    frame = Frame(trial.demo, trial.values, trial.result)
    monkeypatch.setattr(
        "labkit.notebook.panels.plots.write",
        lambda ax, places, labels, *looks, **named: written.extend(labels),
    )
    frame.paint(lambda axes: trial.demo.draw(axes, trial.values, trial.result))
    assert [label for label in written if "line" in label] == said


@pytest.mark.filterwarnings("error")
def test_a_truth_table_of_zeros_is_drawn_with_no_hidden_unit():
    trial = Trial("truth_table", row_011=False, row_101=False, row_110=False)
    assert trial.columns[text("settings.hidden")] == "0"
    canvas = Canvas(trial.demo)
    first, last = (
        canvas.paint(for_screen, trial.values | {"step": k}, trial.result) for k in (0, 7)
    )
    assert first != last


def test_the_target_is_drawn_beyond_the_samples_where_the_trained_curve_leaves_it():
    trial = Trial("curve_trained", max_epochs=1)
    plane, *_ = Frame(trial.demo, trial.values, trial.result).axes
    x, y = plane.get_lines()[0].get_data()
    assert x.max() > 1.5 and y == pytest.approx(np.sin(np.pi * x))


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("name", EARLY_PANELS)
def test_no_title_or_label_is_cut_by_the_pictures_edge(name, lang):
    with speaking(lang):
        trial = Trial(name)
        figure = Frame(trial.demo, trial.values, trial.result).figure
    left, bottom, right, top = figure.get_tightbbox().extents
    width, height = trial.demo.size
    assert min(left, bottom, width - right, height - top) >= 0


def test_a_hidden_nodes_map_is_green_just_where_its_output_is_high():
    trial = Trial("hidden_views", first=3)
    frame = Frame(trial.demo, trial.values, trial.result)
    frame.paint(lambda axes: trial.demo.draw(axes, trial.values, trial.result))
    picture = pixels(frame.figure)
    shares = np.array(list(product(np.linspace(0.1, 0.9, 9), repeat=2)))  # from the top left
    outputs = trial.result.activations((shares - 0.5) * (2.6, -2.6))[1][:, 0]
    places = frame.axes[0].transData.transform(shares * 0.47 + (0, HEADING))
    colours = np.array([picture.getpixel((x, picture.height - y)) for x, y in places])
    clear = np.abs(outputs) > 0.8
    assert set(np.sign(outputs[clear])) == {-1, 1}
    assert np.array_equal((colours[:, 1] > colours[:, 2])[clear], outputs[clear] > 0)


def test_a_quick_stroke_paints_every_pixel_on_its_way_and_shows_the_recall():
    changes = touched(Trial("hebb_memory"), (0.5, 2.5), (9.5, 2.5))
    assert changes == {"painted": tuple((pixel, 1) for pixel in range(20, 30)), "step": END}
    again = touched(Trial("hebb_memory", pen=ERASER, **changes), (3.5, 2.5))
    assert {pixel for pixel, value in again["painted"] if value == 1} == {*range(20, 30)} - {23}
    copies = Trial("hebb_memory", **again).result[0]
    assert copies[0, 20:30].tolist() == [1, 1, 1, -1, 1, 1, 1, 1, 1, 1]
    assert np.array_equal(copies[1:], Trial("hebb_memory").result[0][1:])


def test_a_sample_is_moved_added_or_removed_and_the_others_stay():
    rows = ((0, 0, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0))
    gate = {"name": "perceptron_steps", "data": "and"}
    moved = touched(Trial(**gate), (1.05, 1), (0.55, 0.75))
    assert moved == {"data": "drawn", "samples": (*rows[:3], (0.5, 0.75, 0)), "step": END}
    assert touched(Trial(**gate, pen=1), (0.5, 0.5))["samples"] == (*rows, (0.5, 0.5, 1))
    assert touched(Trial(**gate, pen=ERASER), (-0.5, 0), (1.5, 0))["samples"] == rows[1::2]
    unchanged = {"data": "and", "samples": (), "step": 0}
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
