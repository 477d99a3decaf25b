"""The school's cover stands whole on page 1, and its words stay text."""

import io
import json

import pytest
from documents import pictures_in, shown, squeezed
from PIL import Image
from pypdf import PdfReader

from labkit.export.report import WRITERS, render
from labkit.handout.folder import init
from labkit.messages import LabError, text
from labkit.reading.own import read_own
from labkit.reading.required_file import read_required

SCHOOL = "#School <b>of</b> $x$ & *y*"
FIELDS = ", ".join(f'"Field {k}" = "Value {k}"' for k in range(6))


def with_cover(folder, lines):
    init(folder, "en")
    with (folder / "required.toml").open("a", encoding="utf-8") as file:
        file.write(f"[cover]\n{lines}\n")
    return folder / "08_lab_report.ipynb"


@pytest.mark.parametrize("size", [(40, 40), (3000, 300), (300, 3000)])
def test_the_fullest_cover_is_one_page_in_every_format(tmp_path, size):
    Image.new("RGB", size, "navy").save(tmp_path / "校徽.jpg")
    lines = f'school = "{SCHOOL}"\nlogo = "校徽.jpg"\nfields = {{ {FIELDS} }}'
    work = read_own(with_cover(tmp_path, lines))
    for to in WRITERS:
        content, warnings = render(work, to, tmp_path, "95", "A comment. " * 20)
        assert warnings == [] and pictures_in(content, to) == 1
        assert squeezed(SCHOOL) in shown(content, to) and "Value5" in shown(content, to)
        if to == "pdf":
            first = PdfReader(io.BytesIO(content)).pages[0]
            assert text("export.box_signature") in first.extract_text() and len(first.images) == 1


def test_a_picture_above_the_title_leaves_the_title_as_it_is(tmp_path):
    init(tmp_path, "en")
    for path in tmp_path.glob("**/08_lab_report.ipynb"):
        notebook = json.loads(path.read_bytes())
        notebook["cells"][0]["source"].insert(0, "![](logo.png)\n\n")
        path.write_text(json.dumps(notebook), encoding="utf-8")
    work = read_own(tmp_path / "08_lab_report.ipynb")
    assert work.title.startswith("Lab report: neural") and work.loose == []


@pytest.mark.parametrize(
    ("lines", "key"),
    [
        (f'fields = {{ {FIELDS}, More = "" }}', "file_fields"),
        ('fields = { Date = "" }', "file_field"),
        ('fields = { "2nd marker" = "" }', "file_field"),
        ("fields = { Room = 7 }", "file_value"),
        ('schol = "A"', "file_name"),
    ],
)
def test_a_cover_that_cannot_be_made_is_refused(tmp_path, lines, key):
    with pytest.raises(LabError) as refusal:
        read_required(with_cover(tmp_path, lines).with_name("required.toml"))
    assert refusal.value.key == f"requirements.{key}"
