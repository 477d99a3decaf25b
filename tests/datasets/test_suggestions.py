"""Every piece of code that a message of the library suggests works when it is pasted."""

import re
import shutil
import tomllib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from data_files import INPUTS, write
from hypothesis import given, settings
from hypothesis import strategies as st

import labkit as lk
from labkit.messages import LANGUAGES, catalogues, speaking

CALL = re.compile(
    r"(?<![a-z.])(?:lk|run|data|settings|y)\.\w+\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
)
KEYWORD = re.compile(r"(?a)\b\w+=(?:\[.*?\]|\(.*?\)|\w+)")


def pasted_loads(source, **options):
    """What each suggested line gives."""
    with pytest.raises(lk.LabError) as error:
        lk.load(source, **options)
    lines = [line for line in str(error.value).splitlines() if line.startswith("lk.load(")]
    return [eval(line, {"lk": lk}) for line in lines]


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("class-in-the-middle.csv", {}),
        ("class-in-the-middle.csv", {"label": "gender"}),
        ("classes-differ-in-case.txt", {}),
        ("row-numbers-with-gap.csv", {}),
        ("target-first-with-rows-to-predict.csv", {}),
        ("empty-cell.csv", {}),
        ("no-labels.txt", {}),
        ("one-hot-no-header.txt", {}),
        ("several-gaps.csv", {}),
        ("several-gaps.csv", {"fit": "身高"}),
        ("values-to-fit.csv", {}),
        ("values-to-fit.csv", {"label": "freight"}),
        ("values-to-fit.csv", {"fit": "cargo"}),
    ],
)
def test_each_line_suggested_for_a_file_loads_it(tmp_path, lang, file, options):
    path = tmp_path / "张三's data" / file
    path.parent.mkdir()
    shutil.copy(INPUTS / file, path)
    with speaking(lang):
        assert pasted_loads(path, **options)


def test_a_line_settles_every_doubt_at_once_and_keeps_a_long_name_whole(tmp_path):
    name = "it's a \\ name " + "x" * 60
    file = write(tmp_path / "a.csv", f"k,b,{name} / 0,.5,1 / 1,,1 / 0,.7,0 / 1,.8,0")
    learnt = [(len(d), d.origin.label or d.origin.fitted) for d in pasted_loads(file)]
    assert learnt == [(3, "k"), (3, name), (3, ("b",))]


cells = st.sampled_from(["0", "1", "2", "0", "1", "1.5", "2.5", "70", "a", "b", ""])


@settings(max_examples=150)
@given(st.integers(2, 4).flatmap(lambda n: st.lists(st.tuples(*[cells] * n), max_size=6)))
def test_whatever_is_suggested_for_any_table_loads_it(tmp_path_factory, rows):
    file = write(tmp_path_factory.getbasetemp() / "any.csv", " / ".join(map(",".join, rows)))
    with suppress(lk.LabError):
        lk.load(file)
        return
    assert all(len(data) for data in pasted_loads(file))


# Each message that suggests code: a slip that raises it, and the call that takes its keywords.
SLIPS = {
    "data.y_or_targets": ("lk.Dataset(X)", ""),
    "data.y_shape": ("lk.Dataset(X, np.eye(3)[y])", ""),
    "data.not_a_class": ("lk.Dataset(X, Y)", ""),
    "data.not_a_name": ("lk.load(X)", ""),
    "data.no_classes": ("curve.only(0)", ""),
    "training.not_a_dataset": ("lk.train(X)", ""),
    "training.not_settings": ("lk.train(data, 0.1)", ""),
    "training.loose_setting": ("lk.train(data, hidden=(3, 2))", ""),
    "training.rule_weights": ("lk.hebb(X, y, weights=[0] * 3)", "lk.hebb(X, y, 1, [0] * 3, {})"),
    "training.single_output": (
        "lk.train(data, lk.Settings(single_output=True))",
        "lk.Settings({})",
    ),
    "training.no_classes": ("lk.train(curve).classify(X)", ""),
    "training.prune_layers": ("lk.prune(data, lk.Settings(hidden=()))", "lk.Settings({})"),
    "training.sweep_seed": ("lk.sweep(data, seed=[1])", "lk.sweep(data, settings, {})"),
    "training.sweep_values": ("lk.sweep(data, hidden=3)", "lk.sweep(data, settings, 1, {})"),
    "settings.too_deep": ("lk.Settings(hidden=[2] * 9)", "lk.Settings({})"),
    "settings.frozen": ("setattr(settings, 'init', (0, 1))", ""),
}


def test_no_message_that_suggests_code_is_missing_here():
    suggesting = {
        f"{topic}.{name}"
        for topic in ("data", "reader", "settings", "training")
        for name, entry in tomllib.loads(Path(catalogues()[topic]).read_text("utf-8")).items()
        if re.search(r"\w\(|[\w}]=", entry["en"])
    }
    assert suggesting == {*SLIPS, "reader.suggestions", "reader.matlab"}  # the last is MATLAB's


@pytest.mark.parametrize("lang", LANGUAGES)
@pytest.mark.parametrize("key", SLIPS)
def test_the_code_in_a_message_runs(key, lang):
    data, quick = lk.load("table1"), lk.Settings(max_epochs=1)
    names = {"lk": lk, "np": np, "data": data, "settings": quick, "run": lk.train(data, quick)}
    names |= {"X": data.X, "y": data.y, "Y": data.X[:, 0], "curve": lk.load("curve"), "rows": [0]}
    slip, call = SLIPS[key]
    with speaking(lang), pytest.raises(lk.LabError) as error:
        eval(slip, names)
    assert error.value.key == key
    message = str(error.value)
    keywords = KEYWORD.findall(CALL.sub("", message)) if call else []
    pieces = CALL.findall(message) + [call.format(keyword) for keyword in keywords]
    assert pieces
    for piece in pieces:
        eval(piece, names | {"y": np.eye(3)[data.y]} if "argmax" in piece else names)
