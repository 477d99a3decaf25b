"""The checks of lessons 06 and 07, on solutions as students write them."""

import statistics

import numpy as np
import pytest

from labkit.course.judging import judge
from labkit.messages import text

ARGUMENTS = {
    "my_sweep": "run_once, values, seeds",
    "pruning_step": "weights, j, retrain, count_wrong",
}
DELETED = "[np.delete(W1, {}, axis=1), np.delete(W2, {}, axis=0)]"
SMALLER = DELETED.format("j", "j + 1")


def sweep(summary="np.median({})", entry="run_once(v, s).epochs", seeds="seeds"):
    each = summary.format(f"[{entry} for s in {seeds}]")
    return "my_sweep", f"return [{each} for v in values]"


def step(cut=SMALLER, new="retrain(cut)", test="after <= before", result="new"):
    return "pruning_step", (
        f"W1, W2 = weights\ncut = {cut}\nnew = {new}\n"
        "after, before = count_wrong(new), count_wrong(weights)\n"
        f"return {result} if {test} else weights"
    )


def verdict(name, body):
    cell = {"np": np, "statistics": statistics}
    exec(f"def {name}({ARGUMENTS[name]}):\n " + body.replace("\n", "\n "), cell)
    return judge(cell[name])


@pytest.mark.parametrize(
    ("name", "body"),
    [
        sweep(),
        sweep("statistics.median({})"),
        sweep("float(np.percentile({}, 50))"),
        sweep(entry="run_once(value=v, seed=s).epochs"),
        sweep(entry="len(run_once(v, s).errors) - 1"),
        (
            "my_sweep",
            "return np.median([[run_once(v, s).epochs for v in values] for s in seeds], 0)",
        ),
        step(),
        (
            "pruning_step",
            "old, before = list(weights), count_wrong(weights)\n"
            "weights[:] = retrain([np.delete(old[0], j, 1), np.delete(old[1], j + 1, 0)])\n"
            "if count_wrong(weights) > before:\n weights[:] = old\nreturn weights",
        ),
        step(test="not after > before"),
        step(result="tuple(new)"),
        step("(np.delete(W1, j, 1), np.delete(W2, j + 1, 0))"),
        step("[np.hstack([W1[:, :j], W1[:, j + 1:]]), np.vstack([W2[:j + 1], W2[j + 2:]])]"),
        step("[W1[:, np.arange(W1.shape[1]) != j], W2[np.arange(len(W2)) != j + 1]]"),
    ],
)
def test_a_right_solution_passes(name, body):
    assert verdict(name, body).status == "passed"


@pytest.mark.parametrize(
    ("mistake", "solution"),
    [
        ("lesson06.mean", sweep("np.mean({})")),
        ("lesson06.one_seed", sweep(seeds="seeds[:1]")),
        ("lesson06.one_seed", sweep("{}[-1]")),
        ("lesson06.own_seeds", sweep(seeds="range(len(seeds))")),
        ("lesson06.only_successes", sweep(seeds="seeds if run_once(v, s).stop == 'epsilon'")),
        ("lesson06.early_return", ("my_sweep", sweep()[1].replace("values", "values[:1]"))),
        ("lesson06.not_summed_up", sweep("{}")),
        ("lesson06.final_error", sweep(entry="run_once(v, s).error")),
        (
            "lesson06.never_emptied",
            (
                "my_sweep",
                "out, epochs = [], []\nfor v in values:\n"
                " epochs += [run_once(v, s).epochs for s in seeds]\n"
                " out.append(np.median(epochs))\nreturn out",
            ),
        ),
        ("lesson07.bias_row", step(DELETED.format("j", "j"))),
        ("lesson07.bias_column", step(DELETED.format("j + 1", "j + 1"))),
        ("lesson07.wrong_axes", step("[np.delete(W1, j, axis=0), np.delete(W2, j, axis=1)]")),
        ("lesson07.one_matrix", step("[np.delete(W1, j, axis=1), W2]")),
        ("lesson07.zeroed", step("[W1, W2 * (np.arange(len(W2)) != j + 1)[:, None]]")),
        ("lesson07.never_restored", step(test="True")),
        ("lesson07.never_removed", step(new="cut")),
        ("lesson07.tie", step(test="after < before")),
        ("lesson07.reversed", step(test="after > before")),
        ("lesson07.reversed", step(test="after >= before")),
        ("lesson07.untrained", step(result="cut")),
    ],
)
def test_a_wrong_solution_is_told_its_mistake(mistake, solution):
    found = verdict(*solution)
    assert found.status == "failed" and found.message.startswith(text(mistake))


@pytest.mark.parametrize(
    ("solution", "words"),
    [
        (sweep(entry="run_once(v, s)"), "TypeError"),
        (sweep(entry="run_once(s, v).epochs"), "my_sweep("),
        (sweep("max({})"), "my_sweep("),
        (("pruning_step", "weights[0] = np.delete(weights[0], j, 1)\nreturn weights"), "shape"),
    ],
)
def test_other_wrong_solutions_fail_with_a_reason(solution, words):
    found = verdict(*solution)
    assert found.status == "failed" and words in found.message
