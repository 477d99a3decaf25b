"""Reading the class's notebooks, a few at a time. One bad file never stops the others."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from labkit.datasets.wording import short
from labkit.files import write_whole
from labkit.marking.course import Course
from labkit.marking.inbox import MB, Item
from labkit.marking.paper import Paper, judge_code, open_work, read_paper
from labkit.marking.pieces import Pieces
from labkit.messages import LabError

BATCH_BYTES, BATCH_FILES = 16 * MB, 20
_NOBODYS_FAULT = ("common.cannot_write", "grading.run_no_start")


def read_all(
    files: Iterable[Item], course: Course, pieces: Pieces, store: Path, run_code: bool
) -> tuple[list[Paper], list[Item]]:
    """The notebooks that could be read, and the other files. `store` keeps those to mark."""
    papers: list[Paper] = []
    others: list[Item] = []
    for batch in _batches(files, 1 if run_code else BATCH_FILES):
        opened = []
        for item in batch:
            if item.content is None:
                others.append(item)
                continue
            with _or_set_aside(item, others):
                opened.append((item, item.content, open_work(item.content, course)))
        pieces.prepare(work for *_, work in opened if work.lesson in course.lessons)
        for item, content, work in opened:
            with _or_set_aside(item, others):
                paper = read_paper(item, work, course)
                if paper.lesson in course.lessons:
                    judge_code(paper, work, store, run_code)
                    pieces.add(paper, work)
                    if not (copy := store / f"{paper.digest}.notebook").exists():
                        write_whole(copy, content)
                papers.append(paper)
    return papers, others


def _batches(files: Iterable[Item], most: int) -> Iterator[list[Item]]:
    batch: list[Item] = []
    for item in files:
        batch.append(item)
        if len(batch) == most or sum(len(file.content or b"") for file in batch) > BATCH_BYTES:
            yield batch
            batch = []
    yield batch


@contextmanager
def _or_set_aside(item: Item, others: list[Item]) -> Iterator[None]:
    try:
        yield
    except OSError:  # the teacher's disk, not the student's file
        raise
    except Exception as error:
        if isinstance(error, LabError) and error.key in _NOBODYS_FAULT:
            raise
        reason = str(error) if isinstance(error, LabError) else short(repr(error), 120)
        others.append(replace(item, content=None, problem=reason))
