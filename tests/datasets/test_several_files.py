"""Coursework often has one file for each class."""

import pytest
from data_files import refused, write

from labkit.datasets.loading import load
from labkit.messages import LabError


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("women", "men"),
    [
        ("160 50.5 / 162 52 / 161 49", "175 70 / 180 80.5 / 172 66"),
        ("h,w / 160,50.5 / 162,52 / 161,49", "W;H / 70;175 / 80,5;180 / 66;172"),
        ("160,50.5 / 162,52 / 161,49", "h,w / 175,70 / 180,80.5 / 172,66"),
        ("160,50.5,F / 162,52,F / 161,49,F", "175,70,M / 180,80.5,M / 172,66,M"),
        ("id,h,w / 1,160,50.5 / 2,162,52 / 3,161,49", "id,h,w / 1,175,70 / 2,180,80.5 / 3,172,66"),
        ("1,160,50.5 / 2,162,52 / 3,161,49", "1,175,70 / 2,180,80.5 / 3,172,66"),
    ],
)
def test_each_file_is_a_class_named_after_it(women, men):
    data = load([write("女生.txt", women), write("男生.txt", men)])
    assert data.X.tolist() == [[160, 50.5], [162, 52], [161, 49], [175, 70], [180, 80.5], [172, 66]]
    assert (data.classes, data.y.tolist()) == (("女生", "男生"), [0, 0, 0, 1, 1, 1])


def test_files_with_classes_of_their_own_are_asked_about_and_can_be_joined():
    files = [write("a.csv", "x,kind / .5,p / .6,q"), write("b.csv", "x,kind / .7,q / .8,p")]
    with pytest.raises(LabError, match=r"(?s)label='kind'.*label='file'"):
        load(files)
    data = load(files, "kind")
    assert (data.features, data.y.tolist()) == (("x",), [0, 1, 1, 0])


def test_numbers_that_are_the_same_throughout_each_file_are_asked_about():
    files = [write("a.csv", "x,heat / .5,20 / .6,20"), write("b.csv", "x,heat / .7,30 / .8,30")]
    with pytest.raises(LabError, match=r"(?s)features=\['x'\].*features=\['x', 'heat'\]"):
        load(files)
    assert load(files, features=["x", "heat"]).X[:, 1].tolist() == [20, 20, 30, 30]


def test_files_of_one_name_in_two_folders_are_two_classes(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
    assert len(load([write(f"{folder}/x.txt", ".5 .6 / .7 .8") for folder in "ab"]).classes) == 2


def test_a_fault_is_named_with_its_file():
    good = write("a.csv", "1.5,2 / 2.5,3.5")
    with refused("reader.not_a_number", file="b.csv", line=2, column="#1", found="2.x"):
        load([good, write("b.csv", "1.5,2 / 2.x,3 / 1,2.5")])
    first, other = {"file": "a.csv", "columns": "#1, #2"}, {"other_columns": "#1, #2, #3"}
    with refused("reader.unlike_files", **first, other_file="b.csv", **other):
        load([good, write("b.csv", "1.5,2,3")])
    assert "b.csv:2" in repr(load([good, write("b.csv", "1.5,2 / ?,3 / 1,2.5")], skip_gaps=True))
