"""When two student numbers, names or contents are the same."""

import hashlib
import re
import unicodedata
from collections.abc import Collection

HAN = "\u3400-\u9fff"
_NUMBER = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]{0,2}[0-9]{3,}[A-Za-z0-9]*")


def folded(words: str) -> str:
    """Without case or width."""
    return unicodedata.normalize("NFKC", words).casefold()


def letters(words: str) -> str:
    """Without case, width, spaces or punctuation."""
    return re.sub(r"[\W_]", "", folded(words))


def words_of(name: str) -> set[str]:
    """Runs of Chinese characters, and words in other scripts."""
    return set(re.findall(rf"[{HAN}]+|[^\W\d_{HAN}]+", folded(name)))


def same_name(one: str, other: str) -> bool:
    """The family name may come first or last, and a middle name may be left out."""
    fewer, more = sorted(map(words_of, (one, other)), key=len)
    return sorted(letters(one)) == sorted(letters(other)) or (len(fewer) > 1 and fewer < more)


def is_another(name: str, own: str, classmates: Collection[str]) -> bool:
    """Is the name someone else's? Chinese and pinyin cannot be compared with each other."""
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
    """The same for every spelling of a number, even one whose zeros a spreadsheet took."""
    return "".join(folded(number).split()).lstrip("0") or number


def numbers_in(name: str) -> list[str]:
    """What could be student numbers in a name."""
    return _NUMBER.findall(unicodedata.normalize("NFKC", name))


def fingerprint(value: object) -> str:
    content = value if isinstance(value, bytes) else repr(value).encode()
    return hashlib.sha256(content).hexdigest()[:20]
