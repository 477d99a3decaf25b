import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import IPython.display
import numpy as np
import pytest
from sklearn import datasets
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from labkit.datasets.generators import circles, curve, gaussians, spirals, xor
from labkit.datasets.loading import BUNDLED, bundled_by_digest, load, table1
from labkit.files import bundled
from labkit.messages import LabError

INPUTS = Path(__file__).parents[1] / "inputs"
OTHER = "a,b,class\n0.5,1.5,cat\n2.5,3.5,dog\n"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ["iris", "wine", "digits"])
def test_bundled_sets_equal_scikit_learns(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    for data in load(name), load(bundled("data") / f"{name}.csv"):
        assert np.array_equal(data.X, X)
        assert np.array_equal(data.y, y)


def test_iris_has_fishers_values_where_the_uci_copy_differs():
    assert load("iris").X[[34, 37]].tolist() == [[4.9, 3.1, 1.5, 0.2], [4.9, 3.6, 1.4, 0.1]]


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_set_is_found_by_its_digest(name):
    assert np.array_equal(bundled_by_digest(load(name).digest).X, load(name).X)


def test_bundled_sets_need_no_workbook_or_encoding_library():
    shutil.copy(bundled("data") / "table1.csv", ".")
    code = "import sys, labkit.datasets.loading as m; m.load('table1'); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code]).split()
    assert not {b"python_calamine", b"charset_normalizer"} & set(modules)


@pytest.mark.parametrize("name", ["irsi", "gone.csv", ".", "x" * 5000, "a\0b"], ids=range(5))
def test_an_unknown_name_lists_the_known_ones(name):
    with pytest.raises(LabError, match="table1, iris, wine"):
        load(name)


def test_an_array_is_pointed_to_dataset():
    with pytest.raises(LabError, match=r"Dataset\(X, y\)"):
        load(np.eye(2))


def test_a_label_for_a_bundled_set_is_not_silently_ignored():
    with pytest.raises(LabError) as raised:
        load("iris", label="petal width")
    assert raised.value.key == "data.fixed_label"


def test_an_untouched_copy_of_table1_is_the_bundled_set():
    shutil.copy(bundled("data") / "table1.csv", ".")
    assert (load("table1").name, load("table1").origin) == ("table1", None)


@pytest.mark.parametrize("file", ["table1.csv", "table1.TXT"])
def test_a_teachers_table_wins_over_the_labs(file):
    shutil.copy(bundled("data") / "table1.csv", ".")
    shutil.copy(INPUTS / "pasted-from-word.txt", "table1.tsv")
    Path(file).write_text(OTHER, encoding="utf-8")
    data = load("table1")
    assert (data.name, data.classes) == (file, ("cat", "dog"))
    assert bundled_by_digest(data.digest) is None


def test_a_workbook_can_stand_in_for_table1():
    shutil.copy(INPUTS / "classes-side-by-side.xlsx", "table1.xlsx")
    assert load("table1").classes == ("第一类", "第二类", "第三类")


def test_two_changed_tables_are_named_not_chosen_between():
    for file in "table1.csv", "table1.txt":
        Path(file).write_text(OTHER, encoding="utf-8")
    with pytest.raises(LabError, match=r"table1\.csv, table1\.txt"):
        load("table1")


def test_xor_is_its_truth_table():
    assert np.c_[xor().X, xor().y].tolist() == [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]


@pytest.mark.parametrize("make", [xor, circles, spirals])
def test_neighbours_separate_what_no_line_can(make):
    train, test = (make(n=400, noise=0.03, seed=seed) for seed in (0, 1))
    assert KNeighborsClassifier().fit(train.X, train.y).score(test.X, test.y) > 0.98
    assert LogisticRegression().fit(train.X, train.y).score(test.X, test.y) < 0.8


def test_gaussians_have_unit_spread_about_their_centres():
    data = gaussians(20_000, distance=3)
    for k, centre in enumerate([(-1.5, 0), (1.5, 0)]):
        assert data.X[data.y == k].mean(0) == pytest.approx(centre, abs=0.04)
        assert np.cov(data.X[data.y == k].T) == pytest.approx(np.eye(2), abs=0.05)


@pytest.mark.parametrize(
    ("shape", "values"),
    [
        ("sine", [0, -1, 0, 1, 0]),
        ("bump", [0, 0.06, 1, 0.06, 0]),
        ("step", [0, 0, 0, 1, 1]),
        ("zigzag", [0, 1, 0, 1, 0]),
    ],
)
def test_curves_have_their_shapes(shape, values):
    assert curve(shape, n=5).targets.ravel() == pytest.approx(values, abs=0.01)


@pytest.mark.parametrize("make", [xor, circles, spirals, gaussians, curve])
def test_the_seed_decides_the_noise(make):
    first, again, other = (make(n=11, noise=0.1, seed=seed) for seed in (3, 3, 4))
    assert len(first) == 11
    assert first.digest == again.digest != other.digest


@pytest.mark.parametrize(
    "bad", [{"n": 1}, {"n": 10**9}, {"noise": -1}, {"seed": 0.5}, {"shape": "w"}]
)
def test_a_generator_names_a_bad_value(bad):
    with pytest.raises(LabError, match=str(*bad.values())):
        curve(**bad)


def test_table1_is_found_in_a_given_folder(tmp_path):
    folder = tmp_path / "course [2]"
    folder.mkdir()
    assert table1(folder).digest == load("table1").digest
    (folder / "table1.csv").write_text(OTHER, encoding="utf-8")
    assert table1(folder).classes == ("cat", "dog") != load("table1").classes


def test_a_notebook_is_shown_what_was_understood_of_a_file_and_of_nothing_else(monkeypatch):
    shown = []
    monkeypatch.setattr(IPython, "get_ipython", lambda: SimpleNamespace(kernel=None))
    monkeypatch.setattr(IPython.display, "display", shown.append)
    Path("table1.csv").write_text(OTHER, encoding="utf-8")
    for name in BUNDLED:
        load(name)
    assert not shown
    data = load(INPUTS / "text-feature.csv")
    assert shown == [data] and "颜色 → 3" in data._repr_html_()


def test_loading_and_training_import_no_widgets_records_or_lesson():
    code = f"""
import sys, labkit as lk
data = lk.load({str(INPUTS / "pair-train.csv")!r})
quick = lk.Settings(max_epochs=2)
lk.train(data, quick, compiled=False).why()
lk.sweep, lk.prune, lk.leave_one_out, lk.split, lk.hebb, lk.perceptron, lk.Dataset, lk.HANDOUT
print(*sys.modules)
"""
    modules = subprocess.check_output([sys.executable, "-c", code]).decode("ascii").split()
    own = {name.split(".")[1] for name in modules if name.startswith("labkit.")}
    assert own == {"core", "datasets", "training", "messages", "files"}
    assert not {"ipywidgets", "IPython", "matplotlib", "nbformat"} & set(modules)


def test_a_teachers_table_with_a_headed_count_loads_with_no_question(tmp_path, monkeypatch, capsys):
    rows = [f"{k},{k * 7 % 5}.5,{k * 3 % 7}.25,{'ab'[k % 2]}" for k in range(1, 11)]
    (tmp_path / "table1.csv").write_text("\n".join(["trial,u,v,kind", *rows]), encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert load("table1").features == ("u", "v")
    assert "trial" in capsys.readouterr().err
    with pytest.raises(LabError, match="features="):
        load("table1.csv")
