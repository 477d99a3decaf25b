"""The panel of failed trainings: its cases are fair, and its records say what the student did."""

import re

import numpy as np
import pytest
from claims import STUDENTS, Trial
from cures import cure, cure_all
from panels import press, restart, type_in

import labkit as lk
from labkit.course.clinic import cases
from labkit.marking.check.verifying import verify
from labkit.messages import LANGUAGES, speaking, text
from labkit.notebook.page import session
from labkit.notebook.panels.sliders import stops_of
from labkit.storage.student import Student

SLIDERS = {
    "short_steps": "eta_times",
    "long_steps": "eta_over",
    "equal_weights": "scatter",
    "saturated": "weights_over",
    "few_nodes": "more_nodes",
    "early_stop": "epochs_times",
}


def symptoms(run):
    """The causes that a reader of the three pictures could name. It looks at no setting."""
    inputs = (run.data.X - run.data.X.mean(axis=0)) / run.data.X.std(axis=0)
    first, last = run.initial_weights[0], run.weights[0]
    before, after = (0.5 + 0.5 * np.tanh((w[0] + inputs @ w[1:]) / 2) for w in (first, last))
    errors = run.errors
    climb = np.diff(np.log10(errors)).clip(min=0)
    fall = errors[len(errors) // 2] / errors[-1]
    mostly_flat = np.mean(before * (1 - before) < 0.02) > 0.85
    seen = {
        "short_steps": abs(after - before).max() < 0.1 and abs(last).max() < 1.5,
        "long_steps": np.sum(climb > 0.1) >= 15 and abs(last).max() > 10 * abs(first).max(),
        "equal_weights": np.ptp(after, axis=1).max() == 0,
        "saturated": mostly_flat and abs(first).max() > 15,
        "few_nodes": after.shape[1] < 3 and np.ptp(after, axis=1).max() > 0.5 and fall < 1.25,
        "early_stop": run.epochs < 100 and fall > 1.8,
    }
    return [name for name, is_seen in seen.items() if is_seen]


def curing_stops(case):
    """For each cause whose slider can cure the case: the places of the stops that do."""
    knobs = {knob.name: knob for knob in Trial("diagnose").demo.knobs}
    found = {}
    for cause, slider in SLIDERS.items():
        stops = stops_of(knobs[slider], 0)
        for place, stop in enumerate(stops, start=-len(stops)):
            run = Trial("diagnose", case=case, cause=cause, **{slider: stop}).result.run
            if run.error_on(run.data) <= run.settings.epsilon:
                found.setdefault(cause, []).append(place)
    return found


@pytest.mark.parametrize(
    "seeds",
    [pytest.param([0, *STUDENTS[:3]], id="few"), pytest.param(STUDENTS, marks=pytest.mark.slow)],
)
def test_each_case_shows_one_symptom_and_only_that_causes_slider_cures_it(seeds, monkeypatch):
    everyones = set()
    for seed in seeds:
        monkeypatch.setattr(session, "student_seed", lambda seed=seed: seed)
        causes = []
        for case in (1, 2, 3):
            failed = Trial("diagnose", case=case).result.run
            cures = curing_stops(case)
            assert len(cures) == 1 and symptoms(failed) == list(cures), (seed, case)
            assert all(places[-2:] == [-2, -1] for places in cures.values()), (seed, case)
            assert seed <= failed.settings.seed < seed + 100
            causes += cures
        assert len(set(causes)) == 3
        everyones |= set(causes)
    assert everyones == set(SLIDERS)


def sign(number):
    session.state.student = Student("Student A", number)


def opened():
    return lk.demo("diagnose", name="diagnosis")


@pytest.fixture
def panel(notebook):
    sign("20260001")
    return opened()


def records():
    return session.logbook().records("diagnosis")


def guesses_recorded(panel):
    panel.record()
    return records()[-1].results["Guesses, in order"]


def sliders_in_sight(panel):
    controls = panel.controls.each.items()
    seen = [name for name, c in controls if "labkit-hidden" not in c.widget._dom_classes]
    return [name for name in seen if name in SLIDERS.values()]


def test_three_cures_give_three_signs_and_pass_verification(panel):
    cure_all(panel)
    assert [record.signs for record in records()] == [["cure1"], ["cure2"], ["cure3"]]
    assert set(panel.experiment.signs_offered) == {"cure1", "cure2", "cure3"}
    findings = verify(session.logbook(), lk.load("table1"))
    assert (findings.checked, findings.facts, findings.other_table) == (3, {}, False)


def test_a_failed_run_of_any_cause_has_no_sign_and_passes_verification(panel):
    causes = []
    for number in range(6, 12):
        panel.set(another=number)
        panel.record()
        causes += symptoms(panel.result.run)
    assert sorted(causes) == sorted(SLIDERS)
    panel.set(case=1)
    panel.record()
    findings = verify(session.logbook(), lk.load("table1"))
    assert (findings.checked, findings.facts) == (7, {})
    assert not any(record.signs for record in records())


def test_only_the_named_causes_slider_is_in_sight_and_it_starts_by_changing_nothing(panel):
    failed = panel.result.run
    assert sliders_in_sight(panel) == []
    for cause, slider in SLIDERS.items():
        panel.controls.each["cause"].widget.value = cause
        assert sliders_in_sight(panel) == [slider]
        assert panel.result.run.settings == failed.settings
        handle = panel.controls.each[slider].handle
        assert handle.value == 0
        handle.value = handle.max


@pytest.mark.parametrize("lang", LANGUAGES)
def test_before_a_cure_the_words_are_the_same_whatever_the_cause(lang):
    def words(number, cause):
        trial = Trial("diagnose", case=0, another=number, cause=cause)
        with speaking(lang):
            said = [trial.words, *trial.demo.shown(trial.values).values(), *trial.columns.values()]
        return re.sub(r"E = [\d.]+|at [\d.]+", "", " ".join(said))

    for cause in ("", "few_nodes"):
        assert len({words(number, cause) for number in range(6, 12)}) == 1


def test_a_cure_reveals_the_setting_in_the_record(panel):
    panel.set(another=10, cause="few_nodes", more_nodes=2)
    panel.record()
    assert records()[0].results["Cure"] == "Hidden nodes from 2 to 4"


def test_each_case_keeps_its_own_guesses_in_order(panel):
    panel.set(cause="saturated")
    panel.set(cause="long_steps", eta_over=5)
    panel.set(case=2)
    assert sliders_in_sight(panel) == [] and guesses_recorded(panel) == "–"
    panel.set(cause="early_stop")
    assert guesses_recorded(panel) == "Stopped too early"
    panel.set(case=1)
    assert guesses_recorded(panel) == "Saturated start → Steps too long"


def test_guesses_outlast_reset_load_and_a_restart(panel, notebook):
    panel.set(cause="saturated", weights_over=5)
    panel.record()
    panel.set(cause="few_nodes")
    press(panel, text("panel.reset"))
    panel.set(cause="early_stop")
    press(panel, text("panel.load"))
    assert sliders_in_sight(panel) == ["weights_over"]
    assert panel.controls.values["weights_over"] == 5
    restart(notebook)
    sign("20260001")
    expected = "Saturated start → Too few hidden nodes → Stopped too early"
    assert guesses_recorded(opened()) == expected


def test_a_new_student_number_brings_new_cases_and_no_guesses(panel):
    cure(panel)
    old = panel.result.untreated
    sign("20260002")
    panel.renew()
    panel.wait()
    assert panel.result.run.settings.seed // 100 != old.settings.seed // 100
    assert sliders_in_sight(panel) == [] and guesses_recorded(panel) == "–"


def test_another_case_is_new_at_each_press_and_counts_for_nothing(panel):
    numbers = set()
    for _ in range(3):
        press(panel, text("clinic.another"))
        numbers.add(panel.controls.values["another"])
        assert sliders_in_sight(panel) == []
        cure(panel)
        panel.record()
    assert len(numbers) == 3
    assert len({str(record.runs[0]["settings"]) for record in records()}) > 1
    assert [record.signs for record in records()] == [[], [], []]
    assert {record.shown["Case"] for record in records()} == {"Extra (not marked)"}


def test_a_refused_number_goes_out_of_sight_with_its_slider(panel):
    panel.set(cause="saturated")
    type_in(panel, "weights_over", "0")
    assert panel.controls.refusal
    panel.controls.each["cause"].widget.value = "few_nodes"
    assert not panel.controls.refusal
    assert guesses_recorded(panel) == "Saturated start → Too few hidden nodes"


def test_a_typed_factor_between_the_stops_cannot_cure_another_causes_case(panel):
    panel.set(another=11)
    assert symptoms(panel.result.run) == ["early_stop"]
    panel.set(cause="short_steps")
    type_in(panel, "eta_times", "5")
    assert panel.controls.refusal.key == "clinic.not_a_stop"
    assert panel.controls.values["eta_times"] == 1
    type_in(panel, "eta_times", "50")
    assert not panel.controls.refusal and panel.controls.values["eta_times"] == 50


def test_the_first_picture_does_not_wait_for_a_case(monkeypatch):
    demo = Trial("diagnose").demo
    monkeypatch.setattr(cases, "_found", {})
    first = next(type(demo)().compute({knob.name: knob.default for knob in demo.knobs}))
    assert first is None and not cases._found
