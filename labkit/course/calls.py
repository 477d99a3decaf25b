"""What a notebook's cells call to show a lesson's panel, its diagram or its checklist."""

from typing import Any

from labkit.course.catalogue import diagrams, panels
from labkit.course.judging import check_stale
from labkit.notebook.calls import check_names, show_diagram, show_panel
from labkit.notebook.checklist import Checklist
from labkit.notebook.panels.panel import Panel
from labkit.notebook.panels.prediction import Prediction
from labkit.notebook.views.upload import Upload


def demo(which: str, name: str = "", *, predict: Prediction | None = None, **options: Any) -> Panel:
    """Show a lesson's panel. Its records are kept under `name`, which is `which` by default.

    If `data` is the result of `lk.upload`, the panel follows the table that is in use there.
    """
    check_names([which], list(panels()))
    experiment = panels()[which]
    name = name or which
    upload = options.get("data")
    if not isinstance(upload, Upload):
        return show_panel(lambda: experiment(**options), name, predict=predict)
    panel = show_panel(lambda: experiment(**options | {"data": upload.data}), name, predict=predict)
    upload.keep_up_to_date(panel)
    return panel


def diagram(which: str) -> None:
    """Show a lesson's diagram, which is a still picture."""
    check_names([which], list(diagrams()))
    show_diagram(diagrams()[which])


def checklist() -> Checklist:
    """List what this notebook still lacks, with buttons to check again and to hand in."""
    return Checklist(check_stale)
