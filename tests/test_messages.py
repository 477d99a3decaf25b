import re
import tomllib
from pathlib import Path
from string import Formatter

import pytest

from labkit import messages

PACKAGE = Path(messages.__file__).parents[1]
CATALOGUE = {
    f"{topic}.{name}": entry
    for topic, file in messages.catalogues().items()
    for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items()
}
SOURCE = "".join(
    file.read_text(encoding="utf-8")
    for folder in (PACKAGE, PACKAGE.parent / "lessons")
    for file in [*folder.rglob("*.py"), *folder.rglob("*.html")]
)
TOPICS = "|".join({key.partition(".")[0] for key in CATALOGUE})


def placeholders(template):
    return {re.match(r"\w*", name)[0] for _, name, *_ in Formatter().parse(template) if name}


def test_each_entry_has_both_languages_with_the_same_placeholders():
    assert all(set(entry) == set(messages.LANGUAGES) for entry in CATALOGUE.values())
    assert [k for k, e in CATALOGUE.items() if placeholders(e["en"]) != placeholders(e["zh"])] == []


def test_every_key_in_the_code_is_in_the_catalogue():
    used = set(re.findall(rf"[\"']((?:{TOPICS})\.\w+)[\"']", SOURCE))
    files = {key for key in used if key.rpartition(".")[2] in ("css", "html", "typ", "json")}
    modules = {key for key in used if (PACKAGE / f"{key.replace('.', '/')}.py").exists()}
    assert used - files - modules - set(CATALOGUE) == set()


def test_every_entry_is_used():
    """By its key, or by the start of it in an f-string."""
    used = re.findall(rf"[\"']((?:{TOPICS})\.\w*)([\"'{{])", SOURCE)
    starts = tuple(key for key, end in used if end == "{")
    assert {key for key in CATALOGUE if not key.startswith(starts)} <= {key for key, _ in used}


def test_an_error_speaks_the_language_of_the_notebook():
    import labkit as lk

    with messages.speaking("zh"), pytest.raises(lk.LabError, match=r"1\.2.*动量|动量.*1\.2"):
        lk.Settings(alpha=1.2)
