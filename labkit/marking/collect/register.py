"""The ledger's list of notebooks: which file is which from run to run, and whose it was."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from labkit.marking.collect.inbox import Item
from labkit.marking.collect.notebook_store import NotebookStore
from labkit.marking.collect.ownership import File, Notebook, Owner, decided
from labkit.marking.collect.submissions import Submission
from labkit.marking.ledger import Ledger
from labkit.marking.names import fingerprint, key_of
from labkit.messages import text


def identify(items: list[Item], store: NotebookStore, ledger: Ledger) -> list[File]:
    """Make a File with an id for each item. A notebook that was seen before keeps its id."""
    files: list[File] = []
    for item in items:
        summary = store.summaries.get(item.digest)
        if summary and summary.lesson in store.course.lessons:
            files.append(Notebook(item, summary=summary))
        else:
            problem = store.problems.get(item.digest, item.problem)
            files.append(File(replace(item, problem=problem), summary, fingerprint(item.path)))
    notebooks = [file for file in files if isinstance(file, Notebook)]
    _give_old_ids(notebooks, ledger)
    taken = set(ledger["file"])
    for file in notebooks:
        if not file.id:
            file.id = file.item.digest
            if file.id in taken:  # two students may hand in the very same file
                file.id = fingerprint((file.item.digest, file.path, len(taken)))
            taken.add(file.id)
    return files


def _give_old_ids(notebooks: list[Notebook], ledger: Ledger) -> None:
    """Give its old id to each notebook that is unchanged, but for its path or its cover."""
    free = dict(ledger["file"])
    counting_first = sorted(free, key=lambda id: not free[id]["counts"])
    for fields in (("digest", "path"), ("digest",), ("substance", "path"), ("substance",)):
        ids_by_fields = defaultdict(list)
        for id in counting_first:
            if id in free:
                ids_by_fields[tuple(map(free[id].get, fields))].append(id)
        for file in notebooks:
            ids = ids_by_fields[tuple(map(_entry(file).get, fields))]
            if ids and not file.id:
                file.id = ids.pop(0)
                del free[file.id]


def vanished(files: list[File], store: NotebookStore, ledger: Ledger) -> Iterator[Notebook]:
    """The notebooks that counted, and whose files have gone with no other in their place.

    They are rebuilt from the store, so that their marks stand.
    """
    ids = {file.id for file in files}
    present = {(key_of(f.owner.number), f.summary.lesson) for f in files if isinstance(f, Notebook)}
    for id, entry in ledger["file"].items():
        summary = store.summaries.get(entry["digest"])
        if id in ids or not entry["counts"]:
            continue
        if not summary or summary.lesson not in store.course.lessons:
            continue
        before = Owner(entry["number"], entry["name"], entry.get("doubt", ""))
        owner = decided(id, ledger) or before
        if (key_of(owner.number), summary.lesson) not in present:
            parts = tuple(entry["path"].split("/"))
            item = Item(parts, digest=entry["digest"])
            yield Notebook(item, id=id, owner=owner, gone=True, summary=summary, parcel=parts)


def enter(files: list[File], submissions: list[Submission], ledger: Ledger) -> Iterator[str]:
    """Store who has each notebook now, and which count. Yields a line for each change."""
    before = dict(ledger["file"])
    now = {file.id: file for file in files if isinstance(file, Notebook)}
    counted = {key_of(e["number"]) + e["lesson"]: id for id, e in before.items() if e["counts"]}
    counting = set()
    for student in submissions:
        for lesson, file in student.works.items():
            counting.add(file.id)
            was = before.get(file.id)
            old = counted.get(student.key + lesson, file.id)  # the id of the copy that counted
            if was and was["counts"] and key_of(was["number"]) != student.key:
                yield text("grading.moved", file=file.path, old=was["number"], new=student.label)
            elif old != file.id and (old not in now or now[old] in student.files):
                yield text("grading.new_copy", who=student.label, file=file.path)
    for id, entry in before.items():
        if id not in now:
            ledger.set("file", id, entry | {"counts": False})
    for id, file in now.items():
        owner = {key: getattr(file.owner, key) for key in ("number", "name", "doubt")}
        ledger.set("file", id, _entry(file) | owner | {"counts": id in counting})


def _entry(file: Notebook) -> dict[str, object]:
    """The fields of a notebook's entry in the ledger that do not depend on its owner."""
    summary = file.summary
    return {
        "digest": file.item.digest,
        "path": file.path,
        "lesson": summary.lesson,
        "substance": summary.substance if any(summary.effort) else file.item.digest,
        "basis": summary.basis,
    }
