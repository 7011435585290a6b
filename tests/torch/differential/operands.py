"""Random operands that mostly fit an operator at the example sizes, and may or may not at others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

import torch

from .program import Node, Program, Unsuitable

T = TypeVar("T")
Size = Node | int


class Builder(Program):
    def pick(self, *choices: T) -> T:
        return self.rng.choice(choices)

    def chance(self, share: float = 0.5) -> bool:
        return self.rng.random() < share

    def between(self, least: int, most: int) -> int:
        return self.rng.randint(least, max(least, most))

    def start(self, *rare_dtypes: torch.dtype) -> None:
        """Adds the first input, which has every dim."""
        fixed = (self.pick(1, 2, 3, 4, 6) for _ in range(self.between(0, 4 - len(self.example))))
        sizes: list[int | str] = [*self.example, *fixed]
        self.rng.shuffle(sizes)
        self.pool.append(self.input(sizes, self.pick(*[torch.float32] * 12, *rare_dtypes)))

    def one_of(self, node: Node) -> Node:
        """The call's tensor, or one of its several."""
        if isinstance(node.value, torch.Tensor):
            return node
        if not node.value or len(node.value) > 12:
            raise Unsuitable
        return self.rng.choice([self("operator.getitem", node, i) for i in range(len(node.value))])

    def keep(self, node: Node) -> None:
        self.pool.append(self.one_of(node))

    def fresh(self, rank: int, dtype: torch.dtype = torch.float32) -> Node:
        names = list(self.example)
        sizes: list[int | str] = [
            self.rng.choice(names) if self.chance(0.55) else self.pick(1, 2, 2, 3, 4, 6) for _ in range(rank)
        ]
        return self.input(sizes, dtype)

    def tensor(self, least: int = 0, most: int = 5, real: bool = False) -> Node:
        """A recent value with a rank in that range, or else a new input. `real` asks for f32 or f64."""
        fitting = [
            node
            for node in self.pool[-3:]
            if least <= node.rank <= most and (not real or node.value.dtype in (torch.float32, torch.float64))
        ]
        if fitting:
            return fitting[-1] if self.chance(0.75) else self.rng.choice(fitting)
        return self.fresh(self.between(least, min(most, least + 2)))

    def axis(self, x: Node, extra: int = 0) -> int:
        rank = max(x.rank + extra, 1)
        return rank if self.chance(0.01) else self.rng.randrange(-rank, rank)

    def axes(self, x: Node, least: int = 1) -> list[int]:
        return self.rng.sample(range(x.rank), min(x.rank, self.between(least, x.rank)))

    def size(self, x: Node, axis: int) -> Size:
        """The size of an axis, tied to it or else frozen at the example's."""
        if not -x.rank <= axis < x.rank:
            raise Unsuitable
        return self("sym_size.int", x, axis) if self.chance(0.8) else int(x.value.shape[axis])

    def shape(self, x: Node) -> list[Size]:
        return [self.size(x, axis) for axis in range(x.rank)]

    def arithmetic(self, name: str, a: Size, b: Size) -> Size:
        return self(f"operator.{name}", a, b)

    def number(self, least: int, most: int) -> Size:
        """A constant in that range, or now and then an expression over sizes."""
        if self.chance(0.65):
            return self.between(least, most)
        x = self.tensor(1)
        size: Size = self("sym_size.int", x, self.axis(x))
        if self.chance():
            size = self.arithmetic(self.pick("add", "sub", "sub", "floordiv", "mod", "mul"), size, self.between(1, 3))
        return self("operator.neg", size) if least < 0 and self.chance(0.4) else size

    def shaped(self, sizes: Sequence[Size], dtype: torch.dtype = torch.float32, fill: int = 1) -> Node:
        """A tensor that has these sizes at the example: tied to them, or an input whose dims happen to agree."""
        if any(isinstance(size, Node) for size in sizes) and dtype != torch.bool and self.chance(0.6):
            return self("full", list(sizes), fill, dtype=dtype)
        spec: list[int | str] = []
        for size in sizes:
            value = size.value if isinstance(size, Node) else size
            if value < 0:
                raise Unsuitable
            names = [name for name, example in self.example.items() if example == value]
            spec.append(
                self.rng.choice(names) if names and self.chance(0.9 if isinstance(size, Node) else 0.15) else value
            )
        return self.input(spec, dtype, fill)

    def beside(self, x: Node, *sizes: Size) -> Node:
        return self.shaped(sizes, x.value.dtype)

    def like(self, x: Node, axis: int | None = None, size: Size = 1) -> Node:
        """A tensor of the same dtype and shape, but for one axis."""
        sizes = self.shape(x)
        if axis is not None and -x.rank <= axis < x.rank:
            sizes[axis] = size
        return self.shaped(sizes, x.value.dtype)

    def broadcastable(self, x: Node, dtype: torch.dtype | None = None) -> Node:
        first = self.pick(0, 0, self.between(0, x.rank))
        sizes = [1 if self.chance(0.2) else self.size(x, axis) for axis in range(first, x.rank)]
        return self.shaped(sizes, dtype or x.value.dtype)

    def indices(self) -> Node:
        """A vector of indices whose values fxport can know, or else zeros, which are valid on any axis that has one."""
        if self.chance(0.3):
            return self.shaped([self.number(0, 4)], torch.int64, fill=0)
        index = self("arange", self.number(0, 5))
        change: tuple[Any, ...] = self.pick(
            (), (), ("add.Tensor", 1), ("sub.Tensor", 2), ("mul.Tensor", 2), ("neg",), ("slice.Tensor", 0, 1, None, 2),
            ("floor_divide", 2), ("clamp", 0, 2), ("rsub.Scalar", 3), ("flip", [0]), ("slice.Tensor", 0, None, -1),
        )  # fmt: skip
        return self(change[0], index, *change[1:]) if change else index

    def indices_along(self, x: Node, axis: int) -> Node:
        """Indices with the rank of `x`, for gather and scatter."""
        index = self.indices()
        if x.rank < 2:
            return index
        axis %= x.rank
        line = self("view", index, [self("sym_size.int", index, 0) if each == axis else 1 for each in range(x.rank)])
        return self(
            "expand", line, [-1 if each == axis else self.pick(1, 2, self.size(x, each)) for each in range(x.rank)]
        )
