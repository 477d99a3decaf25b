"""The settings that the teacher prescribes, and a table of settings for the report's text."""

from collections.abc import Mapping

from labkit.messages import text
from labkit.notebook.page import session
from labkit.notebook.views.samples import show_table
from labkit.notebook.views.training import ALWAYS_SHOWN
from labkit.storage.exhibits import SYMBOLS
from labkit.storage.record import Table
from labkit.training.settings import DEFAULTS, KNOBS, Settings, check_settings


def prescribed() -> Settings:
    """The settings of the table [prescribed] in required.toml, over those of `HANDOUT`."""
    return session.folder_list().prescribed


def settings_table(named: Mapping[str, Settings]) -> None:
    """Show a row for each of the settings, after its heading. Exports print the table too."""
    chosen = [check_settings(settings) for settings in named.values()]
    header, rows = [""], [[str(heading)] for heading in named]
    for name, knob in KNOBS.items():
        values = [getattr(settings, name) for settings in chosen]
        is_unusual = any(value != getattr(DEFAULTS, name) for value in values)
        if name != "seed" and (name in ALWAYS_SHOWN or is_unusual):
            header.append(SYMBOLS.get(knob.label) or text(knob.label))
            for row, value in zip(rows, values, strict=True):
                row.append(knob.show(value))
    show_table(Table(text("views.settings_caption"), header, rows))
