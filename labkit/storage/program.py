"""The student's code that one function rests on, found in the text of cells without running it."""

import ast
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from importlib.util import decode_source
from pathlib import Path

FUNCTION = re.compile(r"^def\s+(\w+)\s*\(", re.MULTILINE)
GAP = "raise NotImplementedError"  # what stands in an exercise until it is written
MODULE_FILE = re.compile(r"\w+(/\w+)*\.py")
UNPARSABLE = (SyntaxError, ValueError, RecursionError, MemoryError)
# A magic that only times or silences the Python after it, and any other line of IPython's own.
_MAGIC = re.compile(r"(?m)(?:^|(?<=[ =]))%(?:time|prun) +(?=\w)|^[%!].*")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)

Modules = Mapping[str, str]  # the student's own modules: a file such as "mine.py" → its code


@dataclass(frozen=True)
class Statement:
    """A statement at the top level of a cell, or a whole cell that Python cannot parse."""

    code: ast.stmt | str
    defines: frozenset[str]  # "*" stands for `from … import *`
    uses: frozenset[str]
    shape: str  # the same for code that differs only in comments and layout

    @cached_property
    def packages(self) -> set[str]:
        """The top-level modules that the statement imports, even inside a function."""
        if not isinstance(self.code, ast.stmt):
            return set()
        names = []
        for node in ast.walk(self.code):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and node.module:
                names.append(node.module)
        return {name.partition(".")[0] for name in names}


@dataclass(frozen=True)
class Program:
    """A function, with the student's functions, constants, imports and modules that it uses."""

    name: str
    home: int | None  # the index of the cell that defines the function, if any does
    statements: list[Statement]
    modules: Modules

    @property
    def digest(self) -> str:
        """A hash of all the program's code, which comments and layout do not change."""
        shapes = sorted({statement.shape for statement in self.statements})
        for file, source in sorted(self.modules.items()):
            shapes += [file, *(statement.shape for statement in statements_of(source))]
        return hashlib.sha256("\n".join(shapes).encode(errors="replace")).hexdigest()[:16]


def program_in_notebook(name: str, cells: Sequence[str], modules: Modules) -> Program:
    """The program of the function `name`, from the sources of a notebook's cells.

    A cell that is still unwritten gives way to a written copy, even to one above it.
    """
    unwritten = {index: code for index, code in enumerate(cells) if GAP in code}
    written = {index: code for index, code in enumerate(cells) if GAP not in code}
    return program_of(name, unwritten | written, modules)


def program_of(name: str, cells: Mapping[int, str], modules: Modules) -> Program:
    """The function `name`, with every statement in the cells that it depends on.

    `cells` maps an index to code. Of several cells that define a name, the last counts.
    """
    parsed = {index: statements_of(source) for index, source in cells.items()}
    homes: dict[str, int] = {}  # each name → the cell whose definition counts
    for index, cell in parsed.items():
        for statement in cell:
            homes |= dict.fromkeys(statement.defines, index)
    needed: set[str] = set()
    waiting = [name, "*"]
    while waiting:
        wanted = waiting.pop()
        if wanted in homes and wanted not in needed:
            needed.add(wanted)
            for statement in parsed[homes[wanted]]:
                if wanted in statement.defines:
                    waiting += statement.uses
    statements = [
        statement
        for index in sorted(parsed)
        for statement in parsed[index]
        if any(homes[defined] == index for defined in statement.defines & needed)
    ]
    return Program(name, homes.get(name), statements, _imported(statements, modules))


@lru_cache(1024)
def statements_of(source: str) -> list[Statement]:
    """A cell's top-level statements. A cell that Python cannot parse counts as one statement."""
    with suppress(*UNPARSABLE):
        return [
            Statement(node, frozenset(_defined(node)), frozenset(_used(node)), _shape(node))
            for node in ast.parse(without_magics(source)).body
        ]
    return [Statement(source, frozenset(FUNCTION.findall(source)), frozenset(), source.strip())]


def without_magics(source: str) -> str:
    """A cell's code as plain Python, without IPython's % and ! commands."""
    return _MAGIC.sub("", source)


def _defined(node: ast.AST) -> Iterator[str]:
    """The names that a statement sets, in the scope in which it stands."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(name, asname):
            yield asname or name.partition(".")[0]
        case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), ctx=ast.Store()):
            yield name
        case ast.Lambda() | ast.comprehension():
            pass
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _defined(child)


def _used(node: ast.AST) -> set[str]:
    """The names that a statement reads, without its functions' own variables."""
    if isinstance(node, ast.Name):
        return {node.id} if isinstance(node.ctx, ast.Load) else set()
    names = {name for child in ast.iter_child_nodes(node) for name in _used(child)}
    if isinstance(node, _SCOPES):
        own = {part.arg for part in ast.walk(node.args) if isinstance(part, ast.arg)}
        for part in ast.walk(node):
            if isinstance(part, ast.Name) and isinstance(part.ctx, ast.Store):
                own.add(part.id)
        return (names - own) | _used(node.args)
    for loop in getattr(node, "generators", []):
        names -= set(_defined(loop.target)) - _used(loop.iter)
    return names


def _shape(node: object) -> str:
    """A syntax tree as text that is the same in every version of Python.

    The text of `ast.dump` changes with the version, and a teacher may have another than the
    student.
    """
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, list):
        return f"[{','.join(map(_shape, node))}]"
    if isinstance(node, ast.AST):
        parts = (f"{name}={_shape(part)}" for name, part in sorted(ast.iter_fields(node)) if part)
        return f"{type(node).__name__}({','.join(parts)})"
    return str(node)


def _imported(statements: list[Statement], modules: Modules) -> dict[str, str]:
    """The student's modules that these statements import, and those that the modules import."""
    found: dict[str, str] = {}
    waiting = list(statements)
    while waiting:
        packages = waiting.pop().packages
        for file in modules:
            if package_of(file) in packages and file not in found:
                found[file] = modules[file]
                waiting += statements_of(found[file])
    return found


def package_of(file: str) -> str:
    """The name that imports a file: "mine" for both mine.py and mine/layers.py."""
    return file.removesuffix(".py").partition("/")[0]


def modules_in(folder: Path, cells: Sequence[str]) -> dict[str, str]:
    """The modules in the student's folder that any of the cells import."""
    found: dict[str, str] = {}
    waiting = [statement for source in cells for statement in statements_of(source)]
    seen = {"labkit"}  # which a clone has beside its notebooks
    while waiting:
        for package in waiting.pop().packages - seen:
            seen.add(package)
            for file, code in _package_files(folder, package).items():
                found[file] = code
                waiting += statements_of(code)
    return found


def _package_files(folder: Path, package: str) -> dict[str, str]:
    """File → code, for each readable file of the module or package of that name in the folder."""
    found = {}
    for path in [folder / f"{package}.py", *sorted((folder / package).rglob("*.py"))]:
        file = path.relative_to(folder).as_posix()
        if MODULE_FILE.fullmatch(file):
            with suppress(OSError, *UNPARSABLE):
                found[file] = decode_source(path.read_bytes())
    return found
