"""Other data meets a network's training data: columns and classes are matched by their names."""

import re
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from labkit.datasets.origin import Column
from labkit.messages import LabError
from labkit.messages.wording import listed, short


def folded(word: str) -> str:
    """The word without its case, width, spaces, underscores and full stops, for comparing."""
    return re.sub(r"[\s_。]|\.(?!\d)", "", normalize("NFKC", word).casefold())


def positions(wanted: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Each wanted name's index in `names`, or None. Spelling counts only to tell names apart."""
    exact = {name: j for j, name in enumerate(names)}
    taken = set(wanted)
    if taken.issubset(exact):  # folding thousands of names is slow
        return [exact[name] for name in wanted]
    loose: dict[str, int | None] = {}  # None where two names fold to the same
    for j, name in enumerate(names):
        if name not in taken:
            loose[folded(name)] = None if folded(name) in loose else j
    return [exact.get(name, loose.get(folded(name))) for name in wanted]


def numbered(count: int) -> list[str]:
    """The names x1, x2…, for features that have none."""
    return [f"x{k + 1}" for k in range(count)]


def places(ours: Sequence[str], theirs: Sequence[str], whose: str) -> list[int]:
    """Where each of our columns stands among theirs: by name, or if they share none, in order."""
    found = [j for j in positions(ours, theirs) if j is not None]
    only_numbered = list(theirs) == numbered(len(theirs))  # x1, x2… are no names of their own
    all_match = len(found) == len(ours) == len(theirs)
    if not found or (only_numbered and not all_match):
        found = list(range(len(theirs)))
    if len(set(found)) != len(ours):
        names = (short(name) or f"#{j + 1}" for j, name in enumerate(theirs))
        needed = listed(map(short, ours))
        raise LabError("data.other_columns", data=whose, found=listed(names), needed=needed)
    return found


def recoded(
    X: NDArray[np.float64], theirs: Sequence[Column], ours: Sequence[Column], whose: str
) -> NDArray[np.float64]:
    """X with our features in place of theirs. A word that they lack is a feature of zeros."""
    ends = np.cumsum([len(column.features) for column in theirs])
    blocks = np.split(X, ends[:-1], axis=1)  # the features of each of their columns
    found = places([c.name for c in ours], [c.name for c in theirs], whose)
    coded = []
    for column, j in zip(ours, found, strict=True):
        if bool(column.words) != bool(theirs[j].words):
            raise LabError("data.other_kind", data=whose, column=short(theirs[j].name))
        words = renumbered(theirs[j].words, column.words, whose)
        coded.append(blocks[j] @ np.eye(len(column.words))[words] if words else blocks[j])
    return np.hstack(coded)


def renumbered(theirs: Sequence[str], ours: Sequence[str], whose: str) -> list[int]:
    """Our index for each of their classes, or for each word of a text feature."""
    found = positions(theirs, ours)
    if None in found:
        word, known = short(theirs[found.index(None)]), listed(map(short, ours))
        raise LabError("data.other_word", data=whose, word=word, known=known)
    return [k for k in found if k is not None]
