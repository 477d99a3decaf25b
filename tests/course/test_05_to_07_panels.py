"""The panels of lessons 05 to 07 under the pointer, with typed values, and before they finish."""

from dataclasses import replace

import numpy as np
import pytest
from claims import Trial
from panels import press, restart, save
from pen_strokes import handwriting
from wording import saying

import labkit as lk
from labkit.course.catalogue import panels
from labkit.datasets.generators import circles
from labkit.marking.check.verifying import verify
from labkit.messages import LabError, speaking, text
from labkit.notebook.page.session import logbook
from labkit.notebook.panels.canvas import new_figure
from labkit.notebook.panels.experiment import Stroke

TABLE = lk.load("table1")
RINGS = {"data": circles(20), "settings": lk.Settings(max_epochs=20, epsilon=0.1)}
OPTIONS = {name: {"data": TABLE} for name in ("holdout", "leave_one_out", "pruning")}
OPTIONS |= dict.fromkeys(["eta_alpha_map", "first_weights"], RINGS)
# Between a slider's stops, or beyond its ends.
TYPED = {
    "error_surface": {"theta1": 0.123, "eta": 5000},
    "backprop_steps": {"x1": -100, "x2": 0.37, "scale": 100, "step": 9},
    "own_xor": {"hidden": 40, "start": 0.37, "max_epochs": 50_000},
    "gradient_check": {"h": 3.7e-5},
    "bent_units": {"hidden": 64, "bend": 0.37},
    "cut_weights": {"cut": 37, "hidden": 1},
    "moving_classes": {"turn": -180, "until": 37, "eta": 500},
    "two_solutions": {"hidden": 32, "t": 0.375},
    "bowl": {"eta": 1000, "curvature": 100},
    "eta_alpha_map": {"seeds": 1, "hidden": 40},
    "first_weights": {"init": (-1000, 1000), "hidden": 40},
    "overfitting": {"samples": 2, "max_epochs": 12_345, "distance": 0.37},
    "holdout": {"test": 0.99, "max_epochs": 1234},
    "leave_one_out": {"max_epochs": 1, "hidden": 40},
    "pruning": {"hidden": 32, "tolerance": 30},
    "digits": {"each": 3, "max_epochs": 137},
}
TRAINING = [
    *OPTIONS,
    "own_xor",
    "bent_units",
    "cut_weights",
    "two_solutions",
    "overfitting",
    "digits",
]
SEVEN = handwriting(1)[22][1]


def stroke(points, axes=0, done=True, reach=0.05):
    return Stroke(axes, np.array(points, dtype=float), np.full(2, reach), done)


def drawn(trial):
    """The axes, with what the panel drew still on them."""
    axes = trial.demo.frame(new_figure(trial.demo.size), trial.values, trial.result)
    trial.demo.draw(axes, trial.values, trial.result)
    return axes


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", TYPED)
def test_a_panel_copes_with_typed_values_that_its_sliders_lack(name):
    trial = Trial(name, options=OPTIONS.get(name), **TYPED[name])
    drawn(trial)
    said = " ".join([trial.words, *trial.working, *trial.columns.values()])
    assert trial.words and "nan" not in said and "None" not in said


@pytest.mark.parametrize("name", TYPED)
def test_a_panel_keeps_the_presets_that_its_class_declares(name):
    kind = panels()[name]
    assert set(kind.presets) <= set(kind(**OPTIONS.get(name, {})).presets)


def test_the_initial_weights_have_a_button_for_each_start_that_the_lesson_explains():
    assert panels()["first_weights"](**RINGS).presets == {
        "presets.symmetry": {"init": (0.5, 0.5)},
        "presets.tiny_weights": {"init": (-0.1, 0.1)},
        "presets.saturation": {"init": (-30, 30)},
    }


def test_the_axis_of_epochs_grows_to_a_typed_limit():
    assert drawn(Trial("overfitting", **TYPED["overfitting"]))[1].get_xlim()[1] > 12_345


@pytest.mark.parametrize("name", TRAINING)
def test_a_partial_result_can_be_drawn_and_says_how_far_it_has_got(name):
    demo = panels()[name](**OPTIONS.get(name, {}))
    values = {knob.name: 0 if knob.name == "step" else knob.default for knob in demo.knobs}
    first = next(iter(demo.compute(values)))
    demo.draw(demo.frame(new_figure(demo.size), values, first), values, first)
    for lang in "en", "zh":
        with speaking(lang):
            assert any(map(str.isdigit, demo.progress(values, first)))


def test_a_cell_of_the_map_gives_no_verdict_before_all_its_runs_have_finished():
    trial = Trial("eta_alpha_map", options=RINGS, seeds=2)
    assert any(len(line.get_xdata()) for line in drawn(trial)[1].lines)
    for group in trial.result.groups:
        del group.runs[1:]
    rows = trial.demo.details(trial.values, trial.result).rows
    assert {cell for row in rows for cell in row[1:]} == {"(1/2)"}
    assert not any(len(line.get_xdata()) for line in drawn(trial)[1].lines)


def test_the_mean_of_the_splits_is_drawn_only_once_all_ten_are_done():
    trial = Trial("holdout", options=OPTIONS["holdout"], max_epochs=3)
    whole = len(drawn(trial)[0].lines)
    del trial.result[5:]
    assert len(drawn(trial)[0].lines) == whole - 1


def test_values_to_fit_have_no_error_rate_to_hold_out():
    with pytest.raises(LabError, match=saying("training.no_classes")):
        Trial("holdout", options={"data": lk.load("curve")})


def test_the_words_the_picture_and_the_tables_of_pruning_agree_at_every_step():
    trial = Trial("pruning", options=OPTIONS["pruning"], tolerance=20, hidden=3, seed=1)
    worst = 0
    for step in range(1, len(trial.result.trials) + 1):
        trial.values["step"] = step
        rows = trial.demo.details(trial.values, trial.result).rows
        trials = drawn(trial)[0]
        bars = next(shapes for shapes in trials.artists if shapes.places is None).paths
        plotted = {round(bar.vertices[:, 0].mean()): bar.vertices[:, 1].max() for bar in bars}
        assert plotted == {int(row[0]): int(row[3]) for row in rows} and len(rows) == step
        assert f": {rows[-1][3]} wrong" in trial.words
        assert trial.words.endswith(f" {trial.columns[text('lesson07.pruned_to')]}.")
        worst = max(worst, plotted[step])
    assert trials.get_ylim()[1] > worst > 3
    assert saying("lesson07.prune_over").match(trial.words)


def test_a_click_on_the_surface_starts_both_paths_there():
    trial = Trial("error_surface")
    changes = trial.demo.touch(trial.values, stroke([(0, 0), (-15.1, 23.9)]))
    assert [path.thetas[0].tolist() for path in Trial("error_surface", **changes).result] == [
        [-15, 22]
    ] * 2


def test_an_outlier_is_added_moved_and_taken_away():
    trial = Trial("overfitting")
    added = trial.demo.touch(trial.values, stroke([(2.504, 1)]))
    moved = trial.demo.touch(added, stroke([(2.5, 1), (-3, 0.5)], done=False))
    for changes, place, label in (added, [2.5, 1], 0), (moved, [-3, 0.5], 1):
        data = Trial("overfitting", **changes).result.runs[-1].data
        assert (len(data), data.X[-1].tolist(), data.y[-1]) == (61, place, label)
    assert trial.demo.touch(added, stroke([(2.5, 1.01)])) == {"outlier": ()}


def test_the_words_say_whether_the_network_gave_in_to_the_outlier():
    bent, straight = (Trial("overfitting", "lesson07.one_outlier", hidden=H) for H in (16, 1))
    assert saying("lesson07.outlier_fitted").search(bent.words)
    assert saying("lesson07.outlier_left").search(straight.words)


def test_the_ten_outputs_follow_the_pen_and_a_click_leaves_the_pad_alone():
    trial = Trial("digits")
    for line in SEVEN:
        trial.values |= trial.demo.touch(trial.values, stroke(line))
    assert len(trial.values["pen"]) == 2 and trial.columns[text("lesson07.read_as")] == "7"
    heights = [bar[1, 1] for bar in drawn(trial)["outputs"].collections[0].get_segments()]
    assert np.argmax(heights) == 7
    assert saying("lesson07.pad_says", digit=7, output=max(heights)).search(trial.words)
    assert trial.demo.touch(trial.values, stroke([(0.5, 0.5)])) == {}


@pytest.mark.parametrize(
    ("name", "drawing"),
    [
        ("overfitting", {"outlier": ((2.5, 1.0),)}),
        ("digits", {"pen": (((0.5, 0.1), (0.5, 0.9)),)}),
    ],
)
def test_a_drawing_is_recorded_verifies_and_comes_back_after_a_restart(notebook, name, drawing):
    panel = lk.demo(name)
    panel.set(**drawing)
    panel.record()
    press(panel, "Reset")
    panel.record()
    save(notebook)
    restart(notebook)
    with_it, without = logbook().records(name)
    found = verify(logbook(), TABLE)
    assert not found.facts and found.checked == 2 * (name == "overfitting")
    panel = lk.demo(name)
    assert panel._load(with_it) and drawing.items() <= panel.controls.values.items()
    first_edition = replace(
        without, values={k: without.values[k] for k in without.values.keys() - drawing}
    )
    assert panel._load(first_edition) and all(panel.controls.values[k] == () for k in drawing)
