"""Which copy counts, when a student has handed in the same lesson more than once."""

from typing import NamedTuple

from labkit.export.submit import OTHER
from labkit.marking.collect.ownership import Notebook
from labkit.marking.ledger import Ledger


class Choice(NamedTuple):
    """The copy that counts, and what became of the others."""

    best: Notebook
    others: list[Notebook]
    rivals: list[Notebook]  # those of the others that might count instead: the teacher decides


class _Rank(NamedTuple):
    """What puts one copy before another whatever they hold, the weightiest first."""

    not_set_aside: bool  # by the teacher
    owner_is_sure: bool
    not_spare: bool  # `labkit submit` packs a second copy in a folder of its own


def choose_copy(copies: list[Notebook], ledger: Ledger) -> Choice:
    """Choose among one student's copies of one lesson: by rank, and then by the work in them."""

    def rank(file: Notebook) -> _Rank:
        *folders, _ = file.item.parts
        is_spare = bool(folders) and folders[-1] == OTHER
        return _Rank(file.id not in ledger["aside"], not file.owner.doubt, not is_spare)

    # Among equals, the copy that counted before comes first, since it has the marks.
    copies = sorted(copies, key=lambda file: not ledger["file"].get(file.id, {}).get("counts"))
    top_rank = max(map(rank, copies))
    contenders = [file for file in copies if rank(file) == top_rank]
    best = contenders[0]
    for file in contenders:
        is_fuller = file.summary.effort > best.summary.effort
        if _beats(file, best) or (is_fuller and not _beats(best, file)):
            best = file
    rivals = [
        file
        for file in contenders
        if file.summary.substance != best.summary.substance and not _beats(best, file)
    ]
    return Choice(best, [file for file in copies if file is not best], rivals)


def _beats(one: Notebook, other: Notebook) -> bool:
    """Does `one` clearly replace `other`? It has over twice the work, or is later with no less."""
    ours, theirs = one.summary, other.summary
    if ours.effort[0] > 2 * theirs.effort[0] and ours.length >= theirs.length:
        return True
    if ours.substance == theirs.substance or one.lent or ours.other_edition != theirs.other_edition:
        return False
    if ours.effort < theirs.effort or 2 * ours.length < theirs.length:
        return False
    # Only the student's own clock counts: the date in their own zip, or that of their last record.
    our_date, their_date = _date_packed(one), _date_packed(other)
    if our_date and their_date and our_date != their_date:
        return our_date > their_date
    if ours.latest != theirs.latest:
        return ours.latest > theirs.latest
    return ours.effort > theirs.effort


def _date_packed(file: Notebook) -> str:
    """The file's date in the student's own zip, or "" if it came in no such zip."""
    own_folders = file.item.parts[len(file.parcel) - 1 : -1]
    if any(folder.lower().endswith(".zip") for folder in own_folders):
        return file.item.packed
    return ""
