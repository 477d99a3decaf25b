"""Working a panel's widgets in this process, as the browser would."""

import threading

import ipywidgets as widgets
import nbformat
import student

from labkit.notebook.page import displays, session
from labkit.notebook.panels.worker import WORKER


def restart(notebook=""):
    """Forget what a kernel would, once its panels have come to rest."""
    displays.close_all()
    for task in list(WORKER._turns):
        WORKER.wait(task)
    vars(session.state).update(vars(session.KernelState(file_name=str(notebook))))


def save(path):
    """As the server does, for a page whose outputs are out of date."""
    student.save(nbformat.read(path, 4), path)


def within(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        yield from within(child)


def press(panel, label, wait=True):
    buttons = (w for w in within(panel.widget) if isinstance(w, widgets.Button))
    (button,) = (button for button in buttons if button.description == label)
    assert not button.disabled
    button.click()
    if wait:
        panel.wait()


def keep_running(panel, monkeypatch):
    """Keep the panel's runs from ending until the returned event is set."""
    may_end, compute = threading.Event(), panel.experiment.compute

    def slow(values):
        while not may_end.wait(0.01):
            yield next(compute(values))
        yield from compute(values)

    monkeypatch.setattr(panel.experiment, "compute", slow)
    return may_end


def type_in(panel, knob, typed):
    panel.controls.each[knob].number.value = typed
