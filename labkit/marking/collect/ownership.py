"""Whose each file is. labkit decides where cover, file name and roster agree, or the teacher."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from labkit.marking.collect.file_names import FileNames, Label
from labkit.marking.collect.inbox import Item, Parts
from labkit.marking.collect.summary import Summary
from labkit.marking.ledger import Ledger
from labkit.marking.names import key_of, letters, same_name
from labkit.messages import text
from labkit.messages.wording import listed

# These only choose the student to suggest in a doubt. A cover is typed, and may have been copied;
# a file's name is often the platform's. A name is mistaken less often than a number.
COVER_NUMBER, COVER_NAME, FILE_NUMBER, FILE_NAME = 1.0, 1.2, 2.4, 2.5


@dataclass(frozen=True)
class Owner:
    number: str = ""  # "" for nobody; in brackets, whatever stands in for a missing one
    name: str = ""
    doubt: str = ""  # why the teacher must decide
    by_teacher: bool = False
    others: tuple[str, ...] = ()  # the other numbers that the evidence points to


@dataclass
class File:
    item: Item
    summary: Summary | None = None  # of a notebook that could be read
    id: str = ""  # marks are given to this. It outlasts a new name or a corrected cover.
    owner: Owner = field(default_factory=Owner)
    parcel: Parts = ()  # the outermost folder, zip or file around it that is one student's
    lent: bool = False  # it came in another student's zip
    gone: bool = False  # it is no longer among the submissions

    @property
    def path(self) -> str:
        return self.item.path


@dataclass
class Notebook(File):
    """A file that can be marked."""

    summary: Summary = field(kw_only=True)


def assign(files: list[File], roster: Mapping[str, str], ledger: Ledger) -> None:
    """Give each file its owner. `roster` is number → name."""
    covers = {
        f.item.parts: Label(f.summary.number, f.summary.name) if f.summary else Label()
        for f in files
    }
    labels = FileNames(covers, roster)
    signed = {c.number: c.name for c in covers.values() if c.number}
    people = _People(roster or signed, bool(roster))
    notebooks = [file for file in files if isinstance(file, Notebook)]
    in_parcel: dict[Parts, Label] = {}
    for file in files:
        file.parcel = labels.parcel(file.item.parts)
        if covers[file.item.parts].number:
            in_parcel.setdefault(file.parcel, covers[file.item.parts])

    def weigh(file: File) -> Owner:
        cover, own = covers[file.item.parts], labels.own(file.item.parts)
        cover = cover if cover.number else in_parcel.get(file.parcel, cover)
        sender = labels.sender(file.item.parts)
        owner = people.weigh(cover, own or sender * (not cover.number and not cover.name))
        file.lent = any(people.weigh(Label(), [s]).number != owner.number for s in sender)
        return owner

    for file in notebooks:
        file.owner = decided(file.id, ledger) or weigh(file)
        if not file.owner.number and not file.owner.by_teacher:
            file.owner = Owner(f"({file.path})", doubt=text("grading.no_number"))
    _keep_apart(notebooks, people, ledger)
    beside = {place: file.owner for file in notebooks[::-1] for place in (stem(file), file.parcel)}
    for file in (file for file in files if not isinstance(file, Notebook)):
        neighbour = beside.get(stem(file)) or beside.get(file.parcel)
        found = decided(file.id, ledger) or neighbour or weigh(file)
        file.owner = replace(found, doubt="")  # it carries no mark


def decided(id: str, ledger: Ledger) -> Owner | None:
    """What the teacher has said of that file."""
    choice = ledger["owner"].get(id)
    return choice and Owner(choice[0], choice[1], by_teacher=True)


def stem(file: File) -> Parts:
    """The same for a notebook, or its zip, and the PDF beside it."""
    return (*file.parcel[:-1], file.parcel[-1].rpartition(".")[0] or file.parcel[-1])


def _spellings(name: str) -> list[str]:
    """As it is, and in any order, since the family name may come first or last."""
    return [letters(name), " ".join(sorted(letters(name)))] if letters(name) else []


class _People:
    def __init__(self, names: Mapping[str, str], is_roster: bool) -> None:
        self.roster = {key_of(n): (n, name) for n, name in names.items()} if is_roster else {}
        self.by_name: dict[str, dict[str, str]] = defaultdict(dict)  # → key → number
        for number, name in names.items():
            for spelling in _spellings(name):
                self.by_name[spelling][key_of(number)] = number

    def weigh(self, cover: Label, labels: list[Label]) -> Owner:
        votes: dict[str, float] = defaultdict(float)
        spelled: dict[str, str] = {}
        evidence = [(cover, COVER_NUMBER, COVER_NAME)]
        for label in labels:  # `labkit submit` names its zip by the cover, mistakes and all
            evidence.append((label, FILE_NUMBER * (label.number != cover.number), FILE_NAME))
        given = {key_of(said.number) for said, *_ in evidence if said.number}
        for said, for_number, for_name in evidence:
            found = (self.by_name[spelling] for spelling in _spellings(said.name))
            namesakes: dict[str, str] = next(filter(None, found), {})
            named = [namesakes[key] for key in given if key in namesakes] or namesakes.values()
            for number, weight in [(said.number, for_number), *((n, for_name) for n in named)]:
                if number:
                    stranger = self.roster and key_of(number) not in self.roster
                    votes[key_of(number)] += weight / 2 if stranger else weight
                    spelled.setdefault(key_of(number), number)
        names = [said.name for said, *_ in evidence if said.name]
        if not votes:
            name = next(iter(names), "")
            return Owner(name and f"({name})", name, text("grading.no_number"))

        key, *others = sorted(votes, key=votes.__getitem__, reverse=True)
        number, name = self.roster.get(key, (spelled[key], ""))
        number = max(number, spelled[key], key=len)  # a spreadsheet may have taken its zeros
        if not name:
            own = [s.name or s.rest for s, *_ in evidence if key_of(s.number) == key]
            name = next(filter(None, own + names), "")
        agree = given == {key} or not (given or others)
        if agree and all(same_name(name, n) for n in names) and key in (self.roster or [key]):
            return Owner(number, name)
        facts = [text("grading.cover_says", who=f"{cover.number} {cover.name}".strip() or "–")]
        if labels:
            who = dict.fromkeys(f"{label.number} {label.name}".strip() for label in labels)
            facts.append(text("grading.file_says", who=listed(who)))
        if self.roster:
            who = dict.fromkeys(" ".join(self.roster[k]) for k in votes if k in self.roster)
            listing = text("grading.roster_says", who=listed(who, 6))
            facts.append(listing if who else text("grading.not_on_roster"))
        return Owner(number, name, " ".join(facts), others=tuple(spelled[k] for k in others[:4]))


def _keep_apart(notebooks: list[Notebook], people: _People, ledger: Ledger) -> None:
    """Two names under one number get a row each, so that neither's work hides the other's."""
    by_number = defaultdict(list)
    for file in notebooks:
        by_number[key_of(file.owner.number)].append(file)

    def claim(file: Notebook) -> tuple[bool, bool, bool]:
        before = ledger["file"].get(file.id, {}).get("number")
        return file.owner.by_teacher, not file.owner.doubt, before == file.owner.number

    for key, files in by_number.items():
        holder = max(files, key=claim)
        _, name = people.roster.get(key, (key, holder.owner.name))
        for file in (file for file in files if key and not file.owner.by_teacher):
            own = file.summary.name
            if own and name and not any(same_name(own, n) for n in (name, holder.summary.name)):
                clash = text("grading.same_number", number=file.owner.number)
                if not (file.owner.doubt or holder.owner.by_teacher or key in people.roster):
                    holder.owner = replace(holder.owner, doubt=holder.owner.doubt or clash)
                others = (*file.owner.others, file.owner.number)
                number, doubt = f"{file.owner.number} ({own})", file.owner.doubt or clash
                file.owner = Owner(number, own, doubt, others=others)
