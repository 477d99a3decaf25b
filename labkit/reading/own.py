"""A notebook in its student's folder, together with what only that folder knows of it."""

from contextlib import suppress
from pathlib import Path

from labkit.datasets.loading import is_other_table, table1
from labkit.messages import LabError, text
from labkit.messages.wording import listed
from labkit.reading.required_file import required_for
from labkit.reading.versions import declared, edition_of, handed_out
from labkit.reading.work import Work, read_work
from labkit.storage import journal
from labkit.storage.ipynb import Json, code_of, dig
from labkit.storage.logbook import Logbook
from labkit.storage.program import modules_in
from labkit.storage.saved_outputs import logbook_of, write_into
from labkit.storage.student import keep_saved_name


def complete(content: Json, path: Path) -> None:
    """Put into the next version of a notebook the entries of the saved one and of its journal."""
    logbook = Logbook()
    with suppress(LabError):  # the file is gone or damaged, so only `content` is left
        saved, logbook = journal.read_with(path)
        keep_saved_name(saved, content)
    logbook.merge(logbook_of(content))
    _write_logbook(content, logbook, path)


def read_own(path: Path) -> Work:
    """The work in a student's own notebook, with the records in its journal that are unsaved."""
    nb, logbook = journal.read_with(path)
    _write_logbook(nb, logbook, path)
    course = handed_out(path.parent)
    try:
        work = read_work(nb, course)
    except LabError:  # a damaged copy of the course must not stop a hand-in
        work = read_work(nb)
    work.logbook.unmet = logbook.unmet
    return work


def _write_logbook(nb: Json, logbook: Logbook, path: Path) -> None:
    """Write the logbook into the notebook, with the modules that its verdicts may rest on."""
    about = dig(nb, "metadata", "labkit")
    # A notebook that came out of a zip has its modules inside, and perhaps none beside it.
    modules = dig(about, "modules") | modules_in(path.parent, list(map(code_of, nb["cells"])))
    if modules:
        nb["metadata"] = dig(nb, "metadata") | {"labkit": about | {"modules": modules}}
    required = required_for(path.parent, edition_of(nb))
    logbook.unmet = required.unmet(declared(nb).lesson, logbook.records())
    write_into(nb, logbook)


def older_table_lines(path: Path, work: Work) -> list[str]:
    """A line on the records that were trained on a table which the course has since corrected."""
    try:
        table = table1(handed_out(path.parent) or path.parent)
    except LabError:
        return []
    records = work.logbook.records()
    digests = {dig(run, "data", kind=str) for record in records for run in record.runs}
    datasets = {digest: work.logbook.dataset(digest) for digest in digests - {table.digest}}
    older = [digest for digest, data in datasets.items() if data and is_other_table(data, table)]
    names = [
        text("records.in_section", section=work.panels.get(record.panel, ""), number=record.name)
        for record in records
        if any(run.get("data") in older for run in record.runs)
    ]
    if not names:
        return []
    return [text("records.older_table", records=listed(names, 30))]


def set_aside_lines(path: Path, work: Work) -> list[str]:
    """A line on the records that an earlier file of this name left in the journal, if any.

    They are set aside until the student chooses to add them to this notebook.
    """
    records = work.logbook.could_take(journal.set_aside(path), work.student.number)
    if not records:
        return []
    sections = dict.fromkeys(work.panels.get(record.panel) or record.title for record in records)
    return [text("records.set_aside_in", count=len(records), sections=listed(sections))]
