"""Edit a test file's answers that have full credit, and print how many then lose it or are flagged.

Usage: meaning.py EDSCORE MODEL TEST.csv
"""

import csv
import json
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from random import Random
from typing import Any

from edits import negate, reverse, swap

EDITS: dict[str, Callable[[str, Random], str | None]] = {
    "none": lambda text, _: text,
    "negated": negate,
    "reversed": reverse,
    "swapped": swap,
}
MEANING = {"negation", "opposite", "swap", "number", "unit", "case"}
# These say nothing of the answer itself, so they don't count as catching it.
GENERAL = {"", "low_confidence", "not_ready"}


def with_full_credit(path: str) -> list[dict[str, str]]:
    with open(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    if "label" in rows[0]:
        return [row | {"score": "correct"} for row in rows if row["label"] == "correct"]
    top: dict[str, int] = defaultdict(int)
    for row in rows:
        top[row["item"]] = max(top[row["item"]], int(row["score"]))
    return [row for row in rows if int(row["score"]) == top[row["item"]]]


def score(edscore: str, model: str, rows: list[dict[str, str]]) -> list[Any]:
    command = [edscore, "score", "--model", model, "--details", "--format", "jsonl", "-"]
    lines = "".join(json.dumps(row) + "\n" for row in rows)
    done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, encoding="utf-8", check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def main() -> None:
    edscore, model, path = sys.argv[1:]
    rows = with_full_credit(path)
    for name, edit in EDITS.items():
        random = Random(1)
        edited = [row | {"text": text} for row in rows if (text := edit(row["text"], random))]
        caught = flagged = 0
        for row, result in zip(edited, score(edscore, model, edited), strict=True):
            reasons = set((result["reasons"] or "").split(","))
            caught += result["prediction"] != row["score"] or bool(reasons - GENERAL)
            flagged += bool(reasons & MEANING)
        n = len(edited)
        print(f"{name}: of {n} answers, {caught / n:.0%} are caught and {flagged / n:.0%} flagged for meaning")


if __name__ == "__main__":
    main()
