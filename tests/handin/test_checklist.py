import json
import zipfile

import pytest
from browser import until
from panels import keep_running, press, restart, save
from wording import saying

import labkit as lk
from labkit import checklist
from labkit.messages import text
from labkit.messages.markup import inert
from labkit.notebook.page import link, session
from labkit.reading.own import read_own
from labkit.reading.tasks import Task
from labkit.storage.appendix import appendix
from labkit.storage.exhibits import condensed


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
    assert text("requirements.unanswered", number=1) in second.list.value
    assert second.notice.value == ""
    assert first.check.comm is None and second.check.comm is not None


def test_a_notebook_that_has_no_file_yet_is_no_error(notebook):
    notebook.unlink()
    shown = checklist()
    assert text("handin.no_file") in shown.list.value and shown.notice.value == ""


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
    until(lambda: saying("handin.written").search(shown.notice.value))
    with zipfile.ZipFile(*zips(notebook)) as archive:
        assert b"Typed just now." in archive.read(notebook.name)
    assert text("requirements.unanswered", number=1) not in shown.list.value + shown._plain


def test_nothing_is_packed_if_the_save_fails(notebook, answer_save):
    shown = checklist()
    shown.hand_in.click()
    answer_save("<no room>")
    assert text("handin.not_saved", reason="&lt;no room&gt;") in shown.notice.value
    assert not zips(notebook)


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
    with pytest.raises(lk.LabError) as raised:
        read_own(notebook)
    assert raised.value.key == "records.not_a_notebook"
    assert inert(str(raised.value)) in shown.notice.value


def short_run(notebook, **settings):
    lk.setup(name="Student A", number="0001", notebook=str(notebook))
    return lk.explore(lk.load("table1"), lk.Settings(epsilon=0, **settings), name="eta")


def test_a_report_with_no_number_asks_for_it_at_record(notebook):
    panel = lk.explore(lk.load("table1"), lk.Settings(max_epochs=5), name="eta")
    panel.record()
    assert text("panel.needs_number") in panel.notice.value
    assert 'data-labkit-cell="08-setup"' in panel.notice.value
    assert session.logbook().records() == []


def test_hand_in_waits_for_a_running_record_and_its_notice_goes_at_the_next(
    notebook, answer_save, monkeypatch
):
    panel, shown = short_run(notebook, max_epochs=5), checklist()
    may_end = keep_running(panel, monkeypatch)
    panel.set(max_epochs=150_000)
    press(panel, "Record", wait=False)
    shown.hand_in.click()
    assert panel.records_due
    answer_save()
    may_end.set()
    until(lambda: saying("handin.written").search(shown.notice.value))
    with zipfile.ZipFile(*zips(notebook)) as archive:
        (record,) = lk.records(archive.extract(notebook.name, notebook.parent / "unzipped"))
    assert record.runs[0]["epochs"] == 150_000
    panel.record()
    assert text("handin.outdated") in shown.notice.value


def test_the_appendix_shows_the_prescribed_run_whatever_was_recorded_after_it(notebook):
    lk.setup(name="Student A", number="0001", notebook=str(notebook))
    panel = lk.explore(lk.load("table1"), lk.HANDOUT, name="task1", appendix=True)
    panel.set(hidden=2, max_epochs=10)
    panel.record()
    assert appendix(session.logbook())[0].caption == text("records.weights_unmet", number=1)
    press(panel, "Reset")
    panel.record()
    panel.set(hidden=7, max_epochs=10)
    panel.record()
    prescribed = session.logbook().records()[1]
    save(notebook)
    for logbook in session.logbook(), read_own(notebook).logbook:
        assert all("3-4-3" in table.caption for table in appendix(logbook))
        assert condensed(logbook, "task1")[-1].entry == prescribed.id
    saved = notebook.read_text(encoding="utf-8")
    assert "Network 3-4-3" in saved and "Network 3-7-3" not in saved


def test_nothing_is_said_to_be_missing_only_if_nothing_is_listed_below(notebook, monkeypatch):
    monkeypatch.setattr("labkit.notebook.checklist.missing", lambda *_: [])
    left = [Task("A section", "An optional question", "")]
    monkeypatch.setattr("labkit.notebook.checklist.optional_left", lambda *_: left)
    shown = checklist()
    assert text("handin.only_optional") in shown.list.value
    left.clear()
    shown.check.click()
    assert text("handin.complete") in shown.list.value
