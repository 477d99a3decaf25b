"""Work that was stopped says so, concludes nothing, counts for nothing, and can be finished."""

import pytest
from browser import until
from panels import press

import labkit as lk
from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.panels.canvas import for_keeping
from labkit.notebook.panels.job import Job
from labkit.reading.needs import Need, measure
from labkit.storage.exhibits import sheets

pytestmark = pytest.mark.usefixtures("notebook")
SLOW = lk.Settings(max_epochs=1500, epsilon=0, hidden=30)
PANELS = {
    "training": lambda data: lk.explore(data, SLOW.replace(max_epochs=20_000), name="p"),
    "sweep": lambda data: lk.explore_sweep(data, SLOW, 4, name="p", alpha=[0, 0.5, 0.9]),
    "modes": lambda data: lk.explore_modes(data, SLOW.replace(max_epochs=20_000), name="p"),
    "map": lambda data: lk.demo("eta_alpha_map", name="p", data=data, settings=SLOW),
    "leave-one-out": lambda data: lk.demo("leave_one_out", name="p", data=data),
    "hold-out": lambda data: lk.demo("holdout", name="p", data=data),
    "pruning": lambda data: lk.demo("pruning", name="p", data=data),
}


@pytest.fixture
def stopped_at_once(monkeypatch):
    """As if Stop were pressed with the first picture, however fast the machine is."""
    begin = Job.__init__

    def begin_held(job, *arguments):
        begin(job, *arguments)
        job.held = True

    with monkeypatch.context() as patch:
        patch.setattr(Job, "__init__", begin_held)
        yield


@pytest.mark.parametrize("kind", PANELS)
def test_stopped_work_is_no_result_anywhere(kind, stopped_at_once):
    panel = PANELS[kind](lk.load("table1"))
    panel.record()
    (record,) = session.logbook().records()
    stopped_at = text("panel.stopped_at", how_far="")
    assert stopped_at in panel.status.value
    assert text("panel.recorded_stopped", number=record.name) in panel.notice.value
    assert record.description.startswith(stopped_at)
    assert not (record.finished or record.results or record.details or record.working)
    assert "stopped" in sheets(session.logbook(), "p")[-1].caption.lower()
    assert measure({"p": Need(finished=True)}, "p", [record]).have == 0
    picture = for_keeping, panel._scheduler.job.settled(panel.controls.values), panel.result
    assert record.figure == panel._canvas.paint(*picture, True) != panel._canvas.paint(*picture)


@pytest.mark.parametrize("button", ["Finish", "Reset"])
def test_one_button_finishes_it_with_the_result_of_an_unbroken_run(button, stopped_at_once):
    panel = PANELS["training"](lk.load("table1"))
    panel.wait()
    assert panel.result.epochs < 20_000
    press(panel, button)
    assert panel.result.error == lk.train(lk.load("table1"), panel.result.settings).error
    panel.record()
    assert session.logbook().records()[0].finished and "Stopped before" not in panel.status.value


def test_stop_ends_a_record_in_waiting_too():
    panel = lk.explore(lk.load("digits"), SLOW.replace(max_epochs=1_000_000), name="p")
    press(panel, "Record", wait=False)
    until(lambda: "Training: epoch" in panel.status.value)
    press(panel, "Stop")
    assert [record.finished for record in session.logbook().records()] == [False]
