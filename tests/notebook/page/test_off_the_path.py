"""A hurried student in the browser: typing slips, two tabs, uploads and a blank cover."""

import nbformat
import pytest
from browser import Lab, expect
from desk import REPORT, SETUP, Desk
from releases import unpack, unpacked
from wording import saying

import labkit as lk
from labkit.handout.folder import init
from labkit.messages import text
from labkit.reading.work import read_work
from labkit.storage.student import seed_of
from lessons import build

pytestmark = pytest.mark.slow
SCROLLER = ".jp-NotebookPanel:visible .jp-WindowedPanel-outer"


@pytest.fixture(scope="module")
def running(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("work"), "en") as lab:
        yield lab


@pytest.fixture
def lab(running, request):
    yield running
    running.page.screenshot(path=running.folder / f"{request.node.originalname[5:25]}.png")
    running.notebook("await jupyterapp.serviceManager.sessions.shutdownAll()")
    assert "labkit could not" not in running.log()
    assert not [error for error in running.errors if "/labkit/static/" in error]


def retype(lab, cell, source):
    lab.cell(cell).locator(".cm-line").first.click()
    lab.page.keyboard.press("Control+a")
    lab.page.keyboard.insert_text(source)


def run(lab):
    lab.page.get_by_role("button", name=text("page.run")).click()


def scrolled(page):
    return page.locator(SCROLLER).evaluate("node => node.scrollTop")


def test_run_goes_to_an_error_or_stays_and_the_panels_follow_cover_and_code(lab):
    init(lab.folder / "run", "en")
    page = lab.open(f"run/{REPORT}")
    cover = "import numpy as np\n" + SETUP
    retype(lab, "08-setup", cover.format("Student A", "").replace(", number", "，number"))
    lab.cell("08-tasks")
    run(lab)
    expect(
        page.get_by_text(text("checks.full_width", line=3, sign="，", plain=","))
    ).to_be_in_viewport()

    retype(lab, "08-setup", cover.format("Student A", ""))
    top = scrolled(page)
    run(lab)
    expect(page.get_by_role("button", name="Hand in", include_hidden=True)).to_have_count(1)
    lab.ready()
    assert abs(scrolled(page) - top) < 50

    lab.cell("08-eta").get_by_role("button", name="Record", exact=True).click()
    lab.cell("08-eta").get_by_text(text("panel.to_cover")).click()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("lk.setup")
    retype(lab, "08-setup", cover.format("Student A", "0001"))
    lab.cell("08-eta").get_by_role("button", name="Record", exact=True).click()
    lab.until(lambda: lk.records(lab.folder / "run" / REPORT))
    (record,) = lk.records(lab.folder / "run" / REPORT)
    assert (record.student, record.settings.seed) == ("0001", seed_of("0001"))

    expect(lab.cell("08-own-network")).to_contain_text(saying("report.unwritten"))
    for cell in build.notebook(build.LESSONS / "08_lab_report.md", "en", solved=True).cells:
        if "exercise" in cell.metadata.get("tags", []):
            retype(lab, cell.id, cell.source)
            page.keyboard.press("Control+Enter")
            expect(lab.cell(cell.id)).to_contain_text(saying("checks.passed"))
    expect(lab.cell("08-own-network")).to_contain_text(saying("report.agrees"))

    retype(lab, "08-forward_pass", "def forward_pass(x, weights):\n    return 0\n")
    expect(lab.cell("08-forward_pass")).to_contain_text(text("checks.stale", name="forward_pass"))
    expect(lab.cell("08-train")).to_contain_text(text("checks.stale", name="train"))
    checklist = lab.cell("08-checklist")
    checklist.get_by_role("button", name="Check", exact=True).click()
    checklist.get_by_text(text("requirements.exercise_failed", name="forward_pass")).first.click()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text("✗")
    expect(page.locator(".jp-Cell.jp-mod-active")).not_to_contain_text("✓")
    lab.cell("08-checklist")


def test_the_notice_links_to_the_pdf_and_the_zip_and_goes_when_an_answer_changes(lab):
    desk = Desk(lab, "links 作业/report.ipynb")
    desk.open()
    desk.record(1)
    desk.hand_in("0001-Student A.zip")
    links = lab.cell("08-checklist").locator(".labkit-files a")
    with lab.page.expect_download() as download:
        links.last.click()
    assert (
        download.value.path().read_bytes() == desk.path.with_name("0001-Student A.zip").read_bytes()
    )
    start = "async a => (await (await fetch(a.href)).text()).slice(0, 4)"
    assert links.first.evaluate(start) == "%PDF"
    lab.page.screenshot(path=lab.folder / "notice.png")
    desk.write("One more thought.")
    expect(lab.cell("08-checklist")).to_contain_text(text("handin.outdated"))
    expect(links).to_have_count(0)


def test_a_save_in_one_tab_leaves_the_other_in_place_and_overwrite_keeps_a_copy(lab):
    filler = {f"filler{n}": "\n" * 20 + "pass" for n in range(8)}
    desk = Desk(lab, "tabs/report.ipynb", **filler)
    desk.open()
    lab.save()
    first = lab.page
    before = lab.cell("filler5").bounding_box()["y"]
    desk.open(run=False, beside=True)
    second = lab.page
    desk.write("One.")
    lab.until(lambda: desk.saved_answer() == "One.")
    lab.page = first
    first.bring_to_front()
    lab.wait_to_follow()
    where = """const cell = nb.content.widgets.find(cell => cell.model.id === 'filler5');
        return cell.node.getBoundingClientRect().y"""
    lab.until(lambda: abs(lab.notebook(where) - before) < 5, "the same place")

    held = []
    first.route("**/api/contents/**.ipynb*", lambda route: held.append(route))
    desk.write(" First tab.")
    lab.page = second
    desk.write(" Second tab.")
    lab.until(lambda: desk.saved_answer() == "One. Second tab.")
    lab.page = first
    for route in held:
        route.continue_()
    first.unroute("**/api/contents/**.ipynb*")
    first.get_by_role("button", name="Overwrite").click()
    expect(first.locator("body")).to_contain_text(text("page.displaced_kept")[:40])
    assert desk.saved_answer() == "One. First tab."
    (copy,) = desk.path.parent.glob("*replaced*.ipynb")
    assert "One. Second tab." in copy.read_text(encoding="utf-8")


def test_a_large_report_uploaded_over_the_open_one_stays_as_it_is(lab):
    desk = Desk(lab, REPORT, number="00123")
    desk.open()
    desk.record(1)
    desk.has(1)
    upload = unpacked("student-0.2.0") / REPORT
    assert upload.stat().st_size > 2 * 1024**2  # JupyterLab sends a megabyte at a time
    with lab.page.expect_file_chooser() as chooser:
        lab.page.get_by_title("Upload Files").first.click()
    chooser.value.set_files(upload)
    lab.page.get_by_role("button", name="Overwrite").click()
    lab.until(lambda: desk.path.read_bytes() == upload.read_bytes())
    lab.wait_to_follow()
    desk.shows(1, 2, 3)
    expect(lab.page.locator(".jp-Dialog")).to_have_count(0)
    run(lab)
    desk.panel.get_by_role("button", name="加入本文件").click()
    desk.shows("1a", 2, 3, "1b")


def test_the_bar_fills_in_a_blank_cover_only_when_asked(lab):
    Desk(lab, "cover/mine.ipynb", name="张三", number="0007")
    init(lab.folder / "cover", "en")
    lesson = lab.folder / "cover" / "01_neuron.ipynb"
    page = lab.open("cover/01_neuron.ipynb")
    use_cover = page.get_by_role("button", name=text("page.use_cover", label="张三 0007"))
    expect(use_cover).to_be_visible()
    lab.save()
    assert read_work(lesson).student.label == ""
    page.screenshot(path=lab.folder / "bar.png")
    use_cover.click()
    expect(page.locator(".jp-Cell.jp-mod-active")).to_contain_text('number="0007"')
    lab.until(lambda: read_work(lesson).student.label == "张三 0007")


def test_save_as_after_clear_all_outputs_takes_the_records_along(lab):
    desk = Desk(lab, "cleared/report.ipynb")
    desk.open()
    desk.record(1)
    desk.has(1)
    lab.command("notebook:clear-all-cell-outputs")
    lab.notebook("jupyterapp.commands.execute('docmanager:save-as')")
    lab.page.locator(".jp-Dialog input").fill("cleared/copy.ipynb")
    lab.page.keyboard.press("Enter")
    lab.until(desk.path.with_name("copy.ipynb").exists)
    assert len(lk.records(desk.path.with_name("copy.ipynb"))) == len(desk.saved()) == 1
    lab.ready()


def test_a_folder_of_the_second_release_opens_with_its_ticks_and_offers_its_journal(lab):
    path = unpack("student-0.2.0", lab.folder / "old") / REPORT
    before = lk.records(path)
    page = lab.open(f"old/{REPORT}")
    lab.command("notebook:clear-all-cell-outputs")
    lab.save()
    assert [each.status for each in read_work(path).exercises] == ["passed"] * 7
    page.locator(".labkit-offer button").click()
    # The cell leaves the screen as the outputs above it grow, so each look brings it back.
    lab.until(
        lambda: "各项内容都已完成" in lab.cell("08-checklist").text_content(), "the checklist"
    )
    assert lk.records(path) == before
    page.screenshot(path=lab.folder / "offer.png")
    lab.cell("08-eta").get_by_role("button", name="加入本文件").click()
    lab.until(lambda: len(lk.records(path)) == len(before) + 1)
    nbformat.validate(nbformat.read(path, 4))
