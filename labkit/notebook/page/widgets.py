"""Making and closing widgets. Their looks are all in panel.css, and are chosen by class."""

import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from labkit.notebook.page import link

DOUBLE_CLICK = 0.5  # seconds: the default of Windows and macOS


def make(kind: type[widgets.Widget], *classes: str, **traits: Any) -> Any:
    """All share one layout and one style of each kind, which saves two models in three."""
    parts = {name: getattr(kind, name, None) for name in ("layout", "style")}
    shared = {name: _shared(trait.klass) for name, trait in parts.items() if trait}
    return kind(_dom_classes=classes, **shared | traits)


@cache
def _shared(kind: Any) -> widgets.Widget:
    return kind()


def box(children: Sequence[widgets.Widget], *classes: str) -> widgets.Box:
    return make(widgets.Box, *classes, children=list(children))


def frame(*children: widgets.Widget) -> widgets.VBox:
    css = Path(__file__).with_name("panel.css").read_text(encoding="utf-8")
    style = make(widgets.HTML, "labkit-hidden", value=f"<style>{css}</style>")
    return make(widgets.VBox, "labkit-panel", children=[style, *children])


def button(label: str, action: Callable[[], object], *classes: str, **looks: Any) -> widgets.Button:
    """A double click acts once, unless it has the class "labkit-repeats"."""
    last = -DOUBLE_CLICK

    def clicked(_: object) -> None:
        nonlocal last
        # The plugin drops the second click itself. Without it, only the time tells.
        unguarded = link.sender() and link.sender() not in link.tabs
        again, last = time.monotonic() - last < DOUBLE_CLICK, time.monotonic()
        if not (unguarded and again) or "labkit-repeats" in classes:
            action()

    made = make(widgets.Button, *classes, description=label, **looks)
    made.on_click(clicked)
    return made


def set_class(widget: widgets.DOMWidget, name: str, present: bool) -> None:
    (widget.add_class if present else widget.remove_class)(name)


def reveal(widget: widgets.DOMWidget, shown: bool) -> None:
    set_class(widget, "labkit-hidden", not shown)


def close(widget: widgets.Widget) -> None:
    """`Widget.close` leaves the children, the layout and the style open."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    widget.close()
    own = [part for part in parts if part and part is not _shared(part.__class__)]
    for part in [*getattr(widget, "children", ()), *own]:
        close(part)
