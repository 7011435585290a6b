"""A random program, built one operator at a time on real tensors, which prints as node form and runs at any sizes."""

from __future__ import annotations

import functools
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
    root: Any = operator if namespace == "operator" else getattr(torch.ops, namespace)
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


def input_tensor(node: Node, point: Point) -> torch.Tensor:
    shape = [point[size] if isinstance(size, str) else size for size in node.args]
    dtype = node.kwargs["dtype"]
    if dtype in (torch.int32, torch.int64):
        return torch.full(shape, node.kwargs["fill"], dtype=dtype)
    values = torch.rand(shape)
    return values > 0.4 if dtype == torch.bool else values.to(dtype)


def evaluate(node: Node, point: Point, value_of: Callable[[Node], Any]) -> Any:
    if not node.target:
        return input_tensor(node, point)
    kwargs = {key: resolved(arg, value_of) for key, arg in node.kwargs.items()}
    return function_of(node.target)(*resolved(list(node.args), value_of), **kwargs)


def is_too_large(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and (value.numel() > MOST_ELEMENTS or value.dim() > 6)


class Program:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.nodes: list[Node] = []
        self.pool: list[Node] = []  # tensors that later operators may take
        auto_share = rng.choice([0.0, 0.5, 1.0, 1.0])
        self.dims = [self.random_dim(name, rng.random() < auto_share) for name in "nmk"[: rng.randint(1, 3)]]
        self.example = {dim.name: dim.example for dim in self.dims}

    def random_dim(self, name: str, auto: bool) -> Dim:
        example = self.rng.choice([2, 3, 4, 4, 5, 6, 6, 8])
        least = min(example, self.rng.choice([0, 0, 0, 1, 1, 2, 4]))
        return Dim(name, least, self.rng.choice([None, None, example + 1, 12, 64]), example, auto)

    def add(self, node: Node) -> Node:
        self.nodes.append(node)
        try:
            node.value = evaluate(node, self.example, lambda operand: operand.value)
        except (RuntimeError, IndexError, ValueError, TypeError, ZeroDivisionError) as error:
            raise Refused from error
        if is_too_large(node.value):
            raise Unsuitable
        return node

    def input(self, sizes: Sequence[int | str], dtype: torch.dtype, fill: int = 1) -> Node:
        return self.add(Node(f"x{len(self.nodes)}", "", tuple(sizes), {"dtype": dtype, "fill": fill}))

    def __call__(self, name: str, *args: Any, **kwargs: Any) -> Node:
        """Adds a call: "relu", "add.Tensor" or "operator.neg"."""
        target = name if name.startswith("operator.") else f"aten.{name}" + ("" if "." in name else ".default")
        return self.add(Node(f"v{len(self.nodes)}", target, args, kwargs))

    def used_dims(self) -> list[Dim]:
        names = {size for node in self.nodes if not node.target for size in node.args}
        return [dim for dim in self.dims if dim.name in names]

    def text(self) -> str:
        inputs = [node for node in self.nodes if not node.target]
        lines = ["---", "dims:"]
        for dim in self.used_dims():
            most = "" if dim.most is None else f", max: {dim.most}"
            auto = ", auto: true" if dim.auto else ""
            lines.append(f"  {dim.name}: {{min: {dim.least}{most}, example: {dim.example}{auto}}}")
        lines.append("inputs:")
        lines += [f"  {x.name}: {DTYPES[x.kwargs['dtype']]}[{', '.join(map(str, x.args))}]" for x in inputs]
        lines += ["---", "graph():", *(f"    %{x.name} = placeholder[target={x.name}]" for x in inputs)]
        for node in self.nodes:
            if node.target:
                args = "".join(f"{spelled(arg)}, " for arg in node.args).rstrip()
                kwargs = ", ".join(f"{key}: {spelled(arg)}" for key, arg in node.kwargs.items())
                lines.append(
                    f"    %{node.name} = call_function[target={node.target}](args = ({args}), kwargs = {{{kwargs}}})"
                )
        return "\n".join([*lines, f"    return ({self.pool[-1].name},)", ""])

    def run(self, point: Point) -> Run:
        run = Run({})
        for node in self.nodes:
            try:
                run.values[node.name] = evaluate(node, point, lambda operand: run.values[operand.name])
            except (RuntimeError, IndexError, ValueError, TypeError, ZeroDivisionError) as error:
                run.failed_at, run.error = node, str(error).partition("\n")[0]
                break
            if is_too_large(run.values[node.name]):
                raise Unsuitable
        return run
