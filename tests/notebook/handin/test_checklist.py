import json
import zipfile

import pytest
from browser import until
from panels import restart

from labkit.notebook.checklist import checklist
from labkit.notebook.page import link


@pytest.fixture
def notebook(blank, tmp_path, no_pdf):
    path = tmp_path / "08_lab_report.ipynb"
    path.write_text(json.dumps(blank), encoding="utf-8")
    restart(path)
    yield path
    restart()


@pytest.fixture
def answer_save(monkeypatch):
    """Stands in for a tab with the plugin. Call it to answer the last request to save."""
    sent = []
    monkeypatch.setattr(link, "sender", lambda: "tab")
    monkeypatch.setattr(link, "tabs", {"tab"})
    monkeypatch.setattr(link, "send", lambda kind, **content: sent.append(content))
    return lambda error="": link._saved({"number": sent[-1]["number"], "error": error})


def zips(notebook):
    return list(notebook.parent.glob("*.zip"))


def test_the_list_names_what_is_missing_and_a_second_run_closes_the_first(notebook):
    first, second = checklist(), checklist()
    assert "Question 1 is not answered" in second.list.value and second.notice.value == ""
    assert first.check.comm is None and second.check.comm is not None


def test_a_notebook_that_has_no_file_yet_is_no_error(notebook):
    notebook.unlink()
    shown = checklist()
    assert "press Check" in shown.list.value and shown.notice.value == ""


def test_without_the_plugin_it_asks_for_ctrl_s_and_packs_at_the_second_press(notebook):
    shown = checklist()
    for _ in range(2):
        shown.hand_in.click()
        assert "Ctrl+S" in shown.notice.value and not zips(notebook)
        shown.hand_in.click()
        (packed,) = zips(notebook)
        packed.unlink()


def test_it_packs_what_the_tab_has_saved_once_the_tab_says_so(notebook, blank, answer_save):
    shown = checklist()
    shown.hand_in.click()
    next(c for c in blank["cells"] if c["id"].endswith("-answer"))["source"] = "Typed just now."
    notebook.write_text(json.dumps(blank), encoding="utf-8")
    assert not zips(notebook)
    answer_save()
    until(lambda: "Wrote" in shown.notice.value)
    with zipfile.ZipFile(*zips(notebook)) as archive:
        assert b"Typed just now." in archive.read(notebook.name)
    assert "Question 1 is not" not in shown.list.value + shown._plain


def test_nothing_is_packed_if_the_save_fails(notebook, answer_save):
    shown = checklist()
    shown.hand_in.click()
    answer_save("<no room>")
    assert "could not be saved (&lt;no room&gt;)" in shown.notice.value and not zips(notebook)


def test_check_names_what_the_report_cannot_show(notebook, blank):
    next(c for c in blank["cells"] if c["id"].endswith("-answer"))["source"] = "![a](gone.png)"
    notebook.write_text(json.dumps(blank), encoding="utf-8")
    shown = checklist()
    shown.check.click()
    assert "gone.png" in shown.notice.value


def test_an_error_behind_a_button_shows_in_the_widget(notebook):
    shown = checklist()
    notebook.write_text("{", encoding="utf-8")
    shown.check.click()
    assert "not a whole Jupyter notebook" in shown.notice.value
