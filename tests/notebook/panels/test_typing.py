"""A typed number is taken exactly, or refused in words. It never becomes another number."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from panels import press, type_in
from wording import saying

import labkit as lk
from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels.sliders import read, written
from labkit.training.knob import Knob
from labkit.training.settings import KNOBS

pytestmark = pytest.mark.usefixtures("notebook")


@pytest.fixture
def panel():
    return lk.explore(lk.load("table1"), lk.Settings(max_epochs=5), name="first")


@pytest.mark.parametrize(
    ("knob", "typed", "value"),
    [
        ("eta", " 0.37 ", 0.37),
        ("eta", "０。３７", 0.37),  # from a Chinese input method
        ("eta", "50", 50),
        ("epsilon", "1E-7", 1e-7),
        ("max_epochs", "137", 137),
        ("max_epochs", "2,500,000", 2_500_000),
        ("max_epochs", "1e3", 1000),
        ("seed", "12345678901234567", 12345678901234567),
        ("init", "（−0.25，12）", (-0.25, 12)),
        ("init", "-3 -1", (-3, -1)),
    ],
)
def test_a_legal_number_is_read_as_people_type_it(knob, typed, value):
    assert read(KNOBS[knob], typed) == value


@given(st.floats(1e-30, 0.999))
def test_what_the_box_shows_reads_back_exactly(value):
    assert read(KNOBS["alpha"], written(value)) == value


@pytest.mark.parametrize(
    ("knob", "typed", "said"),
    [
        ("alpha", "1.2", saying("settings.alpha_too_large", value=1.2)),
        ("eta", "0,37", saying("panel.not_a_number", typed="0,37")),
        ("eta", "", saying("panel.not_a_number", typed="")),
        ("eta", "nan", saying("panel.not_a_number", typed="nan")),
        ("eta", "1e999", saying("panel.not_a_number", typed="1e999")),
        ("max_epochs", "10²", saying("panel.not_a_number", typed="10²")),
        ("max_epochs", "13.7", saying("settings.not_whole", value=13.7)),
        ("init", "3", saying("panel.not_a_pair", typed="3")),
        ("init", "3, 1", saying("settings.not_a_range", value=(3.0, 1.0))),
        ("seed", "-1", saying("settings.not_whole", value=-1)),
    ],
)
def test_an_illegal_number_is_named_and_never_recorded(panel, knob, typed, said):
    type_in(panel, knob, typed)
    press(panel, "Record")
    assert said.search(panel.error)
    assert text("panel.not_recorded", reason="") in panel.notice.value
    assert not session.logbook().records()
    press(panel, "Reset")
    assert not panel.error
    assert panel.controls.each[knob].number.value == written(panel.controls.defaults[knob])


def test_a_lessons_knob_takes_what_lies_within_its_limits():
    knob = Knob("w", "settings.eta", 1.0, -3, 3, 0.1, limits=(-100, 100))
    assert read(knob, "-47.11") == -47.11
    with pytest.raises(lk.LabError, match=saying("panel.out_of_range", low=-100, high=100)):
        read(knob, "101")


def test_dragging_one_handle_keeps_the_typed_value_of_the_other(panel):
    type_in(panel, "init", "-0.25, 12")
    handle = panel.controls.each["init"].handle
    handle.value = (0, handle.value[1])
    assert panel.result.settings.init == (-10, 12)
