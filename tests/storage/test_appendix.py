"""A reader with only the printed appendix, and a calculator, gets the network's answers."""

import re
from dataclasses import replace

import numpy as np
import pytest
from releases import unpacked

import labkit as lk
from labkit.datasets.arrays import pack, unpack
from labkit.storage.appendix import appendix
from labkit.storage.ipynb import read_notebook
from labkit.storage.logbook import Logbook
from labkit.storage.record import Note, Record, save_run
from labkit.storage.saved_outputs import logbook_of

TABLE, CURVE = lk.load("table1"), lk.load("curve")
YEARS = lk.Dataset(TABLE.X * [1e-3, 1e4, 1e-7] + [2026, 0, 0], TABLE.y)
PRICES = lk.Dataset(CURVE.X, targets=np.hstack([CURVE.targets * 3e4 + 1e6, -CURVE.targets]))
FUNCTIONS = {
    "1 / (1 + e^(−net))": lambda net: 1 / (1 + np.exp(-net.clip(-500, 500))),
    "tanh(net)": np.tanh,
    "net": lambda net: net,
}


def logbook(run, **changes):
    record = Record("id", 0, "p", 1, "", "training_view", {}, {}, {}, "", "", appendix=True)
    book = Logbook()
    book.add(replace(record, **{"runs": [save_run(run)]} | changes))
    book.add(Note(f"data-{run.data.digest}", 0, "p", "data", run.data.to_json()))
    return book


def by_hand(tables, X):
    """Does what the captions say, with the numbers as printed."""
    steps = {}
    for table in tables:
        numbers = [[float(cell.replace("−", "-")) for cell in row[1:]] for row in table.rows]
        steps.setdefault(table.caption, []).append(numbers)
    for caption, parts in steps.items():
        numbers = np.hstack(parts)
        if "(x − mean) / scale" in caption:
            X = (X - numbers[:, 0]) / numbers[:, 1]
        elif "mean + scale · O" in caption:
            X = numbers[:, 0] + numbers[:, 1] * X
        else:
            X = FUNCTIONS[re.search("O = (.*?), where", caption)[1]](numbers[0] + X @ numbers[1:])
    return X


@pytest.mark.parametrize(
    ("data", "settings"),
    [
        (TABLE, lk.HANDOUT),
        (TABLE, lk.Settings(hidden=(11, 3), activation="tanh")),
        (YEARS, lk.Settings()),
        (YEARS, lk.Settings(standardize=False, init=(-1e-4, 1e-4), eta=1e-9)),
        (CURVE, lk.Settings()),
        (PRICES, lk.Settings()),
    ],
)
def test_the_printed_numbers_give_the_outputs_from_raw_inputs(data, settings):
    run = lk.train(data, settings.replace(max_epochs=200))
    gap = abs(by_hand(appendix(logbook(run)), data.X) - run.output(data.X))
    assert np.all(gap < 1e-3 * run.target_scaling.scale)


def test_the_appendix_names_the_class_of_each_output():
    iris = lk.load("iris")
    run = lk.train(iris, lk.Settings(max_epochs=30))
    tables = appendix(logbook(run))
    names = [re.search(r"\(class (.*)\)", heading)[1] for heading in tables[-1].header[1:]]
    assert [names[j] for j in by_hand(tables, iris.X).argmax(axis=1)] == run.classify(iris.X)

    pair = iris.only(2, 0)
    run = lk.train(pair, lk.Settings(max_epochs=30, single_output=True, output_activation="tanh"))
    tables = appendix(logbook(run))
    high, cut, low = re.search(
        r"class is (.*) if O ≥ (.*), and (.*) other", tables[-1].caption
    ).groups()
    said = [high if o >= float(cut) else low for o in by_hand(tables, pair.X)[:, 0]]
    assert said == run.classify(pair.X)


def test_a_fitting_record_of_format_1_is_printed_under_the_rule_that_made_it():
    book = logbook_of(read_notebook(unpacked("work-0.1.0") / "en/curve.ipynb"))
    for record in book.records():
        alone = Logbook()
        alone.add(record)
        error = np.mean((by_hand(appendix(alone), CURVE.X) - CURVE.targets) ** 2) / 2
        assert error == pytest.approx(float(record.runs[0]["error"]), rel=1e-3)


def test_a_stopped_record_does_not_displace_a_finished_one():
    book = logbook(lk.train(TABLE, lk.Settings(max_epochs=2)))
    tables = appendix(book)
    book.add(replace(book.records()[0], id="later", time=1, number=2, stopped=True, runs=[]))
    assert appendix(book) == tables


@pytest.mark.parametrize("key", ["weights", "scaling", "settings", "data"])
def test_a_damaged_run_is_named_and_stops_nothing(key):
    run = lk.train(TABLE, lk.Settings(max_epochs=2))
    saved = save_run(run)
    for damage in None, [], [pack(np.zeros(3))] * 2, [pack(unpack(saved["weights"][0]).T)]:
        tables = appendix(logbook(run, runs=[saved | {key: damage}]))
        assert "damaged" in tables[0].caption or (key == "data" and len(tables) == 3)
