"""Working a panel's widgets in this process, as the browser would."""

import ipywidgets as widgets
import nbformat

from labkit.notebook.page import session
from labkit.notebook.panels.worker import WORKER
from labkit.notebook.records import journal


def restart(notebook=""):
    """Forget what a kernel would, once its panels have come to rest."""
    for widget in session.desk.shown.values():
        session.close(widget)
    for task in list(WORKER._turns):
        WORKER.wait(task)
    vars(session.desk).update(vars(session.Desk(file_name=str(notebook))))


def save(path):
    """As the server does, for a page whose outputs are out of date."""
    content = nbformat.read(path, 4)
    journal.complete(content, path)
    nbformat.write(nbformat.from_dict(content), path)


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


def positions(widget):
    """The two ends of a slider, and every choice of anything else."""
    if isinstance(widget, widgets.Checkbox):
        return [True, False]
    if hasattr(widget, "options"):
        values = [value for _, value in widget.options]
        return [values[0], values[-1]] if isinstance(widget, widgets.SelectionSlider) else values
    low, high = widget.min, widget.max
    pair = isinstance(widget.value, tuple)
    return [(low, high), (low, low), (high, high)] if pair else [low, high]
