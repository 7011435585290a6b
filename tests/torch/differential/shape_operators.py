"""Generators for operators that move elements. Each adds one operator, with its operands, and returns its node."""

from __future__ import annotations

from typing import Any

import torch

from .operands import Builder, Size
from .program import Node

NO_END = 2**63 - 1


def reshape(g: Builder) -> Node:
    x = g.tensor()
    sizes = g.shape(x)
    at = g.between(0, x.rank - 1)
    change = g.pick("merge", "merge", "split", "shuffle", "flat")
    if change == "merge" and at + 1 < x.rank:
        sizes[at : at + 2] = [g.arithmetic("mul", sizes[at], sizes[at + 1])]
    elif change == "split" and x.rank:
        factor = g.between(1, 3)
        sizes[at : at + 1] = g.rng.sample([g.arithmetic("floordiv", sizes[at], factor), factor], 2)
    elif change == "shuffle":
        g.rng.shuffle(sizes)
    else:
        sizes = [-1, g.between(1, 4)]
        del sizes[g.between(1, 2) :]
    if sizes and -1 not in sizes and g.chance(0.4):
        sizes[g.rng.randrange(len(sizes))] = -1
    return g(g.pick("view", "view", "view", "reshape", "reshape", "_unsafe_view", "view_copy"), x, sizes)


def regroup(g: Builder) -> Node:
    x = g.tensor()
    options: list[tuple[Any, ...]] = [
        ("flatten.using_ints", g.axis(x), -1),
        ("unflatten.int", g.axis(x), g.pick([-1, 2], [2, -1], [1, -1], [2, 2])),
        ("unsqueeze", g.axis(x, 1)),
        ("squeeze.dim", g.axis(x)),
        ("squeeze.dims", g.axes(x)),
        (g.pick("squeeze", "ravel", "atleast_1d", "atleast_2d", "atleast_3d", "alias", "detach"),),
        (g.pick("view_as_real", "view_as_complex", "real", "imag", "conj", "contiguous", "clone"),),
        ("view.dtype", g.pick(torch.int32, torch.float64, torch.int16, torch.uint8)),
        (g.pick("pixel_shuffle", "pixel_unshuffle", "channel_shuffle"), g.between(1, 3)),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def reorder(g: Builder) -> Node:
    x = g.tensor(g.pick(0, 2, 2))
    options: list[tuple[Any, ...]] = [
        ("permute", g.axes(x, x.rank)),
        ("permute", g.axes(x, x.rank)),
        ("transpose.int", g.axis(x), g.axis(x)),
        ("transpose.int", g.axis(x), g.axis(x)),
        ("movedim.int", g.axis(x), g.axis(x)),
        (g.pick("t", "mT", "mH", "numpy_T", "tril", "triu", "fliplr"),),
        ("flip", g.axes(x)),
        ("roll", [1], [g.axis(x)]),
        ("rot90", g.between(-2, 3), g.axes(x, 2)[:2]),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def expand(g: Builder) -> Node:
    x = g.tensor(0, 3)
    if g.chance(0.15):
        return g("broadcast_tensors", [x, g.broadcastable(x)])
    if g.chance(0.15):
        return g("sum_to_size", x, [1 if g.chance(0.3) else size for size in g.shape(x)])
    sizes = [g.number(0, 3) if x.value.shape[axis] == 1 else g.pick(-1, g.size(x, axis)) for axis in range(x.rank)]
    return g("expand", x, [g.number(0, 3) for _ in range(g.between(0, 1))] + sizes)


def take_part(g: Builder) -> Node:
    x = g.tensor(1)
    axis = g.axis(x)
    args: list[Any]
    name = g.pick("slice.Tensor", "slice.Tensor", "slice.Tensor", "select.int", "narrow", "diagonal", "unfold")
    if name == "slice.Tensor":
        start = g.pick(None, 0) if g.chance(0.3) else g.number(-5, 5)
        end = g.pick(None, NO_END) if g.chance(0.3) else g.number(-5, 8)
        args = [axis, start, end, g.pick(1, 1, 1, 2, 3)]
    elif name == "select.int":
        args = [axis, g.number(-3, 3)]
    elif name == "narrow":
        args = [axis, g.number(-3, 2), g.number(0, 3)]
    elif name == "diagonal":
        args = [g.between(-3, 3), axis, g.axis(x)]
    else:
        args = [axis, g.between(0, 3), g.between(1, 3)]
    part = g(name, x, *args)
    if name in ("narrow", "unfold") or g.chance(0.8):
        return part
    return g(f"{name.partition('.')[0]}_scatter", x, g.like(part), *args)


def restride(g: Builder) -> Node:
    x = g.fresh(g.between(1, 2))
    return g("as_strided", x, [g.number(0, 3), 2], [g.between(0, 3), g.between(0, 2)], g.pick(None, 1))


def diagonal_matrix(g: Builder) -> Node:
    return g(g.pick("diag", "diag_embed", "diagflat"), g.tensor(0, 2), g.between(-2, 2))


def join(g: Builder) -> Node:
    x = g.tensor(0, 4)
    name = g.pick("cat", "cat", "cat", "stack", "hstack", "vstack", "dstack", "column_stack", "block_diag")
    axis = g.axis(x, name == "stack")
    other = g.like(x, axis, g.number(0, 3)) if name == "cat" else g.like(x)
    parts = [x, other, g.pick(x, g.tensor())][: g.between(2, 3)]
    return g(name, parts, axis) if name in ("cat", "stack") else g(name, parts)


def combine(g: Builder) -> Node:
    x = g.tensor(0, 1)
    options: list[tuple[Any, ...]] = [
        ("meshgrid", [x, g.fresh(1)]),
        ("cartesian_prod", [x, x]),
        ("kron", g.tensor(0, 2), x),
        ("combinations", x, g.between(0, 3), g.chance()),
    ]
    return g(*g.pick(*options))


def split(g: Builder) -> Node:
    x = g.tensor(1)
    axis, first = g.axis(x), g.number(0, 3)
    name = g.pick("split.Tensor", "chunk", "unbind.int", "split_with_sizes", "tensor_split", "hsplit.int")
    if name == "split_with_sizes":
        return g(name, x, [first, g.arithmetic("sub", g.size(x, axis), first)], axis)
    if name == "tensor_split":
        if g.chance():
            return g("tensor_split.sections", x, g.between(1, 4), axis)
        return g("tensor_split.indices", x, [first, g.between(-3, 5)], axis)
    if name == "hsplit.int":
        return g(name, x, g.between(1, 3))
    if name == "unbind.int":
        return g(name, x, axis)
    return g(name, x, g.between(1, 4) if name == "chunk" else first, axis)


def repeat(g: Builder) -> Node:
    x = g.tensor(0, 3)
    if g.chance(0.3):
        return g("repeat_interleave.self_int", x, g.number(0, 3), g.pick(None, g.axis(x)))
    return g(g.pick("repeat", "tile"), x, [g.number(0, 2) for _ in range(x.rank + g.pick(0, 0, 1, -1))])


def pad(g: Builder) -> Node:
    x = g.tensor(1)
    mode = g.pick("constant", "constant", "reflect", "replicate", "circular")
    axes = g.between(1, x.rank) if mode == "constant" else max(1, x.rank - g.between(1, 2))
    return g("pad", x, [g.number(-1, 3) if g.chance(0.2) else g.between(-1, 2) for _ in range(2 * axes)], mode)


def index(g: Builder) -> Node:
    x = g.tensor(1)
    first = g.indices()
    indices: list[Node | None] = [None if g.chance(0.3) else first for _ in range(g.between(0, x.rank - 1))]
    indices.append(g("unsqueeze", g.indices(), 1) if g.chance(0.3) else first)
    if g.chance(0.15):
        indices = [g.shaped(g.shape(x)[: g.between(1, x.rank)], torch.bool)]
    part = g("index.Tensor", x, indices)
    return part if g.chance(0.7) else g("index_put", x, indices, g.broadcastable(part), g.chance())


def gather(g: Builder) -> Node:
    x = g.tensor()
    axis = g.axis(x)
    indices = g.indices_along(x, axis)
    name = g.pick(
        "gather", "gather", "scatter.value", "scatter.src", "scatter_add", "scatter_reduce.two", "take_along_dim"
    )
    if name == "take_along_dim":
        return g(name, x, g("zeros_like", indices), g.pick(None, axis))
    if name in ("gather", "scatter.value"):
        return g(name, x, axis, indices, *([] if name == "gather" else [1]))
    source = g.shaped(g.shape(g.pick(x, indices)), x.value.dtype)
    return g(name, x, axis, indices, source, *(["sum"] if name == "scatter_reduce.two" else []))


def index_along_axis(g: Builder) -> Node:
    x = g.tensor()
    axis, indices = g.axis(x), g.indices()
    name = g.pick("index_select", "index_select", "index_add", "index_copy", "index_fill.int_Scalar", "take", "put")
    count: Size = g.size(indices, 0)
    if name in ("take", "put"):
        return g(name, x, indices, *([g.beside(x, count)] if name == "put" else []))
    if name in ("index_add", "index_copy"):
        return g(name, x, axis, indices, g.like(x, axis, count))
    return g(name, x, axis, indices, *([] if name == "index_select" else [1]))


def embed(g: Builder) -> Node:
    table, indices = g.tensor(2, 2, real=True), g.indices()
    name = g.pick("embedding", "embedding", "one_hot", "embedding_bag")
    if name == "one_hot":
        return g(name, indices, g.number(1, 6))
    if name == "embedding":
        return g(name, table, g("unsqueeze", indices, 0) if g.chance() else indices)
    offsets = g.input([g.between(1, 3)], torch.int64, fill=0)  # with none, the kernel crashes
    return g(name, table, indices, offsets, False, g.between(0, 2))


def depend_on_data(g: Builder) -> Node:
    x = g.tensor(0, 3)
    name = g.pick(
        "nonzero", "nonzero_numpy", "masked_select", "_unique2", "unique_dim", "unique_consecutive", "bincount"
    )
    if name == "masked_select":
        return g(name, x, g.broadcastable(x, torch.bool))
    if name == "bincount":
        return g(name, g.indices(), None, g.between(0, 3))
    if name in ("_unique2", "unique_dim"):
        return g(name, x, *([g.axis(x)] if name == "unique_dim" else []), True, g.chance(), g.chance())
    return g(name, x, *([g.chance(), g.chance()] if name == "unique_consecutive" else []))


GENERATORS = [
    *(reshape, reshape, reshape, regroup, regroup, reorder, reorder, reorder, expand, restride, diagonal_matrix),
    *(take_part, take_part, take_part, take_part, join, join, combine, split, split, repeat, pad, pad),
    *(index, gather, index_along_axis, embed, depend_on_data),
]
