"""Whatever takes other data matches its features and classes to the training data's by name."""

import numpy as np
import pytest
from data_files import INPUTS, parse, write
from wording import saying

from labkit.datasets.dataset import Dataset
from labkit.datasets.loading import load
from labkit.messages import LabError
from labkit.training.settings import Settings
from labkit.training.trainer import train

IRIS = load("iris")


@pytest.fixture(scope="module")
def run():
    return train(IRIS, Settings(max_epochs=20))


def test_columns_and_classes_in_another_order_score_the_same(run, tmp_path):
    rows = [[*x[::-1], IRIS.classes[k].upper()] for x, k in zip(IRIS.X, IRIS.y, strict=True)]
    header = [*(name.title().replace(" ", ".") for name in IRIS.features[::-1]), "Species"]
    file = write(
        tmp_path / "t.csv", " / ".join(",".join(map(str, r)) for r in [header, *rows[::-1]])
    )
    other = load(file)
    assert run.error_rate_on(other) == run.error_rate < 0.1
    assert run.error_on(other) == pytest.approx(run.error)
    assert run.confusion(other).tolist() == run.confusion().tolist()
    assert run.classify(other) == run.classify(file) == run.classify(IRIS.X)[::-1]


def test_a_table_with_column_names_is_matched_like_a_file(run):
    class Frame(np.ndarray):
        columns = IRIS.features[::-1]

    assert run.classify(IRIS.X[:, ::-1].view(Frame)) == run.classify(IRIS.X)


def test_a_test_file_may_have_its_classes_in_another_order_or_lack_one():
    run = train(load(INPUTS / "pair-train.csv"))
    assert run.error_rate_on(load(INPUTS / "pair-test.csv")) == 0
    nuts = parse("4.3,3.5,nut / 1.1,0.7,nut")
    assert run.confusion(nuts).tolist() == [[0, 0], [1, 1]]
    with pytest.raises(LabError) as refusal:
        train(nuts)
    assert refusal.value.key == "training.one_class"


def test_a_text_feature_may_lack_a_word_but_not_bring_a_new_one():
    run = train(load(INPUTS / "text-feature.csv"))
    other = parse("重量,颜色,合格 / 0.5,黄,否 / 2,红,是 / 0.6,黄,否")
    assert np.array_equal(run.output(other)[:2], run.output([[0, 0, 1, 0.5], [1, 0, 0, 2]]))
    with pytest.raises(LabError, match="紫"):
        run.error_on(parse("重量,颜色,合格 / 0.5,紫,否 / 2,红,是 / 0.6,红,否"))
    with pytest.raises(LabError, match=saying("data.other_kind")):
        run.error_on(parse("重量,颜色,合格 / 0.5,1.5,否 / 2,2.5,是"))


def test_targets_are_matched_by_name():
    file = INPUTS / "values-to-fit.csv"
    run = train(load(file, fit=["cars", "freight"]), Settings(max_epochs=5))
    assert run.error_on(load(file, fit=["freight", "cars"])) == pytest.approx(run.error)


def test_features_with_no_names_go_by_order_and_must_be_as_many(run):
    unnamed = Dataset(IRIS.X, IRIS.y, classes=IRIS.classes)
    assert run.error_rate_on(unnamed) == run.error_rate
    wider = Dataset(np.c_[IRIS.y, IRIS.X], IRIS.y, classes=IRIS.classes)
    with pytest.raises(LabError, match=saying("data.other_columns", needed="x1, x2, x3, x4")):
        train(unnamed, Settings(max_epochs=1)).error_on(wider)


@pytest.mark.parametrize(
    "first", ["?,?,?,0.2", "NA,NA,NA,NA", "-,-,-,0.2", "a,b,c,0.2", ",,,0.2", "?"]
)
def test_no_row_to_classify_is_dropped_untold(run, tmp_path, first):
    with pytest.raises(LabError, match="line 1"):
        run.classify(write(tmp_path / "new.csv", first + " / 5.0,3.4,1.5,0.2" * 3))


def test_a_row_that_counts_is_classified_unless_it_is_the_training_datas_header(run, tmp_path):
    file = write(tmp_path / "new.csv", "1,2,3,4" + " / 5.5,3.4,1.5,0.2" * 3)
    assert len(run.classify(file)) == 4
    numbered = Dataset(IRIS.X, IRIS.y, features="1234")
    assert len(train(numbered, Settings(max_epochs=1)).classify(file)) == 3
