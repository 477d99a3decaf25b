"""The school's own part of a cover, from the table [cover] of required.toml."""

import re
import unicodedata
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class CoverDesign:
    """What a school puts on the cover. An empty text leaves labkit's own words, or none."""

    school: str = ""
    course: str = ""
    title: str = ""
    logo: str = ""  # the name of a picture in `folder`
    fields: dict[str, str] = field(default_factory=dict)  # label → value, or "" for the student's
    folder: Path | None = None

    @property
    def asked(self) -> dict[str, str]:
        """The fields that each student fills in: the argument of `lk.setup` → its label."""
        return {argument_for(label): label for label, value in self.fields.items() if not value}


def argument_for(label: str) -> str:
    """The name under which `lk.setup` takes a field: "Lab room" is lab_room."""
    as_python_reads_it = unicodedata.normalize("NFKC", label)
    return re.sub(r"\W+", "_", as_python_reads_it).strip("_").lower()
