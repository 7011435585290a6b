"""PyTorch's guards that are no conditions on dims, such as those on strides. They are parsed, and never executed."""

from __future__ import annotations

import ast
import builtins
import math
import operator
from collections.abc import Callable
from typing import Any

from ._call import Parameters, Tree
from ._errors import refusal

# Takes the flat inputs.
Formula = Callable[[list[Any]], Any]

_OPERATORS: dict[type, Callable[..., Any]] = {
    getattr(ast, kind): getattr(operator, name)
    for kind, name in zip(
        "Add Sub Mult Div FloorDiv Mod Pow BitAnd BitOr BitXor LShift RShift USub Not Eq NotEq Lt LtE Gt GtE".split(),
        "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift neg not_ eq ne lt le gt ge".split(),
        strict=True,
    )
}
_MATH = "acos asin atan ceil cos cosh exp floor isnan log log2 pow sin sinh sqrt tan tanh trunc".split()
_BUILTINS = "abs float int max min round".split()
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{f"{prefix}{name}": getattr(math, name) for prefix in ("math.", "torch._sym_") for name in _MATH},
    **{f"{prefix}{name}": getattr(builtins, name) for prefix in ("", "torch.sym_") for name in _BUILTINS},
}
_METHODS = ("size", "stride", "storage_offset")


def _applied(function: Callable[..., Any], operands: list[Formula]) -> Formula:
    return lambda inputs: function(*(operand(inputs) for operand in operands))


class _Reader:
    def __init__(self, parameters: Parameters) -> None:
        self._arguments = {tree.label: tree for tree in parameters.trees}

    def _argument(self, e: ast.expr) -> Tree | None:
        """The part of the arguments that a path such as L['x'][0].y leads to."""
        match e:
            case ast.Subscript(ast.Name("L"), ast.Constant(name)):
                return self._arguments.get(str(name))
            case ast.Subscript(whole, ast.Constant(key)) | ast.Attribute(whole, key):
                if tree := self._argument(whole):
                    return dict(zip(tree.keys, tree.parts)).get(key)
                match whole:  # the items of *inputs have the names inputs_0, inputs_1, ...
                    case ast.Subscript(ast.Name("L"), ast.Constant(name)):
                        return self._arguments.get(f"{name!s}_{key!s}")
        return None

    def read(self, e: ast.expr) -> Formula:
        if (tree := self._argument(e)) and tree.kind is None:
            return operator.itemgetter(tree.index)
        match e:
            case ast.Constant(int(number) | float(number)):
                return lambda _: number
            case ast.UnaryOp(op, a):
                return _applied(_OPERATORS[type(op)], [self.read(a)])
            case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]):
                return _applied(_OPERATORS[type(op)], [self.read(a), self.read(b)])
            case ast.BoolOp(op, values):
                joined, terms = all if isinstance(op, ast.And) else any, [*map(self.read, values)]
                return lambda inputs: joined(term(inputs) for term in terms)
            case ast.IfExp(test, body, orelse):
                condition, then, otherwise = map(self.read, (test, body, orelse))
                return lambda inputs: (then if condition(inputs) else otherwise)(inputs)
            case ast.Subscript(whole, index):
                return _applied(operator.getitem, [self.read(whole), self.read(index)])
            case ast.Attribute(tensor, "shape" | "_base" as name):
                return _applied(operator.attrgetter(name), [self.read(tensor)])
            case ast.Call(ast.Attribute(tensor, name), args, []) if name in _METHODS:
                return _applied(lambda t, *axis: getattr(t, name)(*axis), [*map(self.read, (tensor, *args))])
            case ast.Call(function, args, []):
                return _applied(_FUNCTIONS[ast.unparse(function)], [*map(self.read, args)])
        raise KeyError(ast.unparse(e))


def read_guard(code: str, parameters: Parameters) -> Callable[[list[Any]], None]:
    try:
        holds = _Reader(parameters).read(ast.parse(code, mode="eval").body)
    except (KeyError, SyntaxError, RecursionError) as error:
        raise refusal(f"load_module could not check the guard {code}", "use fxport.load") from error

    def enforce(inputs: list[Any]) -> None:
        try:
            is_met = holds(inputs)
        except (AttributeError, ArithmeticError):  # as for the _base of what is no view
            is_met = False
        if not is_met:
            raise RuntimeError(f"expected {code} (recorded when the graph was traced)")

    return enforce
