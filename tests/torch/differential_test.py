"""Holds fxport's verdicts on random programs against real runs in PyTorch. See docs/differential-test.md."""

import argparse
import multiprocessing
import os
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import torch
from differential.judge import Disagreement, Trial
from known_differences import PROGRAMS, outdated

BATCH = 100


def judge(seeds: range, show: bool) -> Counter[str]:
    counts: Counter[str] = Counter()
    for seed in seeds:
        trial = Trial(os.environ.get("FXPORT", "build/fxport"), seed, counts)
        try:
            trial.judge()
        except Disagreement as disagreement:
            counts["disagreements"] += 1
            print(f"seed {seed}: {disagreement}", *([trial.text] if show else []), sep="\n", flush=True)
    return counts


def judge_in_child(seeds: range, show: bool) -> Counter[str]:
    """Some of PyTorch's kernels crash on empty tensors, so a batch that dies is halved until the program is found."""
    try:
        with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("fork")) as child:
            return child.submit(judge, seeds, show).result()
    except BrokenProcessPool:
        if len(seeds) == 1:
            print(f"seed {seeds[0]}: PyTorch crashed", flush=True)
            return Counter({"programs on which PyTorch crashed": 1})
        middle = len(seeds) // 2
        return judge_in_child(seeds[:middle], show) + judge_in_child(seeds[middle:], show)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program; each next one adds 1")
    parser.add_argument("--count", type=int, default=400, help="how many programs")
    parser.add_argument("--show", action="store_true", help="print each program that PyTorch and fxport disagree on")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)

    seeds = range(options.seed, options.seed + options.count)
    counts: Counter[str] = Counter()
    for first in range(0, len(seeds), BATCH):
        counts += judge_in_child(seeds[first : first + BATCH], options.show)
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    examples = (judge_in_child(range(entry.seed, entry.seed + 1), options.show) for entry in PROGRAMS)
    stale = [line for entry, met in zip(PROGRAMS, examples) for line in outdated([entry], met)]
    print(*stale, sep="\n", end="\n" * bool(stale))
    return int(bool(stale) or counts["disagreements"] > 0 or not counts["sizes accepted, and every type matches"])


if __name__ == "__main__":
    sys.exit(main())
