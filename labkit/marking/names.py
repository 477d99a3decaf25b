"""When two student numbers, names or contents are the same."""

import hashlib
import re
import unicodedata
from collections.abc import Collection
from functools import cache

HAN = "\u3400-\u9fff"
_NUMBER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{0,2}[0-9]{3,}[A-Za-z0-9]*")


def folded(words: str) -> str:
    """The text in lower case, with full-width characters made ordinary."""
    return unicodedata.normalize("NFKC", words).casefold()


def letters(words: str) -> str:
    """The text's letters and digits alone, folded: "Li, Ming" gives "liming"."""
    return re.sub(r"[\W_]", "", folded(words))


def words_of(name: str) -> set[str]:
    """The words of a name, folded. A run of Chinese characters counts as one word."""
    return set(re.findall(rf"[{HAN}]+|[^\W\d_{HAN}]+", folded(name)))


def sorted_letters(name: str) -> str:
    """A name's letters in sorted order, so that the family name may come first or last."""
    return "".join(sorted(letters(name)))


def same_name(one: str, other: str) -> bool:
    """Are these one person's name? The order may differ, and a middle name may be left out."""
    if sorted_letters(one) == sorted_letters(other):
        return True
    fewer, more = sorted(map(words_of, (one, other)), key=len)
    return len(fewer) > 1 and fewer < more


def occurs_in(name: str, words: str) -> bool:
    """Does a student's name occur in a text, such as a file's name, in any order of its parts?"""
    (parts, joined), (all_parts, all_joined) = _spelling(name), _spelling(words)
    if joined in all_parts or (parts and parts <= all_parts):
        return True
    # Chinese has no spaces, so a name may run on into other words, as in 张三和李四.
    return joined in all_joined and bool(re.match(f"[{HAN}]", joined))


@cache
def _spelling(words: str) -> tuple[set[str], str]:
    """A text's words and its letters. They are kept, since every name is sought in every text."""
    return words_of(words), letters(words)


def is_another(name: str, own: str, classmates: Collection[str]) -> bool:
    """Is `name` clearly not the student whose name is `own`?

    A Chinese name and one in pinyin cannot be compared, so such a name is another's only if it is a
    classmate's.
    """
    if not name or letters(name) == letters(own):
        return False
    if letters(name) in map(letters, classmates):
        return True
    fewer, more = sorted(map(words_of, (name, own)), key=len)
    if fewer <= more or same_name(name, own):
        return False
    comparable = bool(re.search(f"[{HAN}]", name)) == bool(re.search(f"[{HAN}]", own))
    return comparable or any(same_name(name, other) for other in classmates)


def key_of(number: str) -> str:
    """A student number's key. Two numbers are the same student's if their keys are equal.

    The key ignores case, spaces and leading zeros, which a spreadsheet may have dropped.
    """
    return "".join(folded(number).split()).lstrip("0") or number


def fuller_number(one: str, other: str) -> str:
    """Of two spellings of a student number, the one that still has its leading zeros."""
    return max(one, other, key=len)


def numbers_in(name: str) -> list[str]:
    """What could be student numbers in a name."""
    return _NUMBER.findall(unicodedata.normalize("NFKC", name))


def fingerprint(value: object) -> str:
    """A short hash of some bytes, or of any other value's `repr`."""
    content = value if isinstance(value, bytes) else repr(value).encode()
    return hashlib.sha256(content).hexdigest()[:20]
