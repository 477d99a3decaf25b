import io
import json
import os
import shutil
import zipfile

import nbformat
import pytest
from PIL import Image
from pypdf import PdfReader

from labkit.export import submit as submitting
from labkit.export.markdown import to_html
from labkit.export.submit import file_name, submit
from labkit.messages import LabError, text
from labkit.reading.work import read_work
from labkit.storage import journal
from labkit.storage.student import Student

NOTEBOOK, PDF = "08_lab_report.ipynb", "08_lab_report.pdf"


def packed(done):
    with zipfile.ZipFile(done.path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def save(nb, path):
    path.write_text(json.dumps(nb), encoding="utf-8")


def answer(nb, source):
    next(cell for cell in nb["cells"] if cell["id"].endswith("-answer"))["source"] = source
    return nb


def test_finished_work_is_packed_with_its_pdf_and_the_records_of_its_journal(finished):
    nb = journal.take_up(finished)[0]
    records = read_work(nb).logbook.records()
    for cell in nb["cells"]:
        cell.get("outputs", []).clear()
    with journal.saving(finished):
        save(nb, finished)
    done = submit(finished.parent)
    assert done.reports[0].read_bytes() == packed(done)[PDF]
    assert (done.path.name, done.missing, done.warnings) == ("00123-张三.zip", [], [])
    files = packed(done)
    assert set(files) == {NOTEBOOK, PDF}
    assert "张三" in PdfReader(io.BytesIO(files[PDF])).pages[0].extract_text()
    nbformat.validate(json.loads(files[NOTEBOOK]))
    assert read_work(json.loads(files[NOTEBOOK])).logbook.records() == records
    assert json.loads(finished.read_bytes()) == nb


def test_unfinished_work_is_packed_and_what_it_lacks_is_named(blank, tmp_path, no_pdf):
    save(answer(blank, "Mine."), tmp_path / NOTEBOOK)
    done = submit(tmp_path)
    assert done.path.name == "no_number-no_name.zip" and NOTEBOOK in packed(done)
    unanswered = text("requirements.unanswered", number=2)
    assert any(unanswered in line and line.startswith(NOTEBOOK) for line in done.missing)
    assert not any("Question 1 " in line for line in done.missing)


def test_a_namesakes_report_is_left_out_and_a_lesson_with_no_number_is_named(
    finished, blank, no_pdf
):
    save(answer(signed(blank, "张三", "00124"), "Mine."), mine := finished.with_name("b.ipynb"))
    blank["metadata"]["labkit"]["lesson"] = "02_hebb"
    save(signed(blank, "", ""), finished.with_name("lesson.ipynb"))
    done = submit(mine)
    assert done.path.name == "00124-张三.zip"
    assert set(packed(done)) == {NOTEBOOK, PDF, "02_hebb.ipynb"}
    assert "00123" in done.warnings[0]
    assert done.warnings[1] == f"lesson.ipynb · {text('handin.unnumbered')}"


def test_the_fuller_copy_counts_whatever_its_name_and_no_work_is_left_out(finished, blank, no_pdf):
    folder = finished.parent
    finished.rename(folder / "最终版.ipynb")
    shutil.rmtree(folder / ".labkit")
    save(blank, finished)
    save(answer(blank, "Begun in English."), folder / "english.ipynb")
    save({"cells": [{"cell_type": "code", "source": "1 + 1"}]}, folder / "Untitled.ipynb")
    (folder / "broken.ipynb").write_bytes(b'{"cells": [')
    done = submit(folder)
    files = packed(done)
    others = {"other/english.ipynb", "other/Untitled.ipynb", "other/broken.ipynb"}
    assert set(files) == {NOTEBOOK, PDF} | others
    assert read_work(json.loads(files[NOTEBOOK])).student.number == "00123"
    assert done.missing == []
    assert "broken.ipynb" in done.warnings[0] and "english.ipynb" in done.warnings[1]


def signed(blank, name, number):
    setup = next(cell for cell in blank["cells"] if cell["id"] == "08-setup")
    setup["source"] = f"lk.setup(name={name!r}, number={number!r})"
    return blank


def test_the_notebook_that_is_named_counts_though_another_copy_is_fuller(finished, blank, no_pdf):
    save(
        answer(signed(blank, "张三", "00123"), "Begun again."),
        mine := finished.with_name("b.ipynb"),
    )
    done = submit(mine)
    assert b"Begun again." in packed(done)[NOTEBOOK] and f"other/{NOTEBOOK}" in packed(done)
    assert "b.ipynb" in done.chosen[0]


def test_a_classmates_fuller_report_is_left_out_and_named(finished, blank, no_pdf):
    save(answer(signed(blank, "Student B", "0002"), "Mine."), mine := finished.with_name("b.ipynb"))
    done = submit(mine)
    assert done.path.name == "0002-Student B.zip" and set(packed(done)) == {NOTEBOOK, PDF}
    assert b"Mine." in packed(done)[NOTEBOOK] and "张三" in done.warnings[0]


@pytest.mark.parametrize("who", [("Student B", "0002"), ("张三", "00123")])
def test_a_folder_with_anothers_work_or_a_newer_emptier_copy_is_a_question(
    finished, blank, who, no_pdf
):
    save(answer(signed(blank, *who), "Later."), later := finished.with_name("b.ipynb"))
    os.utime(finished, (0, 0))
    with pytest.raises(LabError, match=r"08_lab_report\.ipynb.*b\.ipynb.*labkit submit"):
        submit(finished.parent)
    assert not list(finished.parent.glob("*.zip"))
    assert b"Later." in packed(submit(finished.parent, lambda rivals: later))[NOTEBOOK]


def test_a_fuller_copy_with_no_number_is_a_question(blank, tmp_path, no_pdf):
    save(answer(signed(blank, "Student A", "0001"), "Begun."), tmp_path / NOTEBOOK)
    for cell in (cell for cell in blank["cells"] if cell["id"].endswith("-answer")):
        cell["source"] = "Finished."
    save(signed(blank, "", ""), tmp_path / "b.ipynb")
    with pytest.raises(LabError) as raised:
        submit(tmp_path)
    assert raised.value.key == "handin.in_doubt"


def test_a_picture_in_the_folder_travels_inside_the_notebook(blank, tmp_path, no_pdf):
    Image.new("RGB", (60, 40), "teal").save(tmp_path / "图 (1).png")
    save(answer(blank, '![a](<图 (1).png>) <img src="图 (1).png">'), tmp_path / NOTEBOOK)
    alone = read_work(json.loads(packed(submit(tmp_path))[NOTEBOOK]))
    assert to_html(alone.questions[0].answer)[0].count("data:image/png") == 2


def test_a_pdf_that_cannot_be_made_does_not_stop_the_hand_in(blank, tmp_path, monkeypatch):
    def refuse(*_):
        raise LabError("export.failed", program="typst", reason="no room")

    monkeypatch.setattr(submitting, "render", refuse)
    save(blank, tmp_path / NOTEBOOK)
    done = submit(tmp_path)
    assert set(packed(done)) == {NOTEBOOK} and "no room" in done.warnings[0]


def test_a_required_notebook_that_is_not_there_is_named(tmp_path):
    with pytest.raises(LabError) as raised:
        submit(tmp_path)
    assert raised.value.key == "handin.no_notebooks"
    save({"cells": []}, tmp_path / "Untitled.ipynb")
    assert submit(tmp_path).missing == [text("handin.no_notebook", lesson="08_lab_report")]


@pytest.mark.parametrize(
    ("number", "name", "expected"),
    [
        ("007", "张 三", "007-张 三.zip"),
        ("../1", 'a<b>:"c"|?*\\', "___1-a_b___c_____.zip"),
        ("CON.1", "A.\n", "CON_1-A.zip"),
        ("1", "长" * 300, f"1-{'长' * 36}.zip"),
    ],
)
def test_the_zips_name_is_one_that_windows_allows(number, name, expected):
    assert file_name(Student(name, number)) == expected


def test_a_mistake_in_the_list_of_required_work_is_named_and_stops_nothing(blank, tmp_path, no_pdf):
    save(blank, tmp_path / NOTEBOOK)
    (tmp_path / "required.toml").write_text("[weights]\nluck = 1", encoding="utf-8")
    done = submit(tmp_path)
    assert "'luck'" in done.warnings[0] and set(packed(done)) == {NOTEBOOK, PDF}
