"""The catalogue of interface text, in English and Simplified Chinese.

The key "panel.record" names the entry `record` of `panel.toml`, beside this file. A lesson keeps
its own text: "lesson01.no_bias" is in `course/lesson01/messages.toml`.
"""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

LANGUAGES = ("en", "zh")

_default = "en"
_override: ContextVar[str | None] = ContextVar("language", default=None)
_noted: ContextVar[dict[str, str] | None] = ContextVar("noted", default=None)


class LabError(Exception):
    """An error that is the user's to mend. It names the value, the rule and the next step."""

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key, self.values = key, values
        self.message = text(key, **values)

    def __reduce__(self) -> tuple[object, ...]:
        return Exception.__new__, (type(self), self.key), self.__dict__

    def __str__(self) -> str:
        return self.message

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through labkit's own code."""
        return [f"LabError: {self}"]


def said(failure: Exception, otherwise: str) -> str:
    """The failure in words: a LabError's own, or else the message `otherwise` with the error."""
    return str(failure) if isinstance(failure, LabError) else text(otherwise, error=repr(failure))


def language() -> str:
    return _override.get() or _default


def set_language(lang: str) -> None:
    """Make "en" or "zh" the language of all messages from now on."""
    global _default
    if lang not in LANGUAGES:
        raise LabError("common.unknown_language", lang=lang)
    _default = lang


@contextmanager
def speaking(lang: str) -> Iterator[None]:
    """Use another language for a while, in this thread only."""
    token = _override.set(lang)
    try:
        yield
    finally:
        _override.reset(token)


@contextmanager
def noting_keys() -> Iterator[dict[str, str]]:
    """Collect each text that this thread makes meanwhile, as words → key.

    What filled its placeholders follows the key: "views.mode_column settings.batch views.epochs".
    """
    noted: dict[str, str] = {}
    token = _noted.set(noted)
    try:
        yield noted
    finally:
        _noted.reset(token)


def text(key: str, /, **values: object) -> str:
    """The entry in the current language, with its {placeholders} filled in. It is plain text."""
    topic, name = key.split(".")
    words = _entries(topic)[name][language()].format(**values)
    # While a record is made, note each text's key, so that it can be known in either language.
    if (noted := _noted.get()) is not None:
        noted[words] = " ".join([key, *(noted.get(str(v), str(v)) for v in values.values())])
    return words


@cache
def _entries(topic: str) -> dict[str, dict[str, str]]:
    return tomllib.loads(catalogues()[topic].read_text(encoding="utf-8"))


@cache
def catalogues() -> dict[str, Path]:
    """Each topic's file."""
    here = Path(__file__).parent
    lessons = {file.parent.name: file for file in here.parent.glob("course/*/messages.toml")}
    return {file.stem: file for file in here.glob("*.toml")} | lessons
