"""The record is the screen: real mouse and key events, in one JupyterLab."""

import pytest
from browser import Lab, expect
from desk import Desk

import labkit as lk

CELLS = {
    "steps": 'lk.demo("perceptron_steps")',
    "guess": 'lk.demo("bowl", predict=lk.Prediction("Will it settle?", eta=1.5))',
    "upload": "lk.upload(lk.Settings(max_epochs=5))",
}


@pytest.fixture(scope="module")
def desk(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("work")) as lab:
        desk = Desk(lab, "work.ipynb", **CELLS)
        desk.open(run=False, device_scale_factor=1.25)
        lab.page.get_by_role("button", name="Run the notebook").dblclick()
        expect(lab.cell("08-checklist")).to_contain_text("Hand in")
        yield desk
        assert not lab.outside and "labkit could not" not in lab.log()


def test_typed_numbers_are_recorded_exactly_with_or_without_enter(desk):
    desk.lab.type_number(desk.panel, "init", "-0.25, 12")
    desk.lab.type_number(desk.panel, "max_epochs", "137\n")
    desk.lab.type_number(desk.panel, "eta", "0.37")
    settings = desk.recorded(lambda: desk.press("Record")).settings
    assert (settings.eta, settings.max_epochs, settings.init) == (0.37, 137, (-0.25, 12))
    desk.lab.type_number(desk.panel, "eta", "5")
    desk.press("Reset")
    expect(desk.number("eta")).to_have_value("0.1")


def test_an_illegal_number_is_named_and_nothing_is_recorded(desk):
    before = desk.saved()
    desk.lab.type_number(desk.panel, "alpha", "1.2")
    desk.press("Record")
    expect(desk.panel).to_contain_text("Nothing was recorded. alpha is 1.2")
    desk.press("Reset")
    expect(desk.number("alpha")).to_have_value("0.9")
    desk.has(*before)


def test_a_click_does_not_overtake_a_drag_though_the_kernel_lags(desk):
    def drag_and_record_twice():
        for by in (-30, -30):
            desk.lab.drag(desk.panel, "alpha", by)
            handle = desk.panel.locator(".labkit-knob-alpha [role=slider]")
            shown.append(float(handle.get_attribute("aria-valuenow")) / 100)
            desk.press("Record")

    shown, before = [], len(desk.saved())
    with desk.lab.lagging():
        drag_and_record_twice()
    desk.lab.until(lambda: len(desk.saved()) == before + 2)
    assert [record.settings.alpha for record in lk.records(desk.path)[-2:]] == shown
    assert 0.9 > shown[0] > shown[1]


def test_a_prediction_is_kept_whole_though_the_kernel_lags(desk):
    bar = desk.lab.cell("guess").locator(".labkit-prediction")
    bar.locator("input").click()
    with desk.lab.lagging():
        desk.lab.page.keyboard.type("after a few swings")
        desk.press("Try it", "guess")
    expect(bar.locator("input")).to_be_hidden()
    expect(bar).to_contain_text("after a few swings")


def test_a_double_click_acts_once_and_undo_goes_back_step_by_step(desk):
    for _ in range(3):
        desk.recorded(lambda: desk.button("Record").dblclick())
    numbers = desk.saved()
    desk.shows(*numbers)  # a save can take the last record from the journal before it is shown
    for left in (-1, -2):
        desk.button("Remove").dblclick()
        desk.has(*numbers[:left])
    for left in (-1, None):
        desk.button("Put back").dblclick()
        desk.has(*numbers[:left])
    expect(desk.panel.locator("button:visible", has_text="Put back")).to_have_count(0)


def test_a_double_click_on_an_answer_types_over_its_placeholder_and_is_soon_saved(desk):
    cells = desk.lab.notebook("return nb.model.cells.length")
    desk.write("dd x 1 m")  # each of these is a shortcut that deletes or converts a cell
    desk.lab.until(lambda: desk.saved_answer() == "dd x 1 m")
    desk.lab.cell(desk.slot).locator(".jp-MarkdownOutput").click()
    desk.lab.page.keyboard.type(" more")
    desk.lab.until(lambda: desk.saved_answer() == "dd x 1 m more")
    assert desk.lab.notebook("return nb.model.cells.length") == cells


def test_record_during_play_keeps_the_step_on_screen(desk):
    cell = desk.lab.cell("steps")
    step, words = cell.locator(".labkit-knob-step input"), cell.locator(".labkit-status")
    first = words.inner_text()
    cell.get_by_role("button", name="Forward").click()
    expect(step).to_have_value("1")
    desk.lab.until(lambda: words.inner_text() != first)
    cell.get_by_role("button", name="Back").click()
    desk.lab.until(lambda: words.inner_text() == first)

    record = cell.get_by_role("button", name="Record", exact=True)
    record.evaluate(
        """button => button.addEventListener('click', () => window.stepAtClick =
            button.closest('.labkit-panel').querySelector('.labkit-knob-step input').value)"""
    )
    cell.locator(".widget-play button").first.click()
    desk.lab.until(lambda: int(step.input_value()) >= 2)
    kept = desk.recorded(record.click, "perceptron_steps").values["step"]
    assert kept == int(desk.lab.page.evaluate("stepAtClick"))
    desk.lab.page.wait_for_timeout(1500)  # two steps, had it played on
    expect(step).to_have_value(str(kept))


def test_a_file_over_the_limit_is_refused_in_the_page_and_the_button_lives_on(desk, tmp_path):
    cell, large, small = desk.lab.cell("upload"), tmp_path / "large.csv", tmp_path / "small.csv"
    with large.open("wb") as file:
        file.truncate(250_000_000)
    small.write_text("x,y,class\n1,2,a\n2,3,a\n5,1,b\n6,2,b\n", encoding="utf-8")
    for file, answer in (
        (large, "large.csv: that is over the limit of 50 MB"),
        (small, "small.csv"),
    ):
        with desk.lab.page.expect_file_chooser() as chooser:
            cell.locator(".widget-upload").click()
        chooser.value.set_files(file)
        expect(cell).to_contain_text(answer)
    expect(cell).not_to_contain_text("large.csv")


def test_nothing_is_packed_if_the_save_fails(desk):
    def refuse(route):
        if route.request.method == "PUT":
            return route.fulfill(status=500, json={"message": "the disk is full"})
        return route.continue_()

    desk.lab.page.route("**/api/contents/work.ipynb*", refuse)
    desk.press("Hand in", "08-checklist")
    expect(desk.lab.cell("08-checklist")).to_contain_text("could not be saved (the disk is full)")
    assert not list(desk.lab.folder.glob("*.zip"))
    desk.lab.page.unroute_all()
    desk.lab.page.locator(".jp-Dialog-footer button").click()
    _, words = desk.hand_in("0001-Student A.zip")
    assert "Student A" in words


def test_a_slider_is_long_enough_to_aim_with_and_record_is_on_the_same_screen(desk):
    track = desk.panel.locator(".labkit-knob-max_epochs .noUi-base").bounding_box()
    assert track["width"] > 180
    top = desk.panel.locator(".labkit-panel").bounding_box()["y"]
    record = desk.button("Record").bounding_box()
    assert record["y"] + record["height"] - top < 560
