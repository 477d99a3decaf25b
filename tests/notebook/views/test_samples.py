from wording import saying

import labkit as lk
from labkit.messages import text
from labkit.notebook.views.samples import sample_table


def test_classes_of_unequal_size_stand_side_by_side():
    data = lk.Dataset([[1], [-2.5], [3]], ["a", "b", "a"], features=["x"], name="mine")
    table = sample_table(data)
    headings = [text("views.class_feature", name=name, feature="x") for name in "ab"]
    assert table.header == ["", *headings]
    assert table.rows == [["1", "1", "−2.5"], ["2", "3", ""]]
    assert table.caption == text("views.samples", name="mine")


def test_a_large_set_is_said_to_be_shown_in_part():
    table = sample_table(lk.load("digits"))
    assert saying("views.some_samples").match(table.caption)
    assert (len(table.rows), len(table.header)) == (20, 13)
