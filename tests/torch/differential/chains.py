"""Deep chains: one length passes through many slices, pads, poolings and cats, so that its formula gets names."""

from __future__ import annotations

from collections.abc import Callable

import torch

from .operands import Builder, Size
from .program import Node, Refused, Unsuitable
from .shape_operators import NO_END

Layer = Callable[[Node], Node]


def is_deep(seed: int) -> bool:
    return seed % 20 == 19


def length(g: Builder, x: Node) -> Node:
    return g("sym_size.int", x, -1)


def index_maker(g: Builder, sides: list[Node]) -> Callable[[Node], Size]:
    """A constant, a share of the length, the length less a little, or another dim."""
    kind, small, side = g.between(0, 5), g.between(1, 4), g.rng.choice(sides)
    constant, negated = g.pick(-small, small, 5 * small, -5 * small), g.chance(0.3)

    def make(x: Node) -> Size:
        if kind < 2:
            return constant
        if kind == 2:
            return g("operator.neg", length(g, side)) if negated else length(g, side)
        size = length(g, x)
        if kind == 3:
            return g.arithmetic("sub", size, small)
        share = g.arithmetic("floordiv", size, small + 1)
        return share if kind == 4 else g.arithmetic("sub", size, share)

    return make


def cut(g: Builder, sides: list[Node]) -> Layer:
    start, end, step = index_maker(g, sides), index_maker(g, sides), g.pick(1, 1, 1, 2, 3)
    from_start, to_end = g.pick((True, False), (True, False), (False, True), (False, False))
    return lambda x: g("slice.Tensor", x, -1, 0 if from_start else start(x), NO_END if to_end else end(x), step)


def pool(g: Builder, _: list[Node]) -> Layer:
    name, kernel, stride, ceil_mode = g.pick("max_pool1d", "avg_pool1d"), g.between(1, 4), g.between(1, 3), g.chance()
    options = [[kernel], [stride], [g.between(0, kernel // 2)], *([[1]] if name == "max_pool1d" else []), ceil_mode]
    return lambda x: g(name, x, *options)


def pad(g: Builder, _: list[Node]) -> Layer:
    multiple, amounts = g.pick(0, 0, 2, 3, 4), [g.between(-1, 3), g.between(0, 4)]
    mode = g.pick("constant", "constant", "constant", "replicate")
    if not multiple:
        return lambda x: g("pad", x, amounts, mode)
    return lambda x: g("pad", x, [0, g.arithmetic("mod", g("operator.neg", length(g, x)), multiple)])


def extend(g: Builder, sides: list[Node]) -> Layer:
    side, part = g.rng.choice(sides), g.pick(None, cut(g, sides))
    return lambda x: g("cat", [x, part(x) if part else side], -1)


def use(g: Builder, x: Node, sides: list[Node]) -> Node:
    """A call that needs something of the length."""
    side, kind = g.rng.choice(sides), g.between(0, 5)
    if kind == 0:
        return g("add.Tensor", x, g("slice.Tensor", side, -1, 0, length(g, x)))
    if kind == 1:
        return g("select.int", x, -1, g.between(-3, 3))
    if kind == 2:
        return g("view", x, [-1, g.between(2, 3)])
    if kind == 3:
        return g("narrow", side, -1, 0, length(g, x))
    return g("pad", x, [0, g.arithmetic("sub", length(g, side), length(g, x))]) if kind == 4 else g("relu", x)


def build_chain(g: Builder) -> None:
    """Now and then a twin takes the same layers, as a mask does beside its keys."""
    sides = [g.input([1, 1, name], torch.float32) for name in g.example]
    values = [g("repeat", sides[0], [1, 1, g.pick(1, 3, 8)])]
    if g.chance(0.25):
        values.append(g("neg", values[0]))
    for _ in range(g.between(8, 30)):
        size, kept = values[0].value.shape[-1], len(g.nodes)
        makers = [pad, extend] if size < 4 else [cut, pool] if size > 40 else [cut, cut, pool, pad, extend]
        layer = g.rng.choice(makers)(g, sides)
        try:
            values = [layer(x) for x in values]
        except (Refused, Unsuitable):
            del g.nodes[kept:]
    kept = len(g.nodes)
    result = g("mul.Tensor", values[0], values[-1])
    try:
        result = use(g, result, sides)
    except (Refused, Unsuitable):
        del g.nodes[kept + 1 :]
    g.pool.append(result)
