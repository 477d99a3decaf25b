"""Running pandoc, and building and walking its syntax tree."""

import json
import re
import subprocess
from collections.abc import Callable, Iterable
from importlib import resources
from pathlib import Path
from typing import Any

from labkit.messages import LabError
from labkit.messages.wording import printable

Node = dict[str, Any]  # {"t": type, "c": contents}, as in pandoc's JSON
SECONDS = 60
TEMPLATES = Path(__file__).with_name("templates")

# Starting pandoc costs more than converting an answer, so one process converts a whole list.
_EACH = """
local job = pandoc.json.decode(io.read("a"), false)
for i, source in ipairs(job.sources) do
  local options = {wrap_text = "none", html_math_method = "mathml"}
  job.sources[i] = pandoc.write(pandoc.read(source, job.reader), job.writer, options)
end
io.write(pandoc.json.encode(job.sources))
"""


def run(*arguments: str | Path, given: str = "") -> bytes:
    """Run pandoc with `given` as its input, and return its output. A failure raises LabError."""
    # pypandoc's own functions prefer a newer pandoc on PATH, whose output typst may reject.
    program = str(resources.files("pypandoc") / "files" / "pandoc")
    try:
        done = subprocess.run(
            [program, *arguments], input=given.encode(), capture_output=True, timeout=SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LabError("export.failed", program="pandoc", reason=type(error).__name__) from error
    if done.returncode:
        reason = done.stderr.decode(errors="replace")[-300:].strip()
        raise LabError("export.failed", program="pandoc", reason=reason)
    return done.stdout


def convert_each(sources: list[str], reader: str, writer: str) -> list[str]:
    """Convert each source from the format `reader` to the format `writer`, in one run of pandoc.

    Each is read by itself, so that an unclosed fence in one cannot swallow the next.
    """
    job = json.dumps({"sources": sources, "reader": reader, "writer": writer})
    return json.loads(run("lua", "-e", _EACH, given=job)) if sources else []


def write_each(trees: Iterable[list[Node]], writer: str) -> list[str]:
    """Write each list of blocks in the format `writer`, which is "html" or "typst"."""
    return convert_each([document(blocks) for blocks in trees], "json", writer)


def document(blocks: list[Node]) -> str:
    """The blocks as a whole document in pandoc's JSON."""
    return json.dumps({"pandoc-api-version": [1, 23], "meta": {}, "blocks": blocks})


def node(kind: str, *contents: Any) -> Node:
    """A node of pandoc's tree, such as node("Para", inlines)."""
    return {"t": kind, "c": contents[0] if len(contents) == 1 else list(contents)}


def attributes(*classes: str, **values: str) -> list[Any]:
    """A node's attributes in pandoc's form: an empty id, the classes, and the named values."""
    return ["", list(classes), [list(pair) for pair in values.items()]]


def caption(title: str) -> list[Any]:
    """A table's or a figure's caption in pandoc's form."""
    return [None, [node("Plain", words(title))]]


def paragraphs(blocks: list[Node]) -> list[Node]:
    """The blocks, with bare text made into paragraphs, as in HTML."""
    return [block | {"t": "Para"} if block["t"] == "Plain" else block for block in blocks]


def plain(tree: Any) -> str:
    """The words of a tree, without their styles."""
    if isinstance(tree, list):
        return "".join(map(plain, tree))
    if not isinstance(tree, dict):
        return ""
    kind, content = tree["t"], tree.get("c", [])
    if kind == "Space":
        return " "
    if kind == "Str":
        return content
    if kind in ("Math", "Code"):
        _, source = content
        return source
    return plain(content)


def words(typed: str) -> list[Node]:
    """Plain text as pandoc's words and spaces, which no format takes for markup."""
    parts = re.findall(" +|[^ ]+", printable(typed))
    return [{"t": "Space"} if part[0] == " " else node("Str", part) for part in parts]


def walk(tree: Any, change: Callable[[Node], list[Node] | None]) -> Any:
    """A copy in which each node, innermost first, is replaced by what `change` gives, if any."""
    if isinstance(tree, dict):
        return {key: walk(value, change) for key, value in tree.items()}
    if not isinstance(tree, list):
        return tree
    copy: list[Any] = []
    for item in (walk(item, change) for item in tree):
        changed = change(item) if isinstance(item, dict) else None
        copy += [item] if changed is None else changed
    return copy
