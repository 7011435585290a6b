"""Asks the running PyTorch to load every .pt2 under some folders, and compares that with the verdict of `fxport check`.

PyTorch runs what is in the files, so give it only archives that you trust.
"""

from __future__ import annotations

import argparse
import collections
import hashlib
import json
import logging
import subprocess
import sys
import warnings
from pathlib import Path

import torch
from loading import TARGET
from support import FXPORT


def load_failure(path: Path) -> str:
    """Empty if the file loads."""
    try:
        torch.export.load(path)
    except Exception as error:
        return f"{type(error).__name__}: {error}"[:300]
    return ""


def remembered_failure(path: Path, answers: Path) -> str:
    answer = answers / f"{hashlib.sha256(path.read_bytes()).hexdigest()}.{TARGET}"
    if not answer.exists():
        answers.mkdir(parents=True, exist_ok=True)
        answer.write_text(load_failure(path))
    return answer.read_text()


def verdict(path: Path) -> dict[str, object]:
    done = subprocess.run([FXPORT, "check", path, "--target", TARGET, "--format", "json"], capture_output=True)
    return json.loads(done.stdout)["targets"][0]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument(
        "--answers", type=Path, help="a folder that keeps PyTorch's answers, since large models load slowly"
    )
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    logging.disable(logging.CRITICAL)
    counts: collections.Counter[str] = collections.Counter()
    for path in sorted(path for folder in options.folders for path in folder.rglob("*.pt2")):
        failure = remembered_failure(path, options.answers) if options.answers else load_failure(path)
        said = verdict(path)
        if said.get("loads", False) == (not failure):
            counts["do not load" if failure else "load"] += 1
        else:
            counts["misjudged"] += 1
            print(f"{path}: PyTorch says {failure or 'that it loads'!r}, and fxport {said}")
    print(f"{TARGET}: {counts['load']} load, {counts['do not load']} do not, {counts['misjudged']} misjudged")
    return int(counts["misjudged"] > 0 or not counts)


if __name__ == "__main__":
    sys.exit(main())
