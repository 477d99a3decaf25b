"""Two students on a real JupyterHub, from login through a correction to their marked PDFs."""

import json
import os
import shutil
import sys

import nbformat
import pytest
from browser import expect
from documents import shown, squeezed
from real_hub import Seat, public_python, real_hub

import labkit as lk
from labkit.cli import main
from labkit.handout.folder import init
from labkit.handout.packing import write_zip
from labkit.marking.grade import update
from labkit.marking.page.actions import act
from labkit.marking.page.cohort import Cohort
from labkit.marking.page.views import handle
from labkit.messages import set_language, text

pytestmark = pytest.mark.slow
REPORT = "08_lab_report.ipynb"
COVERS = [("学生甲", "2026001"), ("学生乙", "2026002")]
CORRECTION = "请用两句话作答。"
REQUIRED = """edition = {edition}
[weights]
experiments = 1
exercises = 0
answers = 1
[notebooks.08_lab_report]
eta = 1
"""


@pytest.fixture
def hub():
    is_root = sys.platform == "linux" and os.geteuid() == 0
    if not (is_root and public_python() and shutil.which("configurable-http-proxy")):
        pytest.skip("A real hub needs root, configurable-http-proxy and a Python that all may run")
    with real_hub("a", "b") as running:
        yield running


def short_course(folder):
    """The course in Chinese, with a report of one panel and one question. Returns the report."""
    init(folder, "zh")
    report = nbformat.read(folder / REPORT, 4)
    asked = [tagged(report, "question").id, tagged(report, "answer").id]
    wanted = ["08-setup", "08-samples", "08-base", "08-eta", *asked, "08-checklist"]
    title, *cells = report.cells
    by_id = {cell.id: cell for cell in cells}
    report.cells = [title, *(by_id[name] for name in wanted)]
    nbformat.write(report, folder / REPORT)
    required = REQUIRED.format(edition=report.metadata.labkit.edition)
    (folder / "required.toml").write_text(required, encoding="utf-8")
    return report


def tagged(notebook, tag):
    return next(cell for cell in notebook.cells if tag in cell.metadata.get("tags", []))


def press(cell, key):
    cell.get_by_role("button", name=text(key), exact=True).click()


def open_report(seat):
    seat.ready()
    seat.page.locator(".jp-RenderedMarkdown a[href*='08_lab']:visible").first.click()
    seat.page.wait_for_function("jupyterapp.shell.currentWidget.title.label.startsWith('08')")
    seat.ready()


def run_report(seat):
    seat.page.get_by_role("button", name=text("page.run")).click()

    def has_button():  # the cell leaves the screen as the outputs above it grow
        return seat.cell("08-checklist").get_by_role("button", name=text("handin.hand_in")).count()

    seat.until(has_button, "the checklist")


def begin(seat, report, name, number):
    """Sign the report, make a record and give an answer."""
    open_report(seat)
    cover = tagged(report, "setup").source.replace('name=""', f'name="{name}"')
    seat.cell("08-setup").locator(".cm-line").first.click()
    seat.page.keyboard.press("Control+a")
    seat.page.keyboard.insert_text(cover.replace('number=""', f'number="{number}"'))
    run_report(seat)
    press(panel := seat.cell("08-eta"), "panel.record")
    expect(panel).to_contain_text(text("panel.recorded", number=1))
    answer = seat.cell(tagged(report, "answer").id)
    answer.locator(".jp-MarkdownOutput").click()
    expect(answer.locator(".cm-content")).to_be_focused()
    seat.page.keyboard.insert_text(f"answer-of-{number}")
    seat.save()


def read_news(seat):
    notice = seat.page.locator(".labkit-notice")
    for words in text("hub.updated"), REPORT, "before-update":
        expect(notice).to_contain_text(words)
    press(notice, "hub.ok")
    assert CORRECTION in (seat.folder / REPORT).read_text(encoding="utf-8")
    assert CORRECTION not in (seat.folder / "before-update" / REPORT).read_text(encoding="utf-8")
    assert len(lk.records(seat.folder / REPORT)) == 1


def test_a_class_goes_from_login_to_marked_pdfs(browser, hub, tmp_path, capsys):
    set_language("zh")
    course, marks = tmp_path / "course", tmp_path / "marks"
    report = short_course(course)
    write_zip(course, hub.course, run=False)
    seats = first, second = [Seat(browser, hub, user) for user in hub.passwords]

    first.log_in("not the password")
    expect(first.page.locator(".login_error")).to_be_visible()
    for seat in seats:
        seat.log_in()
    for seat, cover in zip(seats, COVERS, strict=True):
        seat.ready()
        assert seat.notebook("return nb.context.path") == "00_welcome.ipynb"
        expect(seat.page.locator(".lm-MenuBar-itemLabel").first).to_have_text("文件")
        config = json.loads(seat.page.locator("#jupyter-config-data").text_content())
        assert "comm_msg" in config["untracked_message_types"] and not config["terminalsAvailable"]
        begin(seat, report, *cover)
        expect(seat.page.locator(".jp-toast-message, .jp-Dialog, .labkit-notice")).to_have_count(0)

    tagged(report, "question").source += CORRECTION
    nbformat.write(report, course / REPORT)
    write_zip(course, hub.course, run=False)
    refused = hub.labkit(first.user, "update", first.folder, "--course", hub.course)
    assert text("cli.close_first", path=first.folder) in refused.stderr
    assert main(["update", str(first.folder), "--course", str(hub.course)]) == 1
    assert f"sudo -u {first.user}" in capsys.readouterr().err

    # One student's server starts again. The other's runs on, so their page makes an offer.
    first.restart_server()
    second.page.reload()
    press(second.page.locator(".labkit-notice"), "hub.update_now")
    for seat in seats:
        read_news(seat)
    open_report(first)
    for seat, (name, number) in zip(seats, COVERS, strict=True):
        seat.ready()
        expect(seat.cell(tagged(report, "question").id)).to_contain_text(CORRECTION)
        run_report(seat)
        press(checklist := seat.cell("08-checklist"), "handin.hand_in")
        expect(checklist).to_contain_text(f"{number}-{name}.zip")
        assert {path.owner() for path in seat.folder.rglob("[!.]*")} == {seat.user}
        assert not seat.outside
        seat.context.close()

    assert main(["grade", str(hub.homes), "-o", str(marks), "--course", str(course)]) == 0
    cohort = Cohort(marks, state := update(marks))
    assert state.problems == []
    assert [student.works["08_lab_report"].path for student in state.students] == [
        f"{seat.user}/labkit-work/{number}-{name}.zip/{REPORT}"
        for seat, (name, number) in zip(seats, COVERS, strict=True)
    ]
    for student in cohort.queue:
        for column in cohort.course.questions:
            form = {"do": "direct", "who": handle(student), "column": column, "value": "1"}
            act(cohort, form | {"place": "here", "request": json.dumps(form)})
    assert main(["grade", "-o", str(marks)]) == 0
    marked = sorted((marks / "marked").iterdir())
    for path, (name, number) in zip(marked, COVERS, strict=True):
        words = shown(path.read_bytes(), "pdf")
        assert all(squeezed(each) in words for each in (name, f"answer-of-{number}", CORRECTION))
