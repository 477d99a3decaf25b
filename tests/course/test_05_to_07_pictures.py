"""What the pictures of lessons 05 to 07 make large, how their axes fit, and what can be dragged."""

import re
from dataclasses import replace

import numpy as np
import pytest
from claims import Trial
from panels import press

import labkit as lk
from labkit.course.lesson05 import landscape
from labkit.course.lesson07 import pruning
from labkit.course.shared.axis_limits import round_up
from labkit.datasets.generators import circles
from labkit.messages import LANGUAGES, speaking, text
from labkit.notebook.page.session import logbook
from labkit.notebook.panels import plots
from labkit.notebook.panels.canvas import COLOURS, Canvas, Frame
from labkit.notebook.panels.experiment import Stroke
from labkit.notebook.panels.strokes import Gesture

TABLE = {"data": lk.load("table1")}
RINGS = {"data": circles(20), "settings": lk.Settings(max_epochs=20, epsilon=0.1)}
ONE = (((0.5, 0.1), (0.5, 0.9)),)
# The panel's arguments, its knobs, and the column of a record that must stand in large type.
READ = {
    "backprop_steps": ({}, {"step": 8}, "δ₃"),
    "own_xor": ({}, {}, text("views.epochs")),
    "bent_units": ({}, {}, text("views.wrong")),
    "cut_weights": ({}, {"cut": 40}, text("lesson05.right")),
    "moving_classes": ({}, {}, text("lesson05.late_wrong", first=60)),
    "two_solutions": ({}, {"t": 0.5}, "E(t)"),
    "bowl": ({}, {}, None),
    "error_surface": ({}, {}, None),
    "gradient_check": ({}, {}, None),
    "first_weights": (RINGS, {}, text("lesson06.first_saturated")),
    "overfitting": ({}, {"step": 5}, text("lesson07.test_rate")),
    "holdout": (TABLE, {"max_epochs": 3}, text("lesson07.mean_rate")),
    "leave_one_out": (TABLE, {"max_epochs": 10}, text("lesson07.loo_rate")),
    "pruning": (TABLE, {"hidden": 3}, None),
    "digits": ({}, {"each": 2, "pen": ONE}, text("lesson07.read_as")),
}


def frame_of(trial):
    return Frame(trial.demo, trial.values, trial.result)


def gesture(trial, *points):
    """The knobs that change when the pointer passes over these points of the data."""
    canvas = Canvas(trial.demo)
    canvas.paint(lambda image: None, trial.values, trial.result)
    (area,) = canvas.areas
    x, y = (area.to_data.inverted().transform(points) / area.pixels).T
    places = np.column_stack([x, 1 - y])
    reach = 12 / (100 * np.array(trial.demo.size))  # a mouse's, in pixels
    stroke = Gesture.at([area], places[0], reach, trial.values).extend(places, done=True)
    return trial.demo.touch(trial.values, stroke)


@pytest.mark.parametrize("name", READ)
def test_the_result_stands_in_large_type_and_no_words_leave_the_picture(name, monkeypatch):
    options, moved, column = READ[name]
    trial, write, large = Trial(name, options=options, **moved), plots.write, []

    def watched(ax, places, labels, size=8, *looks, **named):
        write(ax, places, labels, size, *looks, **named)
        if size >= 20:
            large.extend(label.replace(" ", "").rstrip("%") for label in labels)
        for place, label in zip(np.reshape(places, (-1, 2)), labels, strict=True):
            outline = plots._outline(label, named.get("centred", True)).get_extents()
            corners = ax.transData.transform(place) + outline.corners() * size * ax.figure.dpi / 720
            assert all(ax.figure.bbox.contains(*corner) for corner in corners), label

    monkeypatch.setattr(plots, "write", watched)
    for lang in LANGUAGES:
        with speaking(lang):
            Canvas(trial.demo).paint(lambda image: None, trial.values, trial.result)
    assert large
    assert column is None or trial.columns[column].rstrip("%") in large


@pytest.mark.parametrize(
    ("name", "knobs", "start", "end", "changed"),
    [
        ("cut_weights", {"cut": 37}, (37, 90), (61, 50), {"cut": 60}),
        ("two_solutions", {"t": 0.375}, (0.375, 0.01), (0.703, 0.01), {"t": 0.7}),
        ("gradient_check", {"h": 3.7e-5}, (3.7e-5, 1e-9), (2e-9, 1e-9), {"h": 1e-9}),
        (
            "bowl",
            {"eta": 0.123, "curvature": 0.5},
            (0.06, 0),
            (1.2, 0.5),
            {"eta": 2.4, "alpha": 0.5},
        ),
        ("error_surface", {"theta1": 0.123}, (0.123, 18), (5, 3), {"theta1": 5, "theta2": 3}),
    ],
)
def test_the_yellow_dot_follows_a_drag_and_a_click_keeps_a_typed_value(
    name, knobs, start, end, changed
):
    trial = Trial(name, **knobs)
    assert changed.items() <= gesture(trial, start, end).items()
    assert gesture(trial, start, start) == {}


@pytest.mark.parametrize("start", [(12, -4), (-15, 17), (-22, 22), (20, -20)])
def test_a_finished_path_shows_the_working_of_its_longest_update(start):
    trial = Trial("error_surface", options={"momentum": False}, theta1=start[0], theta2=start[1])
    changes = np.diff(landscape.descend(start, 1, 0).thetas, axis=0)
    k = np.hypot(*changes.T).argmax()
    shown = [re.search(r"= (\S+),", line)[1].replace("−", "-") for line in trial.working]
    assert list(map(float, shown)) == pytest.approx(changes[k], rel=0.005)
    assert f"number {k + 1}." in trial.words


def test_a_run_that_lands_in_the_bowl_at_once_shows_that_update():
    (line,) = Trial("bowl", eta=1.0).working
    assert line.startswith("Δw(1) =") and line.endswith("= −1,  w(1) = 0")


def test_the_table_of_the_map_is_the_same_way_up_as_its_picture():
    trial = Trial("eta_alpha_map", options=RINGS, seeds=1)
    ticks = frame_of(trial).axes[0].get_yticklabels()
    from_the_top = sorted(ticks, key=lambda tick: -tick.get_window_extent().y0)
    rows = trial.demo.details(trial.values, trial.result).rows
    assert [row[0] for row in rows] == [f"α = {tick.get_text()}" for tick in from_the_top]


def test_a_small_test_error_is_not_lost_at_the_foot_of_its_axis():
    trial = Trial("overfitting", "lesson07.one_outlier")
    _, top = frame_of(trial).axes[1].get_ylim()
    assert trial.result.error_rate < top < 0.11


def test_the_axis_of_epochs_ends_soon_after_a_run_that_reached_its_goal():
    trial = Trial("own_xor")
    _, last = frame_of(trial).axes["errors"].get_xlim()
    assert trial.result.epochs < last <= 2.4 * trial.result.epochs < trial.values["max_epochs"]


def test_limits_are_rounded_up_to_few_values():
    values = [0.013, 0.02, 0.21, 0.3, 1, 4, 501]
    assert list(map(round_up, values)) == [0.02, 0.02, 0.3, 0.3, 1, 5, 1000]


def test_pruning_ends_on_the_network_that_is_kept_and_gives_no_verdict_a_class_colour(monkeypatch):
    trial, matrices = Trial("pruning", options=TABLE, hidden=6), []
    assert not trial.result.trials[-1].removed
    monkeypatch.setattr(pruning, "links", lambda ax, left, right, w, widest: matrices.append(w))
    frame = frame_of(trial)
    frame.paint(lambda axes: trial.demo.draw(axes, trial.values, trial.result))
    assert [w.shape for w in matrices] == [
        (3, len(trial.result.nodes)),
        (len(trial.result.nodes), 3),
    ]
    fills = {str(handle.get_markerfacecolor()) for handle in frame.figure.legends[0].get_lines()}
    assert not fills & set(COLOURS[:3])


def test_the_count_before_retraining_is_that_of_the_network_with_the_node_silenced():
    result = Trial("pruning", options=TABLE, hidden=6).result
    run, left, expected = result.start, list(range(6)), []
    for trial in result.trials:
        into, out_of = map(np.copy, run.weights)
        out_of[1 + left.index(trial.node)] = 0
        expected.append(replace(run, weights=[into, out_of]).wrong)
        if trial.removed:
            run = trial.run
            left.remove(trial.node)
    assert pruning.wrong_before_retraining(result) == expected and any(expected)


def test_the_split_panel_gives_the_size_of_the_net_inputs_on_raw_wine():
    trial = Trial("holdout", options={"data": lk.load("wine")}, standardize=False, max_epochs=1)
    run = trial.result[0].runs[-1]
    first = run.initial_weights[0]
    assert f"of {np.median(np.abs(first[0] + run.data.X @ first[1:])):,.1f}," in trial.working[0]


@pytest.mark.parametrize("name", ["holdout", "digits", "overfitting", "leave_one_out"])
def test_records_are_overlaid_as_curves_only_where_the_panel_draws_one(name):
    options, moved, _ = READ[name]
    trial = Trial(name, options=options, **moved)
    has_curve = trial.demo.curve(trial.values, trial.result) is not None
    assert has_curve == (name in ("overfitting", "leave_one_out"))


def test_the_pad_is_large_and_stays_under_the_pen_when_the_first_stroke_begins():
    trial = Trial("digits", each=1)
    empty = frame_of(trial).axes["pad"]
    stroke = Stroke(0, np.array(ONE[0]), np.full(2, 0.05), done=False)
    trial.values |= trial.demo.touch(trial.values, stroke)
    assert frame_of(trial).axes["pad"].bbox.bounds == empty.bbox.bounds
    assert min(empty.bbox.size) / empty.figure.dpi > 2.8  # inches, of 100 pixels each


def test_clear_wipes_the_pad_and_nothing_else_and_a_record_brings_the_digit_back(notebook):
    panel = lk.demo("digits")
    panel.set(each=2, pen=ONE)
    panel.record()
    for _ in range(2):
        press(panel, "Clear the pad")
        assert (panel.controls.values["pen"], panel.controls.values["each"]) == ((), 2)
        (record,) = logbook().records("digits")
        assert panel._load(record) and panel.controls.values["pen"] == ONE
    assert list(record.shown.values())[:3] == ["2", "16", "30"] and len(record.shown) == 4
