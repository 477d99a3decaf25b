"""Making and closing widgets. Their looks are all in panel.css, and are chosen by class."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from labkit.notebook.page import link

DOUBLE_CLICK = 0.5  # seconds: the default of Windows and macOS


def make(kind: type[widgets.Widget], *classes: str, **traits: Any) -> Any:
    """A widget of that kind, with these CSS classes and traits.

    All widgets share one layout and one style of each kind, which saves two models in three.
    """
    parts = {name: getattr(kind, name, None) for name in ("layout", "style")}
    shared = {name: _shared(trait.klass) for name, trait in parts.items() if trait}
    return kind(_dom_classes=classes, **shared | traits)


@cache
def _shared(kind: Any) -> widgets.Widget:
    """The one instance of a layout or style class that all widgets share."""
    return kind()


def box(children: Sequence[widgets.Widget], *classes: str) -> widgets.Box:
    return make(widgets.Box, *classes, children=list(children))


def frame(*children: widgets.Widget) -> widgets.VBox:
    """A panel's outermost box, which brings the style sheet with it."""
    css = Path(__file__).with_name("panel.css").read_text(encoding="utf-8")
    style = make(widgets.HTML, "labkit-hidden", value=f"<style>{css}</style>")
    return make(widgets.VBox, "labkit-panel", children=[style, *children])


def button(label: str, action: Callable[[], object], *classes: str, **looks: Any) -> widgets.Button:
    """A button that calls `action`. A double click acts once, except with "labkit-repeats"."""
    last = 0.0

    def clicked(_: object) -> None:
        nonlocal last
        # The plugin drops the second click itself. Without it, only the time tells.
        lacks_plugin = bool(link.sender()) and link.sender() not in link.tabs
        if lacks_plugin and "labkit-repeats" not in classes:
            previous, last = last, link.sent_at()
            if abs(last - previous) < DOUBLE_CLICK:
                return
        action()

    made = make(widgets.Button, *classes, description=label, **looks)
    made.on_click(clicked)
    return made


def set_class(widget: widgets.DOMWidget, name: str, present: bool) -> None:
    """Give the widget this CSS class, or take it away."""
    if present:
        widget.add_class(name)
    else:
        widget.remove_class(name)


def reveal(widget: widgets.DOMWidget, shown: bool) -> None:
    set_class(widget, "labkit-hidden", not shown)


def close(widget: widgets.Widget) -> None:
    """Close a widget with its children, layout and style, which `Widget.close` leaves open."""
    parts = [getattr(widget, name, None) for name in ("layout", "style")]
    widget.close()
    own = [part for part in parts if part and part is not _shared(part.__class__)]
    for part in [*getattr(widget, "children", ()), *own]:
        close(part)
