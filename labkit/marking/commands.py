"""The teacher's marking commands. Their tools are imported only when one is run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from getpass import getuser
from pathlib import Path

from labkit.messages import language, set_language, text

FORGETTABLE = ("course", "roster", "edition")


def declare(command: Callable[[str, str, Callable[[Namespace], None]], ArgumentParser]) -> None:
    """Add the marking commands and their options to the command line."""
    add = command("grade", text("grading.help_grade"), _grade).add_argument
    add("submissions", metavar="SUBMISSIONS", type=Path, nargs="?")
    add("-o", "--output", metavar="DIR", type=Path, required=True)
    add("--roster", metavar="FILE", type=Path, help=text("grading.help_roster"))
    add("--course", metavar="DIR", type=Path, help=text("grading.help_course"))
    add("--edition", type=int, metavar="N", help=text("grading.help_edition"))
    add("--forget", action="append", choices=FORGETTABLE, help=text("grading.help_forget"))
    add("--run-code", action="store_true", help=text("grading.help_run_code"))

    add = command("mark", text("grading.help_mark"), _mark).add_argument
    add("output", metavar="DIR", type=Path)
    add("--no-browser", action="store_true", help=text("grading.help_no_browser"))
    add("--port", type=int, metavar="N", help=text("grading.help_port"))
    add("--as", dest="by", metavar="NAME", default="", help=text("grading.help_as"))

    add = command("import", text("grading.help_import"), _import).add_argument
    add("output", metavar="DIR", type=Path)
    add("source", metavar="SOURCE", type=Path)
    add("--as", dest="by", metavar="NAME", default="", help=text("grading.help_import_as"))

    add = command("fill", text("grading.help_fill"), _fill).add_argument
    add("output", metavar="DIR", type=Path)
    add("sheet", metavar="SHEET", type=Path)
    add("--column", metavar="HEADING", default="", help=text("grading.help_column"))
    add("--tab", metavar="NAME", action="append", help=text("grading.help_tab"))


def _speak_as_before(args: Namespace) -> None:
    """Use the language that was asked for, or else the one that the marks folder remembers."""
    from labkit.marking.ledger import remembered

    set_language(args.lang or remembered(args.output).get("lang") or language())


def _grade(args: Namespace) -> None:
    """`labkit grade`: read the submissions into the marks folder, and print a summary."""
    from labkit.marking.grade import grade

    _speak_as_before(args)
    options = {name: getattr(args, name) for name in (*FORGETTABLE, "run_code")}
    print(*grade(args.submissions, args.output, forget=args.forget or (), **options), sep="\n")


def _mark(args: Namespace) -> None:
    """`labkit mark`: open the marking page, and serve it until Ctrl+C."""
    from labkit.marking.page.server import serve

    _speak_as_before(args)
    serve(args.output, args.by or getuser(), open_browser=not args.no_browser, port=args.port)


def _import(args: Namespace) -> None:
    """`labkit import`: take in the marks from a gradebook or an assistant's folder."""
    from labkit.marking.grade import import_marks

    _speak_as_before(args)
    print(*import_marks(args.output, args.source, args.by), sep="\n")


def _fill(args: Namespace) -> None:
    """`labkit fill`: write the totals into a copy of the teacher's own sheet."""
    from labkit.marking.hand_back.grade_sheet import fill

    _speak_as_before(args)
    print(*fill(args.output, args.sheet, args.column, args.tab or ()), sep="\n")
