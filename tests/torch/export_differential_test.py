"""Exports random programs, loads them in each release and compares the numbers. See docs/differential-test.md."""

import argparse
import gc
import importlib
import json
import os
import sys
from collections import Counter
from pathlib import Path

import torch
from differential.export_judge import TARGETS, ExportTrial
from differential.release import Release, prepare_torch
from known_differences import RELEASES, outdated

PIECE = 50


def options_given() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0, help="of the first program; each next one adds 1")
    parser.add_argument("--count", type=int, default=250, help="how many programs")
    parser.add_argument("--only", type=int, nargs="+", metavar="SEED", help="these programs instead")
    parser.add_argument("--show", action="store_true", help="print each program that has a fault")
    parser.add_argument("--package", action="store_true", help="go through fxport.save and fxport.load_module instead")
    parser.add_argument("--log", type=Path, help="add each piece's result to this file, and skip the seeds in it")
    parser.add_argument(
        "--python", nargs="+", default=[], metavar="RELEASE=PATH", help="where to load; the default is this interpreter"
    )
    return parser.parse_args()


def judge(seeds: list[int], releases: dict[str, Release], show: bool, kind: type[ExportTrial] = ExportTrial) -> dict:
    counts: Counter[str] = Counter()
    faults = []
    for seed in seeds:
        trial = kind(os.environ.get("FXPORT", "build/fxport"), seed, counts)
        found = [f"seed {seed}: {fault}" for fault in trial.faults(releases)]
        if found:
            counts["programs with a fault"] += 1
            print(*found, *([trial.text] if show else []), sep="\n", flush=True)
        faults += found
    return {"seeds": seeds, "counts": counts, "faults": faults}


def main() -> int:
    options = options_given()
    prepare_torch()
    gc.freeze()
    own = ".".join(torch.__version__.split(".")[:2])
    pythons = dict(each.split("=", 1) for each in options.python) or {own: sys.executable}
    releases = {name: Release(pythons[name]) for name in sorted(pythons, key=list(TARGETS).index)}

    kind = ExportTrial
    if options.package:
        sys.path.append(str(Path(__file__).resolve().parent.parent))
        kind, releases = importlib.import_module("differential.package_judge").PackageTrial, {}

    logged = options.log.read_text().splitlines() if options.log and options.log.exists() else []
    pieces = [json.loads(line) for line in logged]
    done = {seed for piece in pieces for seed in piece["seeds"]}
    seeds = [seed for seed in options.only or range(options.seed, options.seed + options.count) if seed not in done]
    for first in range(0, len(seeds), PIECE):
        pieces.append(judge(seeds[first : first + PIECE], releases, options.show, kind))
        if options.log:
            with options.log.open("a") as log:
                print(json.dumps(pieces[-1]), file=log)

    counts = sum((Counter(piece["counts"]) for piece in pieces), Counter())
    for what, count in sorted(counts.items()):
        print(f"{count:8} {what}")
    stale = []
    if "2.4" in releases:
        examples = judge([entry.seed for entry in RELEASES], {"2.4": releases["2.4"]}, options.show)
        stale = outdated(RELEASES, examples["counts"])
    print(*stale, sep="\n", end="\n" * bool(stale))
    return int(bool(stale) or counts["programs with a fault"] > 0 or not counts["calls that give the numbers of eager"])


if __name__ == "__main__":
    sys.exit(main())
