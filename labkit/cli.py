"""The `labkit` command."""

import io
import locale
import sys
import warnings
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from labkit import start
from labkit.export import commands as export
from labkit.handout import commands as handout
from labkit.handout.folder import keep_version, language_of
from labkit.marking import commands as marking
from labkit.messages import LANGUAGES, LabError, language, set_language, text
from labkit.portable import inside


def _parser() -> ArgumentParser:
    """The parser of the command line, with every command and its options."""
    parser = ArgumentParser("labkit", description=text("cli.about"))
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, about: str, run: Callable[[Namespace], None]) -> ArgumentParser:
        added = commands.add_parser(name, help=about, description=about)
        added.add_argument("--lang", choices=LANGUAGES)
        added.set_defaults(run=run)
        return added

    opening = command("start", text("cli.start"), _start)
    opening.add_argument("folder", metavar="DIR", type=Path, nargs="?")
    opening.add_argument(
        "--course", metavar="ZIP", type=Path, default=inside.course(), help=text("handout.course")
    )
    opening.add_argument("--teacher", action="store_true", help=text("handout.teacher"))
    report = command("report", text("cli.report"), _report)
    report.add_argument("notebook", metavar="NOTEBOOK", type=Path)
    report.add_argument("--to", choices=("pdf", "docx", "html"), default="pdf")
    report.add_argument("-o", "--output", metavar="FILE", type=Path)
    command("submit", text("cli.submit"), _submit).add_argument(
        "folder", metavar="DIR|NOTEBOOK", type=Path, nargs="?"
    )
    handout.declare(command, start.closed)
    portable = command("portable", text("cli.portable"), _portable)
    portable.add_argument("-o", "--output", metavar="ZIP", type=Path, default="labkit.zip")
    portable.add_argument("--course", metavar="DIR|ZIP", type=Path, help=text("cli.own_course"))
    portable.add_argument("--channel", default="conda-forge", help=text("cli.channel"))
    marking.declare(command)
    return parser


def _start(args: Namespace) -> None:
    """`labkit start`: fill a work folder, and open it in JupyterLab.

    If a server has the folder open already, show that one, unless JupyterLab options were given.
    """
    if args.teacher and not args.folder:
        raise LabError("handout.teacher_needs_folder")
    running = () if args.jupyter_options else filter(start.is_open, start.work_folders())
    args.folder = args.folder or next(iter(running), None) or start.choose_folder()
    with start.claim(args.folder) as free:
        if not (free or args.jupyter_options):
            start.reopen(args.folder)
            return
        handout.open_folder(args)
        print(text("cli.opening", path=args.folder, owner=start.owner(args.folder)), flush=True)
        start.launch(args.folder, language(), args.jupyter_options)


def _portable(args: Namespace) -> None:
    """`labkit portable`: build the zip for Windows, first packing a course given as a folder."""
    from labkit.handout.course import packed
    from labkit.handout.packing import Packed, pack
    from labkit.portable.building import build

    files = {}
    if source := args.course or inside.course():
        ready = source.is_file() or not args.course
        course = Packed(packed(source), []) if ready else pack(source)
        if not ready:
            keep_version(source, course.course)
        files = course.files
        print(*course.notes, sep="\n")
    print(build(args.output, files, args.lang, args.channel))


def _report(args: Namespace) -> None:
    """`labkit report`: export a notebook as a PDF, a Word file or a web page."""
    export.report(args.notebook, args.to, args.output, args.lang)


def _submit(args: Namespace) -> None:
    """`labkit submit`: check a student's work, and pack it as the zip to hand in."""
    place = args.folder or start.current_folder()
    set_language(args.lang or language_of(place.parent if place.is_file() else place) or language())
    export.submit(place)


def _parse(words: list[str], jupyter_options: list[str]) -> Namespace:
    """Parse labkit's own arguments. If `start` meets an unknown option, say where it belongs."""
    parser = _parser()
    args, unknown = parser.parse_known_args(words, Namespace(jupyter_options=jupyter_options))
    set_language(args.lang or language())
    if unknown and args.command == "start" and unknown[0].startswith("-"):
        parser.error(text("cli.unknown_options", option=unknown[0]))
    if unknown:
        parser.parse_args(words)  # which names them in its own words, and exits
    return args


def main(argv: list[str] | None = None) -> int:
    """Run the command in `argv`, and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    split = argv.index("--") if "--" in argv and argv[0] == "start" else len(argv)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a Windows code page lacks some characters
    warnings.filterwarnings("ignore", "Proactor event loop")  # zmq says on Windows that it copes
    # jsonschema does without this parser, whose import takes a second. Jupyter checks no IRIs.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    chinese = (locale.getlocale()[0] or "").lower().startswith(("zh", "chinese"))
    set_language("zh" if chinese else "en")
    args = _parse(argv[:split], jupyter_options=argv[split + 1 :])
    try:
        if inside.is_portable():
            inside.enter()
        args.run(args)
    except LabError as error:
        print(f"labkit: {error}", file=sys.stderr)
        return 1
    except (KeyboardInterrupt, EOFError):
        return 130
    return 0
