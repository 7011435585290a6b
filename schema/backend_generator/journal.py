"""What a tool did with each overload, kept on disk so that a run can be stopped and taken up again."""

from __future__ import annotations

import argparse
import math
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import torch

Entry = TypeVar("Entry")


def add_options(parser: argparse.ArgumentParser) -> None:
    cache = Path(__file__).resolve().parents[2] / "build/backend-cache"
    parser.add_argument("--cache", type=Path, default=cache, help="keeps the samples and what the tool did with them")
    parser.add_argument("--seconds", type=float, default=math.inf, help="stop after this long; a next run goes on")


def write_whole(path: Path, value: object) -> None:
    """A run that is killed leaves no half of a file for the next to read."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{path.name}.partial")
    partial.write_bytes(pickle.dumps(value))
    partial.replace(path)


class Journal:
    def __init__(self, cache: Path, seconds: float) -> None:
        self.cache, self.deadline = cache, time.monotonic() + seconds

    def entry(self, subject: str, op: str, work: Callable[[], Entry]) -> Entry:
        path = self.cache / f"{subject}-{torch.__version__}" / op
        if not path.exists():
            if time.monotonic() > self.deadline:
                sys.exit(f"out of time before {op}; run it again to go on")
            write_whole(path, work())
        entry: Entry = pickle.loads(path.read_bytes())
        return entry
