"""Runs the benchmarks and prints a Markdown table. Leave the machine alone meanwhile."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

ROOT = Path(__file__).parents[1]
PARTS = (
    *("training", "sliders", "dragging", "kernel", "first_minute", "memory", "classroom"),
    *("reading", "export", "grading"),
)


def measure(part: str) -> None:
    for work, measured, target, met in import_module(part).rows():
        print(f"| {work} | {measured} | {target} | {'yes' if met else '**no**'} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parts = parser.parse_args().parts or PARTS
    if unknown := set(parts) - set(PARTS):
        parser.error(f"no part is named {unknown.pop()!r}")
    sys.path[1:1] = [str(ROOT), str(ROOT / "tests")]
    print("| Work | Measured | Target | Met |\n|:--|:--|:--|:--|", flush=True)
    for part in parts:
        # A process each, so that none pays for collecting the garbage of another.
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(measure, part).result()


if __name__ == "__main__":
    main()
