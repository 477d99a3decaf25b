import ast
import re
import tomllib
from functools import cache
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
FILES = [
    *(file for folder in (PACKAGE, PACKAGE.parent / "lessons") for file in folder.rglob("*.py")),
    *PACKAGE.rglob("*.html"),
]
SOURCES = {file: file.read_text(encoding="utf-8") for file in FILES}
TOPICS = "|".join(messages.catalogues())
WHOLE_KEYS = set(re.findall(rf"[\"']((?:{TOPICS})\.\w+)[\"']", "".join(SOURCES.values())))


def imported(file):
    """Each name that the module imports from labkit → the module that it takes it from."""
    imports = (
        node for node in ast.walk(ast.parse(SOURCES[file])) if isinstance(node, ast.ImportFrom)
    )
    ours = (node for node in imports if (node.module or "").startswith("labkit."))
    return {name.name: node.module.removeprefix("labkit.") for node in ours for name in node.names}


IN_THE_KIT = imported(PACKAGE / "course" / "shared" / "kit.py")


@cache
def words_near(file):
    """The quoted words, the fields and the members of a module and of those that it imports.

    A template's are those of the whole package.
    """
    if file.suffix == ".html":
        return set().union(*(words_near(other) for other in FILES if other.suffix == ".py"))
    imports = [
        (IN_THE_KIT[name] if module == "course.shared.kit" else module, name)
        for name, module in imported(file).items()
    ]
    paths = [p.replace(".", "/") for module, name in imports for p in (module, f"{module}.{name}")]
    source = "".join(SOURCES.get(f, "") for f in [file, *(PACKAGE / f"{p}.py" for p in paths)])
    return {
        word.lower()
        for found in re.findall(r'"([\w-]+?)(?:_\{\w+\})?"|\n    (\w+)(?::| =) ', source)
        for word in found
    }


def can_be_built(key):
    """By an f-string whose every field can be a number, or one of the words near it."""
    for file, source in SOURCES.items():
        for start in re.findall(rf'f"({key.partition(".")[0]}\.\w*)\{{', source):
            rest = key.removeprefix(start)
            parts = {part for part in rest.split("_") if not part.isdigit()}
            if rest != key and (rest in (near := words_near(file)) or parts <= near):
                return True
    return False


def placeholders(template):
    return {re.match(r"\w*", name)[0] for _, name, *_ in Formatter().parse(template) if name}


def test_each_entry_has_both_languages_with_the_same_placeholders():
    assert all(set(entry) == set(messages.LANGUAGES) for entry in CATALOGUE.values())
    assert [k for k, e in CATALOGUE.items() if placeholders(e["en"]) != placeholders(e["zh"])] == []


def test_every_key_in_the_code_is_in_the_catalogue():
    files = {
        k for k in WHOLE_KEYS if k.partition(".")[2] in ("css", "html", "typ", "json", "js", "db")
    }
    assert WHOLE_KEYS - files - set(CATALOGUE) == set()


def test_every_entry_is_used():
    assert [key for key in CATALOGUE if key not in WHOLE_KEYS and not can_be_built(key)] == []


def test_an_error_speaks_the_language_of_the_notebook():
    import labkit as lk

    with messages.speaking("zh"), pytest.raises(lk.LabError, match=r"1\.2.*动量|动量.*1\.2"):
        lk.Settings(alpha=1.2)
