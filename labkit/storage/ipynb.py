"""A notebook's JSON, read without trusting its shape and without running its code."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from labkit.files import read_whole
from labkit.messages import LabError

Json = dict[str, Any]

# These are taken for labkit's under any alias. Others, such as `load`, only after `lk.`.
DISTINCTIVE = re.compile(r"setup|demo|explore(_sweep|_modes)?|upload|checklist|final_weights")


class NameArgument(NamedTuple):
    """The argument `name` of a call that shows a panel."""

    place: str  # among the positional arguments, counted from "0"
    default: str = ""


PANELS = {
    "demo": NameArgument("1"),
    "explore": NameArgument("3"),
    "explore_modes": NameArgument("3"),
    "explore_sweep": NameArgument("4"),
    "upload": NameArgument("1", default="own-data"),
}


def read_notebook(path: str | Path) -> Json:
    """The file's JSON. A file that cannot be opened, or is no notebook, raises LabError."""
    path = Path(path)
    try:
        return parse_notebook(read_whole(path), path)
    except OSError as error:
        raise LabError("records.cannot_open", path=path, reason=error.strerror) from error
    except LabError as error:
        if previous_copy(path).exists():
            raise LabError("records.save_cut_off", path=path) from error
        raise


def read_or_empty(path: Path) -> Json:
    """The notebook in that file, or one with no cells if the file is missing or damaged."""
    with suppress(LabError):
        return read_notebook(path)
    return {"cells": []}


def parse_notebook(content: bytes, name: object) -> Json:
    """The notebook in these bytes. `name` is what an error message calls the file."""
    try:
        notebook = json.loads(content)
        if all(isinstance(cell, dict) for cell in notebook["cells"]):
            return notebook
        raise TypeError("cells")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise LabError("records.not_a_notebook", path=name, reason=error) from error


def previous_copy(path: Path) -> Path:
    """The backup that Jupyter Server keeps while it writes a notebook in place, without labkit."""
    return path.with_name(f".~{path.name}")


def dig(value: Any, *keys: str, kind: type = dict) -> Any:
    """value[key][key]…, or an empty `kind` if it is absent or of another type."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def joined(lines: Any) -> str:
    """A notebook's text as one string. The file may hold a string or a list of lines."""
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")


def whole_text(lines: object) -> str:
    """A notebook's text as one string that is safe to write out.

    It has one kind of line end, and no lone surrogate.
    """
    return joined(lines).replace("\r\n", "\n").encode(errors="replace").decode()


def tags_of(cell: Json) -> list[str]:
    return dig(cell, "metadata", "tags", kind=list)


def outputs_of(cell: Json) -> list[Json]:
    return dig(cell, "outputs", kind=list)


def all_outputs(nb: Json) -> Iterator[Json]:
    """The outputs of all the notebook's cells, from top to bottom."""
    for cell in nb["cells"]:
        yield from outputs_of(cell)


def mark(output: Any) -> Json:
    """labkit's part of an output's metadata."""
    return dig(output, "metadata", "labkit")


def code_of(cell: Json) -> str:
    """The source of a code cell, or "" for any other kind of cell."""
    return whole_text(cell.get("source")) if cell.get("cell_type") == "code" else ""


def uses_labkit(nb: Json) -> bool:
    """Whether the notebook has labkit's metadata, or imports labkit.

    The plugin has the same rule.
    """
    imports = (re.search(r"\b(import|from) +labkit\b", code_of(cell)) for cell in nb["cells"])
    return "labkit" in dig(nb, "metadata") or any(imports)


@lru_cache(1024)
def calls(source: str) -> list[tuple[str, Json]]:
    """Each call of labkit in the code, as the function's name and its literal arguments."""
    if not (re.search(r"(lk|labkit)\.", source) or DISTINCTIVE.search(source)):
        return []
    python = re.sub(r"(?m)^[%!].*", "", source)  # without IPython's own lines
    found = []
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        for node in ast.walk(ast.parse(python)):
            if not isinstance(node, ast.Call):
                continue
            if function := _our_function(node.func):
                found.append((function, _literal_arguments(node)))
    return found


def _literal_arguments(call: ast.Call) -> Json:
    """The call's arguments that are constants. Positional ones have the keys "0", "1"…"""
    pairs = [(str(place), value) for place, value in enumerate(call.args)]
    pairs += [(keyword.arg or "", keyword.value) for keyword in call.keywords]
    return {key: node.value for key, node in pairs if isinstance(node, ast.Constant)}


def _our_function(called: ast.expr) -> str:
    """The name of the labkit function that is called, or "" if it is not labkit's."""
    match called:
        case ast.Attribute(ast.Name("lk" | "labkit"), name):
            return name
        case ast.Attribute(ast.Name(), name) | ast.Name(name) if DISTINCTIVE.fullmatch(name):
            return name
    return ""


def panel_names(source: str, cell_id: str) -> list[str]:
    """The panels that a cell's code shows. One with no name takes its cell's id."""
    names = []
    for function, given in calls(source):
        if function in PANELS:
            argument = PANELS[function]
            default = given.get("0", "") if function == "demo" else argument.default
            names.append(given.get("name") or given.get(argument.place) or default or cell_id)
    return [str(name) for name in names]


def as_bytes(nb: Json) -> bytes:
    """The content of the notebook's file, laid out as Jupyter saves it."""
    content = json.dumps(nb, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    return content.encode(errors="backslashreplace")  # which is JSON for a lone surrogate
