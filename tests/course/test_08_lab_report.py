"""What the report and its model answers say, for many students; and the report on another table."""

import re
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from lesson_code import Lesson
from pytest import approx
from student import REPORT, finish

import labkit as lk
from labkit.course.lesson06.first_weights import different_nodes, saturated
from labkit.notebook.export.export import export
from labkit.notebook.work.reading import read_work
from labkit.notebook.work.required import missing, required_in

FACTORS = ("eta", "alpha", "epochs", "epsilon", "init", "hidden")
TASKS = ("task1", "task1-two", "task3", "modes")
LESSON = Lesson(REPORT, "data", "base", *TASKS, *FACTORS, *(f"{f}-sweep" for f in FACTORS))
SEEDS = 40  # in each sweep here


@cache
def task(name):
    return LESSON.runs(name, 20)


def sweep(factor):
    return LESSON.sweep(f"{factor}-sweep", SEEDS)


def epochs(factor, *values):
    return [sweep(factor)[value].median_epochs for value in values]


def wrong(factor, *values):
    return [30 * sweep(factor)[value].mean_error_rate for value in values]


def climb(group):
    """The median over the runs of the greatest rise of E, as a ratio."""
    return np.median([max(run.errors / np.minimum.accumulate(run.errors)) for run in group.runs])


def test_the_table_of_settings_is_what_the_panels_use():
    rows = re.findall(r"^\| (.*) \| (.*) \| (.*) \|$", LESSON.sources["tasks"], re.M)[1:]
    for column, panel in (1, "task1"), (2, "eta"):
        s = LESSON.panels[panel][1]
        assert [row[column].replace("−", "-") for row in rows] == [
            *(str(s.hidden[0]), f"{s.eta:g}", f"{s.alpha:g}", f"{s.max_epochs:,}"),
            *(f"{s.reduce}, {s.epsilon:g}", "uniform on ({:g}, {:g})".format(*s.init)),
            {"hard": "0 and 1", "soft": "0.1 and 0.9"}[s.targets] + f" ({s.targets} targets)",
            "standardised" if s.standardize else "as given",
            "shuffled each epoch" if s.shuffle else "as given",
        ]


@pytest.mark.parametrize("name", ["task1", "task3"])
def test_the_prescribed_run_stops_at_the_limit_with_about_one_sample_wrong(name):
    runs = task(name)
    assert np.mean([run.stop == "max_epochs" for run in runs]) >= 0.85
    assert np.median([run.wrong for run in runs]) == 1
    assert np.mean([run.wrong <= 2 and 0.4 < run.error < 1.55 for run in runs]) >= 0.8


def test_the_remaining_error_lies_on_two_samples_and_the_hidden_nodes_are_saturated():
    for run in task("task1"):
        _, hidden, output = run.activations(run.data.X)
        errors = np.sort(np.sum((output - np.eye(3)[run.data.y]) ** 2, axis=1) / 2)
        assert errors[-2:].sum() > run.error / 2
        assert np.mean(hidden * (1 - hidden) < 0.02) > 0.5
    assert np.median([run.errors[50_000] / run.error for run in task("task1")]) < 1.05


def test_two_classes_mostly_reach_the_goal_in_about_800_epochs():
    runs = LESSON.runs("task1-two", 200)
    assert runs[0].notation == "3-4-1" and np.mean([run.stop == "epsilon" for run in runs]) > 0.97
    assert np.mean([run.epochs > 5000 for run in runs]) == approx(1 / 8, abs=0.04)
    assert np.median([run.epochs for run in runs]) == approx(800, rel=0.2)
    assert (
        np.median([run.wrong for run in runs]) == 0 and np.mean([r.wrong <= 1 for r in runs]) > 0.97
    )


def test_few_seeds_miss_the_goal_with_the_base_settings():
    assert 0.9 < np.mean([run.stop == "epsilon" for run in LESSON.runs("eta", 200)]) < 1


def test_a_small_eta_is_slow_and_a_large_one_unstable():
    assert epochs("eta", 0.03, 0.1, 0.3) == approx([2100, 700, 300], rel=0.15)
    slow, jagged, broken = (sweep("eta")[eta] for eta in (0.01, 1, 3))
    assert slow.reached < SEEDS / 2 and climb(slow) < 1.1
    assert np.median([run.errors[-1] / run.errors[run.epochs // 2] for run in slow.runs]) < 0.8
    assert climb(jagged) > 2 and jagged.median_epochs > sweep("eta")[0.3].median_epochs
    assert broken.reached == 0 and 30 * broken.mean_error_rate > 3
    assert np.median([run.activations(run.data.X)[1].round(2) % 1 for run in broken.runs]) == 0


def test_speed_follows_the_effective_rate_until_alpha_nears_one():
    assert epochs("alpha", 0.8, 0.9, 0.95) == approx([1300, 700, 370], rel=0.15)
    assert sweep("alpha")[0].reached < SEEDS / 2
    assert epochs("alpha", 0.99)[0] > 2 * 70 and climb(sweep("alpha")[0.99]) > 1.5


def test_more_epochs_bring_less_and_less_along_one_path():
    assert wrong("epochs", 10, 300, 1000) == approx([6, 1, 0], abs=0.5)
    for short, long in pairwise(sweep("epochs").values()):
        assert short.median_error > long.median_error
        for a, b in zip(short.runs, long.runs, strict=True):
            assert np.array_equal(a.errors, b.errors[: a.epochs + 1])


def test_a_loose_goal_proves_nothing_and_a_strict_one_buys_little():
    assert epochs("epsilon", 0.2)[0] < 5 and wrong("epsilon", 0.2)[0] >= 10
    assert epochs("epsilon", 0.03, 0.01) == approx([170, 700], rel=0.15)
    assert wrong("epsilon", 0.03, 0.01, 0.003) == approx([1, 0, 0], abs=0.2)
    assert epochs("epsilon", 0.003)[0] > 2 * epochs("epsilon", 0.01)[0]


def test_zeros_stay_alike_and_large_weights_start_saturated():
    groups = sweep("init")
    for good in (-0.1, 0.1), (0, 1), (-1, 1), (-3, 3):
        used = [run.epochs for run in groups[good].runs]
        assert groups[good].reached >= 0.9 * SEEDS and max(used) > 2 * min(used)
    assert groups[0, 0].reached == 0 and wrong("init", (0, 0)) == approx([7], abs=0.7)
    assert set(map(different_nodes, groups[0, 0].runs)) == {1}
    assert groups[-10, 10].reached < SEEDS / 2
    assert np.mean(list(map(saturated, groups[-10, 10].runs))) > 0.6


def test_most_runs_need_six_hidden_nodes():
    groups = sweep("hidden")
    assert wrong("hidden", 1, 2, 3, 4) == approx([8, 3, 3, 1], abs=0.6)
    assert max(groups[nodes].reached for nodes in (1, 2, 3, 4)) <= 0.1 * SEEDS
    assert groups[6].reached > SEEDS / 2 and groups[8].reached >= 0.95 * SEEDS
    assert groups[16].median_epochs < groups[8].median_epochs
    assert sum(w.size for w in groups[16].runs[0].weights) == 115


def test_the_two_modes_start_alike_keep_pace_by_epoch_and_end_at_other_weights():
    for one, all_at_once in zip(task("task1"), task("task3"), strict=True):
        assert all(map(np.array_equal, one.initial_weights, all_at_once.initial_weights))
        assert not np.allclose(one.weights[0], all_at_once.weights[0], rtol=0.001)
        assert np.argmax(one.errors < 4) == approx(np.argmax(all_at_once.errors < 4), rel=0.25)


def test_the_two_modes_end_close_for_many_seeds_and_far_apart_for_others():
    pairs = [
        (a.weights[0], b.weights[0]) for a, b in zip(task("task1"), task("task3"), strict=True)
    ]
    close = [np.linalg.norm(a - b) < 0.2 * np.linalg.norm(a) for a, b in pairs]
    assert 0.2 <= np.mean(close) <= 0.8


def test_with_the_mean_batch_training_needs_thirty_times_the_epochs():
    means = LESSON.runs("modes", 20, mode="batch", reduce="mean", epsilon=4 / 30)
    sums = [np.argmax(run.errors < 4) for run in task("task3")]
    assert np.median(np.divide([run.epochs for run in means], sums)) == approx(30, rel=0.05)


@pytest.mark.parametrize(("lang", "features", "classes"), [("en", 5, 4), ("zh", 1, 2)])
def test_the_report_follows_a_teachers_own_table(tmp_path, lang, features, classes):
    y = np.arange(3 * classes) % classes
    X = np.random.default_rng(0).normal(2 * np.eye(classes, features)[y], 0.2)
    lines = [",".join([*map(str, row.round(2)), f"类{k}"]) for row, k in zip(X, y, strict=True)]
    (tmp_path / "table1.csv").write_text("\n".join(lines), encoding="gbk")
    few = {f"{factor}-sweep": [{"seeds": 2}] for factor in FACTORS}
    path = finish(tmp_path, lang, moves=few)

    assert missing(read_work(path), required_in(tmp_path)) == []
    digests = {lk.load(tmp_path / "table1.csv").digest}
    records = [record for record in lk.records(path) if record.panel != "task1-two"]
    assert len(records) == 15 and {run["data"] for r in records for run in r.runs} == digests
    export(path, "html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    for expected in f"{features}-4-{classes}", f"{features}-4-1", f"类{classes - 1}":
        assert expected in page
