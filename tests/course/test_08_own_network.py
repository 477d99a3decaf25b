"""The student's own network: its checks, and the panel that trains with it."""

import re
import threading
import time
from collections import deque

import numpy as np
import pytest
from claims import STUDENTS
from lesson_code import Lesson
from student import REPORT
from wording import saying

import labkit as lk
from labkit.course.judging import judge
from labkit.course.report.checks import EXERCISES
from labkit.course.report.own_network import OwnNetwork
from labkit.course.report.unseen import Unseen
from labkit.messages import text
from labkit.notebook.exercises import checking
from labkit.notebook.page import session
from labkit.notebook.panels.panel import Panel

NAMES = [exercise.name for exercise in EXERCISES]
WRITTEN = [source for name, source in Lesson(REPORT).sources.items() if name in NAMES]
SOLVED = "\n".join(WRITTEN).replace("lk.check", "id")
TABLE = lk.load("table1")

LISTS_AND_LOOPS = """
import math

def layer(inputs, w):
    nets = [w[0][j] + sum(v * w[i + 1][j] for i, v in enumerate(inputs)) for j in range(len(w[0]))]
    return [1 / (1 + math.exp(-net)) for net in nets]

def forward_pass(x, weights):
    hidden = layer(x, weights[0])
    return [hidden, layer(hidden, weights[1])]

def total_error(X, Y, weights):
    total = 0
    for x, y in zip(X, Y):
        for o, t in zip(forward_pass(x, weights)[1], y):
            total += 0.5 * (t - o) ** 2
    return total

def gradients(x, y, weights):
    h, o = forward_pass(x, weights)
    last = [(a - t) * a * (1 - a) for a, t in zip(o, y)]
    back = [sum(w * d for w, d in zip(row, last)) for row in weights[1][1:]]
    first = [a * (1 - a) * b for a, b in zip(h, back)]
    return [[v * d for d in first] for v in [1, *x]], [[v * d for d in last] for v in [1] + h]

def momentum_step(weights, changes, grads, eta, alpha):
    for w, c, g in zip(weights, changes, grads):
        for i in range(len(w)):
            for j in range(len(w[i])):
                c[i][j] = alpha * c[i][j] - eta * g[i][j]
                w[i][j] += c[i][j]
    return weights, changes

def batch_epoch(X, Y, weights, changes, eta, alpha):
    total = [np.zeros_like(w) for w in weights]
    for x, y in zip(X, Y):
        for t, g in zip(total, gradients(x, y, weights)):
            t += g
    return momentum_step(weights, changes, total, eta, alpha)
"""
CLIPPED_AND_TALKATIVE = """
def forward_pass(x, weights, *, limit=15):
    f = lambda net: 1 / (1 + np.exp(-np.clip(net, -limit, limit)))
    hidden = f(np.r_[1, x].dot(weights[0]))
    return hidden, f(np.r_[1, hidden].dot(weights[1]))

def train(X, Y, weights, epoch, eta, alpha, epsilon, max_epochs):
    changes, errors = [0 * w for w in weights], [total_error(X, Y, weights)]
    for k in range(max_epochs):
        weights, changes = epoch(X, Y, weights, changes, eta=eta, alpha=alpha)
        errors += [total_error(X, Y, weights)]
        print(k, errors[-1])
        if errors[-1] < epsilon:
            break
    return tuple(weights), np.array(errors)
"""
MATRICES_IN_PLACE = """
def forward_pass(x, weights):
    hidden = 0.5 + 0.5 * np.tanh((x @ weights[0][1:] + weights[0][0]) / 2)
    return hidden, np.exp(-np.logaddexp(0, -(hidden @ weights[1][1:] + weights[1][0])))

def total_error(X, Y, weights):
    return 0.5 * np.linalg.norm(Y - forward_pass(X, weights)[1]) ** 2

def momentum_step(weights, changes, grads, eta, alpha):
    for w, c, g in zip(weights, changes, grads):
        g *= eta
        c *= alpha
        c -= g
        w += c
    return weights, changes
"""
STYLES = ["", LISTS_AND_LOOPS, CLIPPED_AND_TALKATIVE, MATRICES_IN_PLACE]
SPIN = "    while True: pass\n    hidden = logistic"
SWALLOW = "    while True:\n        try: x = x + 1\n        except: pass\n    hidden = logistic"


def written(more="", old="", new=""):
    """The model solution, with some functions written again or one passage changed."""
    assert old in SOLVED
    names = {"np": np}
    exec(SOLVED.replace(old, new, 1) + "\n" + more, names)
    return names


def view(names):
    return OwnNetwork(TABLE, [names["train"], names["sample_epoch"], names["batch_epoch"]])


def finished(experiment, **moved):
    values = {knob.name: knob.default for knob in experiment.knobs} | moved
    (result,) = deque(experiment.compute(values), maxlen=1)
    return result, experiment.describe(values, result)


@pytest.mark.parametrize("style", STYLES, ids=["model", "loops", "clipped", "in place"])
def test_an_honest_style_passes_every_check_and_trains_as_labkit_does(style, capsys):
    names = written(style)
    for name in NAMES:
        verdict = judge(names[name])
        assert verdict.status == "passed", verdict.message
    capsys.readouterr()
    for mode in "sample", "batch":
        result, words = finished(view(names), mode=mode, epsilon=3)
        assert saying("report.agrees").search(words) and result.own.stop == "epsilon"
        assert result.own.errors == pytest.approx(result.reference.errors)
    assert capsys.readouterr().out == ""


@pytest.mark.slow
def test_right_code_agrees_with_labkit_for_every_student():
    experiment = view(written(CLIPPED_AND_TALKATIVE))
    assert all(experiment.runs(finished(experiment, seed=s, max_epochs=3)[0]) for s in STUDENTS)


def test_the_model_gradient_is_the_slope_of_the_model_error():
    names, rng = written(), np.random.default_rng(0)
    x, y = rng.normal(size=3), rng.random(2)
    weights, way = ([rng.normal(size=shape) for shape in [(4, 5), (6, 2)]] for _ in range(2))
    up, down = ([w + step * d for w, d in zip(weights, way, strict=True)] for step in (1e-6, -1e-6))
    rise = names["total_error"]([x], y, up) - names["total_error"]([x], y, down)
    slope = sum(map(np.vdot, names["gradients"](x, y, weights), way))
    assert slope == pytest.approx(rise / 2e-6)


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("forward_pass", "w_hidden[0] + x @ w_hidden[1:]", "x @ w_hidden", "shapes"),
        ("total_error", "** 2) / 2", "** 2)", "no_half"),
        ("gradients", "(output - y)", "(y - output)", "delta_sign"),
        ("gradients", "w_output[1:] @", "w_output[:-1] @", "bias_row"),
        ("gradients", "hidden * (1 - hidden) * ", "", "no_hidden_slope"),
        ("momentum_step", " + alpha * previous", "", "no_momentum"),
        ("sample_epoch", "weights, changes = momentum_step", "return momentum_step", "first_only"),
        (
            "batch_epoch",
            "changes, total, eta",
            "changes, [t / len(X) for t in total], eta",
            "mean_gradient",
        ),
        ("train", "len(errors) <= max", "len(errors) < max", "one_fewer"),
        ("train", "errors[-1] > epsilon and ", "", "ignores_goal"),
        ("train", " and len(errors) <= max_epochs", "", "ignores_limit"),
        ("train", "weights, changes = epoch", "weights, _ = epoch", "forgetful"),
        ("train", "= epoch(", "= sample_epoch(", "ignores_epoch"),
    ],
)
def test_a_slip_in_real_code_is_named(name, old, new, message):
    assert text(f"report.{message}") in judge(written("", old, new)[name]).message


def test_a_check_points_to_the_earlier_function_that_is_wrong_or_unwritten():
    names = written("", "(output - y)", "(y - output)")
    assert saying("checks.earlier_first", earlier="gradients").search(
        judge(names["batch_epoch"]).message
    )
    names = written("def gradients(x, y, weights):\n    raise NotImplementedError")
    assert judge(names["batch_epoch"]).message.startswith(text("checks.undone", name="gradients"))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("(output - y)", "(output - z)", re.compile("cell with gradients: NameError: name 'z'")),
        ("(output - y)", "2 * (output - y)", saying("report.differs", epoch=1)),
        (
            "    hidden = logistic",
            "    raise NotImplementedError\n    logistic",
            saying("report.unwritten", name="forward_pass"),
        ),
        ("    hidden = logistic", "    raise SystemExit\n    logistic", re.compile("SystemExit")),
        (" and len(errors) <= max_epochs", "", saying("report.overran", epochs=5)),
        ("len(errors) <= max", "len(errors) < max", saying("report.stopped_early", epochs=4)),
        ("return weights, errors", "return weights", saying("report.other_result")),
        ("weights, changes\n\n\nid(sample_epoch)", "\n", saying("report.no_weights")),
    ],
)
def test_wrong_code_is_explained_and_leaves_no_run_to_count(old, new, said):
    experiment = view(written("", old, new))
    result, words = finished(experiment, max_epochs=5)
    assert said.search(words) and experiment.runs(result) == []


@pytest.mark.parametrize("loop", [SPIN, SWALLOW], ids=["spin", "bare except"])
def test_an_endless_loop_is_given_up_with_its_place_and_uses_no_more_time(loop, monkeypatch):
    monkeypatch.setattr(checking, "PATIENCE", 0.2)
    monkeypatch.setattr(checking, "SECONDS", 0.2)
    names, before = written("", "    hidden = logistic", loop), set(threading.enumerate())
    of_the_check = judge(names["gradients"]).message
    _, of_the_panel = finished(view(names), max_epochs=1)
    assert saying("checks.endless").search(of_the_check)
    assert saying("checks.no_progress").search(of_the_panel)
    place = saying("checks.in_other_cell", function="forward_pass")
    assert place.search(of_the_check) and place.search(of_the_panel)
    time.sleep(0.5)
    used = time.process_time()
    time.sleep(0.3)
    assert time.process_time() - used < 0.02
    assert loop == SWALLOW or set(threading.enumerate()) <= before


def test_another_panel_finishes_during_an_endless_loop_which_stop_then_ends(notebook):
    reached = threading.Event()
    names = written("", "    hidden = logistic", "    reached.set()\n" + SPIN)
    names["reached"] = reached
    endless = Panel(view(names), "own").show()
    assert reached.wait(60)
    assert lk.explore(TABLE, lk.Settings(max_epochs=50), name="other").result.epochs == 50
    endless.stop()
    endless.record()
    (record,) = session.logbook().records("own")
    assert record.stopped and not record.runs and not endless.error


def test_the_unseen_panel_tests_each_sample_with_a_network_that_never_saw_it():
    settings = lk.Settings(max_epochs=20)
    (run, validation), words = finished(Unseen(TABLE, settings))
    others = (TABLE.take(np.arange(30) != p) for p in range(30))
    outputs = np.array(
        [lk.train(d, settings).output(x) for d, x in zip(others, TABLE.X, strict=True)]
    )
    assert validation.outputs == pytest.approx(outputs)
    wrong = np.sum(outputs.argmax(axis=1) != TABLE.y)
    assert saying("report.unseen_says", trained=run.wrong, left_out=wrong).search(words)
