"""A notebook's first cell: its language, whose it is, and the cover that says so."""

from IPython.display import display

from labkit.export.cover import report_cover
from labkit.messages import LabError, set_language, text
from labkit.notebook.page import link, session
from labkit.notebook.panels.canvas import use_style
from labkit.storage.ipynb import dig
from labkit.storage.markup import inert
from labkit.storage.student import FIELDS, Student


def setup(
    lang: str = "en",
    name: str = "",
    number: str | int = "",
    *,
    notebook: str = "",
    **cover: str,
) -> None:
    """Set the language, and say whose work this is.

    `cover` takes department, group, partners and date, and the fields that required.toml adds.
    `notebook` is the file's name, for programs other than JupyterLab, which do not tell the kernel.
    """
    set_language(lang)
    use_style()
    session.state.file_name = notebook
    logbook = session.logbook()
    design = session.folder_list().cover
    # A packed notebook names the school's fields too, so that it runs outside its folder.
    school_fields = design.asked or dig(session.state.metadata, "labkit", "fields", kind=list)
    known = [*FIELDS, *school_fields]
    for field in cover.keys() - known:
        raise LabError("panel.unknown_name", name=field, known=", ".join(known))
    given = {
        key: str(value).strip() for key, value in dict(cover, name=name, number=number).items()
    }
    saved = session.state.saved_name
    keeps_saved = bool(saved) and not any(given[field] for field in saved)
    if keeps_saved:
        given |= saved
    student = Student.from_arguments(given)
    session.set_student(student)
    if link.kernel():
        link.channel()
        page = ""
        if cover:
            shown = report_cover(design, text("cover.lab"), student)
            page = shown.school_html() + shown.table_html()
        page += _greeting(student)
        page += "".join(f"<p><b>⚠ {inert(problem)}</b></p>" for problem in logbook.problems)
        about = {"student": student.as_arguments(), "as_typed": not keeps_saved}
        display({"text/html": page}, raw=True, metadata={"labkit": about})


def _greeting(student: Student) -> str:
    """A line that names the student and their first seed, or asks for the name and number."""
    if not (student.name and student.number):
        return f"<p>{inert(text('cover.unsigned'))}</p>"
    seed = session.student_seed()
    words = text("cover.signed", name=student.name, number=student.number, seed=seed)
    return f"<p>{inert(words)}</p>"
