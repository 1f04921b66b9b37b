"""Alternate `edscore bench bert --job score` with ONNX Runtime, and print the ratios of the median rates."""

import argparse
import itertools
import statistics
import sys
from pathlib import Path

from training import EDSCORE, PEERS, rate

# Each load is a name, the answers in a call, and the calls in a pass.
LOADS = [("32 answers a call", 32, 16), ("one answer a call", 1, 128)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", default=["minilm", "base"])
    parser.add_argument("--precisions", nargs="+", default=["fp32", "int8"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--edscore", type=Path, default=EDSCORE)
    args = parser.parse_args()

    print("| Model | Precision | Load | edscore | ONNX Runtime | Ratio |\n|---|---|---|---|---|---|")
    for size, precision, (load, batch, steps) in itertools.product(args.sizes, args.precisions, LOADS):
        flags = f"--size {size} --precision {precision} --threads {args.threads} --batch {batch} --steps {steps}"
        ours = [str(args.edscore.resolve()), "bench", "bert", "--job", "score", "--device", "cpu"]
        peer = [sys.executable, str(PEERS / "onnx_score.py")]
        rounds = [[rate([*side, *flags.split(), "--passes", "1"]) for side in (ours, peer)] for _ in range(args.rounds)]
        our_rate, peer_rate = (statistics.median(rates) for rates in zip(*rounds, strict=True))
        ratio = our_rate / peer_rate
        print(f"| {size} | {precision} | {load} | {our_rate:,.0f} | {peer_rate:,.0f} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
