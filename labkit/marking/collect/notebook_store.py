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
    """For each notebook, `store` holds DIGEST.notebook, .summary, .html and perhaps .verdicts."""

    def __init__(self, store: Path, course: Course) -> None:
        self.store, self.course = store, course
        program = Path(__file__).stat().st_mtime  # installing another labkit changes it
        self.stamp = fingerprint((course.stamp, language(), program))
        self.summaries: dict[str, Summary] = {}

    def read(self, source: Path, skip: Collection[Path]) -> list[Item]:
        """Everything that was handed in, without its content."""
        known, paths = self._load("listing") or {}, files_in(source, skip)
        if not paths:
            raise LabError("grading.nothing", path=source)
        found: dict[str, list[Item]] = {}
        new: list[tuple[str, Path, Parts]] = []
        for path, parts in paths.items():
            status = path.stat()
            key = fingerprint((parts, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
            found[key] = [Item(tuple(names), *rest) for names, *rest in known.get(key, [])]
            again = len(found[key]) == 1 and found[key][0].problem  # it may have been locked
            if again or not found[key] or not all(self._recall(i.digest) for i in found[key]):
                found[key] = []
                new.append((key, path, parts))
        count = sum(1 for _, path, parts in new for _ in items(path, parts))
        unread = ((key, item) for key, path, parts in new for item in items(path, parts))
        taken = self._take_all(_batches(unread), count)
        for key, item in progress_bar(text("grading.progress_reading"), taken, count):
            found[key].append(item)
            self._recall(item.digest)
        if new:
            self._save("listing", {k: [[*vars(i).values()] for i in v] for k, v in found.items()})
        return [item for own in found.values() for item in own]

    def read_kept(self) -> list[Item]:
        """The same from the store alone, as on a computer that lacks the submissions."""
        listing = self._load("listing", any_stamp=True)
        kept = [Item(tuple(names), *rest) for own in listing.values() for names, *rest in own]
        stale = [self.store / f"{i.digest}.notebook" for i in kept if not self._recall(i.digest)]
        copies = [path for path in stale if path.exists()]
        unread = (("", Item((), content=path.read_bytes())) for path in copies)
        taken = self._take_all(_batches(unread), len(copies))
        for _, item in progress_bar(text("grading.progress_reading"), taken, len(copies)):
            self._recall(item.digest)
        for path in stale:  # of a lesson that is not required, only the cover is kept
            if not path.exists() and (cover := self._load(f"{path.stem}.summary", any_stamp=True)):
                self.summaries[path.stem] = Summary(**cover)
        return kept

    def stored(self, digest: str) -> Summary | None:
        """That of a notebook which was read before, whether or not it is still among the files."""
        if not self._recall(digest) and (path := self.store / f"{digest}.notebook").exists():
            self._take([("", Item((), content=path.read_bytes()))])
            self._recall(digest)
        return self.summaries.get(digest)

    def judge(self, digest: str, run_code: bool) -> None:
        """The verdicts are kept, so that a later run without --run-code gives the same marks."""
        summary, path = self.summaries[digest], self.store / f"{digest}.verdicts"
        if run_code and summary.verdicts:
            from labkit.marking.check.run_code import run_exercises

            work = open_work(path.with_suffix(".notebook").read_bytes(), self.course)
            write_whole(path, json.dumps(run_exercises(work)).encode())
        with suppress(OSError, ValueError):
            verdicts = json.loads(path.read_bytes())
            for name, (status, _) in verdicts.items():
                if summary.verdicts.get(name, [""])[0] == Status.PASSED != status:
                    summary.facts.append(text("grading.fact_verdict", name=name))
            summary.verdicts, summary.ran = summary.verdicts | verdicts, True
            summary.unchecked = [name for name in summary.unchecked if name not in verdicts]

    def tidy(self, wanted: Collection[str]) -> None:
        for path in self.store.glob("*.summary"):
            if path.stem not in wanted:
                for suffix in (".notebook", ".html", ".summary"):
                    delete(path.with_suffix(suffix))

    def _take_all(self, batches: Iterable[Batch], count: int) -> Iterator[tuple[str, Item]]:
        """A large class is shared among processes, with only a batch or two waiting for each."""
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
        """The answers of a batch are converted together, since pandoc is slow to start."""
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
        for digest, html in zip(works, work_html([*works.values()]) if works else [], strict=True):
            write_whole(self.store / f"{digest}.html", json.dumps(html).encode())
        for digest, summary in summaries.items():
            self._save(f"{digest}.summary", vars(summary))
        return [(key, item) for (key, _), item in zip(given, batch, strict=True)]

    def _recall(self, digest: str) -> bool:
        """Is there nothing left to find out about it?"""
        if digest and digest not in self.summaries and (saved := self._load(f"{digest}.summary")):
            self.summaries[digest] = Summary(**saved)
        return not digest or digest in self.summaries

    def _save(self, name: str, value: object) -> None:
        write_whole(self.store / name, json.dumps({self.stamp: value}).encode())

    def _load(self, name: str, any_stamp: bool = False) -> Any:
        with suppress(OSError, ValueError):
            [(stamp, value)] = json.loads((self.store / name).read_bytes()).items()
            return value if any_stamp or stamp == self.stamp else None


def _start_worker(lang: str) -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    set_language(lang)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _batches(unread: Iterable[tuple[str, Item]]) -> Iterator[Batch]:
    batch: Batch = []
    for pair in unread:
        batch.append(pair)
        if len(batch) == BATCH_FILES or sum(len(i.content or b"") for _, i in batch) > BATCH_BYTES:
            yield batch
            batch = []
    yield batch


@contextmanager
def _or_set_aside(batch: list[Item], index: int) -> Iterator[None]:
    try:
        yield
    except OSError:  # the teacher's disk, not the student's file
        raise
    except Exception as error:
        if isinstance(error, LabError) and error.key in _NOBODYS_FAULT:
            raise
        reason = str(error) if isinstance(error, LabError) else short(repr(error), 120)
        batch[index] = replace(batch[index], digest="", problem=reason)
