"""The teacher's marking commands. Their tools are imported only when one is run."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path

from labkit.messages import text


def declare(command: Callable[[str, str, Callable[[Namespace], None]], ArgumentParser]) -> None:
    grade = command("grade", text("cli.grade"), _grade)
    grade.add_argument("submissions", metavar="SUBMISSIONS", type=Path)
    grade.add_argument("-o", "--output", metavar="DIR", type=Path, required=True)
    grade.add_argument("--roster", metavar="FILE", type=Path, help=text("cli.roster"))
    grade.add_argument("--course", metavar="DIR", type=Path, help=text("cli.course"))
    grade.add_argument("--run-code", action="store_true", help=text("cli.run_code"))


def _grade(args: Namespace) -> None:
    from labkit.marking.grade import grade

    options = {"roster": args.roster, "course": args.course, "run_code": args.run_code}
    print(*grade(args.submissions, args.output, **options), sep="\n")
