"""The marks folder's copy of each notebook that was handed in, with what was worked out from it.

The class is read in two passes, and each does only what is new since the last run. `copy_in` takes
the notebooks out of the submissions, and NotebookStore summarises them. One bad file never stops
the others.
"""

import json
import os
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from dataclasses import astuple, replace
from multiprocessing import get_context, parent_process
from pathlib import Path
from typing import Any

from labkit.files import delete, write_whole
from labkit.marking.collect.inbox import MB, Item, files_in, items
from labkit.marking.collect.summary import Summary, open_work, summarise
from labkit.marking.course import Course
from labkit.marking.ledger import STORE
from labkit.marking.names import fingerprint
from labkit.messages import LabError, language, set_language, text
from labkit.messages.wording import short
from labkit.reading.work import Work
from labkit.storage.status import Status
from labkit.training.progress import progress_bar

BATCH_BYTES, BATCH_FILES = 16 * MB, 20
MAX_WORKERS, WORTH_A_WORKER = 4, 20  # files
_NOBODYS_FAULT = ("common.cannot_write", "files.in_use")
_PROGRAM = Path(__file__).stat().st_mtime  # installing another labkit changes it


def stored(output: Path, digest: str, kind: str = "notebook") -> Path:
    """Where the marks folder keeps a notebook, or its "summary", "html" or "verdicts"."""
    return output / STORE / f"{digest}.{kind}"


def copy_in(source: Path | None, skip: Collection[Path], output: Path) -> list[Item]:
    """List all that was handed in, and copy the new notebooks into the marks folder.

    Without a `source`, as on an assistant's computer, the list is that of the last run.
    """
    listing, stamp = output / STORE / "listing", fingerprint((language(), _PROGRAM))
    last = {
        key: [Item(tuple(parts), *rest) for parts, *rest in rows]
        for key, rows in (_load(listing, stamp if source else None) or {}).items()
    }
    if not source:
        return [item for own in last.values() for item in own]
    found: dict[str, list[Item]] = {}  # for each file on disk
    on_disk = files_in(source, skip).items()
    for path, parts in progress_bar(text("grading.progress_copying"), on_disk):
        status = path.stat()
        key = fingerprint((parts, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
        found[key] = last.get(key, [])
        was_read = not all(item.problem for item in found[key])  # it may only have been locked
        copies = [stored(output, item.digest) for item in found[key] if item.digest]
        if not was_read or not all(map(Path.exists, copies)):
            found[key] = [_copied(item, output) for item in items(path, parts)]
    if not found:
        raise LabError("grading.nothing", path=source)
    if found != last:
        _save(listing, stamp, {key: list(map(astuple, own)) for key, own in found.items()})
    return [item for own in found.values() for item in own]


def _copied(item: Item, output: Path) -> Item:
    """Store the item if it is a notebook, and return it with a digest in place of its content."""
    if item.content is None:
        return item
    digest = fingerprint(item.content)
    if not stored(output, digest).exists():
        write_whole(stored(output, digest), item.content)
    return replace(item, content=None, digest=digest)


class NotebookStore:
    """Reads the marks folder's notebooks as work for a course. Each is known by its digest."""

    def __init__(self, output: Path, course: Course) -> None:
        self.output, self.course = output, course
        self.stamp = fingerprint((course.stamp, language(), _PROGRAM))
        self.summaries: dict[str, Summary] = {}
        self.problems: dict[str, str] = {}  # why a notebook has no summary

    def work(self, digest: str) -> Work:
        """The student's work in the stored notebook with that digest."""
        return open_work(stored(self.output, digest).read_bytes(), self.course)

    def read(self, digests: list[str]) -> None:
        """Fill in `summaries` and `problems`, summarising only the notebooks that are new."""
        paths = {digest: stored(self.output, digest, "summary") for digest in digests}
        new = [digest for digest in digests if not _load(paths[digest], self.stamp)]
        with progress_bar(text("grading.progress_reading"), total=len(new)) as bar:
            for count in self._summarise_all(new):
                bar.update(count)
        for digest in digests:
            saved = _load(paths[digest], self.stamp)
            if "problem" in saved:
                self.problems[digest] = saved["problem"]
            else:
                self.summaries[digest] = Summary(**saved)

    def judge(self, digest: str, run_code: bool) -> None:
        """Put the verdicts from running a notebook's exercises into its summary.

        The code is run only if `run_code`. The verdicts are saved, so that a later run without
        --run-code gives the same marks.
        """
        summary, path = self.summaries[digest], stored(self.output, digest, "verdicts")
        if run_code and summary.verdicts:
            from labkit.marking.check.run_code import run_exercises

            write_whole(path, json.dumps(run_exercises(self.work(digest))).encode())
        with suppress(OSError, ValueError):
            verdicts = json.loads(path.read_bytes())
            for name, (status, _) in verdicts.items():
                claimed, _ = summary.verdicts.get(name, ["", ""])
                if claimed == Status.PASSED and status != Status.PASSED:
                    summary.facts.append(text("grading.fact_verdict", name=name))
            summary.verdicts = summary.verdicts | verdicts
            summary.ran = True
            summary.unchecked = [name for name in summary.unchecked if name not in verdicts]

    def tidy(self, wanted: Collection[str]) -> None:
        """Delete the stored notebooks whose digests are not in `wanted`."""
        for path in (self.output / STORE).glob("*.notebook"):
            if path.stem not in wanted:
                for kind in ("summary", "html", "notebook"):
                    delete(stored(self.output, path.stem, kind))

    def _summarise_all(self, digests: list[str]) -> Iterator[int]:
        """Run `_summarise` on the notebooks, in several processes if there are many."""
        workers = min(os.cpu_count() or 1, MAX_WORKERS, len(digests) // WORTH_A_WORKER)
        if workers < 2:
            yield from map(self._summarise, self._batches(digests))
            return
        spawn = get_context("spawn")
        with ProcessPoolExecutor(workers, spawn, _start_worker, (language(),)) as pool:
            yield from pool.map(self._summarise, self._batches(digests))

    def _batches(self, digests: list[str]) -> Iterator[list[str]]:
        """Groups of at most BATCH_FILES notebooks and about BATCH_BYTES, to bound the memory."""
        batch, size = [], 0
        for digest in digests:
            batch.append(digest)
            size += stored(self.output, digest).stat().st_size
            if len(batch) == BATCH_FILES or size > BATCH_BYTES or digest == digests[-1]:
                yield batch
                batch, size = [], 0

    def _summarise(self, batch: list[str]) -> int:
        """Save each notebook's summary and its answers as HTML. Returns how many there were.

        The answers of a batch are converted together, since pandoc is slow to start.
        """
        from labkit.export.fragments import work_html

        works: dict[str, Work] = {}
        found: dict[str, dict[str, Any]] = {}
        for digest in batch:
            try:
                work = self.work(digest)
                found[digest] = vars(summarise(work, self.course))
                if work.lesson in self.course.lessons:
                    works[digest] = work
            except Exception as error:
                found[digest] = {"problem": _problem(error)}
        if works:
            for digest, html in zip(works, work_html(list(works.values())), strict=True):
                write_whole(stored(self.output, digest, "html"), json.dumps(html).encode())
        for digest, summary in found.items():
            _save(stored(self.output, digest, "summary"), self.stamp, summary)
        return len(batch)


def _problem(error: Exception) -> str:
    """What is wrong with a student's notebook. An error of the teacher's disk is raised again."""
    if isinstance(error, OSError) or (isinstance(error, LabError) and error.key in _NOBODYS_FAULT):
        raise error
    return str(error) if isinstance(error, LabError) else short(repr(error), 120)


def _save(path: Path, stamp: str, value: object) -> None:
    """Write a value as JSON, with a `stamp` of all that it was worked out from."""
    write_whole(path, json.dumps({stamp: value}).encode())


def _load(path: Path, stamp: str | None) -> Any:
    """What `_save` wrote, or None if it is missing, damaged, or has not the `stamp` asked for."""
    with suppress(OSError, ValueError):
        [(saved_stamp, value)] = json.loads(path.read_bytes()).items()
        return value if stamp in (None, saved_stamp) else None


def _start_worker(lang: str) -> None:
    """Set up a worker process: give it the language, and make it end when its parent does."""

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    set_language(lang)
    threading.Thread(target=end_with_parent, daemon=True).start()
