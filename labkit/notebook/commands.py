"""What `labkit report` and `labkit submit` do. Their tools are imported only when one is run."""

from pathlib import Path

from labkit.messages import text


def report(notebook: Path, to: str, output: Path | None, lang: str | None) -> None:
    from labkit.notebook.export.export import export

    exported = export(notebook, to, output)
    print(*exported.warnings, text("cli.wrote", path=exported.path), sep="\n")


def submit(place: Path) -> None:
    from labkit.notebook.submit import submit

    packed = submit(place)
    if packed.missing:
        print(text("cli.missing"), *(f"  - {item}" for item in packed.missing), sep="\n")
    print(*packed.warnings, text("cli.wrote", path=packed.path), sep="\n")
