"""Each way to lose a record, under plain `jupyter lab` and under `labkit start`."""

import shutil

import nbformat
import pytest
from browser import Lab, expect, until
from nbformat.v4 import new_code_cell, new_notebook

import labkit as lk
from labkit.notebook.records.outputs import previous_copy, read_saved

SETUP = 'import labkit as lk\nlk.setup(lang="en", name="Student A", number="{}")'
PANEL = 'lk.explore(lk.load("table1"), lk.Settings(max_epochs=200), name="first")'
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}


class Desk:
    """A student at a notebook with one panel."""

    def __init__(self, lab, name):
        self.lab, self.name = lab, name

    @property
    def path(self):
        return self.lab.folder / self.name

    @property
    def panel(self):
        return self.lab.cell("panel")

    def open(self, run=True):
        self.lab.open(self.name)
        if run:
            self.run()

    def run(self):
        self.lab.run_all()
        expect(self.panel.locator(".labkit-picture")).to_be_visible()

    def press(self, label):
        self.panel.get_by_role("button", name=label, exact=True).click()

    def record(self, number):
        self.lab.drag(self.panel, "alpha", -12)
        self.press("Record")
        expect(self.panel).to_contain_text(f"Kept as record {number}.")

    def hold_back_saves(self):
        self.lab.page.route("**/api/contents/*.ipynb*", lambda route: None)

    def readout(self, knob):
        return self.panel.locator(f".labkit-knob-{knob} .widget-readout")

    def retype(self, cell, source):
        self.lab.cell(cell)
        self.lab.notebook("nb.content.activeCell.model.sharedModel.setSource(argument)", source)

    def shows(self, *numbers):
        rows = self.panel.locator("table:visible tbody tr td:first-child")
        expect(rows).to_have_text([str(number) for number in numbers])

    def saved(self):
        return [record.number for record in lk.records(self.path)]

    def has(self, *numbers):
        """On screen, once each, and in the file after a save."""
        self.shows(*numbers)
        self.lab.save()
        assert self.saved() == list(numbers)
        nbformat.validate(read_saved(self.path))


@pytest.fixture(scope="module", params=[None, "en"], ids=["jupyter lab", "labkit start"])
def lab(request, browser, tmp_path_factory):
    with Lab(browser, tmp_path_factory.mktemp("work"), request.param) as running:
        yield running
        assert not running.outside


@pytest.fixture
def desk(lab, request):
    desk = Desk(lab, f"{request.node.originalname[5:25]}.ipynb")
    cells = [new_code_cell(SETUP.format("0001"), id="setup"), new_code_cell(PANEL, id="panel")]
    nbformat.write(new_notebook(cells=cells, metadata=KERNEL), desk.path)
    desk.open()
    desk.record(1)
    yield desk
    lab.notebook("await jupyterapp.serviceManager.sessions.shutdownAll()")
    assert "labkit could not" not in lab.log() and "Pre-save hook" not in lab.log()


def test_records_made_after_a_reload_or_in_a_new_tab_are_kept(desk):
    desk.has(1)
    desk.lab.page.reload()
    desk.lab.ready()
    desk.record(2)
    desk.has(1, 2)
    desk.open(run=False)
    desk.record(3)
    desk.has(1, 2, 3)


def test_killing_the_kernel_or_the_server_right_after_record_loses_nothing(desk):
    desk.hold_back_saves()
    desk.record(2)
    desk.lab.kill_kernels()
    desk.shows(1, 2)
    desk.open()
    desk.has(1, 2)
    desk.hold_back_saves()
    desk.record(3)
    desk.lab.kill()
    assert len(lk.records(desk.path)) == 2
    desk.lab.start()
    desk.open(run=False)
    assert len(lk.records(desk.path)) == 3  # with no save
    desk.has(1, 2, 3)


def test_a_crash_in_the_middle_of_a_save_loses_no_record(desk):
    desk.has(1)
    desk.hold_back_saves()
    desk.record(2)
    desk.lab.kill()
    shutil.copy(desk.path, previous_copy(desk.path))
    desk.path.write_bytes(desk.path.read_bytes()[:100])
    desk.lab.start()
    desk.open(run=False)
    assert desk.saved() == [1, 2]  # with no save
    desk.has(1, 2)


def test_a_record_made_during_a_slow_save_reaches_the_file_by_itself(desk):
    desk.has(1)
    held = []
    desk.lab.page.route("**/checkpoints*", lambda route: held.append(route), times=1)
    desk.record(2)
    until(lambda: desk.lab.page.wait_for_timeout(50) or held, "the end of the save")
    desk.record(3)
    held[0].continue_()
    until(lambda: desk.lab.page.wait_for_timeout(50) or desk.saved() == [1, 2, 3])


def test_clearing_outputs_rerunning_and_restarting_lose_nothing(desk):
    alpha = desk.readout("alpha").inner_text()
    assert alpha != "0.90"
    desk.lab.command("notebook:clear-all-cell-outputs")
    desk.lab.save()
    assert len(lk.records(desk.path)) == 1
    desk.run()
    desk.run()
    desk.has(1)
    desk.lab.restart()
    desk.run()
    expect(desk.readout("alpha")).to_have_text(alpha)
    desk.has(1)
    desk.lab.notebook("await nb.sessionContext.shutdown()")
    shutil.rmtree(desk.lab.folder / ".labkit" / desk.name)
    desk.open(run=False)
    expect(desk.panel.locator(".jp-RenderedImage img")).to_be_visible()
    expect(desk.panel).not_to_contain_text("model not found")
    desk.has(1)


def test_a_renamed_notebook_keeps_its_records(desk):
    desk.has(1)
    desk.lab.page.reload()  # so that only the journal can carry the next record to the file
    desk.lab.ready()
    desk.lab.notebook("await nb.context.rename('新 名字.ipynb')")
    desk.name = "新 名字.ipynb"
    until(lambda: desk.name in [session["path"] for session in desk.lab.api("sessions")])
    desk.record(2)
    desk.has(1, 2)
    desk.lab.restart()
    desk.run()
    desk.has(1, 2)


def test_a_notebook_carried_away_and_back_keeps_new_records_and_removals(desk):
    desk.record(2)
    desk.has(1, 2)
    desk.lab.notebook("await nb.sessionContext.shutdown()")
    away = Desk(desk.lab, f"elsewhere/{desk.name}")
    away.path.parent.mkdir()
    shutil.copy(desk.path, away.path)
    away.open()
    away.press("Remove")
    away.shows(1)
    away.record(3)
    away.has(1, 3)
    shutil.copy(away.path, desk.path)
    desk.open()
    desk.has(1, 3)


def test_record_during_a_drag_or_a_long_run_keeps_what_the_sliders_show(desk):
    button = desk.panel.get_by_role("button", name="Record", exact=True).element_handle()
    desk.lab.drag(desk.panel, "alpha", -50, release=False)
    button.evaluate("button => button.click()")
    desk.has(1, 2)
    desk.lab.page.mouse.up()
    assert lk.records(desk.path)[-1].settings.alpha == float(desk.readout("alpha").inner_text())

    desk.retype("panel", PANEL.replace("200", "1_000_000, epsilon=0"))
    desk.run()
    desk.press("Record")
    expect(desk.panel).to_contain_text("Training: epoch")
    desk.has(1, 2, 3)
    assert lk.records(desk.path)[-1].runs[0]["epochs"] == 1_000_000


def test_correcting_the_student_number_keeps_each_record_with_its_own_seed(desk):
    desk.retype("setup", SETUP.format("0002"))
    desk.run()
    desk.record(2)
    desk.has(1, 2)
    first, second = (record.settings.seed for record in lk.records(desk.path))
    assert first != second == int(desk.readout("seed").inner_text())


def test_other_notebooks_are_saved_as_they_are(lab):
    plain = new_notebook(cells=[new_code_cell("1 + 1", id="sum")], metadata=KERNEL)
    nbformat.write(plain, lab.folder / "plain.ipynb")
    lab.open("plain.ipynb")
    lab.run_all()
    lab.save()
    (cell,) = nbformat.read(lab.folder / "plain.ipynb", 4).cells
    assert [output.data for output in cell.outputs] == [{"text/plain": "2"}]
    assert not (lab.folder / ".labkit" / "plain.ipynb").exists()
