"""Whose each file is. labkit decides where cover, file name and roster agree, or the teacher."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from labkit.marking.collect.file_names import FileNames, Label
from labkit.marking.collect.inbox import Item, Parts
from labkit.marking.collect.summary import Summary
from labkit.marking.ledger import Ledger
from labkit.marking.names import fuller_number, key_of, letters, same_name, sorted_letters
from labkit.messages import text
from labkit.messages.wording import listed


@dataclass(frozen=True)
class Owner:
    """The student whom a file is given to, with any doubt about that."""

    number: str = ""  # "" for nobody; in brackets, whatever stands in for a missing one
    name: str = ""
    doubt: str = ""  # why the teacher must decide
    by_teacher: bool = False
    others: tuple[str, ...] = ()  # the other numbers that the evidence points to


@dataclass
class File:
    """A file that was handed in, with what labkit has found out about it."""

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
    people = _People(roster, signed)
    notebooks = [file for file in files if isinstance(file, Notebook)]
    in_parcel: dict[Parts, Label] = {}  # each parcel's first cover that has a number
    for file in files:
        file.parcel = labels.parcel(file.item.parts)
        if covers[file.item.parts].number:
            in_parcel.setdefault(file.parcel, covers[file.item.parts])

    def weigh(file: File) -> Owner:
        cover = covers[file.item.parts]
        if not cover.number:
            cover = in_parcel.get(file.parcel, cover)
        return _weigh_file(file, cover, labels, people)

    for file in notebooks:
        file.owner = decided(file.id, ledger) or weigh(file)
        if not file.owner.number and not file.owner.by_teacher:
            file.owner = Owner(f"({file.path})", doubt=text("grading.no_number"))
    _keep_apart(notebooks, people, ledger)
    beside: dict[Parts, Owner] = {}  # any other file goes with the first notebook in its place
    for file in notebooks:
        beside.setdefault(stem(file), file.owner)
        beside.setdefault(file.parcel, file.owner)
    for file in (file for file in files if not isinstance(file, Notebook)):
        neighbour = beside.get(stem(file)) or beside.get(file.parcel)
        found = decided(file.id, ledger) or neighbour or weigh(file)
        file.owner = replace(found, doubt="")  # it carries no mark


def _weigh_file(file: File, cover: Label, labels: FileNames, people: "_People") -> Owner:
    """The owner that a file's cover and path point to. Also sets `file.lent`."""
    owner = people.weigh(cover, labels.own(file.item.parts))
    sender = labels.sender(file.item.parts)
    if not sender:
        return owner
    senders = people.weigh(Label(), [sender])
    if not owner.number:  # the sender is only a suggestion, since anyone in the group may own it
        return replace(senders, doubt=owner.doubt)
    file.lent = key_of(senders.number) != key_of(owner.number)
    return owner


def decided(id: str, ledger: Ledger) -> Owner | None:
    """The owner whom the teacher has chosen for the file with that id, if any."""
    choice = ledger["owner"].get(id)
    if not choice:
        return None
    number, name = choice
    return Owner(number, name, by_teacher=True)


def stem(file: File) -> Parts:
    """The path of the file's parcel without its extension, which a.zip and a.pdf share."""
    *folders, name = file.parcel
    without_extension, _, _ = name.rpartition(".")
    return (*folders, without_extension or name)


class _People:
    """The students whom a file may belong to: those on the roster, or else those on the covers."""

    def __init__(self, roster: Mapping[str, str], signed: Mapping[str, str]) -> None:
        """`roster` and `signed`, which comes from the covers, each map a number to a name."""
        self.roster = {key_of(number): Label(number, name) for number, name in roster.items()}
        # Each of these maps a name to the numbers of the students who have it, by their keys.
        self._by_letters: dict[str, dict[str, str]] = defaultdict(dict)
        self._by_sorted_letters: dict[str, dict[str, str]] = defaultdict(dict)
        for number, name in (roster or signed).items():
            if letters(name):
                self._by_letters[letters(name)][key_of(number)] = number
                self._by_sorted_letters[sorted_letters(name)][key_of(number)] = number

    def weigh(self, cover: Label, labels: list[Label]) -> Owner:
        """The student whom a cover and file names point to, with a doubt unless all agree."""
        said = [cover, *labels]
        given = {key_of(label.number) for label in said if label.number}
        names = [label.name for label in said if label.name]
        spelled = self._candidates(cover, labels, given)
        if not spelled:
            if names:
                return Owner(f"({names[0]})", names[0], text("grading.no_number"))
            return Owner(doubt=text("grading.no_number"))

        key, *others = sorted(spelled, key=self._is_stranger)
        student = self.roster.get(key, Label(spelled[key]))
        number = fuller_number(student.number, spelled[key])
        beside_number = [each.name or each.rest for each in said if key_of(each.number) == key]
        name = next(filter(None, [student.name, *beside_number, *names]), "")

        numbers_agree = given == {key} or not (given or others)
        names_agree = all(same_name(name, other) for other in names)
        if numbers_agree and names_agree and not self._is_stranger(key):
            return Owner(number, name)
        doubt = self._evidence(cover, labels, list(spelled))
        return Owner(number, name, doubt, others=tuple(spelled[k] for k in others[:4]))

    def _candidates(self, cover: Label, labels: list[Label], given: set[str]) -> dict[str, str]:
        """The numbers, by key, of the students whom the evidence points to, the likeliest first.

        A file's name is often the platform's, so it comes before the cover, which may have been
        copied. A name is mistaken less often than a number. `given` holds the keys of all the
        numbers that were written, which choose among students of the same name.
        """
        numbers: list[str] = []
        for source in (labels, [cover]):
            for label in source:
                namesakes = self._namesakes(label.name)
                confirmed = [namesakes[key] for key in namesakes if key in given]
                numbers += confirmed or namesakes.values()
            # `labkit submit` names its zip by the cover, mistakes and all.
            numbers += [label.number for label in source if label.number != cover.number]
        found: dict[str, str] = {}
        for number in filter(None, [*numbers, cover.number]):
            found[key_of(number)] = fuller_number(found.get(key_of(number), ""), number)
        return found

    def _namesakes(self, name: str) -> dict[str, str]:
        """The numbers, by key, of those with just that name, or else with it in another order."""
        return self._by_letters[letters(name)] or self._by_sorted_letters[sorted_letters(name)]

    def _is_stranger(self, key: str) -> bool:
        """Is there a roster, and that student is not on it?"""
        return bool(self.roster) and key not in self.roster

    def _evidence(self, cover: Label, labels: list[Label], keys: list[str]) -> str:
        """Sentences for the teacher on what the cover, the file names and the roster each say."""
        facts = [text("grading.cover_says", who=f"{cover.number} {cover.name}".strip() or "–")]
        if labels:
            who = dict.fromkeys(f"{label.number} {label.name}".strip() for label in labels)
            facts.append(text("grading.file_says", who=listed(who)))
        if enrolled := [self.roster[key] for key in keys if key in self.roster]:
            who = dict.fromkeys(f"{student.number} {student.name}" for student in enrolled)
            facts.append(text("grading.roster_says", who=listed(who, 6)))
        elif self.roster:
            facts.append(text("grading.not_on_roster"))
        return " ".join(facts)


def _keep_apart(notebooks: list[Notebook], people: _People, ledger: Ledger) -> None:
    """Give two students who wrote the same number a row each, so that neither's work is hidden.

    The notebook with the best claim keeps the number. Any with another name gets "NUMBER (NAME)".
    """
    by_key = defaultdict(list)
    for file in notebooks:
        if file.owner.number:
            by_key[key_of(file.owner.number)].append(file)

    def claim(file: Notebook) -> tuple[bool, bool, bool]:
        before = ledger["file"].get(file.id, {}).get("number")
        return file.owner.by_teacher, not file.owner.doubt, before == file.owner.number

    for key, files in by_key.items():
        holder = max(files, key=claim)
        holders_name = people.roster[key].name if key in people.roster else holder.owner.name
        holder_is_sure = holder.owner.by_teacher or key in people.roster
        for file in files:
            owner, name = file.owner, file.summary.name
            if owner.by_teacher or not name or not holders_name:
                continue
            if same_name(name, holders_name) or same_name(name, holder.summary.name):
                continue
            clash = text("grading.same_number", number=owner.number)
            if not owner.doubt and not holder_is_sure:
                holder.owner = replace(holder.owner, doubt=holder.owner.doubt or clash)
            others = (*owner.others, owner.number)
            file.owner = Owner(
                f"{owner.number} ({name})", name, owner.doubt or clash, others=others
            )
