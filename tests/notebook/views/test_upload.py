"""The upload button of lesson 7: its cases in this process, and the whole path in JupyterLab."""

import json
import re
from datetime import datetime
from pathlib import Path

import nbformat
import pytest
from browser import CHROMIUM, Lab, chromium, expect, until
from data_files import INPUTS
from wording import saying

import labkit as lk
from labkit.handout.folder import init
from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.views.upload import CHOICES, place_for
from labkit.storage.ipynb import read_notebook
from lessons import build

QUICK = lk.Settings(max_epochs=20)
FRUIT = "长度,重量,水果\n" + "".join(
    f"{7 + k / 7:.2f},{150 + 3.3 * k:.1f},苹果\n{18 + k / 7:.2f},{120 + 3.3 * k:.1f},香蕉\n"
    for k in range(6)
)
# Either end could hold the classes.
BATCHES = "shift,size,grade\n" + "".join(f"{k % 2 + 1},{k + 0.5},{k // 4}\n" for k in range(12))
TRIALS = "trial,size,weight,kind\n" + "".join(
    f"{k},{k % 5 + 0.5},{k % 3 + 0.25},{'pq'[k % 2]}\n" for k in range(1, 13)
)


@pytest.fixture
def folder(notebook):
    return notebook.parent


def choose(upload, name, content, *more):
    def file(name, content):
        content = content.encode() if isinstance(content, str) else content
        facts = {"name": name, "type": "", "size": len(content), "last_modified": datetime.now()}
        return facts | {"content": memoryview(content)}

    upload.button.value = [file(*each) for each in [(name, content), *more]]
    upload.panel.wait()
    return upload


def is_shown(widget):
    return "labkit-hidden" not in widget._dom_classes


def offered(upload):
    return [label for label, _ in upload.menu.options]


def network(upload):
    upload.panel.wait()
    return upload.panel.result.notation


def test_a_file_is_described_trained_on_and_found_again(folder):
    upload = choose(lk.upload(QUICK), "水果.csv", FRUIT.encode("gbk"))
    assert "香蕉" in upload.report.value and network(upload) == "2-8-2"
    assert (folder / "水果.csv").read_bytes() == FRUIT.encode("gbk")
    assert lk.upload(QUICK).data.classes == ("苹果", "香蕉")


def test_a_bad_file_names_its_line_and_changes_nothing(folder):
    upload = choose(lk.upload(QUICK), "fruit.csv", FRUIT)
    choose(upload, "typo.csv", FRUIT.replace("153.3", "15o.3"))
    assert "line 4" in upload.report.value
    assert saying("upload.refused", data="fruit.csv").search(upload.report.value)
    assert not (folder / "typo.csv").exists() and lk.upload(QUICK).data.name == "fruit.csv"


def test_a_class_column_is_chosen_from_a_menu_remembered_and_not_forced_on_the_next_file(folder):
    upload = choose(lk.upload(QUICK), "batches.csv", BATCHES)
    shift, grade = (text("upload.label", columns=column) for column in ("shift", "grade"))
    assert offered(upload)[1:3] == [shift, grade]
    assert "label=" not in upload.report.value and network(upload) == "4-8-3"
    upload.menu.label = grade
    assert network(upload) == "2-8-3"
    upload = lk.upload(QUICK)
    assert (network(upload), upload.menu.label) == ("2-8-3", grade)
    assert network(choose(upload, "fruit.csv", FRUIT)) == "2-8-2" and upload.menu.index == 0


@pytest.mark.parametrize("typed", [" label=“grade” ", "-1"])
def test_a_choice_kept_by_the_first_release_is_found_again(folder, typed):
    (folder / "batches.csv").write_text(BATCHES, encoding="utf-8")
    CHOICES.parent.mkdir(exist_ok=True)
    CHOICES.write_text(json.dumps({"own-data": ["batches.csv", typed]}), encoding="utf-8")
    assert lk.upload(QUICK).data.classes == ("0", "1", "2")


def test_a_column_of_values_is_fitted_with_the_settings_for_fitting(folder):
    upload = choose(lk.upload(), "freight.csv", (INPUTS / "values-to-fit.csv").read_bytes())
    assert offered(upload)[1] == text("upload.fit", columns="freight")
    upload.menu.index = 1
    assert network(upload) == "3-8-1" and not upload.panel.error
    run = upload.panel.result
    assert (run.stop, run.settings.eta) == ("epsilon", lk.train(upload.data).settings.eta)
    assert abs(run.output(run.data.X) - run.data.targets).max() < 300


def test_rows_with_gaps_are_named_and_left_out_in_the_menu(folder):
    upload = choose(lk.upload(QUICK), "gaps.csv", (INPUTS / "several-gaps.csv").read_bytes())
    assert len(saying("reader.empty").findall(upload.report.value)) == 4
    assert text("reader.empty", file="gaps.csv", line=12, column="鞋码") in upload.report.value
    assert offered(upload)[1] == text("upload.skip_gaps") and is_shown(upload.menu)
    upload.menu.index = 1
    assert len(upload.data) == len(lk.upload(QUICK).data) == 8
    upload.features.value = upload.features.value[1:]
    assert upload.data.X.shape == (8, 3)
    choose(upload, "fruit.csv", FRUIT)
    assert not any(text("upload.skip_gaps") in label for label in offered(upload))


def test_a_doubtful_column_is_settled_in_the_menu_and_features_are_chosen_in_a_list(folder):
    upload = choose(lk.upload(QUICK), "trials.csv", TRIALS)
    assert offered(upload)[1:3] == [
        text("upload.features", count=2, columns="size, weight"),
        text("upload.features", count=3, columns="trial, size, weight"),
    ]
    upload.menu.index = 1
    assert network(upload) == "2-8-2" and is_shown(upload.features)
    assert upload.features.options == ("trial", "size", "weight")
    assert upload.features.value == ("size", "weight")
    upload.features.value = ("trial", "weight")
    assert upload.data.features == lk.upload(QUICK).data.features == ("trial", "weight")
    assert choose(upload, "fruit.csv", FRUIT).features.value == ("长度", "重量")


def test_a_column_with_a_fault_can_be_left_out_in_the_list(folder):
    upload = choose(lk.upload(QUICK), "typo.csv", FRUIT.replace("153.3", "15o.3"))
    upload.features.value = ("长度",)
    assert network(upload) == "1-8-2"


def test_questions_about_spelling_and_the_first_row_are_answered_in_the_menu(folder):
    upload = choose(lk.upload(QUICK), "a.txt", (INPUTS / "classes-differ-in-case.txt").read_bytes())
    upload.menu.label = text("upload.merge_spellings")
    assert upload.data.classes == lk.upload(QUICK).data.classes == ("F", "M")
    choose(upload, "b.csv", "10,20,kind\n12,25,p\n17,21,p\n11,29,q\n15,23,q")
    upload.menu.label = text("upload.header")
    assert upload.data.features == ("10", "20")


def test_several_files_are_classes_under_their_own_names_even_if_kept_under_others(folder):
    (folder / "Men.txt").write_bytes(b"notes")
    files = ("women.txt", "160 50.5\n162 52"), ("men.txt", "175 70\n180 80.5")
    upload = choose(lk.upload(QUICK), *files[0], files[1])
    assert upload.data.name == "women.txt, men (2).txt"
    assert upload.data.classes == lk.upload(QUICK).data.classes == ("women", "men")


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("CON.csv", "_CON.csv"),
        ("ab:c?.csv", "ab_c_.csv"),
        ("../up.csv", "up.csv"),
        ("notes.", "notes"),
        ("长" * 200 + ".csv", "长" * 60 + ".csv"),
    ],
    ids=range(5),
)
def test_a_file_is_kept_under_a_name_that_windows_takes(folder, name, kept):
    assert place_for(name, b"") == Path(kept)


def test_files_chosen_together_do_not_share_a_place(folder):
    assert place_for("A.csv", b"", [Path("a.csv")]) == Path("A (2).csv")


def test_an_upload_replaces_no_file_and_not_the_labs_table(folder):
    (folder / "fruit.csv").write_bytes(b"the student's notes")
    upload = choose(lk.upload(QUICK), "fruit.csv", FRUIT)
    assert upload.data.name == "fruit (2).csv"
    assert choose(upload, "fruit.csv", FRUIT).data.name == "fruit (2).csv"
    assert (folder / "fruit.csv").read_bytes() == b"the student's notes"
    choose(upload, "table1.txt", FRUIT)
    assert len(lk.load("table1")) == 30


def test_names_in_a_file_stay_text(folder):
    upload = choose(lk.upload(QUICK), "a&b.csv", FRUIT.replace("苹果", "<b>$\\x$</b>"))
    assert "<b>" not in upload.report.value and "a&amp;b.csv" in upload.report.value
    assert network(upload) == "2-8-2" and not upload.panel.error


@pytest.mark.slow
def test_a_lost_file_or_a_damaged_note_of_it_leaves_a_working_panel(folder):
    choose(lk.upload(QUICK), "fruit.csv", FRUIT)
    (folder / "fruit.csv").unlink()
    upload = lk.upload(QUICK)
    assert "fruit.csv" in upload.report.value and network(upload) == "4-8-3"
    for damage in b"{", b"[]", b'{"own-data": 3}':
        CHOICES.write_bytes(damage)
        assert network(lk.upload(QUICK)) == "4-8-3"


def test_a_table_is_used_even_if_it_cannot_be_kept(folder):
    CHOICES.mkdir(parents=True)
    upload = choose(lk.upload(QUICK), "fruit.csv", FRUIT)
    assert text("upload.not_saved", reason="") in upload.report.value
    assert network(upload) == "2-8-2"


@pytest.mark.slow
@pytest.mark.skipif(not CHROMIUM, reason="This test needs chromium on the PATH")
def test_in_jupyterlab_a_record_on_an_uploaded_file_survives_a_restart(tmp_path):
    folder = tmp_path / "张 三"
    init(folder, "en")
    path = folder / "07_generalisation.ipynb"
    notebook = build.notebook(build.LESSONS / "07_generalisation.md", "en")
    kept = {"07-setup", "07-upload", "07-own-panel", "07-classify-new"}
    notebook.cells = [cell for cell in notebook.cells if cell.id in kept]
    nbformat.write(notebook, path)
    (tmp_path / "batches.csv").write_text(BATCHES, encoding="utf-8")
    (tmp_path / "水果 (新).csv").write_text(FRUIT, encoding="gbk")
    (tmp_path / "trials.csv").write_text(TRIALS, encoding="utf-8")
    (tmp_path / "women.txt").write_bytes(b"160 50.5\n162 52")
    (tmp_path / "men.txt").write_bytes(b"175 70\n180 80.5")
    (tmp_path / "large.mat").write_bytes(bytes(11 * 2**20))  # Jupyter's own limit is 10 MiB

    with chromium() as browser, Lab(browser, folder) as lab:

        def pick(file):
            label = re.compile("Choose a(nother)? file")
            with lab.page.expect_file_chooser() as chooser:
                lab.cell("07-upload").get_by_role("button", name=label).click()
            chooser.value.set_files(file)
            return expect(lab.cell("07-upload"))

        lab.open(path.name)
        lab.run_all()
        expect(lab.cell("07-classify-new")).to_contain_text("['setosa']")
        pick(tmp_path / "large.mat").to_contain_text(saying("reader.matlab"))
        pick(INPUTS / "typo.csv").to_contain_text(saying("reader.not_a_number"))
        pick(tmp_path / "batches.csv").to_contain_text(saying("reader.ambiguous"))
        menu = lab.cell("07-upload").get_by_role("combobox").first
        menu.select_option(label=text("upload.label", columns="grade"))
        expect(lab.cell("07-upload")).to_contain_text(text("upload.saved", file="batches.csv"))
        pick(tmp_path / "trials.csv").to_contain_text(saying("reader.numbering"))
        menu.select_option(label=text("upload.features", count=2, columns="size, weight"))
        expect(lab.cell("07-upload")).to_contain_text(text("upload.saved", file="trials.csv"))
        lab.cell("07-upload").get_by_role("listbox").select_option(["trial", "size"])
        expect(lab.cell("07-upload")).to_contain_text(
            re.compile(rf"{text('reader.dropped')}\s*weight")
        )
        pick(INPUTS / "several-gaps.csv").to_contain_text(saying("reader.gaps", count=4, n=12))
        menu.select_option(label=text("upload.skip_gaps"))
        expect(lab.cell("07-upload")).to_contain_text("4 (line 2, 5, 8, 12)")
        pick(INPUTS / "values-to-fit.csv").to_contain_text(saying("reader.no_class_column"))
        menu.select_option(label=text("upload.fit", columns="freight"))
        status = lab.cell("07-upload").locator(".labkit-status")
        expect(status).not_to_contain_text("samples")  # as it did of the classes in the last file
        expect(status).to_contain_text(saying("diagnosis.reached"))
        pick([tmp_path / "women.txt", tmp_path / "men.txt"]).to_contain_text("men (samples: 2)")
        pick(INPUTS / "classes-side-by-side.xlsx").to_contain_text(text("reader.side_by_side"))
        pick(tmp_path / "水果 (新).csv").to_contain_text(text("upload.saved", file="水果 (新).csv"))
        expect(status).to_contain_text(text("diagnosis.all_right", n=12))
        lab.cell("07-upload").get_by_role("button", name="Record", exact=True).click()
        expect(lab.cell("07-upload")).to_contain_text(text("panel.recorded", number=1))

        lab.restart()
        lab.run_all()
        expect(lab.cell("07-classify-new")).to_contain_text(re.compile("苹果|香蕉"))
        expect(lab.cell("07-upload").locator(".labkit-shelf")).to_contain_text("2-8-2")
        lab.save()
        until(lambda: lk.records(path), "the record in the saved notebook")
        alone = tmp_path / path.name
        alone.write_text(json.dumps(read_notebook(path)), encoding="utf-8")

    (record,) = lk.records(alone)
    assert record.runs[0]["data"] == lk.load(tmp_path / "水果 (新).csv").digest
    assert f"data-{record.runs[0]['data']}" in alone.read_text(encoding="utf-8")


def test_a_test_panel_follows_the_upload_and_records_nothing_of_an_older_table(folder):
    upload = lk.upload(QUICK)
    tested = lk.demo("holdout", name="own-test", data=upload)
    choose(upload, "fruit.csv", FRUIT)
    assert upload.button.tooltip == text("upload.choose_another")
    tested.record()
    (record,) = session.logbook().records("own-test")
    assert record.shown["Data"] == "fruit.csv (12)"

    upload.menu.value = next(option for _, option in upload.menu.options if "fit" in option)
    assert not upload.data.classes
    tested.record()
    assert session.logbook().records("own-test") == [record]
    assert text("panel.unusable", reason="").strip() in tested.veil.value
