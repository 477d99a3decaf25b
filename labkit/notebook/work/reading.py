"""A student's notebook as work: who they are, what they answered, wrote and recorded."""

import re
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from labkit.files import bundled
from labkit.messages import LANGUAGES, language, speaking, text
from labkit.notebook.records import journal
from labkit.notebook.records.logbook import Logbook
from labkit.notebook.records.outputs import logbook_of, read_notebook, read_saved
from labkit.notebook.records.student import Student, remembered
from labkit.notebook.work.cells import (
    FUNCTION,
    HEADING,
    QUESTION,
    Cell,
    calls,
    cells_of,
    dig,
    panel_names,
    recognise,
    whole_text,
)

# An argument in a cell that Python refuses: number=00123, or Chinese quotation marks and commas.
_MISTYPED = re.compile(r"""\b([a-z]+) *= *["'“‘]?([^"'“”‘’,，)）#\n]*)""")


@dataclass
class Question:
    id: str  # the same in both languages, such as "08-eta"
    number: int
    prompt: Cell  # as the student saw it, or the course's if they deleted it
    section: str
    panels: list[str]  # the last panels before it
    answer: list[Cell] = field(default_factory=list)  # empty if unanswered; Markdown or code
    present: bool = True  # False if only the course's copy has it


@dataclass(frozen=True)
class Exercise:
    name: str
    section: str
    source: str  # "" if its cell is gone
    status: str  # self-reported: "passed", "failed", "undone", "unchecked" or "absent"
    edited: bool = False


@dataclass(frozen=True)
class Work:
    lesson: str  # such as "08_lab_report"; "" for a notebook that is not the course's
    lang: str
    title: str
    student: Student
    questions: list[Question]
    exercises: list[Exercise]
    panels: dict[str, str]  # name → section
    logbook: Logbook = field(repr=False)
    cells: list[Cell] = field(repr=False)  # one for each of the notebook's, with its role
    notebook: dict[str, Any] = field(repr=False)


def read_work(notebook: Path | dict[str, Any], course: Path | None = None) -> Work:
    """Read that file alone. `course` is a folder of the notebooks as they were handed out."""
    nb = read_notebook(notebook) if isinstance(notebook, Path) else notebook
    cells = cells_of(nb)
    lesson, lang = _identify(nb, cells, course)
    original = course_copies(course).get((lesson, lang), [])
    cells = [_as_prose(cell, original) for cell in recognise(cells, original)]
    titles = (re.match(r"\s*# +(.+)", c.source) for c in original + cells if c.kind == "markdown")
    return Work(
        lesson=lesson,
        lang=lang,
        title=next((title[1].strip() for title in titles if title), lesson),
        student=_student(cells),
        questions=_questions(cells, original),
        exercises=_exercises(cells, original),
        panels={
            name: section
            for cell, section in _sections(original) + _sections(cells)
            for name in panel_names(cell)
        },
        logbook=logbook_of(nb),
        cells=cells,
        notebook=nb,
    )


def read_own(path: Path) -> Work:
    """Read a notebook in its student's folder, and put into it what only that folder knows."""
    nb = read_saved(path)
    journal.complete(nb, path)
    work, known = read_work(nb), remembered(path.parent)
    if (known.name and not work.student.name) or (known.number and not work.student.number):
        shown: dict[str, Any] = {
            "output_type": "display_data",
            "data": {"text/plain": f"{known.number} {known.name}"},
        }
        shown["metadata"] = {"labkit": {"student": asdict(known)}}
        for cell, saved in zip(work.cells, nb["cells"], strict=True):
            if cell.role == "setup" and "outputs" in saved:
                saved["outputs"] = [shown, *cell.outputs]
        return read_work(nb)
    return work


@cache
def course_copies(folder: Path | None = None) -> dict[tuple[str, str], list[Cell]]:
    """(lesson, language) → cells. The notebooks under `folder` win over the installed ones."""
    copies = dict(course_copies()) if folder else {}
    root = folder or bundled("notebooks")
    for path in sorted(root.rglob("*.ipynb")):
        # Checkpoints are hidden, and so are journals, which are folders named like notebooks.
        if not any(part.startswith(".") for part in path.relative_to(root).parts):
            nb = read_notebook(path)
            if all(key := _declared(nb)):
                copies[key] = cells_of(nb)
    return copies


def _declared(nb: dict[str, Any]) -> tuple[str, str]:
    lesson, lang = (dig(nb, "metadata", "labkit", key, kind=str) for key in ("lesson", "lang"))
    return lesson, lang if lang in LANGUAGES else ""


def _identify(nb: dict[str, Any], cells: list[Cell], course: Path | None) -> tuple[str, str]:
    """What the metadata says or, without that, the lesson that shares the most cells with it."""
    if all(declared := _declared(nb)):
        return declared
    marks = {mark for cell in cells for mark in (cell.id, cell.source.strip())}
    shared = {
        key: sum((c.id in marks) + (c.source.strip() in marks) for c in copy if not c.role)
        for key, copy in course_copies(course).items()
    }
    if shared and max(shared.values()) >= 2:
        return max(shared, key=shared.__getitem__)
    chinese = any(re.search("[\u4e00-\u9fff]", cell.source) for cell in cells)
    return "", "zh" if chinese else language()


def _as_prose(cell: Cell, original: list[Cell]) -> Cell:
    """Undo a slip of the cell-type menu, and take the placeholder out of an answer."""
    ran = any(output.get("output_type") != "error" for output in cell.outputs)
    kind = next((c.kind for c in original if c.id == cell.id), cell.kind)
    if cell.role in ("question", "answer") or kind == "raw":
        kind = "markdown"
    source = cell.source
    if cell.role in ("answer", "added", "question"):
        for lang in LANGUAGES:
            with speaking(lang):
                placeholder = text("lesson.answer_here")
            source = source.replace(placeholder, "").replace(placeholder.strip("*_"), "")
    return replace(cell, kind="code" if ran else kind, source=source.strip("\n"))


def _sections(cells: list[Cell]) -> list[tuple[Cell, str]]:
    """Each cell, with the heading of the course's section that it stands in."""
    placed, section = [], ""
    for cell in cells:
        if cell.kind == "markdown" and not cell.role:
            section = [section, *HEADING.findall(cell.source)][-1].strip()
        placed.append((cell, section))
    return placed


def _prompts(cells: list[Cell]) -> dict[str, Question]:
    questions: dict[str, Question] = {}
    panels: list[str] = []
    last = None  # the section of the latest panel
    for cell, section in _sections(cells):
        if names := panel_names(cell):
            panels, last = (panels if section == last else []) + names, section
        if cell.role == "question":
            name = cell.id.removesuffix("-question") or f"question-{len(questions) + 1}"
            number = QUESTION.match(cell.source)
            given = int(number[1][:6]) if number else 0
            questions.setdefault(name, Question(name, given, cell, section, panels))
    return questions


def _questions(cells: list[Cell], original: list[Cell]) -> list[Question]:
    """The course's questions in its order, then any that a teacher added to this notebook."""
    expected = _prompts(original)
    questions = {name: replace(q, answer=[], present=False) for name, q in expected.items()}
    for name, question in _prompts(cells).items():
        question.number = question.number or (expected[name].number if name in expected else 0)
        questions[name] = question
    free = count(max((q.number for q in questions.values()), default=0) + 1)
    for question in questions.values():
        question.number = question.number or next(free)
    by_prompt = {id(q.prompt): q for q in questions.values()}
    ids = {cell.id for cell in cells}
    latest, beneath = None, False
    for cell in cells:
        name = re.sub("-(question|answer)$", "", cell.id)
        if cell.role in ("question", "answer"):
            latest, beneath = by_prompt.get(id(cell)) or questions.get(name) or latest, True
        elif cell.role not in ("added", "hint"):
            beneath = False
        if not latest or not beneath:
            continue
        if cell.role in ("answer", "added"):
            latest.present = True
        elif cell.role == "question" and name in expected and f"{name}-answer" not in ids:
            # Merged with its slot: what follows the course's words is the student's.
            before, prompt, after = cell.source.partition(expected[name].prompt.source.strip())
            latest.prompt = replace(cell, source=before + prompt)
            cell = replace(cell, source=after.strip())
        else:
            continue
        if re.search(r"[^\W_]", cell.source) and all(
            c.source != cell.source for c in latest.answer
        ):
            latest.answer.append(cell)
    return list(questions.values())


def _exercises(cells: list[Cell], original: list[Cell]) -> list[Exercise]:
    starters: dict[str, tuple[str, str]] = {}
    for cell, section in _sections(original) + _sections(cells):
        checked = re.findall(r"\.check\((\w+)\)", cell.source) or FUNCTION.findall(cell.source)
        if cell.role == "exercise" and checked:
            starters.setdefault(checked[-1], (cell.source.strip(), section))
    verdicts = [
        dig(output, "metadata", "labkit", "check") for cell in cells for output in cell.outputs
    ]
    exercises = []
    for name, (starter, section) in starters.items():
        sources = [
            c.source for c in cells if c.kind == "code" and name in FUNCTION.findall(c.source)
        ]
        # Of several copies the last counts, as in Run All, unless it was never touched.
        edited = [source for source in sources if source.strip() != starter]
        said = [verdict.get("status") for verdict in verdicts if verdict.get("exercise") == name]
        status = next((s for s in ("passed", "failed", "undone") if s in said), "unchecked")
        source, status = ((edited or sources)[-1], status) if sources else ("", "absent")
        exercises.append(Exercise(name, section, source, status, bool(edited)))
    return exercises


def _student(cells: list[Cell]) -> Student:
    """What is typed in the setup cell wins over what it showed when it last ran."""
    setups = [cell for cell in cells if cell.role == "setup"]
    shown = [dig(o, "metadata", "labkit", "student") for cell in setups for o in cell.outputs]
    typed = [
        dict(calls(c.source)).get("setup") or dict(_MISTYPED.findall(c.source)) for c in setups
    ]
    known: dict[str, str] = {}
    for given in shown + typed:
        known |= {k: value for k, v in given.items() if (value := whole_text(v).strip())}
    return Student(**{f.name: known.get(f.name, "") for f in fields(Student)})
