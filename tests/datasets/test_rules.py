"""The rules of docs/data.md for what a column is, and the questions where they leave a doubt."""

import pytest
from data_files import INPUTS, parse, refused, write

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.datasets.reader.columns import DoubtError
from labkit.messages import LabError


def answers(lines, **options):
    with pytest.raises(DoubtError) as doubt:
        parse(lines, **options)
    return doubt.value.choices


def numbered(first, header=""):
    rows = [f"{k},{k}.5,{'pq'[2 * i // len(first)]}" for i, k in enumerate(first)]
    return " / ".join([header, *rows])


UNEVEN = {
    "gaps": [1, 2, 3, 5, 6, 9, 10, 11, 12, 14, 15, 16],
    "the first is gone": list(range(2, 14)),
    "carried on": list(range(101, 113)),
    "shuffled": [7, 0, 3, 11, 5, 9, 1, 10, 2, 8, 4, 6],
    "again in each class, with a gap": [1, 2, 3, 5, 6, 7, 1, 2, 3, 4, 5, 6],
}
COUNTS = {"from 0": list(range(12)), "from 1": list(range(1, 13))}
AGAIN = [1, 2, 3, 4, 5, 6] * 2


def test_a_rising_first_feature_is_kept():
    data = load(INPUTS / "first-feature-rising.csv")
    assert data.features == ("hours", "sleep")
    assert data.X[:, 0].tolist() == [1, 2, 3, 5, 6, 7, 8, 10]


@pytest.mark.parametrize("first", UNEVEN.values(), ids=UNEVEN)
def test_uneven_numbers_are_what_their_heading_says_and_without_one_a_question(first):
    assert parse(numbered(first, "hours,b,k")).X[:, 0].tolist() == first
    assert parse(numbered(first, "编号,b,k")).features == ("b",)
    assert answers(numbered(first)) == [{"features": ["#2"]}, {"features": ["#1", "#2"]}]


@pytest.mark.parametrize("first", COUNTS.values(), ids=COUNTS)
def test_a_plain_count_is_left_out_without_a_heading_and_with_one_is_a_question(first):
    assert parse(numbered(first)).origin.dropped == ("#1",)
    assert answers(numbered(first, "trial,b,k")) == [
        {"features": ["b"]},
        {"features": ["trial", "b"]},
    ]


@pytest.mark.parametrize(
    "lines",
    [
        numbered(AGAIN, "trial,b,k"),
        numbered([71, 3, 140, 18], ",b,k"),
        ".5,1,p / .6,2,p / .7,3,q / .8,4,q",
        "b,group id,k / .5,4,p / .6,4,p / .7,9,q / .8,9,q",
        "day,a,b,a,b / 1,.5,.6,.7,.8 / 2,.1,.2,.3,.4 / 3,.9,.8,.7,.6",
    ],
)
def test_a_doubtful_column_is_offered_both_ways(lines):
    without, with_it = (parse(lines, **answer).X.shape[1] for answer in answers(lines))
    assert with_it == without + 1


def test_numbers_that_start_again_in_each_class_are_a_question_without_a_heading_too():
    assert {"label": "#3", "features": ["#2"]} in answers(numbered(AGAIN))


def test_a_count_beside_a_target_is_not_dropped():
    lines = "x,z,y / " + " / ".join(f"{k},{k % 3}.5,{k * k}.25" for k in range(10))
    assert {"fit": "y", "features": ["x", "z"]} in answers(lines, fit="y")
    assert parse(lines, fit="y", features=["x", "z"]).X[:, 0].tolist() == list(range(10))


def test_features_chooses_the_columns_outright_and_the_others_are_not_read():
    lines = "id,who,a,b,class / 1,A,.5,x,p / 2,B,.6,,p / 3,C,.7,3,q"
    data = parse(lines, features=["a", "ID"])
    assert (data.features, data.X.tolist()) == (("id", "a"), [[1, 0.5], [2, 0.6], [3, 0.7]])
    assert data.origin.dropped == ("who", "b")
    assert parse(lines, features="a").features == parse(lines, features=range(2, 3)).features
    assert parse(lines, features=1).features == ("who=A", "who=B", "who=C")


@pytest.mark.parametrize(
    ("options", "key", "values"),
    [
        ({"features": ["a", "z"]}, "unknown_column", {"name": "'z'"}),
        ({"features": []}, "unknown_column", {"name": "[]"}),
        ({"features": ["a", "k"], "label": "k"}, "feature_and_output", {"column": "k"}),
        ({"features": ["a", "b"], "fit": "b"}, "feature_and_output", {"column": "b"}),
    ],
)
def test_features_that_cannot_be_are_named(options, key, values):
    with refused(f"reader.{key}", **values):
        parse("a,b,k / .5,.1,p / .6,.2,p / .7,.3,q", **options)


def test_remarks_are_not_the_class():
    data = load(INPUTS / "remarks-after-class.csv")
    assert (data.features, data.classes) == (("length", "width"), ("small", "large"))


def test_a_target_that_comes_first_is_offered_first_if_it_has_rows_to_predict():
    with pytest.raises(LabError) as error:
        load(INPUTS / "target-first-with-rows-to-predict.csv")
    offered = [line.partition(", ")[2] for line in str(error.value).splitlines()[2:]]
    names = "octane", "band3", "band1", "band2"
    assert offered == [f"fit={name!r}, skip_gaps=True)" for name in names]
    lines = "price,area,garage / 8.5,70.5,0 / 9.5,80.5,1 / 7.5,60.5,0 / ,75.5,1"
    assert {"fit": "price", "skip_gaps": True} in answers(lines)


def test_a_gap_in_one_hot_columns_costs_its_row_and_not_a_class():
    data = parse("a,p,q,r / .5,1,0,0 / .6,0,1,0 / .7,0,,1 / .8,0,0,1", skip_gaps=True)
    assert (data.features, data.classes, len(data)) == (("a",), ("p", "q", "r"), 3)


def test_spellings_of_a_word_are_merged_under_the_commonest():
    lines = "c,k / Red.,bolt / red,Bolt / ＲＥＤ,Bolt / red,BOLT / blue,nut / blue,nut"
    data = parse(lines)
    assert (data.classes, data.y.tolist()) == (("Bolt", "nut"), [0, 0, 0, 0, 1, 1])
    assert data.features == ("c=red", "c=blue")
    assert "bolt, BOLT → Bolt" in repr(Dataset.from_json(data.to_json()))
    assert parse(lines, merge_spellings=False).classes == ("bolt", "Bolt", "BOLT", "nut")
    assert parse("a,k / .5,合格 / .6,合 格 / .7,合格 / .8,次品").classes == ("合格", "次品")


def test_short_labels_that_differ_in_case_are_one_question(tmp_path):
    lines = "gene,class / AA,f / Aa,F / aa,F / AA,M / Aa,M"
    with pytest.raises(DoubtError, match="AA / Aa / aa\nF / f\n"):
        parse(lines)
    assert parse(lines, merge_spellings=True).classes == ("F", "M")
    data = parse(lines, merge_spellings=False)
    assert data.read_rows(write(tmp_path / "new", "aa / Aa")).tolist() == [[0, 0, 1], [0, 1, 0]]
    with pytest.raises(LabError) as raised:
        data.read_rows(write(tmp_path / "new", "aa / aA"))
    assert raised.value.key == "reader.new_word"


def test_new_rows_may_spell_a_word_in_several_ways(tmp_path):
    data = parse("c,class / red,p / blue,q / red,p")
    assert data.read_rows(write(tmp_path / "new", "red / Red / RED")).tolist() == [[1, 0]] * 3


def test_a_first_row_that_could_be_a_header_or_a_sample_is_a_question():
    lines = "0,1,2 / 4,0,1 / 2,5,2 / 0,3,1 / 1,1,2"
    assert answers(lines, label=-1) == [{"label": -1, "header": h} for h in (True, False)]
    assert [len(parse(lines, -1, header=header)) for header in (True, False)] == [4, 5]
    assert {"header": False} in answers("1,2,p / 5,6,q / 5,7,q")
    assert len(parse("a,b,class / 1,2,3 / 1.5,.5,1 / 2.5,.5,2")) == 3


def test_a_script_is_told_what_was_left_out_or_merged(tmp_path, capsys):
    lines = "Parts / id,a,k / 1,.5,bolt / 2,,nut / 3,.7,Bolt / 4,.8,bolt / 5,.9,nut"
    load(write(tmp_path / "own.csv", lines), skip_gaps=True)
    told = capsys.readouterr()
    assert not told.out
    assert told.err.splitlines() == [
        "[own.csv] Columns left out: id",
        "[own.csv] Spellings merged: Bolt → bolt",
        "[own.csv] Title lines skipped: 1",
        "[own.csv] Rows with gaps left out: 1 (line 4)",
    ]
    load(INPUTS / "pair-train.csv")
    assert capsys.readouterr() == ("", "")


def test_data_saved_before_spellings_were_merged_still_opens():
    saved = load(INPUTS / "text-feature.csv").to_json()
    del saved["origin"]["merged"]
    assert Dataset.from_json(saved).origin == load(INPUTS / "text-feature.csv").origin
