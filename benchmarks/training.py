"""Alternate `edscore bench` with its PyTorch peers, and print the ratios of the median rates."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

Variants = dict[str, list[str]]

PEERS = Path(__file__).resolve().parent / "peers"
EDSCORE = PEERS.parent.parent / "bin" / "edscore"
JOBS = [
    ("dpa", "--lengths", "full"),
    ("dpa", "--lengths", "santa"),
    ("bert", "--job", "mlm"),
    ("bert", "--job", "finetune"),
    ("bert", "--job", "score"),
]
# By default glibc gives back each large tensor's memory, and on a virtual machine taking it again can double a step.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(64 << 30)}


def rate(command: list[str]) -> float:
    line = subprocess.check_output(command, env=KEEP_MEMORY | os.environ, text=True).splitlines()[-1]
    print(line, file=sys.stderr)
    result = json.loads(line)
    return float(result.get("interactions_per_s") or result["tokens_per_s"])


def commands(args: argparse.Namespace, model: str, flags: list[str]) -> tuple[Variants, Variants]:
    """Return edscore's commands for a job and the peer's, by name."""
    ours = [str(EDSCORE), "bench", model, *flags]
    peer = [sys.executable, str(PEERS / f"{model}_step.py"), *flags, "--pad", "bucket"]
    on_cpu = args.device == "cpu"
    precisions = args.precisions or ["fp32" if on_cpu else "bf16"]
    our_variants = {p: [*ours, "--precision", p] for p in precisions}
    peer_variants = {p: [*peer, "--precision", p] for p in precisions}
    if args.compile or not on_cpu:
        peer_variants |= {f"{p} compiled": [*command, "--compile"] for p, command in peer_variants.items()}
    if on_cpu and "score" in flags:
        our_variants["int8"] = [*ours, "--precision", "int8"]
    return our_variants, peer_variants


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags, such as --passes 1, go to both sides.")
    parser.add_argument("--only", nargs="+", help="some of dpa, bert, full, santa, mlm, finetune and score")
    parser.add_argument("--size", choices=["minilm", "base"], default="minilm", help="the size of BERT")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--precisions", nargs="+", help="by default fp32 on a CPU, and bf16 on a GPU")
    parser.add_argument("--compile", action="store_true", help="try the peers with torch.compile on a CPU too")
    args, both = parser.parse_known_args()

    print("| Job | edscore | Peer | Ratio to the peer's best |\n|---|---|---|---|")
    for model, flag, job in JOBS:
        if args.only and model not in args.only and job not in args.only:
            continue
        batch = ["--batch", "8"] if model == "dpa" and args.device == "cpu" else []
        size = ["--size", args.size] if model == "bert" else []
        ours, peer = commands(args, model, [flag, job, "--device", args.device, *batch, *size, *both])
        rounds = [[rate(command) for command in [*ours.values(), *peer.values()]] for _ in range(args.rounds)]
        medians = [statistics.median(rates) for rates in zip(*rounds, strict=True)]
        our_rates, peer_rates = medians[: len(ours)], medians[len(ours) :]
        theirs = ", ".join(f"{r:,.0f} in {name}" for name, r in zip(peer, peer_rates, strict=True))
        for name, r in zip(ours, our_rates, strict=True):
            print(f"| {model} {job} in {name} | {r:,.0f} | {theirs} | {r / max(peer_rates):.2f} |", flush=True)


if __name__ == "__main__":
    main()
