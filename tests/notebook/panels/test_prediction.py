"""A prediction comes before its trial, and a search says what is still to be found."""

from dataclasses import replace

import pytest
from panels import press, restart, save

import labkit as lk
from labkit.messages import text
from labkit.notebook.page import session
from labkit.reading.needs import Need, measure

TABLE, BRIEF = lk.load("table1"), lk.Settings(max_epochs=20, seed=1)


def asking():
    guess = lk.Prediction("How fast?", alpha=0.5)
    return lk.explore(TABLE, BRIEF, ["alpha"], "first", seeds=3, predict=guess)


def test_the_trial_is_neither_shown_nor_recorded_before_the_prediction(notebook):
    panel = asking()
    panel.set(alpha=0.5)
    panel.record()
    assert panel.result is None and session.logbook().records() == []
    assert "labkit-withheld" in panel.picture._dom_classes
    assert text("panel.withheld") in panel.veil.value
    press(panel, text("panel.try_it"))  # with nothing typed
    assert panel.result is None
    panel.predict("<b>slower</b>")
    assert panel.result.run.settings.alpha == 0.5
    assert "labkit-withheld" not in panel.picture._dom_classes
    assert panel.veil.value == ""


def test_the_first_prediction_stays_and_stands_beside_its_trial_alone(notebook):
    panel = asking()
    panel.record()
    panel.predict("slower")
    panel.wait()
    save(notebook)
    restart(notebook)
    panel = asking()
    panel.predict("faster")
    panel.record()
    plain, trial = session.logbook().records()
    assert trial.results[text("panel.prediction")] == "slower" and "prediction" in trial.signs
    assert text("panel.prediction") not in plain.results and "prediction" not in plain.signs


def test_a_trial_must_name_the_panels_own_sliders(notebook):
    with pytest.raises(lk.LabError, match="eta"):
        lk.explore(TABLE, BRIEF, ["alpha"], "first", predict=lk.Prediction("?", eta=1))


def test_the_other_seeds_are_those_after_the_students_own(notebook):
    run, others = asking().result
    assert [each.error for each in (run, *others)] == [
        lk.train(TABLE, BRIEF.replace(seed=seed)).error for seed in (1, 2, 3, 4)
    ]


def test_a_panel_with_other_seeds_has_the_presets_that_were_asked_for(notebook):
    panel = lk.explore(TABLE, BRIEF, ["alpha"], "first", presets=["symmetry"], seeds=2)
    press(panel, text("presets.symmetry"))
    low, high = panel.result.run.settings.init
    assert low == high


def test_the_fewest_nodes_take_two_records_that_differ_by_one_node_alone(notebook):
    panel = lk.explore(TABLE, BRIEF, ["hidden", "seed"], "first", seeds=1)
    made = {}
    for nodes, seed, sign in (
        (2, 1, "missed"),
        (3, 1, "reached"),
        (3, 2, "reached"),
        (4, 1, "reached"),
    ):
        panel.set(hidden=nodes, seed=seed)
        panel.record()
        made[nodes, seed] = replace(session.logbook().records()[-1], signs=[sign])

    def standing(*keys):
        needs = {"first": Need(2, shows=("missed", "fewest"))}
        return measure(needs, "first", [made[key] for key in keys])

    assert standing((2, 1), (3, 1)).have == 2
    short = standing((2, 1), (3, 2), (4, 1))
    assert short.have == 1 and text("requirements.find_fewest") in short.lines[0]
    assert text("requirements.find_missed") not in short.lines[0]
