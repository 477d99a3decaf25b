"""A notebook's JSON, read without trusting its shape and without running its code."""

import ast
import json
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from labkit.files import read_whole
from labkit.messages import LabError

Json = dict[str, Any]

# These are taken for labkit's under any alias. Others, such as `load`, only after `lk.`.
DISTINCTIVE = re.compile(r"setup|demo|explore(_sweep|_modes)?|upload|checklist|final_weights")
# The calls that show a panel: where `name` stands among their arguments, and its default.
PANELS = {
    "demo": ("1", ""),
    "explore": ("3", ""),
    "explore_modes": ("3", ""),
    "explore_sweep": ("4", ""),
    "upload": ("1", "own-data"),
}


def read_notebook(path: str | Path) -> Json:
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
    """A notebook that is not there, or is damaged, counts as one with no cells."""
    with suppress(LabError):
        return read_notebook(path)
    return {"cells": []}


def parse_notebook(content: bytes, name: object) -> Json:
    try:
        notebook = json.loads(content)
        if all(isinstance(cell, dict) for cell in notebook["cells"]):
            return notebook
        raise TypeError("cells")
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise LabError("records.not_a_notebook", path=name, reason=error) from error


def previous_copy(path: Path) -> Path:
    """Without labkit, Jupyter Server writes in place, and keeps this copy until it has finished."""
    return path.with_name(f".~{path.name}")


def dig(value: Any, *keys: str, kind: type = dict) -> Any:
    """value[key][key]…, or an empty `kind` if it is absent or of another type."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, kind) else kind()


def joined(lines: Any) -> str:
    """A notebook's text is a string, or a list of lines."""
    return "".join(map(str, lines)) if isinstance(lines, list) else str(lines or "")


def whole_text(lines: object) -> str:
    """With one kind of line end, and no lone surrogate, which could not be written out."""
    return joined(lines).replace("\r\n", "\n").encode(errors="replace").decode()


def outputs_of(cell: Json) -> list[Json]:
    return dig(cell, "outputs", kind=list)


def mark(output: Any) -> Json:
    """labkit's part of an output's metadata."""
    return dig(output, "metadata", "labkit")


def code_of(cell: Json) -> str:
    return whole_text(cell.get("source")) if cell.get("cell_type") == "code" else ""


def uses_labkit(nb: Json) -> bool:
    """The plugin has the same rule."""
    imports = (re.search(r"\b(import|from) +labkit\b", code_of(cell)) for cell in nb["cells"])
    return "labkit" in dig(nb, "metadata") or any(imports)


@lru_cache(1024)
def calls(source: str) -> list[tuple[str, Json]]:
    """Each call of labkit with its literal arguments. Positional ones have the keys "0", "1"…"""
    found = []
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
        likely = re.search(r"(lk|labkit)\.", source) or DISTINCTIVE.search(source)
        for call in ast.walk(ast.parse(re.sub(r"(?m)^[%!].*", "", source) if likely else "")):
            if isinstance(call, ast.Call) and (function := _our_function(call.func)):
                pairs = [(str(place), value) for place, value in enumerate(call.args)]
                pairs += [(keyword.arg or "", keyword.value) for keyword in call.keywords]
                literals = {key: v.value for key, v in pairs if isinstance(v, ast.Constant)}
                found.append((function, literals))
    return found


def _our_function(called: ast.expr) -> str:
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
            place, default = PANELS[function]
            default = given.get("0", "") if function == "demo" else default
            names.append(given.get("name") or given.get(place) or default or cell_id)
    return [str(name) for name in names]


def as_bytes(nb: Json) -> bytes:
    """Laid out as Jupyter saves it."""
    content = json.dumps(nb, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
    return content.encode(errors="backslashreplace")  # which is JSON for a lone surrogate
