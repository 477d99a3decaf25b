"""`labkit report`: a notebook as a PDF, a Word file or one HTML page."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from labkit.export.cover import report_cover
from labkit.export.document import Feedback, assemble
from labkit.export.pdf import write_pdf
from labkit.export.webpage import write_html
from labkit.export.word import write_docx
from labkit.files import write_whole
from labkit.messages import LabError, speaking
from labkit.reading.cover_design import CoverDesign
from labkit.reading.own import read_own
from labkit.reading.required_file import required_in
from labkit.reading.work import Work

WRITERS = {"pdf": write_pdf, "docx": write_docx, "html": write_html}


@dataclass(frozen=True)
class Exported:
    """The file that an export wrote."""

    path: Path
    warnings: list[str]  # each names something that could not be shown


def export(
    notebook: Path, to: str, output: Path | None = None, lang: str | None = None
) -> Exported:
    """Write the document, by default beside the notebook and in its language."""
    if to not in WRITERS:
        raise LabError("export.unknown_format", to=to)
    work = read_own(notebook)
    path = output or notebook.with_suffix(f".{to}")
    work = replace(work, lang=lang or work.lang)
    with speaking(work.lang):
        if path.suffix.lower() != f".{to}":  # so that a slip cannot replace the notebook itself
            raise LabError("export.wrong_suffix", path=path, to=to)
        content, warnings = render(work, to, notebook.parent)
        write_whole(path, content)
    return Exported(path, warnings)


def render(
    work: Work,
    to: str,
    folder: Path | None = None,
    mark: str = "",
    comment: str = "",
    feedback: Mapping[str, Feedback] | None = None,
    design: CoverDesign | None = None,
) -> tuple[bytes, list[str]]:
    """The document and its warnings. Picture files are read only from `folder`.

    `mark` and `comment` go into the teacher's boxes on the cover, and `feedback` under the
    answers whose questions have those ids. The cover's `design` is by default the folder's.
    """
    with speaking(work.lang):
        if design is None:
            design = required_in(folder).cover if folder else CoverDesign()
        cover = report_cover(design, work.title, work.student, mark, comment)
        report = assemble(work, folder, cover, feedback or {})
        return WRITERS[to](report), report.warnings
