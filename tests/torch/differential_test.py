"""Holds fxport's verdicts on random programs against real runs in PyTorch. See docs/differential-test.md."""

import argparse
import os
import sys
import warnings
from collections import Counter

import torch
from differential.judge import Disagreement, Trial


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program; each next one adds 1")
    parser.add_argument("--count", type=int, default=400, help="how many programs")
    parser.add_argument("--show", action="store_true", help="print each program that PyTorch and fxport disagree on")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    counts: Counter[str] = Counter()
    for seed in range(options.seed, options.seed + options.count):
        trial = Trial(os.environ.get("FXPORT", "build/fxport"), seed, counts)
        try:
            trial.judge()
        except Disagreement as disagreement:
            counts["disagreements"] += 1
            print(f"seed {seed}: {disagreement}", *([trial.text] if options.show else []), sep="\n", flush=True)
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    return int(counts["disagreements"] > 0 or not counts["sizes accepted, and every type matches"])


if __name__ == "__main__":
    sys.exit(main())
