"""What a case of a backend file can ask about a call. lib/backend/facts.c gives the same answers."""

from __future__ import annotations

from typing import Any

import torch
from torch.utils._dtype_abbrs import dtype_abbrs

from .samples import Size, leaves

Facts = dict[str, str]
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool, Size)


def is_symbolic(value: Any) -> bool:
    return isinstance(value, SYMBOLIC) and (isinstance(value, Size) or not value.node.expr.is_number)


def tensors_in(value: Any) -> list[Any]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, torch.Tensor)]


def kind_of(value: Any) -> str:
    if any(map(is_symbolic, leaves(value))):
        return "symbolic"
    kinds = {"none": type(None), "tensor": torch.Tensor, "list": (list, tuple), "bool": (bool, torch.SymBool)}
    kinds |= {"int": (int, torch.SymInt), "float": (float, torch.SymFloat), "complex": complex}
    return next((name for name, kind in kinds.items() if isinstance(value, kind)), "other")


def value_of(value: Any) -> str:
    kind = kind_of(value)
    if tensors_in(value):
        return "+".join(sorted({dtype_abbrs[tensor.dtype] for tensor in tensors_in(value)}))
    if kind == "list":
        items = {value_of(item) for item in value}
        return items.pop() if len(items) == 1 else "mixed" if items else "none"
    if kind == "bool":
        return "true" if value else "false"
    if kind in ("int", "float"):
        return "0" if value == 0 else "1" if value == 1 else "negative" if value < 0 else "positive"
    if isinstance(value, torch.dtype):
        return str(dtype_abbrs[value])
    return str(value).removeprefix("torch.") if kind == "other" else kind


def dynamic_axes(tensor: Any) -> str:
    dynamic = [is_symbolic(size) for size in tensor.shape]
    return "none" if not any(dynamic) else "last" if dynamic[-1] else "leading"


def named_axis(dim: Any, operands: list[Any]) -> str:
    if type(dim) is not int or not operands or not -operands[0].dim() <= dim < operands[0].dim():
        return "static"
    return "dynamic" if is_symbolic(operands[0].shape[dim]) else "static"


def facts_of(given: dict[str, Any], result: Any = None) -> Facts:
    facts = {}
    for name, value in [*given.items(), ("result", result)]:
        tensors = tensors_in(value)
        if name == "result":
            value = tensors[0] if tensors else None
            tensors = tensors[:1]
        facts[name] = value_of(value)
        facts[f"{name}.kind"] = kind_of(value)
        facts[f"{name}.rank"] = str(tensors[0].dim()) if tensors else "none"
        facts[f"{name}.dynamic"] = dynamic_axes(tensors[0]) if tensors else "none"
        facts[f"{name}.length"] = str(len(value)) if isinstance(value, (list, tuple)) else "none"
    facts["any.lone"] = value_of(isinstance(result, (list, tuple)) and len(result) == 1)
    operands = tensors_in(list(given.values()))
    axes = {axis for tensor in operands for axis, size in enumerate(tensor.shape) if is_symbolic(size)}
    facts["any.dynamic"] = "none" if not axes else "batch" if axes == {0} else "more"
    facts["any.axis"] = named_axis(given.get("dim"), operands)
    facts["any.empty"] = value_of(any(not is_symbolic(n) and n == 0 for tensor in operands for n in tensor.shape))
    facts["any.complex"] = value_of(any(tensor.is_complex() for tensor in operands + tensors_in(result)))
    return facts
