"""The Core ATen set, and PyTorch's default decompositions."""

from __future__ import annotations

import functools
from typing import Any

import torch

from .backend_file import SIZE_ARITHMETIC, cases_of, text_of
from .cases import is_bookkeeping
from .journal import Journal
from .samples import Samples, overload
from .survey import Survey, aten_overloads, survey
from .tracing import Tool

CONTROL_FLOW = [f"higher_order.{name}" for name in ("associative_scan", "cond", "map_impl", "scan", "while_loop")]


@functools.cache
def table() -> dict[Any, Any]:
    return dict(torch.export.default_decompositions().materialize())


@functools.cache
def core() -> frozenset[str]:
    return frozenset(op for op in aten_overloads() if torch.Tag.core in overload(op).tags)


def takes(op: str) -> bool:
    is_arithmetic = f"{op.rpartition('.')[0]}.*" in SIZE_ARITHMETIC
    return op in core() or op in CONTROL_FLOW or is_arithmetic or is_bookkeeping(op)


def surveyed(samples: Samples, journal: Journal) -> Survey:
    return survey("core-aten", Tool(lambda program: program.run_decompositions(dict(table()))), takes, samples, journal)


def describe(samples: Samples, journal: Journal) -> str:
    keys = {
        "name": "core-aten",
        "version": f"PyTorch {torch.__version__}",
        "assertions": "kept",
        "checks_ranges": True,
        "prunes": True,
    }
    cases = cases_of(surveyed(samples, journal), takes, map(str, table()))
    return text_of("PyTorch (BSD-3-Clause)", keys, [*core(), *CONTROL_FLOW, *SIZE_ARITHMETIC], cases)
