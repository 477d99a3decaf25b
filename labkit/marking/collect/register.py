"""The ledger's list of notebooks: which file is which from run to run, and whose it was."""

from collections import defaultdict
from collections.abc import Iterator

from labkit.marking.collect.inbox import Item
from labkit.marking.collect.notebook_store import NotebookStore
from labkit.marking.collect.ownership import File, Notebook, Owner, decided
from labkit.marking.collect.submissions import Submission
from labkit.marking.ledger import Ledger
from labkit.marking.names import fingerprint, key_of
from labkit.messages import text


def identify(items: list[Item], store: NotebookStore, ledger: Ledger) -> list[File]:
    """A notebook keeps its id if it was only renamed or moved, or only its cover has changed."""
    files: list[File] = []
    for item in items:
        summary = store.summaries.get(item.digest)
        if summary and summary.lesson in store.course.lessons:
            files.append(Notebook(item, summary=summary))
        else:
            files.append(File(item, summary, fingerprint(item.path)))
    notebooks = [file for file in files if isinstance(file, Notebook)]
    free = dict(sorted(ledger["file"].items(), key=lambda pair: not pair[1]["counts"]))
    for alike in (("digest", "path"), ("digest",), ("substance", "path"), ("substance",)):
        known = defaultdict(list)
        for id, entry in free.items():
            known[tuple(map(entry.get, alike))].append(id)
        for file in (file for file in notebooks if not file.id):
            if ids := known[tuple(map(_entry(file).get, alike))]:
                file.id = ids.pop(0)
                del free[file.id]
    taken = set(ledger["file"])
    for file in (file for file in notebooks if not file.id):
        digest = file.item.digest  # two students may hand in the very same file
        taken.add(id := fingerprint((digest, file.path, len(taken))) if digest in taken else digest)
        file.id = id
    return files


def vanished(files: list[File], store: NotebookStore, ledger: Ledger) -> Iterator[Notebook]:
    """Work that counted, and whose file has gone with no other in its place. Its marks stand."""
    ids = {file.id for file in files}
    present = {(key_of(f.owner.number), f.summary.lesson) for f in files if isinstance(f, Notebook)}
    for id, entry in ledger["file"].items():
        if id not in ids and entry["counts"] and (summary := store.stored(entry["digest"])):
            before = Owner(entry["number"], entry["name"], entry.get("doubt", ""))
            owner = decided(id, ledger) or before
            required = summary.lesson in store.course.lessons
            if required and (key_of(owner.number), summary.lesson) not in present:
                store.judge(entry["digest"], run_code=False)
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
            was, old = before.get(file.id), counted.get(student.key + lesson, file.id)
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
    summary = file.summary
    return {
        "digest": file.item.digest,
        "path": file.path,
        "lesson": summary.lesson,
        "substance": summary.substance if any(summary.effort) else file.item.digest,
        "basis": summary.basis,
    }
