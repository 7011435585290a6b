"""Operators by their names in fxport, and the schemas of those that it does not know."""

from __future__ import annotations

import functools
import importlib
import json
import math
import operator
from collections.abc import Iterable
from typing import Any

import torch

from . import _native
from ._control_flow import CONTROL_FLOW
from ._errors import refusal
from ._native import library
from ._program import Program

NEWEST_RELEASE = (2, 14)

_SIZE_FUNCTIONS = {
    operator: "abs add and_ eq floordiv ge getitem gt le lshift lt mod mul ne neg not_ or_ pos pow "
    "rshift sub truediv xor",
    math: "ceil floor pow sqrt trunc",
    torch: "_sym_sqrt sym_float sym_int sym_ite sym_max sym_min sym_not",
}
_FUNCTIONS = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module, names in _SIZE_FUNCTIONS.items()
    for name in names.split()
} | {"torch._sym_sqrt": math.sqrt, "torch.sym_float": float, "torch.sym_int": math.trunc}
_VMAP_MODULE = "torch._functorch.predispatch"
_VMAP_FUNCTIONS = (
    "_add_batch_dim _remove_batch_dim _vmap_decrement_nesting _vmap_increment_nesting lazy_load_decompositions "
    "_enter_dual_level _exit_dual_level _jvp_decrement_nesting _jvp_increment_nesting _make_dual _unpack_dual "
    "_unwrap_for_grad"
)


def running_release() -> tuple[int, ...]:
    return tuple(int(part) for part in torch.__version__.split(".")[:2])


def running_target() -> str:
    release = running_release()
    return "torch" if release > NEWEST_RELEASE else f"torch-{release[0]}.{release[1]}"


def name_of(target: Any) -> str:
    if isinstance(target, torch._ops.OpOverload):
        return str(target)
    if isinstance(target, torch._ops.HigherOrderOperator):
        return f"higher_order.{target.__name__}"
    module, name = getattr(target, "__module__", None), getattr(target, "__name__", None)
    if not module or not name or isinstance(target, torch._ops.OpOverloadPacket):
        raise refusal(f"the graph calls {target!r}, which is not one overload of an operator")
    return f"{'operator' if module == '_operator' else module}.{name}"


def find_overload(name: str) -> Any:
    """None unless the dispatcher has it, so that no name leads to another attribute of torch.ops."""
    if name.count(".") != 2:
        return None
    namespace, base, overload = name.split(".")
    try:
        torch._C._get_schema(f"{namespace}::{base}", "" if overload == "default" else overload)
        found = getattr(getattr(getattr(torch.ops, namespace), base), overload)
    except (AttributeError, RuntimeError):
        return None
    return found if isinstance(found, torch._ops.OpOverload) else None


def find(name: str) -> Any:
    found = _FUNCTIONS.get(name) or CONTROL_FLOW.get(name) or find_overload(name)
    module, _, last = name.rpartition(".")
    if module == _VMAP_MODULE and last in _VMAP_FUNCTIONS.split():
        found = getattr(importlib.import_module(_VMAP_MODULE), last)
    if module == "higher_order" and found is None:
        importlib.import_module("torch._export.serde.serialize")  # which defines those that PyTorch's loader has
        found = torch._ops._higher_order_ops.get(last)
    if found is None:
        help = "import the library that defines it before loading"
        raise refusal(f"the operator {name} is not registered in this process", help, code="unknown-op")
    return found


@functools.cache
def _known_names() -> frozenset[str]:
    with Program("the registry") as program:
        rows = program.read(library.fxp_program_list_ops, b"", _native.REPORT_JSON)
    return frozenset(json.loads(row)["name"] for row in rows.splitlines())


def describe(names: Iterable[str]) -> bytes | None:
    """An --ops file for those operators that this process has and fxport lacks; None if there are none."""
    builtin = ("aten.", "operator.", "math.", "torch.", "higher_order.")
    unknown = sorted({name for name in names if not name.startswith(builtin) and name not in _known_names()})
    ops = {name: {"signature": str(op._schema)} for name in unknown if (op := find_overload(name))}
    return json.dumps({"ops": ops}, ensure_ascii=False).encode() if ops else None
