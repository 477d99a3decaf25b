"""The commands that work on a course folder."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from labkit.handout.folder import init, language_of
from labkit.messages import language, set_language, text


def declare(command: Callable[[str, str, Callable[[Namespace], None]], ArgumentParser]) -> None:
    command("init", text("cli.init"), fill).add_argument("folder", metavar="DIR", type=Path)


def fill(args: Namespace) -> None:
    set_language(args.lang or language_of(args.folder) or language())
    print(text("cli.copied", count=init(args.folder, language()), path=args.folder))
