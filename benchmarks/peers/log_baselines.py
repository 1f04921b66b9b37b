"""What an analyst would try before deep learning, on the folds of a log with test scores.

Usage: log_baselines.py DIR...
Each score is predicted from that student's strictly earlier interactions. Prints the
mean and standard deviation of the MAE over the five folds, trained on the other four.
"""

import csv
import gzip
import io
import sys
import tarfile
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import LinearRegression

# The time, the exercise, the credit and the time spent.
Row = tuple[float, str, float, float]


def read_rows(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        return list(csv.DictReader(file))


def seconds(text: str) -> float:
    return int(text) / 1000 if text.isdigit() else datetime.fromisoformat(text).timestamp()


def read_ednet(folder: Path) -> dict[str, list[Row]]:
    log: dict[str, list[Row]] = defaultdict(list)
    key = {q["question_id"]: q["correct_answer"] for q in read_rows(folder / "questions.csv.gz")}
    with tarfile.open(folder / "KT1.tar.gz") as archive:
        for member in archive:
            file = archive.extractfile(member)
            if file is None:
                continue
            for r in csv.DictReader(io.TextIOWrapper(file)):
                right = r["user_answer"] == key[r["question_id"]]
                row = (seconds(r["timestamp"]), r["question_id"], right, float(r["elapsed_time"]))
                log[Path(member.name).stem].append(row)
    return log


def read_log(folder: Path) -> dict[str, list[Row]]:
    """Map each student to their rows."""
    if (folder / "KT1.tar.gz").exists():
        return read_ednet(folder)
    log: dict[str, list[Row]] = defaultdict(list)
    for n, r in enumerate(read_rows(folder / "log.csv.gz")):
        if r["correct"]:
            time = seconds(r["time"]) if "time" in r else n
            elapsed = float(r.get("elapsed_s") or r.get("elapsed_ms") or 0)
            log[r["student"]].append((time, r["exercise"], float(r["correct"]), elapsed))
    return log


def difficulties(log: dict[str, list[Row]], students: list[str]) -> dict[str, float]:
    """Rasch difficulties by joint MAP estimation with standard normal priors."""
    index: dict[str, int] = {}
    rows = [(i, index.setdefault(r[1], len(index)), r[2]) for i, s in enumerate(students) for r in log[s]]
    who, what, right = (np.array(column) for column in zip(*rows, strict=True))
    ability, hard = np.zeros(len(students)), np.zeros(len(index))
    for _ in range(30):
        for values, by, sign in ((ability, who, 1), (hard, what, -1)):
            p = 1 / (1 + np.exp(hard[what] - ability[who]))
            slope = sign * np.bincount(by, right - p, len(values)) - values
            values += slope / (np.bincount(by, p * (1 - p), len(values)) + 1)
    return {name: hard[i] for name, i in index.items()}


def ability(history: list[Row], hard: dict[str, float]) -> float:
    d, right, theta = np.array([hard.get(r[1], 0) for r in history]), np.array([r[2] for r in history]), 0.0
    for _ in range(15):
        p = 1 / (1 + np.exp(d - theta))
        theta += ((right - p).sum() - theta) / ((p * (1 - p)).sum() + 1)
    return theta


def features(history: list[Row], taken: float, hard: dict[str, float]) -> list[float]:
    right, n = np.array([r[2] for r in history], float), len(history)
    recent = history[-max(1, min(200, n // 3)) :]
    gap = np.log1p(taken - history[-1][0]) if np.isfinite(taken) else 0
    pace = np.log1p(np.median([r[3] for r in history]))
    return [
        right.mean(),
        np.log(n),
        ability(history, hard),
        ability(recent, hard),
        right[-len(recent) :].mean(),
        pace,
        gap,
    ]


for folder in map(Path, sys.argv[1:]):
    log, labels = read_log(folder), read_rows(folder / "scores.csv")
    taken = [seconds(r["taken_at"]) if "taken_at" in r else np.inf for r in labels]
    histories = [
        sorted((x for x in log[r["student"]] if x[0] < t), key=lambda x: x[0])[-1023:]
        for r, t in zip(labels, taken, strict=True)
    ]
    y, fold = np.array([float(r["score"]) for r in labels]), np.array([int(r["fold"]) for r in labels])
    errors = defaultdict(list)
    for k in range(1, 6):
        test = fold == k
        held = {r["student"] for r, t in zip(labels, test, strict=True) if t}
        hard = difficulties(log, [s for s in log if s not in held])
        x = np.array([features(h, t, hard) for h, t in zip(histories, taken, strict=True)])
        errors["mean"].append(np.abs(y[test] - y[~test].mean()).mean())
        for name, model, columns in (
            ("percent-correct", LinearRegression(), [0, 1]),
            ("rasch", LinearRegression(), [2]),
            ("linear-7", LinearRegression(), list(range(7))),
            (
                "boosted-7",
                GradientBoostingRegressor(loss="huber", learning_rate=0.03, n_estimators=200, random_state=1),
                list(range(7)),
            ),
        ):
            guess = model.fit(x[~test][:, columns], y[~test]).predict(x[test][:, columns])
            errors[name].append(np.abs(y[test] - guess).mean())
    print(folder.name, len(y), *(f"{name} {np.mean(e):.2f}±{np.std(e):.2f}" for name, e in errors.items()), sep=" | ")
