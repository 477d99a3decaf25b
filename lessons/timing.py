"""Estimates the minutes that each notebook takes a beginner. Run: python -m lessons.timing

The rates are assumptions, which the teacher's guide states; no class was timed.
"""

import ast
import re
import textwrap
from collections import Counter, defaultdict

from labkit.reading.required_file import read_required
from labkit.reading.versions import REPORT
from labkit.storage.ipynb import panel_names
from lessons import build

# The minutes that each thing takes, at a quick pace and at a slow one.
RATES = {
    "word": (1 / 180, 1 / 110),  # of the English edition
    "formula": (0.5, 1.5),
    "panel": (1, 2),  # to see what it shows
    "record": (0.5, 1.5),  # to set it up, and to look at the result
    "search": (1, 2),  # more for each record that has to be found
    "exercise": (1, 2),
    "operation": (0.5, 1.25),  # each operator, call, index and loop in a solution
    "question": (2, 5),
    "answer": (6, 12),  # to a question of the report
}
OPERATIONS = (
    ast.BinOp,
    ast.Call,
    ast.Subscript,
    ast.Compare,
    ast.For,
    ast.While,
    ast.comprehension,
)
# The report's stages, by the id of the cell that opens each.
STAGES = {"title": "08 reading", "results": "08 first period", "factors": "08 second period"}


def minutes() -> dict[str, tuple[float, float]]:
    """The quick and the slow estimate for each part.

    The parts are "01", "01 optional" and so on, the report's STAGES, and "08 answers".
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for source in build.sources()[1:]:
        stage = source.stem[:2]
        for block, optional in build.with_optional(build.blocks(source), "en"):
            if source.stem != REPORT:
                counts[f"{stage} optional" if optional else stage] += _in_a_lesson(block)
            elif block.kind == "question":
                counts["08 answers"]["answer"] += 1
            else:
                stage = STAGES.get(block.id, stage)
                counts[stage] += _in_the_report(block)
    return {part: (_at(0, found), _at(1, found)) for part, found in counts.items() if found}


def _at(pace: int, counts: Counter[str]) -> float:
    return sum(count * RATES[thing][pace] for thing, count in counts.items())


def _in_a_lesson(block: build.Block) -> Counter[str]:
    """A lesson asks for a record wherever its text says "record"."""
    counts = _things(block)
    if block.kind == "text" and block.tag != "guide":
        counts["record"] = len(re.findall(r"(?i)\brecord\b", block.body("en")))
    return counts


def _in_the_report(block: build.Block) -> Counter[str]:
    counts, needs = _things(block), read_required().needs[REPORT]
    for panel in panel_names(block.body("en"), block.id) if block.kind == "code" else []:
        counts["record"] += needs[panel].records
        counts["search"] += len(needs[panel].shows)
    return counts


def _things(block: build.Block) -> Counter[str]:
    body = block.body("en")
    match block.kind:
        case "text":
            words = re.sub(r"(?s)\$\$.*?\$\$", "", body).split()
            return Counter(word=len(words), formula=body.count("$$") // 2)
        case "code":
            return Counter(panel=len(panel_names(body, block.id)))
        case "exercise":
            solutions = (textwrap.dedent(code) for _, code in build.SOLUTION.findall(body))
            nodes = (node for code in solutions for node in ast.walk(ast.parse(code)))
            return Counter(exercise=1, operation=sum(isinstance(n, OPERATIONS) for n in nodes))
        case "question":
            return Counter(question=1)
    return Counter()


if __name__ == "__main__":
    for part, (quick, slow) in sorted(minutes().items()):
        print(f"{part:18}{quick:4.0f} to{slow:4.0f}")
