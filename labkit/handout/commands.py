"""The commands that work on a course folder. Their tools are imported only when one is run."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path

from labkit.handout.folder import (
    add_solutions,
    course_of,
    has_course,
    init,
    language_of,
    teachers_course,
)
from labkit.handout.servers import is_served
from labkit.messages import LabError, language, set_language, text
from labkit.messages.wording import listed

# Gives the student's folder, chosen for them if it is None, and keeps JupyterLab out meanwhile.
Closed = Callable[[Path | None], AbstractContextManager[Path]]


def declare(
    command: Callable[[str, str, Callable[[Namespace], None]], ArgumentParser],
    closed: Closed = lambda folder: nullcontext(folder or Path()),
) -> None:
    """Add the commands init, update and pack to the command line."""
    filling = command("init", text("cli.init"), fill)
    filling.add_argument("folder", metavar="DIR", type=Path)
    filling.add_argument("--teacher", action="store_true", help=text("handout.teacher"))
    updating = command("update", text("handout.update"), partial(_update, closed))
    updating.add_argument("folder", metavar="DIR", type=Path, nargs="?")
    for parser in (filling, updating):
        parser.add_argument("--course", metavar="ZIP", type=Path, help=text("handout.course"))
    packing = command("pack", text("handout.pack"), _pack)
    packing.add_argument("folder", metavar="DIR", type=Path)
    packing.add_argument("-o", "--output", metavar="ZIP", type=Path)


def _speak(args: Namespace, folder: Path) -> None:
    """Use the language that was asked for, or else that of the folder's notebooks."""
    set_language(args.lang or language_of(folder) or language())


def _refuse_as_root(folder: Path) -> None:
    """Files that root wrote into a student's home would be root's, and could not be saved."""
    if sys.platform == "win32" or os.geteuid() != 0:
        return
    import pwd

    nearest = next(path for path in (folder.resolve(), *folder.resolve().parents) if path.exists())
    for user in pwd.getpwall():
        is_theirs = user.pw_uid == nearest.stat().st_uid and nearest.is_relative_to(user.pw_dir)
        if is_theirs and user.pw_uid != 0:
            raise LabError("handout.not_as_root", path=folder, user=user.pw_name)


def fill(args: Namespace) -> None:
    """`labkit init`: copy into the folder each file of the course that it lacks."""
    _speak(args, args.folder)
    _refuse_as_root(args.folder)
    if args.course and has_course(args.folder):
        raise LabError("handout.has_course", path=args.folder)
    _fill(args, restore=True)


def _fill(args: Namespace, restore: bool) -> None:
    """Copy the course into the folder, with the solutions if `--teacher` was given."""
    if args.teacher:
        teachers_course()  # which refuses before anything is written
    count = init(args.folder, language(), args.course, restore)
    if count or restore:
        _speak(args, args.folder)
        print(text("cli.copied", count=count, path=args.folder))
    if args.teacher and (names := add_solutions(args.folder)):
        print(text("handout.not_solved", names=listed(names)))


def open_folder(args: Namespace) -> None:
    """Before `labkit start`: fill a new folder, and offer a correction to one that is in use."""
    from labkit.handout.updating import is_behind, update

    folder, course = args.folder, args.course
    _speak(args, folder)
    if has_course(folder) and is_behind(folder, course):
        asked = course and sys.stdin.isatty() and not is_served(folder)
        if asked and input(text("handout.update_now")).strip().lower() in ("", "y", "yes"):
            print(*update(folder, course), sep="\n")
        else:
            option = f' --course "{course}"' if course else ""
            print(text("handout.behind", command=f'labkit update "{folder}"{option}'))
    _fill(args, restore=False)
    if gone := [name for name in course_of(folder, language()) if not (folder / name).exists()]:
        print(text("handout.deleted", names=listed(gone), command=f'labkit init "{folder}"'))


def _update(closed: Closed, args: Namespace) -> None:
    """`labkit update`: bring a corrected course into a folder that no server is using."""
    from labkit.handout.updating import update

    with closed(args.folder) as folder:
        _speak(args, folder)
        _refuse_as_root(folder)
        print(*update(folder, args.course), sep="\n")


def _pack(args: Namespace) -> None:
    """`labkit pack`: check a teacher's folder, and write the students' zip."""
    from labkit.handout.packing import write_zip

    folder = args.folder.resolve()
    _speak(args, folder)
    output = args.output or folder.with_name(f"{folder.name}.zip")
    print(*write_zip(folder, output), sep="\n")
