"""`labkit mark` as a teacher uses it: its own process, and real keys in Chromium."""

import re
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack

import pytest
from browser import CHROMIUM, chromium
from playwright.sync_api import expect
from wording import saying

from labkit.messages import text

Q = "08-error-and-rate"
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not CHROMIUM, reason="Chromium is missing")]


@pytest.fixture
def start(office, signed):
    """Starts the server, on a class of three of whom the last has a mistyped number."""
    script = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'> Steps."
    for k, name in enumerate(["Student A", "李四", "王五"], 1):
        work = signed(name, "0009" if k == 3 else f"000{k}")
        next(cell for cell in work["cells"] if cell["id"] == f"{Q}-answer")["source"] = script
        office.put(f"000{k}.ipynb", work)
    office.grade()

    def server():
        command = [sys.executable, "-m", "labkit", "mark", office.out, "--no-browser"]
        process = running.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
        running.callback(process.kill)
        return process, re.search(rb"http://127\.0\.0\.1:\S+", process.stdout.readline())[
            0
        ].decode()

    with ExitStack() as running:
        yield server


def press(page, *keys):
    """With no pause, so that most come before the page that they are for."""
    for key in keys:
        page.keyboard.press(key)


def shows(page, who, mark):
    expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
    expect(page.locator("#reading h2")).to_contain_text(who)
    expect(page.locator("output")).to_have_text(mark)


def test_a_class_is_marked_by_keys_and_nothing_is_lost(office, start):
    server, address = start()
    for method in ("GET", "POST"):
        wrong = urllib.request.Request(
            re.sub("[^/]+/class", "x/class", address), b"{}", method=method
        )
        with pytest.raises(urllib.error.HTTPError, match="403"):
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(wrong)

    with chromium() as browser:
        page, requests = browser.new_page(), []
        asked = []
        page.on("dialog", lambda dialog: asked.append(dialog.message) or dialog.accept())
        page.on("request", lambda request: requests.append(request.url))
        page.goto(address)
        press(page, "Enter", "1", "2")
        shows(page, "Student A", "7")
        press(page, "Enter", "a", "c", *"No a 1", "Enter", "d", *"85", "Enter")
        expect(page.locator("#message")).to_contain_text(saying("marking.bad_number", typed=85))
        shows(page, "王五", "–")
        press(page, "d", *"6.5", "Escape", "ArrowLeft")
        shows(page, "李四", "10")
        expect(page.locator("textarea")).to_have_value("No a 1")
        press(page, "z")
        shows(page, "王五", "–")

        press(page, "2", "g")
        page.get_by_label("Points").nth(1).fill("1")
        page.get_by_label("A new item").nth(3).fill("Label the axes")
        # The browser gives the page no keys while its question is open.
        with page.expect_request(lambda request: '"sure"' in (request.post_data or "")):
            page.get_by_role("link", name="Done").click()
        press(page, "q", "n")
        shows(page, "Student 3", "1")
        expect(page.get_by_role("button", pressed=True)).to_have_count(2)
        assert asked == [text("marking.moves_marks", count=3)]

        other = browser.new_page()
        other.goto(page.url)
        press(other, "1")
        shows(other, "Student 3", "5")
        server.kill()
        server.wait()
        press(page, "3")
        expect(page.locator("#message")).to_contain_text(text("marking.offline"))
        assert start()[1] == address
        shows(page, "Student 3", "8")

        page.get_by_role("link", name="To settle").first.click()
        page.get_by_label(text("marking.give_to")).fill("0004")
        press(page, "Enter")
        expect(page.get_by_role("heading", name="0004 王五")).to_be_visible()
        assert asked[1] == text("marking.new_student", typed="0004")
        for left in (2, 1, 0):
            page.get_by_role("button", name=text("marking.looked")).first.dblclick()
            expect(page.get_by_role("button", name=text("marking.looked"))).to_have_count(left)
        expect(page.get_by_text(text("marking.settled"))).to_be_visible()
        assert {n: row[Q] for n, row in office.rows().items()} == {"0001": 5, "0002": 8, "0004": 8}

        office.mark("0002", 9)
        press(page, "l")
        page.get_by_role("button", name=text("marking.import")).click()
        expect(page.locator(".report")).to_contain_text("0002 李四 · Question 1: 8 [1+2+3] → 9")
        page.get_by_role("table").get_by_role("link", name="0002 李四").click()
        page.get_by_label("Comment on the cover").press_sequentially("很好")
        page.get_by_label("Penalty", exact=True).fill("2")
        press(page, "Enter")
        expect(page.locator("output")).to_have_text("35.7")
        press(page, "l")
        page.get_by_role("button", name=text("marking.release")).click()
        expect(page.locator(".report")).to_contain_text(saying("marking.pdfs", ready=1))
        pdf = page.get_by_role("link", name="ready").evaluate("link => link.href")
        assert page.request.get(pdf).body().startswith(b"%PDF")
        assert page.evaluate("window.ran") is None
    assert all(url.startswith((address.removesuffix("class"), "data:")) for url in requests)
    assert office.released() == ["0002-李四.pdf"] and office.rows()["0002"]["Comment"] == "很好"


def test_one_class_is_marked_and_an_absent_student_is_added(office, start):
    roster = office.inbox.with_name("roster.csv")
    roster.write_text("学号,姓名,班级\n0001,Student A,一班\n0002,李四,二班", encoding="utf-8")
    office.grade(roster=roster)
    with chromium() as browser:
        page = browser.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(start()[1])
        page.get_by_label(text("marking.add")).fill("0007 Student D")
        press(page, "Enter")
        page.get_by_role("link", name="0007 Student D").click()
        page.get_by_label("Total before penalty").fill("0")
        press(page, "Enter")
        expect(page.locator("output")).to_have_text("0")
        press(page, "l", "Enter")
        shows(page, "Student A", "–")
        page.get_by_label("Class", exact=True).select_option("二班")
        shows(page, "李四", "–")
        press(page, "a", "l")
        page.get_by_role("button", name=text("marking.zero_blanks")).click()
        expect(
            page.get_by_role("heading", name=text("marking.progress", done=7, count=8))
        ).to_be_visible()
    assert office.page().value("0001", "q:08-unseen") is None


def test_a_hurried_teacher_in_a_low_window(start):
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 640})
        answers = [False, True]
        page.on("dialog", lambda dialog: dialog.accept() if answers.pop(0) else dialog.dismiss())
        page.goto(start()[1])
        press(page, "Enter", "1", "0")
        shows(page, "Student A", "10")
        expect(page.get_by_role("button", pressed=True)).to_have_count(0)
        expect(page.get_by_text("Whole report")).to_be_in_viewport(ratio=1)
        expect(page.get_by_text("Scroll")).to_be_in_viewport(ratio=1)

        press(page, "8")
        expect(page.locator("#message")).to_have_text(text("marking.no_item"))
        press(page, "d", *"85", "Enter")
        expect(page.locator("#message")).to_have_text(saying("marking.bad_number"))
        press(page, "ArrowRight", "a")
        shows(page, "李四", "10")
        expect(page.locator("#message")).to_be_hidden()

        press(page, "g", "4")  # which replaces the first item's points, as in any field tabbed to
        expect(page.get_by_label("Points").first).to_have_value("4")
        words = page.get_by_label("A new item")
        first = words.first.input_value()
        press(page, "Tab", "Tab", "Tab", "1", "Tab", "Control+a", *"Second", "Tab", "Tab", "Tab")
        press(page, "Tab", "Space", "Shift+Tab", "Enter")  # the first time, the teacher declines
        expect(page.locator("body")).not_to_have_attribute("aria-busy", "true")
        assert [words.nth(k).input_value() for k in (0, 1)] == [first, "Second"]
        expect(page.get_by_role("link", name="Done")).to_be_in_viewport(ratio=1)
        press(page, "Enter")
        shows(page, "李四", "5")
        expect(page.locator(".items button")).to_have_count(2)

        press(page, "l", "/")
        expect(page.get_by_label("Search")).to_be_focused()
        page.keyboard.type("000")
        page.get_by_role("table").get_by_role("link", name="Q1").click()
        expect(page.locator("[data-row]").first).to_contain_text("王五")
        page.get_by_label("Search").fill("李")
        expect(page.locator("[data-row]:visible")).to_have_count(1)


def test_an_open_page_shows_the_work_that_a_later_grade_has_found(office, signed, start):
    _, address = start()
    with chromium() as browser:
        page = browser.new_page()
        page.goto(address)
        office.put("0004.ipynb", signed("Student D", "0004"))
        office.grade()
        page.reload()
        expect(page.get_by_role("table").get_by_role("link", name="0004 Student D")).to_be_visible()


def test_the_command_says_where_it_kept_an_edited_gradebook(office, start):
    office.mark("0001", 8)
    server, _ = start()
    server.kill()
    [kept] = office.out.glob("backups/*.xlsx")
    assert kept.name.encode() in server.stdout.read()
