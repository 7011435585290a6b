"""Tries every overload that has samples on one tool."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable

import torch

from .exploring import explore, functional_twin
from .journal import Journal
from .samples import Samples
from .tracing import Observation, Tool


@dataclasses.dataclass
class Survey:
    seen: dict[str, list[Observation]]
    twins: dict[str, str]  # of the overloads that write to an operand


@functools.cache
def aten_overloads() -> tuple[str, ...]:
    schemas = [schema for schema in torch._C._jit_get_all_schemas() if schema.name.startswith("aten::")]
    known = [s for s in schemas if torch._C._dispatch_has_kernel(f"{s.name}.{s.overload_name}".rstrip("."))]
    return tuple(sorted({f"{s.name.replace('::', '.')}.{s.overload_name or 'default'}" for s in known}))


def survey(name: str, tool: Tool, takes: Callable[[str], bool], samples: Samples, journal: Journal) -> Survey:
    def passes(seen: Observation) -> bool:
        return not seen.failure and all(takes(step) for step, _ in seen.steps)

    def tried(op: str) -> list[Observation]:
        return explore(op, samples, tool, passes)

    every = set(aten_overloads())
    twins = {op: twin for op in aten_overloads() if (twin := functional_twin(op, every))}
    ops = [op for op in samples.ops if twins.get(op) not in samples.ops]
    seen = {op: journal.entry(name, op, functools.partial(tried, op)) for op in ops}
    seen = {op: found for op, found in seen.items() if found}
    return Survey(seen, {op: twin for op, twin in twins.items() if op not in seen})
