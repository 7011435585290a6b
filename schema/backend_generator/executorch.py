"""ExecuTorch, from the lists in a checkout of it. Only PyTorch's decompositions are run."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import yaml
from torch.utils._dtype_abbrs import dtype_abbrs

from . import core_aten
from .backend_file import cases_of, text_of
from .cases import is_bookkeeping, ops_of, verdict
from .exploring import parameters, with_fewer_dynamic_sizes
from .facts import Facts, facts_of
from .journal import Journal
from .samples import Call, Samples, overload
from .survey import aten_overloads
from .tracing import Observation, Tool, observe

DTYPES = {
    **{"Bool": torch.bool, "Byte": torch.uint8, "Char": torch.int8, "Short": torch.int16, "Int": torch.int32},
    **{"Long": torch.int64, "UInt16": torch.uint16, "Half": torch.float16, "BFloat16": torch.bfloat16},
    **{"Float": torch.float32, "Double": torch.float64},
    **{"ComplexFloat": torch.complex64, "ComplexDouble": torch.complex128},
}
SPELLED = [dtype_abbrs[dtype] for dtype in DTYPES.values()]
OPTIONS = ("dtype", "layout", "device", "pin_memory")  # which a factory's out variant lacks
ALSO_DECOMPOSED = "aten.linalg_vector_norm.default"


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.rows = {
            self.name_of(entry["func"]): (entry["type_alias"], entry["type_constraint"])
            for entry in yaml.safe_load(self.read("exir/dialects/edge/edge.yaml"))
        }
        self.promoted = self.named_in("exir/passes/remove_mixed_type_operators.py")
        self.ops = {*self.with_kernels(), *self.on_sizes(), *self.control_flow(), *self.outside_aten()}

    def read(self, path: str) -> str:
        return (self.root / path).read_text()

    @staticmethod
    def name_of(text: str) -> str:
        name = text.partition("(")[0]
        name = name.replace("::", ".") if "::" in name else f"aten.{name}"
        return name if name.count(".") == 2 else f"{name}.default"

    def named_in(self, path: str) -> set[str]:
        return set(re.findall(r"torch\.ops\.(aten\.\w+\.\w+)", self.read(path)))

    def kernels(self, path: str) -> list[str]:
        return [self.name_of(entry.get("op") or entry["func"]) for entry in yaml.safe_load(self.read(path))]

    def with_kernels(self) -> Iterator[str]:
        """Those that the edge dialect admits, and whose out variant is a portable kernel. A view counts as its copy."""

        def key(op: str) -> Any:
            stem = op.split(".")[1] + ("_copy" if overload(op).is_view else "")
            return stem, [param for param in parameters(op) if param[0] not in OPTIONS]

        kernels = [key(op) for op in self.kernels("kernels/portable/functions.yaml") if op in aten_overloads()]
        admitted = core_aten.core() | self.named_in("exir/verification/verifier.py")
        for op in aten_overloads():
            if (op in admitted or torch.Tag.view_copy in overload(op).tags) and key(op) in kernels:
                yield from () if overload(op)._schema.is_mutable else (op,)

    def on_sizes(self) -> list[str]:
        mapped = re.findall(
            r"^ +([\w.]+): ops\.backend", self.read("exir/passes/executorch_prim_ops_registry.py"), re.M
        )
        built_in = re.findall(r'"(aten::[\w.]+)"', self.read("kernels/prim_ops/register_prim_ops.cpp"))
        return [*mapped, *map(self.name_of, built_in)]

    def control_flow(self) -> list[str]:
        """The emitter also names while_loop, only to refuse it."""
        emitted = re.findall(r"target is torch\.ops\.(higher_order\.\w+)", self.read("exir/emit/_emitter.py"))
        return [*emitted, "higher_order.executorch_call_delegate"]

    def outside_aten(self) -> set[str]:
        paths = ("kernels/portable/functions.yaml", "kernels/quantized/quantized.yaml")
        return {op.rpartition(".")[0] for path in paths for op in self.kernels(path) if not op.startswith("aten.")}

    def takes(self, op: str) -> bool:
        return op in self.ops or is_bookkeeping(op)

    def rows_of(self, op: str) -> tuple[dict[str, list[str]], list[dict[str, str]]]:
        stem, _, name = op.rpartition(".")
        return self.rows.get(op) or self.rows.get(f"{stem}_copy.{name}") or ({}, [])

    def admits(self, op: str, facts: Facts) -> bool:
        """Whether a row of edge.yaml has these dtypes."""
        aliases, rows = self.rows_of(op)
        if not rows:
            return True
        first_result = overload(op)._schema.returns[0].name or "__ret_0"
        given = {param: facts[param] for param in rows[0] if facts.get(param) in SPELLED}
        given = dict.fromkeys(given, facts["result"]) if op in self.promoted else given
        given |= {first_result: facts["result"]} if first_result in rows[0] and facts["result"] in SPELLED else {}
        spelled = {alias: [dtype_abbrs[DTYPES[each]] for each in names] for alias, names in aliases.items()}

        def fits(row: dict[str, str]) -> bool:
            """Within a row, an alias stands for one dtype."""
            pairs = {(row[param], dtype) for param, dtype in given.items()}
            return len(pairs) == len(dict(pairs)) and all(dtype in spelled[alias] for alias, dtype in pairs)

        return any(map(fits, rows))

    def judged(self, seen: Observation) -> Observation:
        refused = [op for op, facts in seen.steps if not self.admits(op, facts)]
        why = f"the edge dialect does not have {refused[0]} in these dtypes" if refused else None
        unlisted = any(facts.get("any.complex") == "true" and not self.rows_of(op)[1] for op, facts in seen.steps)
        doubt = "few portable kernels take complex values, and no list says which" if unlisted else None
        return dataclasses.replace(seen, failure=seen.failure or why, doubt=doubt)


def in_every_dtype(call: Call) -> Iterator[Observation]:
    """An overload that stays as it is needs no tracing, so its first two operands get every pair of dtypes."""
    names = [name for name, value in call.given.items() if isinstance(value, torch.Tensor)]
    for dtypes in itertools.product(DTYPES.values(), repeat=min(len(names), 2)):
        like_first = {name: dtypes[0] for name in names if call.given[name].dtype == call.given[names[0]].dtype}
        chosen = like_first | dict(zip(names, dtypes))
        varied = call.with_values(**{name: call.given[name].to(dtype) for name, dtype in chosen.items()})
        if varied.is_valid():
            facts = facts_of(varied.given, varied.run())
            # With the call that it came from, since pickle cannot load a uint16 tensor.
            yield Observation(call, facts, [(call.op, facts)])


def describe(samples: Samples, journal: Journal, root: Path) -> str:
    checkout = Checkout(root)
    table = core_aten.table() | torch._decomp.get_decompositions([overload(ALSO_DECOMPOSED)])
    tool = Tool(lambda program: program.run_decompositions(dict(table)))

    def passes(seen: Observation) -> bool:
        return verdict(checkout.judged(seen), checkout.takes) != "fails"

    def widened(op: str, calls: list[Observation]) -> list[Observation]:
        if any(ALSO_DECOMPOSED in ops_of(seen) for seen in calls):
            return observe([seen.call for seen in calls], tool)
        stays = checkout.takes(op) and all(ops_of(seen) == {op} for seen in calls)
        fewer_dynamic = observe(with_fewer_dynamic_sizes(calls, passes), tool)
        return [*calls, *fewer_dynamic, *(in_every_dtype(calls[0].call) if stays else ())]

    found = core_aten.surveyed(samples, journal)
    for op, calls in found.seen.items():
        every = journal.entry("executorch", op, functools.partial(widened, op, calls))
        found.seen[op] = [checkout.judged(seen) for seen in every or calls]
    version = checkout.read("version.txt").strip()
    keys = {
        "name": "executorch",
        "version": f"ExecuTorch {version}, with the decompositions of PyTorch {torch.__version__}",
        "dtypes": SPELLED,
        "bounded_shapes": True,
        "assertions": "removed",
        "prunes": True,
    }
    cases = cases_of(found, checkout.takes, map(str, table))
    return text_of("ExecuTorch and PyTorch (both BSD-3-Clause)", keys, checkout.ops, cases)
