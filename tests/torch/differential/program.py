"""A random program, built one operator at a time on real tensors, which prints as node form and runs at any sizes."""

from __future__ import annotations

import builtins
import contextlib
import functools
import itertools
import math
import operator
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch

DTYPES = {
    torch.bool: "b8",
    torch.uint8: "u8",
    torch.int8: "i8",
    torch.int16: "i16",
    torch.int32: "i32",
    torch.int64: "i64",
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.complex32: "c32",
    torch.complex64: "c64",
    torch.complex128: "c128",
}
MOST_ELEMENTS = 50_000
NAMESPACES = {"operator": operator, "math": math, "builtins": builtins, "torch": torch}
FAILURES = (RuntimeError, IndexError, ValueError, TypeError, ArithmeticError)

Point = dict[str, int]


class Unsuitable(Exception):
    """The operator that was being added has no operands here, or the program has grown too large to run."""


@dataclass
class Dim:
    name: str
    least: int
    most: int | None
    example: int
    auto: bool


@dataclass(eq=False)
class Node:
    name: str
    target: str  # empty for an input
    args: tuple[Any, ...]  # for an input, its sizes
    kwargs: dict[str, Any] = field(default_factory=dict)
    value: Any = None  # at the example sizes
    block: int = 0  # the number of the no_grad block that a call is in
    kind: str = "user_input"

    @property
    def rank(self) -> int:
        return int(self.value.dim())

    def operands(self) -> Iterator[Node]:
        for arg in (*self.args, *self.kwargs.values()):
            yield from (each for each in (arg if isinstance(arg, list) else [arg]) if isinstance(each, Node))


@dataclass
class Run:
    values: dict[str, Any]
    failed_at: Node | None = None
    error: str = ""


class Refused(Exception):
    """PyTorch fails on the last node at the example sizes."""


@functools.cache
def function_of(target: str) -> Callable[..., Any]:
    namespace, *path = target.split(".")
    root: Any = NAMESPACES.get(namespace) or getattr(torch.ops, namespace)
    function: Callable[..., Any] = functools.reduce(getattr, path, root)
    return function


def resolved(arg: Any, value_of: Callable[[Node], Any]) -> Any:
    if isinstance(arg, list):
        return [resolved(each, value_of) for each in arg]
    return value_of(arg) if isinstance(arg, Node) else arg


def spelled(arg: Any) -> str:
    if isinstance(arg, list):
        return f"[{', '.join(map(spelled, arg))}]"
    return f"%{arg.name}" if isinstance(arg, Node) else repr(arg)


def statement(name: str, target: str, args: Sequence[str], kwargs: Sequence[str] = ()) -> str:
    listed = "".join(f"{arg}, " for arg in args).rstrip()
    return f"    %{name} = call_function[target={target}](args = ({listed}), kwargs = {{{', '.join(kwargs)}}})"


def call_text(node: Node) -> str:
    kwargs = [f"{key}: {spelled(arg)}" for key, arg in node.kwargs.items()]
    return statement(node.name, node.target, list(map(spelled, node.args)), kwargs)


def graph_text(name: str, inputs: Sequence[Node], statements: Sequence[str], outputs: Sequence[Node]) -> list[str]:
    returned = "".join(f"{node.name}, " for node in outputs).rstrip()
    placeholders = [f"    %{node.name} = placeholder" for node in inputs]
    return [f"graph {name}".rstrip() + "():", *placeholders, *statements, f"    return ({returned})", ""]


def shape_at(node: Node, point: Point) -> list[int]:
    return [point[size] if isinstance(size, str) else size for size in node.args]


def evaluate(node: Node, value_of: Callable[[Node], Any]) -> Any:
    kwargs = {key: resolved(arg, value_of) for key, arg in node.kwargs.items()}
    with torch.no_grad() if node.block else contextlib.nullcontext():
        return function_of(node.target)(*resolved(list(node.args), value_of), **kwargs)


def is_too_large(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and (value.numel() > MOST_ELEMENTS or value.dim() > 6)


class Program:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.nodes: list[Node] = []
        self.pool: list[Node] = []  # tensors that later operators may take
        self.outputs: list[Node] = []
        self.block = 0  # that new calls go into
        self.static = False  # every dim is written as its example
        self.strides_unknown = False
        auto_share = rng.choice([0.0, 0.5, 1.0, 1.0])
        self.dims = [self.random_dim(name, rng.random() < auto_share) for name in "nmk"[: rng.randint(1, 3)]]
        self.example = {dim.name: dim.example for dim in self.dims}

    def random_dim(self, name: str, auto: bool) -> Dim:
        example = self.rng.choice([2, 3, 4, 4, 5, 6, 6, 8])
        least = min(example, self.rng.choice([0, 0, 0, 1, 1, 2, 4]))
        return Dim(name, least, self.rng.choice([None, None, example + 1, 12, 64]), example, auto)

    def input_tensor(self, node: Node, point: Point) -> torch.Tensor:
        shape, dtype = shape_at(node, point), node.kwargs["dtype"]
        if dtype in (torch.int32, torch.int64):
            return torch.full(shape, node.kwargs["fill"], dtype=dtype)
        values = torch.rand(shape)
        return values > 0.4 if dtype == torch.bool else values.to(dtype)

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        try:
            node.value = evaluate(node, lambda x: x.value) if node.target else self.input_tensor(node, self.example)
        except FAILURES as error:
            raise Refused from error
        if is_too_large(node.value):
            raise Unsuitable
        return node

    def input(self, sizes: Sequence[int | str], dtype: torch.dtype, fill: int = 1, kind: str = "user_input") -> Node:
        return self.add(Node(f"x{len(self.nodes)}", "", tuple(sizes), {"dtype": dtype, "fill": fill}, kind=kind))

    def __call__(self, name: str, *args: Any, **kwargs: Any) -> Node:
        """Adds a call: "relu", "add.Tensor" or "operator.neg"."""
        target = name if name.partition(".")[0] in NAMESPACES else f"aten.{name}" + ("" if "." in name else ".default")
        return self.add(Node(f"v{len(self.nodes)}", target, args, kwargs, block=self.block))

    def inputs(self) -> list[Node]:
        """Weights come first, as PyTorch has them."""
        order = ["parameter", "buffer", "user_input"]
        return sorted((node for node in self.nodes if not node.target), key=lambda node: order.index(node.kind))

    def calls(self) -> list[Node]:
        return [node for node in self.nodes if node.target]

    def used_dims(self) -> list[Dim]:
        names = {size for node in self.inputs() for size in node.args}
        return [dim for dim in self.dims if dim.name in names and not self.static]

    def spec_text(self) -> list[str]:
        lines = ["---", *(["strides_unknown: true"] if self.strides_unknown else []), "dims:"]
        for dim in self.used_dims():
            most = "" if dim.most is None else f", max: {dim.most}"
            auto = ", auto: true" if dim.auto else ""
            lines.append(f"  {dim.name}: {{min: {dim.least}{most}, example: {dim.example}{auto}}}")
        lines.append("inputs:")
        for x in self.inputs():
            sizes = ", ".join(map(str, shape_at(x, self.example) if self.static else x.args))
            lines.append(f'  {x.name}: {{type: "{DTYPES[x.kwargs["dtype"]]}[{sizes}]", kind: {x.kind}}}')
        return [*lines, "---"]

    def block_text(self, name: str, body: list[Node]) -> tuple[list[str], list[str]]:
        """The statements that call a no_grad block, and its subgraph."""
        taken = list(dict.fromkeys(each for node in body for each in node.operands() if each not in body))
        needed = {*self.outputs, *(each for node in self.nodes if node not in body for each in node.operands())}
        given = [node for node in body if node in needed]
        operands = ["False", f"%{name}", *map(spelled, taken)]
        statements = [
            f"    %{name} = get_attr[target={name}]",
            statement(f"{name}_results", "higher_order.wrap_with_set_grad_enabled", operands),
            *(statement(node.name, "operator.getitem", [f"%{name}_results", str(i)]) for i, node in enumerate(given)),
        ]
        return statements, graph_text(name, taken, list(map(call_text, body)), given)

    def text(self) -> str:
        statements: list[str] = []
        subgraphs: list[str] = []
        for block, group in itertools.groupby(self.calls(), lambda node: node.block):
            nodes = list(group)
            called, subgraph = self.block_text(f"block{block}", nodes) if block else (map(call_text, nodes), [])
            statements += called
            subgraphs += subgraph
        return "\n".join([*self.spec_text(), *graph_text("", self.inputs(), statements, self.outputs), *subgraphs])

    def run(self, point: Point) -> Run:
        run = Run({node.name: self.input_tensor(node, point) for node in self.inputs()})
        if any(map(is_too_large, run.values.values())):
            raise Unsuitable
        for node in self.calls():
            try:
                run.values[node.name] = evaluate(node, lambda operand: run.values[operand.name])
            except FAILURES as error:
                run.failed_at, run.error = node, str(error).partition("\n")[0]
                break
            if is_too_large(run.values[node.name]):
                raise Unsuitable
        return run
