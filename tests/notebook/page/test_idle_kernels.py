"""The kernel of a closed course notebook ends, and a student who comes back has lost nothing."""

import nbformat
import pytest
from browser import Lab, expect
from desk import PANEL, SETUP, Desk
from nbformat.v4 import new_code_cell, new_notebook

import labkit as lk
from labkit.messages import text
from labkit.notebook.panels.sliders import stops_of, written
from labkit.training.settings import KNOBS

pytestmark = pytest.mark.slow

CLOSED_SECONDS = 3
# A panel whose result is not ready until a file named `go` appears.
SLOW_PANEL = """
import pathlib, time
from labkit.notebook.calls import show_panel
from labkit.notebook.views.training import TrainingView

class Slow(TrainingView):
    def compute(self, values):
        *_, run = super().compute(values)
        yield run
        while not pathlib.Path("go").exists():
            time.sleep(0.02)
            yield run

show_panel(lambda: Slow(lk.load("table1"), lk.Settings(max_epochs=5), None, {}), "slow")
"""


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    lab = Lab(browser, tmp_path_factory.mktemp("work"), "en")
    lab.options = [f"--ServerApp.tornado_settings=labkit_closed_seconds={CLOSED_SECONDS}"]
    with lab:
        yield lab
        assert "Traceback" not in lab.log() and "eavesdropping" not in lab.log()


def running(lab):
    return {session["path"] for session in lab.api("sessions")}


def close(lab):
    """By the cross on the notebook's tab. JupyterLab stays open."""
    lab.save()
    lab.page.locator(".lm-TabBar-tab.jp-mod-current .lm-TabBar-tabCloseIcon").click()
    expect(lab.page.locator(".jp-NotebookPanel")).to_have_count(0)


def outlives_another(lab, name):
    """Whether its kernel still runs when that of a notebook that was closed later has ended."""
    later = Desk(lab, f"later/{name}")
    later.open(run=False, beside=True)
    lab.page.close()
    lab.page = lab.context.new_page()
    lab.until(lambda: later.name not in running(lab), "the later kernel to end")
    return name in running(lab)


def test_a_closed_notebook_comes_back_with_its_records_and_its_sliders(lab):
    desk = Desk(lab, "back/report.ipynb")
    desk.open()
    desk.record(1)
    lab.drag(desk.panel, "eta", 40)
    place = desk.panel.locator(".labkit-knob-eta [role=slider]").get_attribute("aria-valuenow")
    left_at = written(stops_of(KNOBS["eta"], 0.1)[round(float(place))])
    assert left_at != "0.1"
    expect(desk.number("eta")).to_have_value(left_at)
    (process,) = filter(is_kernel, lab.kernels())
    close(lab)
    lab.until(lambda: not process.is_running(), "the kernel to end")
    assert not running(lab)

    lab.notebook(
        "await jupyterapp.commands.execute('docmanager:open', {path: argument})", desk.name
    )
    lab.ready()
    expect(desk.panel.locator("img").first).to_be_visible()  # the record's picture
    lab.page.get_by_role("button", name="Run the notebook").click()
    desk.is_live()
    expect(desk.panel.locator(".labkit-knob-eta input")).to_have_value(left_at)
    desk.record(2)
    desk.has(1, 2)


def is_kernel(process):
    return process.status() != "zombie" and "ipykernel_launcher" in process.cmdline()


def test_an_open_notebook_keeps_its_kernel(lab):
    desk = Desk(lab, "open/report.ipynb")
    desk.open(run=False)
    assert outlives_another(lab, desk.name)


def test_a_students_own_notebook_keeps_its_kernel(lab):
    cells = [new_code_cell(SETUP.format("A", "1")), new_code_cell(PANEL)]
    kernelspec = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(
        new_notebook(cells=cells, metadata={"kernelspec": kernelspec}), lab.folder / "own.ipynb"
    )
    lab.open("own.ipynb")
    lab.run_all()
    close(lab)
    assert outlives_another(lab, "own.ipynb")


def test_a_record_that_is_under_way_is_made_before_the_kernel_ends(lab):
    desk = Desk(lab, "slow/report.ipynb", slow=SLOW_PANEL)
    desk.open()
    desk.press("Record", "slow")
    expect(lab.cell("slow")).to_contain_text(text("panel.recording"))
    close(lab)
    assert outlives_another(lab, desk.name)
    (desk.path.parent / "go").touch()
    lab.until(lambda: desk.name not in running(lab), "the kernel to end")
    desk.open(run=False)
    lab.save()
    assert [record.panel for record in lk.records(desk.path)] == ["slow"]


def test_a_record_that_could_not_be_written_keeps_its_kernel(lab):
    desk = Desk(lab, "unwritten/report.ipynb")
    (desk.path.parent / ".labkit").touch()  # a file where the journal's folder should be
    desk.open()
    desk.press("Record")
    desk.has(1)
    close(lab)
    assert outlives_another(lab, desk.name)


def test_a_tab_that_was_cut_off_meanwhile_offers_to_run_again(lab):
    desk = Desk(lab, "offline/report.ipynb")
    desk.open()
    desk.record(1)
    desk.has(1)
    kernel = "nb.sessionContext.session.kernel"
    lab.notebook(f"{kernel}._clearSocket()")  # as when a laptop sleeps
    lab.until(lambda: desk.name not in running(lab), "the kernel to end")
    lab.notebook("nb.sessionContext.session?.kernel?.reconnect().catch(() => {})")
    lab.page.get_by_role("button", name="Run the notebook").click()
    desk.is_live()
    desk.record(2)
    desk.has(1, 2)
