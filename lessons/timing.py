"""Estimates the minutes that each notebook takes. Run: python -m lessons.timing

The rates are assumptions, which the welcome page states; no class was timed.
"""

import re
from collections import defaultdict

from labkit.notebook.ipynb import panel_names
from lessons import build

WORDS_A_MINUTE = 150  # of the English edition
MINUTES = {"formula": 1, "panel": 2, "question": 3, "exercise": 2, "line": 2}
REPORT = "08_lab_report"
REPORT_QUESTION = 8
# The report's stages, by the id of the cell that opens each.
STAGES = {"title": "08 reading", "own-how": "08 steps 1-4", "epochs-how": "08 rest"}


def minutes() -> dict[str, float]:
    """Keys are "01", "01 optional" and so on, the report's STAGES, and "08 answers"."""
    found: dict[str, float] = defaultdict(float)
    for source in build.sources()[1:]:
        stage = source.stem[:2]
        for block, optional in build.with_optional(build.blocks(source), "en"):
            if source.stem == REPORT:
                stage = STAGES.get(block.id, stage)
            if source.stem == REPORT and block.kind == "question":
                found["08 answers"] += REPORT_QUESTION
            else:
                found[f"{stage} optional" if optional else stage] += _minutes(block)
    return {part: estimate for part, estimate in found.items() if estimate}


def _minutes(block: build.Block) -> float:
    body = block.body("en")
    match block.kind:
        case "text":
            formulas = body.count("$$") / 2
            words = len(re.sub(r"(?s)\$\$.*?\$\$", "", body).split())
            return words / WORDS_A_MINUTE + MINUTES["formula"] * formulas
        case "code":
            return MINUTES["panel"] * len(panel_names(body, block.id))
        case "exercise":
            lines = sum(solution.count("\n") for _, solution in build.SOLUTION.findall(body))
            return MINUTES["exercise"] + MINUTES["line"] * lines
        case "question":
            return MINUTES["question"]
    return 0


if __name__ == "__main__":
    for part, estimate in sorted(minutes().items()):
        print(f"{part:16}{estimate:4.0f}")
