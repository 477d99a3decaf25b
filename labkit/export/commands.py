"""What `labkit report` and `labkit submit` do. Their tools are imported only when one is run."""

import sys
from pathlib import Path

from labkit.messages import text


def report(notebook: Path, to: str, output: Path | None, lang: str | None) -> None:
    """Export a notebook in the format `to`, and print the warnings and the file's path."""
    from labkit.export.report import export

    exported = export(notebook, to, output, lang)
    print(*exported.warnings, text("cli.wrote", path=exported.path), sep="\n")


def submit(place: Path) -> None:
    """Pack a notebook or a folder for handing in, and print what is packed and what is missing."""
    from labkit.export.submit import Works, describe, refuse_to_guess, submit

    def ask(rivals: Works) -> Path:
        answers = {str(index): path for index, path in enumerate(rivals, start=1)}
        for index, path in answers.items():
            print(f"  {index}  {describe(path, rivals[path])}")
        while True:
            answer = input(text("handin.which")).strip()
            if answer in answers:
                return answers[answer]

    packed = submit(place, ask if sys.stdin.isatty() else refuse_to_guess)
    if packed.missing:
        print(text("cli.missing"), *(f"  - {item}" for item in packed.missing), sep="\n")
    print(*packed.chosen, *packed.warnings, text("cli.wrote", path=packed.path), sep="\n")
