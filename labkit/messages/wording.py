"""Users' names and lists, made fit for a message, a table or a document."""

import re
from collections.abc import Iterable
from string import punctuation
from unicodedata import east_asian_width

from labkit.messages import text

# What a Chinese keyboard types in place of Python's signs → the sign that was meant
PLAIN_SIGNS = {chr(ord(sign) + 0xFEE0): sign for sign in punctuation}
PLAIN_SIGNS |= dict(zip("“”‘’。、【】《》—\u3000", "\"\"''.,[]<>- ", strict=True))


def short(name: str, most: int = 40) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def listed(names: Iterable[str], most: int = 13) -> str:
    """The names with commas between them. Of more than `most`, the middle ones are left out."""
    names = list(names)
    shown = names if len(names) <= most else [*names[: most - 3], "…", names[-1]]
    return text("common.comma").join(shown)


def printable(typed: str) -> str:
    """The text on one line, with spaces for the control characters that XML cannot hold."""
    return re.sub("[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]", " ", typed)


def width(words: str) -> int:
    """The text's width in Latin letters. A Chinese character is as wide as two."""
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in words)
