import base64
import hashlib
import json
import struct
import tracemalloc
import zlib

import numpy as np
import pytest
from data_files import read, refused
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from labkit.datasets.arrays import pack, unpack
from labkit.datasets.dataset import Dataset
from labkit.messages import LabError, speaking

X = [[0, 1], [2, 3], [4, 5], [6, 7]]


def test_numbers_are_classes_in_rising_order_and_words_in_order_of_appearance():
    numbers, words = Dataset(X, [10, -1, 2.0, 10]), Dataset(X, ["b", "a", "b", "c"])
    assert (numbers.classes, numbers.y.tolist()) == (("-1", "2", "10"), [2, 0, 1, 2])
    assert (words.classes, words.y.tolist()) == (("b", "a", "c"), [0, 1, 0, 2])


@pytest.mark.parametrize("y", [[1, 1, 0, 1], ["b", "b", "a", "b"]])
def test_given_class_names_keep_their_order(y):
    assert Dataset(X, y, classes=["a", "b"]).y.tolist() == [1, 1, 0, 1]


def test_targets_are_kept_as_given_and_have_no_classes():
    data = Dataset([1, 2], targets=[0.5, -7])
    assert (data.X.shape, data.targets.tolist()) == ((2, 1), [[0.5], [-7]])
    assert (data.y, data.classes) == (None, ())


def test_changing_the_given_array_leaves_the_data_alone():
    rows = np.array(X, float)
    data = Dataset(rows, [0, 1, 0, 1])
    rows[0, 0] = 99
    assert data.X[0, 0] == 0


@pytest.mark.parametrize(
    ("make", "key", "values"),
    [
        (lambda: Dataset([[0, 1], [2, np.nan]], [0, 1]), "not_finite", {"place": "X[1, 1]"}),
        (lambda: Dataset(X, targets=[0, 1, np.inf, 1]), "not_finite", {"place": "targets[2, 0]"}),
        (lambda: Dataset(X, [0, 1, np.nan, 1]), "not_a_class", {"row": 2, "value": "nan"}),
        (lambda: Dataset(X, [0, 1, None, 1]), "not_a_class", {"row": 2, "value": "None"}),
        (lambda: Dataset(X, [0, 1, 0.5, 1]), "not_a_class", {"value": "0.5"}),
        (lambda: Dataset(X, [0, 1, 0]), "lengths", {"rows": 4, "what": "y", "found": 3}),
        (lambda: Dataset(X, np.eye(4)), "y_shape", {"shape": (4, 4)}),
        (lambda: Dataset([[0, 1], [2]], [0, 1]), "not_numbers", {"what": "X"}),
        (lambda: Dataset([["a"], ["b"]], [0, 1]), "not_numbers", {"what": "X"}),
        (lambda: Dataset([[1j], [2]], [0, 1]), "not_numbers", {"what": "X"}),
        (lambda: Dataset([], []), "shape", {"shape": (0,)}),
        (lambda: Dataset(X), "y_or_targets", {}),
        (lambda: Dataset(X, [0, 1, 2, 1], classes="ab"), "unknown_class", {"which": 2}),
        (lambda: Dataset(X, [0, 1, 0, 1], classes="aa"), "same_class_twice", {}),
        (lambda: Dataset(X, [0, 1, 0, 1], features="abc"), "feature_names", {"found": 3}),
        (lambda: Dataset(X, [0, 1, 0, 1]).only(0, "cat"), "unknown_class", {"which": "cat"}),
        (lambda: Dataset(X, [0, 1, 0, 1]).take([4]), "rows", {"last": 3}),
        (lambda: Dataset(X, targets=X).only(0, 1), "no_classes", {}),
    ],
)
def test_bad_arrays_get_an_error_that_names_the_fault(make, key, values):
    with refused(f"data.{key}", **values):
        make()


def test_errors_are_in_the_notebooks_language():
    with speaking("zh"), pytest.raises(LabError, match="其中有重名"):
        Dataset(X, [0, 1, 0, 1], classes="aa")


def test_a_part_keeps_the_name_of_an_absent_class_even_through_json():
    part = Dataset.from_json(Dataset(X, list("abcb")).take([3, 1]).to_json())
    assert (part.X.tolist(), part.y.tolist()) == ([[6, 7], [2, 3]], [1, 1])
    assert part.classes == ("a", "b", "c")


def test_chosen_classes_are_renumbered_in_the_order_given():
    part = Dataset(X, list("abcb")).only("c", 1)
    assert (part.X[:, 0].tolist(), part.y.tolist()) == ([2, 4, 6], [1, 0, 1])
    assert part.classes == ("c", "b")


def test_the_digest_is_that_of_the_little_endian_numbers_whatever_their_names_or_layout():
    expected = hashlib.sha256(b"((4, 2), (4,))" + struct.pack("<12d", *range(8), 0, 1, 0, 1))
    data = Dataset(np.asfortranarray(X, ">f4"), list("abab"), name="mine")
    assert data.digest == expected.hexdigest()[:16]


@pytest.mark.parametrize(
    "data",
    [
        Dataset(X, targets=np.divide(X, 3), name="thirds"),
        read(b"title\nid;c;w;class\n1;r;0,1;a\n2;g;0,2;b\n3;r;0,3;a", "own.csv"),
    ],
)
def test_data_comes_back_from_json_exactly(data):
    back = Dataset.from_json(json.loads(json.dumps(data.to_json())))
    np.testing.assert_equal(vars(back), vars(data))


@pytest.mark.parametrize("key", ["X", "y", "classes", "features", "origin"])
@pytest.mark.parametrize("junk", [5, "x", [[1]], {"shape": 1}])
def test_damaged_json_is_a_lab_error(key, junk):
    with pytest.raises(LabError):
        Dataset.from_json(Dataset(X, [0, 1, 0, 1]).to_json() | {key: junk})


@given(arrays("f8", array_shapes(min_dims=0, min_side=0)) | arrays("i8", array_shapes()))
def test_a_packed_array_comes_back_bit_for_bit(array):
    back = unpack(json.loads(json.dumps(pack(array))))
    assert (back.shape, back.dtype, back.tobytes()) == (array.shape, array.dtype, array.tobytes())


@pytest.mark.parametrize("shape", [[2], [-1], [10**5, 10**5]])
def test_an_array_that_unpacks_larger_than_it_says_or_may_is_refused_unopened(shape):
    zeros = base64.b64encode(zlib.compress(bytes(20_000_000), 1)).decode()
    tracemalloc.start()
    with pytest.raises(LabError):
        unpack({"dtype": "<f8", "shape": shape, "data": zeros})
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2_000_000


def test_names_stay_text_in_the_html_summary():
    page = Dataset(X, ["<b>", "$a$"] * 2, features=["<img>", "&"], name="<i>")._repr_html_()
    assert "&lt;b&gt;" in page
    assert not any(markup in page for markup in ["<b>", "<img", "<i>", "$a$"])


def test_the_summary_is_short_for_500_features_with_long_names():
    data = Dataset(np.eye(500), range(500), features=[f"{i}" * 99 for i in range(500)])
    assert "Features (500)" in repr(data)
    assert len(repr(data)) < 800
