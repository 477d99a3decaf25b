"""Ways to lose a record or an answer that the random walk does not try."""

import nbformat
import pytest
from browser import Lab, expect
from desk import PANEL, SETUP, Desk
from nbformat.v4 import new_code_cell, new_notebook

import labkit as lk
from labkit.messages import text
from labkit.notebook.page.widgets import DOUBLE_CLICK
from labkit.storage.saved_outputs import logbook_of

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("work"), "en") as running:
        yield running
        assert not running.outside


@pytest.fixture
def desk(lab, request):
    desk = Desk(lab, f"{request.node.originalname[5:25]}/report.ipynb")
    desk.open()
    desk.record(1)
    desk.has(1)
    yield desk
    lab.notebook("await jupyterapp.serviceManager.sessions.shutdownAll()")
    assert "labkit could not" not in lab.log() and "Pre-save hook" not in lab.log()


def test_killing_the_server_right_after_record_loses_nothing(desk):
    desk.hold_back_saves()
    desk.record(2)
    desk.lab.kill()
    assert desk.saved() == [1]
    desk.lab.start()
    desk.open(run=False)
    assert desk.saved() == [1, 2]  # with no save
    desk.shows(1, 2)


def test_slow_saves_reruns_clearing_and_a_new_number_lose_nothing(desk):
    held = []
    desk.lab.page.route("**/api/contents/**.ipynb*", lambda route: held.append(route), times=1)
    desk.record(2)
    desk.lab.until(lambda: held, "the save")
    desk.record(3)
    desk.lab.page.keyboard.press("Control+s")
    held[0].continue_()
    desk.lab.until(lambda: desk.saved() == [1, 2, 3])

    alpha = desk.number("alpha").input_value()
    desk.lab.command("notebook:clear-all-cell-outputs")
    desk.lab.save()
    assert desk.saved() == [1, 2, 3]
    desk.retype("08-setup", SETUP.format("Student A", "0002"))
    desk.run()
    expect(desk.number("alpha")).to_have_value(alpha)
    desk.retype("08-eta", PANEL.replace("200", "300"))
    desk.lab.page.keyboard.press("Control+Enter")
    expect(desk.number("max_epochs")).to_have_value("300")
    desk.lab.reload()
    desk.record(4)
    desk.has(1, 2, 3, 4)
    first, *_, last = (record.settings.seed for record in lk.records(desk.path))
    assert first != last == int(desk.number("seed").input_value())

    desk.lab.kill_kernels()
    expect(desk.panel).to_contain_text(text("page.wake"))
    desk.shows(1, 2, 3, 4)


def test_an_idle_tab_never_saves_and_follows_the_other(desk):
    idle, saves = desk.lab.page, []
    idle.on("request", lambda r: r.method == "PUT" and "/contents/" in r.url and saves.append(r))
    desk.open(run=False, beside=True)
    desk.write("Typed in the second tab.")
    for number in (2, 3, 4):
        desk.record(number)
    desk.has(1, 2, 3, 4)
    desk.lab.page = idle
    desk.lab.wait_to_follow()
    expect(idle.locator(".jp-Notebook")).to_contain_text("Typed in the second tab.")
    desk.is_live()
    desk.shows(1, 2, 3, 4)
    assert not saves


def test_other_notebooks_are_saved_as_they_are(lab):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    plain = new_notebook(cells=[new_code_cell("1 + 1", id="sum")], metadata=kernel)
    nbformat.write(plain, lab.folder / "plain.ipynb")
    lab.open("plain.ipynb")
    lab.run_all()
    lab.save()
    (cell,) = nbformat.read(lab.folder / "plain.ipynb", 4).cells
    assert [output.data for output in cell.outputs] == [{"text/plain": "2"}]
    assert not (lab.folder / ".labkit" / "plain.ipynb").exists()


def pause_between_clicks(lab):
    """Without the plugin, two presses of a button in quick succession are one double click."""
    lab.page.wait_for_timeout(DOUBLE_CLICK * 1000 + 100)


def test_with_the_plugin_off_two_clicks_are_two_records_though_the_kernel_lags(browser, tmp_path):
    with Lab(browser, tmp_path, plugin=False) as lab:
        desk = Desk(lab, "report.ipynb")
        desk.open()
        with lab.lagging():
            desk.press("Record")
            pause_between_clicks(lab)
            desk.press("Record")
        desk.has(1, 2)


def test_with_the_plugin_off_record_keeps_everything_and_hand_in_asks_for_ctrl_s(browser, tmp_path):
    with Lab(browser, tmp_path, plugin=False) as lab:
        desk = Desk(lab, "report.ipynb")
        desk.open()
        desk.number("eta").click(click_count=3)
        lab.page.keyboard.type("0.37")
        desk.button("Record").dblclick()
        kept = text("panel.recorded", number=1)
        expect(desk.panel).to_contain_text(f"{kept} {text('panel.save_by_hand')}")
        desk.press("Hand in", "08-checklist")
        expect(lab.cell("08-checklist")).to_contain_text(text("handin.save_by_hand"))
        assert desk.saved() == [] and not list(tmp_path.glob("*.zip"))
        lab.page.keyboard.press("Control+s")
        lab.until(lambda: desk.saved() == [1])
        pause_between_clicks(lab)
        notebook, _ = desk.hand_in("0001-Student A.zip")
        assert [record.settings.eta for record in lk.records(notebook)] == [0.37]


def test_with_no_server_extension_a_rerun_a_crash_and_clearing_lose_nothing(browser, tmp_path):
    lab = Lab(browser, tmp_path)
    lab.options = ["--ServerApp.jpserver_extensions=labkit.notebook.page.server=False"]
    with lab:
        desk = Desk(lab, "report.ipynb")
        desk.open()
        for number in (1, 2):
            desk.record(number)
            lab.save()
            pause_between_clicks(lab)
        desk.run()
        desk.has(1, 2)
        desk.hold_back_saves()  # or the save that Record asks for might beat the crash
        desk.record(3)
        lab.kill()
        assert desk.saved() == [1, 2]
        lab.start()
        desk.open()
        desk.has(1, 2, 3)
        lab.command("notebook:clear-all-cell-outputs")
        lab.save()
        assert desk.saved() == []
        desk.run()
        desk.press("Add them here")
        lab.until(lambda: len(logbook_of(lab.notebook("return nb.model.toJSON()")).records()) == 3)
        desk.has(1, 2, 3)


def test_notebook_7_records_saves_wakes_and_hands_in(browser, tmp_path):
    with Lab(browser, tmp_path, program="notebook") as lab:
        desk = Desk(lab, "a folder/report.ipynb")
        desk.open(run=False)
        lab.page.get_by_role("button", name="Run the notebook").click()
        desk.record(1)
        lab.until(lambda: desk.saved() == [1])
        lab.reload()
        desk.record(2)
        desk.write("Typed a moment ago.")
        notebook, words = desk.hand_in("0001-Student A.zip")
        assert len(lk.records(notebook)) == 2 and "Typed a moment ago." in words
