"""Finding each student's work, and saying what is wrong with the rest."""

import copy
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wording import saying

from labkit.handout.folder import init
from labkit.marking.collect import inbox, notebook_store
from labkit.marking.grade import grade
from labkit.messages import LabError, speaking, text

NOTEBOOK = "08_lab_report.ipynb"
pytestmark = pytest.mark.usefixtures("pdfs")


def reasons(office, kind):
    return "\n".join(reason for found, _, reason in office.problems() if found == kind)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", None])
def test_a_zip_of_zips_is_read_whatever_its_names_are_encoded_in(office, report, encoding):
    work = report("李四", "0002")
    own = {
        f"实验/{NOTEBOOK}": work,
        f"实验/.ipynb_checkpoints/{NOTEBOOK}": work,
        "图 2034.png": b"",
    }
    export = {
        "2026级1班/0002-李四.zip": office.zipped(own, encoding),
        "2026级1班/0001-Student A.zip": office.zipped({NOTEBOOK: report()}),
        "__MACOSX/2026级1班/._0002-李四.zip": b"\0\5",
    }
    office.put("export.zip", office.zipped(export, encoding))
    grade(office.inbox / "export.zip", office.out)
    assert office.rows()["0002"]["File"] == f"export.zip/2026级1班/0002-李四.zip/实验/{NOTEBOOK}"
    assert list(office.rows()) == ["0001", "0002"]
    assert office.problems() == []


def test_each_bad_file_is_listed_with_its_reason_and_the_rest_are_marked(office, report, tmp_path):
    good = report()
    deep = office.zipped({NOTEBOOK: good})
    for _ in range(inbox.MAX_DEPTH):
        deep = office.zipped({"again.zip": deep})
    flooded = copy.deepcopy(good)
    output = next(
        o for c in flooded["cells"] for o in c.get("outputs", []) if "image/png" in o["data"]
    )
    output["metadata"]["labkit"]["entries"] *= 2001
    with zipfile.ZipFile(bzip := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr(NOTEBOOK, json.dumps(good))
    bad = {
        "1001-cut.ipynb": (json.dumps(good).encode()[:5000], saying("grading.not_a_notebook")),
        "1002-word.docx": (
            office.zipped({"word/document.xml": b""}),
            saying("grading.other_format"),
        ),
        "1003-renamed.ipynb": (
            office.zipped({"word/document.xml": b""}),
            saying("grading.not_a_notebook"),
        ),
        "1004-word.zip": (office.zipped({"report.docx": b""}), saying("grading.other_format")),
        "1005-up.zip": (office.zipped({f"../../{NOTEBOOK}": good}), saying("grading.outside")),
        "1006-up.zip": (office.zipped({f"..\\{NOTEBOOK}": good}), saying("grading.outside")),
        "1007-cut.zip": (office.zipped({NOTEBOOK: good})[:900], saying("grading.cannot_read")),
        "1008-deep.zip": (deep, saying("grading.too_deep", most=4)),
        "1009-big.zip": (
            office.zipped({NOTEBOOK: bytes(51 * 10**6)}),
            saying("grading.too_large", most=50),
        ),
        "1010-many.zip": (
            office.zipped({f"{n}.ipynb": b"1" for n in range(2000)}),
            saying("grading.too_full"),
        ),
        "1011-empty.zip": (office.zipped({}), saying("grading.empty_zip")),
        "1012-nested.ipynb": (b"[" * 100_000, saying("grading.not_a_notebook")),
        "1013-cells.ipynb": (good | {"cells": [{}] * 1001}, saying("grading.too_many", cells=1000)),
        "1014-records.ipynb": (flooded, saying("grading.too_many", records=2000)),
        "1015-bzip.zip": (bzip.getvalue(), saying("grading.odd_zip")),
    }
    for name, (content, _) in bad.items():
        office.put(name, content)
    office.put("0001-Student A.ipynb", good)
    office.grade()
    unreadable = text("grading.kind_unreadable")
    listed = {number: why for kind, number, why in office.problems() if kind == unreadable}
    for name, (_, reason) in bad.items():
        assert listed[name[:4]].startswith(name) and reason.search(listed[name[:4]])
    assert office.rows()["0001"]["Experiments"] == 4.3  # 1 of 23
    assert not list(tmp_path.parent.glob(NOTEBOOK)) and not list(tmp_path.rglob(NOTEBOOK))


def test_a_bomb_within_the_classs_zip_costs_only_its_sender(office, report, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_INNER", 3 * 10**6)
    layer = office.zipped({f"{n}.ipynb": bytes(10**6) for n in range(2)})
    export = {
        "0009-bomb.zip": office.zipped({f"{n}.zip": layer for n in range(8)}),
        "0001-Student A.zip": office.zipped({NOTEBOOK: report()}),
    }
    office.put("export.zip", office.zipped(export))
    unpacked = [
        len(item.content or b"")
        for item in inbox.items(office.inbox / "export.zip", ("export.zip",))
    ]
    assert sum(unpacked[:-1]) <= 3 * 10**6 and unpacked[-1]


@given(st.data())
def test_a_damaged_zip_raises_nothing(tmp_path_factory, data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("张三/a.ipynb"), "{}" * 20, zipfile.ZIP_DEFLATED)
    content = bytearray(buffer.getvalue())
    for _ in range(3):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path_factory.getbasetemp() / "damaged.zip"
    path.write_bytes(content)
    assert list(inbox.items(path, (path.name,)))


def test_a_whole_folder_with_its_untouched_lessons_is_one_submission(office, report, tmp_path):
    init(tmp_path / "own", "en")
    files = {
        path.name: path.read_bytes() for path in (tmp_path / "own").glob("*.*") if path.is_file()
    }
    office.put(
        "mine.zip", office.zipped(files | {NOTEBOOK: report(), "Untitled.ipynb": {"cells": []}})
    )
    office.grade()
    assert list(office.rows()) == ["0001"] and office.problems() == []


@pytest.mark.parametrize("mishap", ["copied", "deleted", "reordered", "retyped", "stripped"])
def test_an_answer_and_its_record_survive_what_students_do_to_cells(office, report, mishap):
    work = report(answer="My own words.")
    cells = work["cells"]
    answer = next(cell for cell in cells if cell["id"] == "08-step-size-answer")
    if mishap == "copied":
        cells += copy.deepcopy(cells)
    elif mishap == "deleted":
        cells[:] = [cell for cell in cells if not cell["id"].endswith("-question")]
    elif mishap == "reordered":
        cells.reverse()
    elif mishap == "retyped":
        answer.update(cell_type="code", outputs=[], execution_count=None)
    else:
        work["metadata"] = {}
        for cell in cells:
            cell["metadata"] = {}
            del cell["id"]
    office.put("a.ipynb", work)
    office.grade()
    assert office.rows()["0001"]["Experiments"] == 4.3
    page = office.page().show()
    assert page.count("My own words.") == page.count("<img") == 1


def test_only_the_teachers_list_of_required_work_counts(office, report, tmp_path):
    rules = "[weights]\nexperiments = 1\n[notebooks.08_lab_report]\neta = %d\n"
    office.put("0001-Student A.zip", office.zipped({NOTEBOOK: report(), "required.toml": b"x"}))
    office.put("required.toml", (rules % 1).encode())
    office.grade()
    assert office.rows()["0001"]["Experiments"] == 4.3
    (office.out / "required.toml").write_text(rules % 2, encoding="utf-8")
    office.grade()
    assert office.rows()["0001"]["Total"] == 50
    (tmp_path / "course").mkdir()
    (tmp_path / "course" / "required.toml").write_text(rules % 4, encoding="utf-8")
    office.grade(course=tmp_path / "course")
    assert office.rows()["0001"]["Total"] == 25


def test_a_required_notebook_that_is_absent_is_named_and_the_other_is_marked(office, report):
    office.put("a.ipynb", report())
    office.out.mkdir()
    rules = "[weights]\nanswers = 1\n[notebooks.01_neuron]\n[notebooks.08_lab_report]\neta = 1\n"
    (office.out / "required.toml").write_text(rules, encoding="utf-8")
    office.grade()
    said = reasons(office, text("grading.kind_partial"))
    assert saying("grading.only_others", files="a.ipynb").search(said) and "neuron" in said
    assert office.rows()["0001"]["Experiments"] == 100


def test_an_output_folder_among_the_submissions_is_not_marked(office, report):
    office.put("a.ipynb", report())
    office.out = office.inbox / "out"
    office.book = office.out / office.book.name
    office.grade()
    office.grade()
    assert office.problems() == []


def test_folders_that_cannot_work_are_refused(office, tmp_path):
    (report := tmp_path / "a.ipynb").touch()
    for arguments, key in [
        ((tmp_path / "typo", office.out), "grading.no_such_path"),
        ((office.inbox, office.inbox), "grading.output_is_input"),
        ((office.inbox, office.out, None, tmp_path), "grading.inside_course"),
        ((office.inbox, office.out), "grading.nothing"),
        ((None, tmp_path / "new"), "grading.not_graded"),
        ((report, office.out, None, office.out), "grading.empty_course"),
    ]:
        with pytest.raises(LabError) as refusal:
            grade(*arguments)
        assert refusal.value.key == key


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("学习", "gbk"), ("0001-谢伟", "gbk"), ("毛", "gbk"), ("王喆", "gbk")]
    + [(name, "utf-8") for name in ("学习", "José", "Иван", "买买提·艾力")],
)
def test_a_name_that_is_valid_in_both_encodings_is_read_as_it_was_meant(office, name, encoding):
    office.put("a.zip", office.zipped({f"{name}.pdf": b""}, encoding))
    assert [item.parts for item in inbox.items(office.inbox / "a.zip", ("a.zip",))] == [
        ("a.zip", f"{name}.pdf")
    ]


@pytest.mark.slow
def test_a_class_that_is_read_by_several_processes_comes_out_the_same(office, signed, monkeypatch):
    monkeypatch.setattr(notebook_store, "WORTH_A_WORKER", 1)
    monkeypatch.setattr(notebook_store, "BATCH_FILES", 1)
    monkeypatch.setattr(notebook_store.os, "cpu_count", lambda: 2)
    for k in range(1, 5):
        office.put(f"{k}.ipynb", signed("张三", f"000{k}"))
    office.put("0005.ipynb", b"{")
    with speaking("zh"):
        office.grade()
        not_a_notebook = saying("grading.not_a_notebook")
    assert [row["实验记录"] for row in office.rows().values()] == [4.3] * 4 + [None]
    assert not_a_notebook.search(office.problems()[0][2])
