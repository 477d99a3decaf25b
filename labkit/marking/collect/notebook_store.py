"""Reading the class's files, a few at a time, and only those that are new since the last run.

One bad file never stops the others.
"""

import json
import os
import threading
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing import get_context, parent_process
from pathlib import Path
from typing import Any

from labkit.files import delete, write_whole
from labkit.marking.collect.inbox import MB, Item, Parts, files_in, items
from labkit.marking.collect.summary import Summary, open_work, summarise
from labkit.marking.course import Course
from labkit.marking.names import fingerprint
from labkit.messages import LabError, language, set_language, text
from labkit.messages.wording import short
from labkit.reading.work import Work
from labkit.storage.status import Status
from labkit.training.progress import progress_bar

BATCH_BYTES, BATCH_FILES = 16 * MB, 20
MAX_WORKERS, WORTH_A_WORKER = 4, 20  # files
_NOBODYS_FAULT = ("common.cannot_write", "files.in_use")

Batch = list[tuple[str, Item]]  # each with the key of the file on disk that it came from


class NotebookStore:
    """The marks folder's copies of the notebooks, with what was worked out from each.

    For each notebook, `store` holds DIGEST.notebook, .summary, .html and perhaps .verdicts.
    """

    def __init__(self, store: Path, course: Course) -> None:
        self.store, self.course = store, course
        program = Path(__file__).stat().st_mtime  # installing another labkit changes it
        self.stamp = fingerprint((course.stamp, language(), program))
        self.summaries: dict[str, Summary] = {}

    def read(self, source: Path, skip: Collection[Path]) -> list[Item]:
        """List all that was handed in, storing and summarising the notebooks that are new."""
        paths = files_in(source, skip)
        if not paths:
            raise LabError("grading.nothing", path=source)
        listing = self._load("listing") or {}
        found: dict[str, list[Item]] = {}
        new: list[tuple[str, Path, Parts]] = []
        for path, parts in paths.items():
            status = path.stat()
            key = fingerprint((parts, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            found[key] = _listed_items(listing.get(key, []))
            if self._must_read(found[key]):
                found[key] = []
                new.append((key, path, parts))
        count = sum(1 for _, path, parts in new for _ in items(path, parts))
        unread = ((key, item) for key, path, parts in new for item in items(path, parts))
        taken = self._take_all(_batches(unread), count)
        for key, item in progress_bar(text("grading.progress_reading"), taken, count):
            found[key].append(item)
            self._recall(item.digest)
        if new:
            listing = {
                key: [list(vars(item).values()) for item in own] for key, own in found.items()
            }
            self._save("listing", listing)
        return [item for own in found.values() for item in own]

    def _must_read(self, listed: list[Item]) -> bool:
        """Must a file on disk be read, given the items that the last run found in it?"""
        if not listed:
            return True
        if len(listed) == 1 and listed[0].problem:  # it may only have been locked
            return True
        return not all(self._recall(item.digest) for item in listed)

    def read_kept(self) -> list[Item]:
        """List all that was handed in from the store alone, if the submissions are not here."""
        listing = self._load("listing", any_stamp=True)
        kept = [item for rows in listing.values() for item in _listed_items(rows)]
        stale = [self.store / f"{i.digest}.notebook" for i in kept if not self._recall(i.digest)]
        copies = [path for path in stale if path.exists()]
        unread = (("", Item((), content=path.read_bytes())) for path in copies)
        taken = self._take_all(_batches(unread), len(copies))
        for _, item in progress_bar(text("grading.progress_reading"), taken, len(copies)):
            self._recall(item.digest)
        for path in stale:  # of a lesson that is not required, only the cover is kept
            if path.exists():
                continue
            if cover := self._load(f"{path.stem}.summary", any_stamp=True):
                self.summaries[path.stem] = Summary(**cover)
        return kept

    def stored(self, digest: str) -> Summary | None:
        """The summary of a notebook that was read before, even if its file has since gone."""
        path = self.store / f"{digest}.notebook"
        if not self._recall(digest) and path.exists():
            self._take([("", Item((), content=path.read_bytes()))])
            self._recall(digest)
        return self.summaries.get(digest)

    def judge(self, digest: str, run_code: bool) -> None:
        """Put the verdicts from running a notebook's exercises into its summary.

        The code is run only if `run_code`. The verdicts are saved, so that a later run without
        --run-code gives the same marks.
        """
        summary, path = self.summaries[digest], self.store / f"{digest}.verdicts"
        if run_code and summary.verdicts:
            from labkit.marking.check.run_code import run_exercises

            work = open_work(path.with_suffix(".notebook").read_bytes(), self.course)
            write_whole(path, json.dumps(run_exercises(work)).encode())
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
        for path in self.store.glob("*.summary"):
            if path.stem not in wanted:
                for suffix in (".notebook", ".html", ".summary"):
                    delete(path.with_suffix(suffix))

    def _take_all(self, batches: Iterable[Batch], count: int) -> Iterator[tuple[str, Item]]:
        """Run `_take` on every batch, in several processes if `count` files are worth it.

        Only a batch or two waits for each process, which bounds the memory.
        """
        workers = min(os.cpu_count() or 1, MAX_WORKERS, count // WORTH_A_WORKER)
        if workers < 2:
            yield from (pair for batch in batches for pair in self._take(batch))
            return
        fresh = NotebookStore(self.store, self.course)  # which has no summaries to send along
        spawn = get_context("spawn")
        with ProcessPoolExecutor(workers, spawn, _start_worker, (language(),)) as pool:
            waiting: deque[Future[Batch]] = deque()
            for batch in batches:
                waiting.append(pool.submit(fresh._take, batch))
                if len(waiting) > workers:
                    yield from waiting.popleft().result()
            yield from (pair for future in waiting for pair in future.result())

    def _take(self, given: Batch) -> Batch:
        """Store and summarise a batch's notebooks. Returns its items with digests for contents.

        The answers of a batch are converted to HTML together, since pandoc is slow to start.
        """
        from labkit.export.fragments import work_html

        works: dict[str, Work] = {}
        summaries: dict[str, Summary] = {}
        batch = [item for _, item in given]
        for index, item in enumerate(batch):
            if item.content is not None:
                digest = fingerprint(item.content)
                batch[index] = replace(item, content=None, digest=digest)
                with _or_set_aside(batch, index):
                    if not self._recall(digest):
                        work = open_work(item.content, self.course)
                        summaries[digest] = summarise(work, self.course)
                        if work.lesson in self.course.lessons:
                            works[digest] = work
                            write_whole(self.store / f"{digest}.notebook", item.content)
        if works:
            for digest, html in zip(works, work_html(list(works.values())), strict=True):
                write_whole(self.store / f"{digest}.html", json.dumps(html).encode())
        for digest, summary in summaries.items():
            self._save(f"{digest}.summary", vars(summary))
        return [(key, item) for (key, _), item in zip(given, batch, strict=True)]

    def _recall(self, digest: str) -> bool:
        """Load a notebook's saved summary. Returns False if the notebook has to be read anew."""
        if not digest or digest in self.summaries:  # an item without a digest is no notebook
            return True
        saved = self._load(f"{digest}.summary")
        if saved:
            self.summaries[digest] = Summary(**saved)
        return bool(saved)

    def _save(self, name: str, value: object) -> None:
        """Write a value as JSON, stamped with the present course, language and labkit."""
        write_whole(self.store / name, json.dumps({self.stamp: value}).encode())

    def _load(self, name: str, any_stamp: bool = False) -> Any:
        """The value that `_save` wrote, or None if it is missing, damaged or has another stamp."""
        with suppress(OSError, ValueError):
            [(stamp, value)] = json.loads((self.store / name).read_bytes()).items()
            return value if any_stamp or stamp == self.stamp else None


def _listed_items(rows: list[list[Any]]) -> list[Item]:
    """The items of one file on disk, from its rows in the saved listing."""
    return [Item(tuple(parts), *rest) for parts, *rest in rows]


def _start_worker(lang: str) -> None:
    """Set up a worker process: give it the language, and make it end when its parent does."""

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    set_language(lang)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _batches(unread: Iterable[tuple[str, Item]]) -> Iterator[Batch]:
    """Group the items into batches of at most BATCH_FILES files and about BATCH_BYTES bytes."""
    batch: Batch = []
    for pair in unread:
        batch.append(pair)
        if len(batch) == BATCH_FILES or sum(len(i.content or b"") for _, i in batch) > BATCH_BYTES:
            yield batch
            batch = []
    yield batch


@contextmanager
def _or_set_aside(batch: list[Item], index: int) -> Iterator[None]:
    """Turn an error in reading `batch[index]` into that item's problem, so that others go on."""
    try:
        yield
    except OSError:  # the teacher's disk, not the student's file
        raise
    except Exception as error:
        if isinstance(error, LabError) and error.key in _NOBODYS_FAULT:
            raise
        reason = str(error) if isinstance(error, LabError) else short(repr(error), 120)
        batch[index] = replace(batch[index], digest="", problem=reason)
