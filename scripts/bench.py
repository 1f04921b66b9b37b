"""Alternate `edscore bench` with its PyTorch peers, and print the ratios of the median rates."""

import argparse
import json
import statistics
import subprocess
import sys
from pathlib import Path

EDSCORE = Path(__file__).resolve().parent.parent / "bin" / "edscore"
JOBS = [
    ("dpa", "--lengths", "full"),
    ("dpa", "--lengths", "santa"),
    ("bert", "--job", "mlm"),
    ("bert", "--job", "finetune"),
    ("bert", "--job", "score"),
]


def rate(command: list[str]) -> float:
    line = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()[-1]
    print(line, file=sys.stderr)
    result = json.loads(line)
    return float(result.get("interactions_per_s") or result["tokens_per_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags, such as --passes 1, go to both sides.")
    parser.add_argument("peers", type=Path, help="the folder with dpa_step.py and bert_step.py")
    parser.add_argument("--only", nargs="+", help="some of dpa, bert, full, santa, mlm, finetune and score")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--compile", action="store_true", help="let the peers use torch.compile")
    args, both = parser.parse_known_args()

    print("| Job | edscore | Peer | Ratio |\n|---|---|---|---|")
    for model, flag, job in JOBS:
        if args.only and model not in args.only and job not in args.only:
            continue
        batch = ["--batch", "8"] if model == "dpa" and args.device == "cpu" else []
        flags = [flag, job, "--device", args.device, *batch, *both]
        peer = [sys.executable, str(args.peers / f"{model}_step.py"), *flags, "--pad", "bucket"]
        peer += ["--compile"] if args.compile else []
        ours = {job: [str(EDSCORE), "bench", model, *flags]}
        if job == "score" and args.device == "cpu":
            ours["score in int8"] = [*ours[job], "--precision", "int8"]
        rounds = [[rate(command) for command in [*ours.values(), peer]] for _ in range(args.rounds)]
        *medians, theirs = (statistics.median(side) for side in zip(*rounds, strict=True))
        for name, median in zip(ours, medians, strict=True):
            print(f"| {model} {name} | {median:,.0f} | {theirs:,.0f} | {median / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
