import dataclasses
import json
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from wording import saying

from labkit.messages import LabError, speaking, text
from labkit.training.settings import HANDOUT, KNOBS, Settings

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.complex_numbers(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=4,
)


def test_equal_settings_are_equal_however_they_were_written():
    loose = Settings(
        hidden=np.int64(4),
        eta=np.float32(0.5),
        alpha=0,
        max_epochs=1e4,
        init=np.array([0, 1]),
        shuffle=np.False_,
        mode=np.str_("batch"),
    )
    strict = Settings((4,), 0.5, 0.0, 10_000, init=(0.0, 1.0), shuffle=False, mode="batch")
    assert repr(loose) == repr(strict)
    assert hash(loose) == hash(strict)


@pytest.mark.parametrize("settings", [HANDOUT, Settings(hidden=(), seed=2**70 + 1)])
def test_settings_survive_json_and_pickle(settings):
    assert Settings.from_json(json.loads(json.dumps(settings.to_json()))) == settings
    assert pickle.loads(pickle.dumps(settings)) == settings


def test_replace_changes_only_what_it_names_and_only_in_the_copy():
    changed = HANDOUT.replace(hidden=[5, 2])
    assert changed.to_json() == HANDOUT.to_json() | {"hidden": [5, 2]}
    assert HANDOUT.hidden == (4,)


@pytest.mark.parametrize(
    ("name", "value", "quoted"),
    [
        ("alpha", 1, "1"),
        ("alpha", 1.2, "1.2"),
        ("alpha", -0.1, "-0.1"),
        ("eta", 0, "0"),
        ("eta", np.float64("nan"), "nan"),
        ("eta", "0.1", "'0.1'"),
        ("eta", True, "True"),
        ("eta", 1e7, "10000000.0"),
        ("epsilon", -1, "-1"),
        ("epsilon", float("inf"), "inf"),
        ("max_epochs", 0, "0"),
        ("max_epochs", 2.5, "2.5"),
        ("max_epochs", 10**9, "1000000000"),
        ("hidden", 0, "0"),
        ("hidden", (4, 10**6), "1000000"),
        ("hidden", [2] * 50, "50"),
        ("init", (1, -1), "(1, -1)"),
        ("init", 0.5, "0.5"),
        ("mode", "online", "'online'"),
        ("activation", "linear", "'linear'"),
        ("shuffle", "no", "'no'"),
        ("seed", -1, "-1"),
    ],
)
def test_a_bad_value_is_refused_by_name_in_the_notebooks_language(name, value, quoted):
    for lang in ("en", "zh"):
        with speaking(lang), pytest.raises(LabError) as refusal:
            Settings(**{name: value})
        message = str(refusal.value)
        assert message.startswith(name) and quoted in message
        assert ("。" in message) == (lang == "zh")


@pytest.mark.parametrize("make", [Settings, HANDOUT.replace, lambda **d: Settings.from_json(d)])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [("alhpa", "alpha"), ("epochs", "max_epochs"), ("N", "max_epochs"), ("momentum", "alpha")],
)
def test_an_unknown_name_gets_the_nearest_one(make, typed, meant):
    with pytest.raises(
        LabError, match=saying("settings.unknown_name", name=repr(typed), nearest=meant)
    ):
        make(**{typed: 1})


@pytest.mark.parametrize("name", KNOBS)
@given(value=anything)
def test_any_value_is_either_kept_exactly_or_refused_with_a_lab_error(name, value):
    try:
        settings = Settings(**{name: value})
    except LabError as error:
        assert name in str(error)
    else:
        assert Settings.from_json(json.loads(json.dumps(settings.to_json()))) == settings


@pytest.mark.parametrize("name", [field.name for field in dataclasses.fields(Settings)])
def test_a_knob_offers_only_legal_values_and_reaches_both_presets(name):
    knob = KNOBS[name]
    offered = [*knob.choices] or [*knob.stops] or [knob.low, knob.high]
    for value in offered:
        Settings(**{name: (value, value) if name == "init" else value})
    for value in (getattr(Settings(), name), getattr(HANDOUT, name)):
        if knob.choices or knob.stops:
            assert value in offered
        else:
            assert knob.low <= np.min(value) <= np.max(value) <= knob.high
    with speaking("zh"):
        assert text(knob.label) and knob.show(knob.default)
