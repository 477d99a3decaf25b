"""A notebook's first cell: its language, whose it is, and the cover that says so."""

from dataclasses import asdict

from IPython.display import display

from labkit.messages import LabError, set_language, text
from labkit.notebook.page import session
from labkit.notebook.panels.canvas import use_style
from labkit.notebook.records import journal
from labkit.notebook.records.outputs import inert
from labkit.notebook.records.student import Student, remember, remembered


def setup(
    lang: str = "en",
    name: str = "",
    number: str | int = "",
    *,
    notebook: str = "",
    **cover: str,
) -> None:
    """`cover` takes department, group, partners and date.

    A blank name or number is the one last given in this folder. `notebook` is the file's name,
    for programs other than JupyterLab, which do not tell the kernel.
    """
    set_language(lang)
    use_style()
    fields = asdict(Student())
    for field in cover.keys() - fields.keys():
        raise LabError("panel.unknown_name", name=field, known=", ".join(fields))
    session.desk.file_name = notebook
    path = session.notebook_path()
    earlier = remembered(path.parent) if path else Student()
    given = {
        key: str(value).strip() for key, value in dict(cover, name=name, number=number).items()
    }
    given |= {key: given[key] or getattr(earlier, key) for key in ("name", "number")}
    student = session.desk.student = Student(**given)
    problems = list(session.logbook().problems)
    try:
        if path:
            remember(path.parent, student)
            journal.put_signature(path, journal.saved(path), student)
    except LabError as error:
        problems.append(str(error))
    if session.kernel():
        warnings = "".join(f"<p><b>⚠ {inert(problem)}</b></p>" for problem in problems)
        page = (_cover(student) if cover else _greeting(student)) + warnings
        display({"text/html": page}, raw=True, metadata={"labkit": {"student": asdict(student)}})


def _greeting(student: Student) -> str:
    if not (student.name and student.number):
        return f"<p>{inert(text('cover.unsigned'))}</p>"
    seed = session.student_seed()
    return (
        f"<p>{inert(text('cover.signed', name=student.name, number=student.number, seed=seed))}</p>"
    )


def _cover(student: Student) -> str:
    def pair(key: str, value: str, span: int = 1) -> str:
        look = 'style="text-align:left;padding:6px 14px;border:1px solid #999;min-width:7em"'
        return f'<th {look}>{text(key)}</th><td colspan="{span}" {look}>{inert(value)}</td>'

    def field(name: str) -> str:
        return pair(f"export.cover_{name}", getattr(student, name))

    rows = [
        field("name") + field("number"),
        field("department") + field("group"),
        pair("export.cover_course", text("export.course"))
        + pair("export.cover_title", text("cover.lab")),
        field("date") + field("partners"),
        pair("export.box_mark", "") + pair("export.box_total", ""),
        pair("export.box_comment", "", span=3),
        pair("export.box_signature", "") + pair("export.box_date", ""),
    ]
    return "<table><tr>" + "</tr><tr>".join(rows) + "</tr></table>" + _greeting(student)
