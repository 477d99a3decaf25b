import json
import threading
import time
import zipfile

import pytest
from browser import CHROMIUM, Lab, chromium, until
from playwright.sync_api import expect

from labkit.notebook.checklist import checklist
from labkit.notebook.page import saving, session
from labkit.notebook.records.outputs import read_saved


@pytest.fixture
def notebook(blank, tmp_path, monkeypatch):
    path = tmp_path / "08_lab_report.ipynb"
    path.write_text(json.dumps(blank), encoding="utf-8")
    monkeypatch.setattr(session, "desk", session.Desk(file_name=str(path)))
    return path


def test_the_list_names_what_is_missing_and_a_second_run_closes_the_first(notebook):
    first, second = checklist(), checklist()
    assert "Question 1 is not answered" in second.list.value and second.notice.value == ""
    assert first.check.comm is None and second.check.comm is not None


def test_a_notebook_that_has_no_file_yet_is_no_error(notebook):
    notebook.unlink()
    shown = checklist()
    assert "Press Check" in shown.list.value and shown.notice.value == ""


def test_nothing_is_packed_if_the_save_fails(notebook):
    shown = checklist()
    shown.hand_in.click()  # with no JupyterLab to save it
    assert "could not be saved" in shown.notice.value and not shown.hand_in.disabled
    assert list(notebook.parent.glob("*.zip")) == []


def test_an_error_behind_a_button_shows_in_the_widget(notebook, monkeypatch):
    shown = checklist()
    monkeypatch.setattr(saving, "save_notebook", lambda then, everything: then(True))
    notebook.write_text("{", encoding="utf-8")
    shown.hand_in.click()
    assert "not a whole Jupyter notebook" in shown.notice.value and not shown.hand_in.disabled


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_in_jupyterlab_the_button_packs_an_answer_that_was_never_saved(blank, tmp_path):
    kept = ("08-setup", "08-task1-question", "08-task1-answer", "08-checklist")
    blank["cells"] = [cell for cell in blank["cells"] if cell["id"] in kept]
    path = tmp_path / "08_lab_report.ipynb"
    path.write_text(json.dumps(blank), encoding="utf-8")
    with chromium() as browser, Lab(browser, tmp_path) as lab:
        lab.open(path.name)
        lab.run_all()
        panel = lab.cell("08-checklist").locator(".labkit-panel")
        expect(panel).to_contain_text("Question 1 is not answered")
        lab.notebook("nb.content.widgets[2].model.sharedModel.setSource('Typed a moment ago.')")
        panel.get_by_role("button", name="Hand in").click()
        expect(panel).to_contain_text("Wrote no_number-no_name.zip")
        expect(panel).not_to_contain_text("Question 1 is not answered")

        def saved_list():
            lab.save()
            plain = json.dumps(read_saved(path)["cells"][3]["outputs"])
            return "Question 1 is" not in plain and plain

        assert "Cover: " in until(saved_list, "the plain list to follow")

        lab.page.route("**/api/contents/*.ipynb*", lambda route: None)  # no save gets through
        packed = (tmp_path / "no_number-no_name.zip").stat().st_mtime_ns
        panel.get_by_role("button", name="Hand in").click()
        expect(panel).to_contain_text("could not be saved")
        assert (tmp_path / "no_number-no_name.zip").stat().st_mtime_ns == packed
    with zipfile.ZipFile(tmp_path / "no_number-no_name.zip") as archive:
        assert b"Typed a moment ago." in archive.read(path.name)


def test_handing_in_waits_while_other_notebooks_are_saved_in_turn(notebook, monkeypatch):
    others = [notebook.with_name(f"{number}.ipynb") for number in range(6)]
    for other in others:
        other.write_bytes(b"old")

    def save_all():
        for other in others:
            time.sleep(saving.SETTLE / 4)
            other.write_bytes(b"new")

    def written(path, command, again_after):
        if command == "docmanager:save-all":
            threading.Thread(target=save_all).start()
        return True

    monkeypatch.setattr(saving, "_written", written)
    monkeypatch.setattr(session, "kernel", lambda: True)
    monkeypatch.setattr(session, "notebook_path", lambda: notebook)
    monkeypatch.setattr(saving, "SETTLE", 2)
    seen = []
    saving.save_notebook(lambda _: seen.append({o.read_bytes() for o in others}), everything=True)
    assert until(lambda: seen) == [{b"new"}]
