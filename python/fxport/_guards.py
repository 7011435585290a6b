"""The dims of a live program, and what PyTorch assumed of them while it traced."""

from __future__ import annotations

import sys
from typing import Any

import sympy
import torch
from torch.utils._sympy.value_ranges import bound_sympy

from ._errors import refusal
from ._load import LOST_GUARDS
from ._operators import running_release
from ._types import TypeWriter, quoted, size_text


def _bound(value: Any) -> int | None:
    """None for sympy's and PyTorch's infinities, and for the largest integers, which 2.4 has in their place."""
    return int(value) if isinstance(value, (int, sympy.Integer)) and abs(value) < sys.maxsize // 2 else None


def stride_readers(ep: torch.export.ExportedProgram, inputs: list[Any], types: TypeWriter) -> list[tuple[Any, int]]:
    """An example that is a slice has a symbol for a stride. If a guard names it, it becomes a dim, which the graph
    must read for that to be checked. These are the inputs and axes to read."""
    if not (env := types.shape_env):
        return []
    guarded = {symbol for guard in env.guards for symbol in env.replace(guard.expr).free_symbols}
    guarded |= ep.range_constraints.keys()
    found = []
    for node in inputs:
        value = node.meta.get("val")
        is_strided = isinstance(value, torch.Tensor) and value.layout is torch.strided
        for axis, stride in enumerate(value.stride() if is_strided else ()):
            symbol = stride.node.expr if isinstance(stride, torch.SymInt) else None
            if isinstance(symbol, sympy.Symbol) and symbol in guarded and symbol not in types.symbols:
                types.declare(stride)
                found.append((node, axis))
    return found


class Guards:
    """`lines` is their part of the spec. `code` is PyTorch's own guard code, where the conditions do not say it all."""

    def __init__(self, ep: torch.export.ExportedProgram, types: TypeWriter) -> None:
        self._env, self._symbols = types.shape_env, types.symbols
        self._conditions: dict[str, None] = {}
        self._own_code: list[str] = list(getattr(ep, "_guards_code", None) or ())
        self.code: list[str] = []
        self.lines: list[str] = []
        if not self._symbols:
            return
        self._ranges = {symbol: self._env.var_to_range[symbol] for symbol in self._symbols if symbol.is_integer}
        stated = [(self._env.replace(size), limits) for size, limits in self._stated_ranges(ep)]
        self._ranges |= {size: limits for size, limits in reversed(stated) if size in self._ranges}
        for size, limits in stated:
            self._confine(size, limits)
        for guard in self._env.guards:
            self._carry(guard.expr)

        dims = [symbol for symbol in self._symbols if not self._is_data(symbol)]
        was_loaded = any(not self._env.var_to_sources.get(symbol) for symbol in dims)
        if was_loaded:
            self.code = self._own_code
        self.lines = ["dims:", *map(self._dim, self._symbols)]
        guards = [*map(quoted, self._conditions), *(f"{{code: {quoted(code)}}}" for code in self.code)]
        self.lines += ["traced_guards:", *(f"  - {guard}" for guard in guards)] if guards else []
        # 2.4 has no guards but ranges, and 2.6 and 2.8 save none.
        if getattr(self._env, LOST_GUARDS, was_loaded and (2, 4) < running_release() < (2, 9)):
            self.lines.append("guards_left_out_by: save")

    def _stated_ranges(self, ep: torch.export.ExportedProgram) -> list[tuple[Any, Any]]:
        """A dim's own range comes before that of a size which has since been found equal to it."""
        ranges = [(size, limits) for size, limits in ep.range_constraints.items() if isinstance(size, sympy.Expr)]
        return sorted(ranges, key=lambda item: item[0] not in self._symbols)

    def _is_data(self, symbol: sympy.Symbol) -> bool:
        return bool(symbol.name.startswith(("u", "zuf")))

    def _dim(self, symbol: sympy.Symbol) -> str:
        fields = {"data" if self._is_data(symbol) else "auto": "true", "min": "null"}
        if limits := self._ranges.get(symbol):
            bounds = {"min": _bound(limits.lower), "max": _bound(limits.upper)}
            fields |= {key: str(bound) for key, bound in bounds.items() if bound is not None}
            examples = getattr(self._env, "backed_var_to_val", None)
            example = _bound((self._env.var_to_val if examples is None else examples).get(symbol))
            if example is not None and not self._is_data(symbol):
                fields["example"] = str(example)
        return f"  {symbol.name}: {{{', '.join(f'{key}: {value}' for key, value in fields.items())}}}"

    def _confine(self, size: Any, limits: Any) -> None:
        """The range of 2*n + 1 mostly follows from that of n. Where it does not, it is a guard."""
        if not size.free_symbols or not size.free_symbols <= self._ranges.keys():
            return
        implied = self._ranges.get(size) or bound_sympy(size, self._ranges)
        if (least := _bound(limits.lower)) is not None and implied.lower < least:
            self._conditions[f"{size_text(size)} >= {least}"] = None
        if (most := _bound(limits.upper)) is not None and implied.upper > most:
            self._conditions[f"{size_text(size)} <= {most}"] = None

    def _source(self, symbol: sympy.Symbol) -> str | None:
        """Where in the caller's inputs the symbol was read, if it was."""
        names = [s.name if isinstance(s.name, str) else s.name() for s in self._env.var_to_sources.get(symbol, ())]
        return next((name for name in names if "L[" in name and "L['self']" not in name), None)

    def _carry(self, guard: Any) -> None:
        # What a replacement says is in the types of the inputs.
        condition = self._env.replace(guard)
        if condition is sympy.true:
            return
        strangers = sorted(condition.free_symbols - self._symbols.keys(), key=str)
        if not strangers:
            self._conditions[size_text(condition)] = None
        elif self._own_code and all(map(self._source, guard.free_symbols)):
            self.code = self._own_code
        elif len(strangers) < len(condition.free_symbols) or any(map(self._source, strangers)):
            legend = ", ".join(f"{symbol} is {self._source(symbol) or 'of no value'}" for symbol in strangers)
            raise refusal(
                f"PyTorch assumed {size_text(condition)}, where {legend}; an archive could not check that",
                "export the model with contiguous examples that are not views of other tensors",
            )
