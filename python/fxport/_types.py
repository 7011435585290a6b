"""The values in a live graph's metadata, as the types and sizes of node form."""

from __future__ import annotations

import json
import math
import sys
from typing import Any

import sympy
import torch

from ._errors import refusal

_ABBREVIATIONS = """
    bool b8  uint8 u8  uint16 u16  uint32 u32  uint64 u64  int8 i8  int16 i16  int32 i32  int64 i64
    float16 f16  bfloat16 bf16  float32 f32  float64 f64  complex32 c32  complex64 c64  complex128 c128
    float8_e4m3fn f8e4m3fn  float8_e5m2 f8e5m2  float8_e4m3fnuz f8e4m3fnuz  float8_e5m2fnuz f8e5m2fnuz
    float8_e8m0fnu f8e8m0fnu  float4_e2m1fn_x2 f4e2m1fnx2  bits8 b8x1  bits16 b16x1
""".split()
_DTYPES = {getattr(torch, name, None): short for name, short in zip(_ABBREVIATIONS[::2], _ABBREVIATIONS[1::2])}
_INFIX = {"Add": " + ", "Mul": "*", "FloorDiv": "//", "And": " and ", "Or": " or "}
_json_string = json.JSONEncoder(ensure_ascii=False).encode
SYMBOLIC = (torch.SymInt, torch.SymFloat, torch.SymBool)


def quoted(text: str) -> str:
    """A string that YAML and node form read alike. It is ASCII, since the reader mends odd blanks."""
    written = _json_string(text).replace("\x7f", "\\x7f")
    return written if written.isascii() else written.encode("ascii", "backslashreplace").decode()


def dtype_text(dtype: torch.dtype) -> str:
    if dtype not in _DTYPES:
        raise refusal(f"fxport has no dtype {dtype}")
    return _DTYPES[dtype]


def within_64_bits(bound: Any) -> Any:
    """PyTorch adds up the limits of sizes, and then asserts `n <= 3 * (2**63 - 1)`. No size is past one limit."""
    return max(-sys.maxsize, min(int(bound), sys.maxsize)) if isinstance(bound, (int, sympy.Integer)) else bound


def size_text(e: Any, is_operand: bool = False) -> str:
    """sympy's own text rounds floats, and in some releases leaves out brackets."""
    if isinstance(e, int):
        return str(e)
    if e.is_Float or (e.is_Atom and (e.is_Integer or not e.is_Rational)):
        text = repr(float(e)) if e.is_Float else str(e)
        return f"({text})" if is_operand and text[0] == "-" else text
    kind = type(e).__name__
    if infix := f" {e.rel_op} " if e.is_Relational else _INFIX.get(kind):
        operands = map(within_64_bits, e.args) if kind in ("LessThan", "GreaterThan") else e.args
        text = infix.join(size_text(operand, True) for operand in operands)
        return f"({text})" if is_operand else text
    args = (e.p, e.q) if e.is_Rational else e.args
    return f"{'' if kind == 'ExprCondPair' else kind}({', '.join(map(size_text, args))})"


def _is_row_major(sizes: list[Any], strides: list[Any]) -> bool:
    """PyTorch multiplies by Max(1, size) where it cannot tell that a size is positive."""
    if strides and strides[-1] != 1:
        return False
    for stride, inner, size in zip(strides, strides[1:], sizes[1:]):
        if stride != inner * size and str(stride / (inner or 1)) not in (f"Max(1, {size})", f"Max({size}, 1)"):
            return False
    return True


class TypeWriter:
    """Each type is worked out once. `symbols` collects those of sizes and numbers, but not of strides."""

    def __init__(self) -> None:
        self.symbols: dict[sympy.Symbol, None] = {}
        self.shape_env: Any = None
        self.strides_unknown = False
        self._tensors: dict[tuple[Any, ...], str] = {}

    def declare(self, value: Any) -> None:
        """Notes the symbols of a value, so that strides may use them."""
        for size in value.shape if isinstance(value, torch.Tensor) else (value,):
            self._size(size)

    def _size(self, size: Any) -> Any:
        if not isinstance(size, SYMBOLIC):
            return size
        if not hasattr(size.node, "expr"):
            raise refusal("the program has a nested tensor, which an archive cannot hold")
        self.shape_env = self.shape_env or size.node.shape_env
        expr = size.node.expr
        self.symbols.update(dict.fromkeys(sorted(expr.free_symbols, key=str)))
        return expr

    def _layout(self, value: torch.Tensor, sizes: list[Any]) -> tuple[str, str]:
        """The strides, and the traits. A symbol that sizes nothing is no dim, so that layout is unknown."""
        *strides, offset = [n if type(n) is int else n.node.expr for n in (*value.stride(), value.storage_offset())]
        *known, offset_is_known = [type(n) is int or n.free_symbols <= self.symbols.keys() for n in (*strides, offset)]
        traits = f" offset({size_text(offset)})" if offset != 0 and offset_is_known else ""
        if not all(known):
            self.strides_unknown = True
            return "", traits
        if _is_row_major(sizes, strides):
            return "", f"{traits} contiguous"
        return f"[{', '.join(map(size_text, strides))}]", traits

    def _new_tensor(self, value: torch.Tensor) -> str:
        sizes = [self._size(size) for size in value.shape]
        strides, traits = self._layout(value, sizes) if value.layout == torch.strided else ("", "")
        device = str(value.device)
        if value.device.type not in ("cpu", "cuda", "meta"):
            device = f"device({quoted(device)})"
        traits += " requires_grad" if value.requires_grad else ""
        return f"{dtype_text(value.dtype)}[{', '.join(map(size_text, sizes))}]{strides}{device}{traits}"

    def strided_tensor(self, value: torch.Tensor) -> str:
        try:
            numbers = [n if type(n) is int else n.node._expr for n in (*value.shape, *value.stride())]
            offset = value.storage_offset()
            numbers.append(offset if type(offset) is int else offset.node._expr)
        except (AttributeError, RuntimeError):  # nested
            return self._new_tensor(value)
        device = getattr(value, "fake_device", None) or value.device
        key = (value.dtype, value.requires_grad, device, *numbers)
        text = self._tensors.get(key)
        if text is None:
            text = self._tensors[key] = self._new_tensor(value)
        return text

    def text(self, value: Any) -> str | None:
        """None where node form has no type for it."""
        if isinstance(value, torch.Tensor):
            return self.strided_tensor(value) if value.layout is torch.strided else self._new_tensor(value)
        if isinstance(value, SYMBOLIC):
            return f"Sym({size_text(self._size(value))})"
        if isinstance(value, (int, float)):
            return f"Sym({value!r})" if math.isfinite(value) else None
        if isinstance(value, (list, tuple)):
            items = [text for item in value if (text := self.text(item))]
            return f"({', '.join(items)}{',' * (len(items) == 1)})" if len(items) == len(value) else None
        return "None" if value is None else "Opaque"
