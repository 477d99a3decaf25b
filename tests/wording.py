"""Finding one of labkit's messages by its key, so that rewording it breaks no test."""

import re
import tomllib
from functools import cache
from string import Formatter

from labkit.messages import catalogues, language

ANYTHING = r"[\s\S]*?"  # as Python and a browser both read it


@cache
def entries(topic):
    return tomllib.loads(catalogues()[topic].read_text(encoding="utf-8"))


def saying(key, /, **values):
    """A pattern for the whole message in the current language, with these values filled in.

    A placeholder that is given no value may hold anything. The pattern suits `match=`,
    Playwright's `to_contain_text` and `.search(words)`. Where every value is known, `text` will do.
    """
    topic, name = key.split(".")
    formatter, pattern, unused = Formatter(), "", set(values)
    for words, field, form, conversion in formatter.parse(entries(topic)[name][language()]):
        pattern += re.escape(words)
        if field in values:
            value = formatter.convert_field(values[field], conversion)
            pattern += re.escape(format(value, form))
            unused.discard(field)
        elif field is not None:
            pattern += ANYTHING
    assert not unused, f"{key} has no placeholder named {sorted(unused)}"
    return re.compile(pattern)
