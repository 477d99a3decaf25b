"""The settings that the teacher prescribes, and a table of settings for the report's text."""

from collections.abc import Mapping

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.records.record import Table
from labkit.notebook.views.samples import show_table
from labkit.notebook.views.training import ALWAYS_SHOWN
from labkit.training.settings import DEFAULTS, KNOBS, Settings, check_settings


def prescribed() -> Settings:
    """The settings of the table [prescribed] in required.toml, over those of `HANDOUT`."""
    return session.folder_list().prescribed


def settings_table(columns: Mapping[str, Settings]) -> None:
    """Show settings side by side, each under its heading. Exports print the table too."""
    chosen = [check_settings(settings) for settings in columns.values()]
    rows = []
    for name, knob in KNOBS.items():
        values = [getattr(settings, name) for settings in chosen]
        is_unusual = any(value != getattr(DEFAULTS, name) for value in values)
        if name != "seed" and (name in ALWAYS_SHOWN or is_unusual):
            rows.append([text(knob.label), *map(knob.show, values)])
    show_table(Table(text("views.settings_caption"), ["", *map(str, columns)], rows))
