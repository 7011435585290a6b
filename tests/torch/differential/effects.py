"""Programs for the export test: views, writes in place, weights, no_grad blocks and arithmetic on sizes."""

from __future__ import annotations

import random
from collections.abc import Callable
from typing import Any

import torch

from . import math_operators, shape_operators
from .chains import build_chain, is_deep
from .operands import Builder, Size
from .program import Node, Point, Program, Refused, Unsuitable, shape_at

DTYPES = (torch.float64, torch.float16, torch.int64, torch.int32, torch.uint8, torch.bool)


class EffectBuilder(Builder):
    """Its inputs hold the same varied values in every release of PyTorch."""

    def input_tensor(self, node: Node, point: Point) -> torch.Tensor:
        shape, dtype = shape_at(node, point), node.kwargs["dtype"]
        generator = torch.Generator().manual_seed(int(node.name[1:]))
        values = torch.randint(-2000, 2001, shape, generator=generator) * node.kwargs["fill"]
        if dtype.is_floating_point or dtype.is_complex:
            values = values / 1024
        else:
            values = values > -400 if dtype == torch.bool else values // 300
        if self.strides_unknown and node.kind == "user_input" and len(shape) > 1 and int(node.name[1:]) % 3 == 0:
            values = values.mT.contiguous().mT
        return values.to(dtype).requires_grad_(node.kind == "parameter")

    def any_tensor(self) -> Node:
        """Old values matter as much as new ones, since a write may have reached them."""
        return self.rng.choice(self.pool) if self.chance() else self.pool[-1]

    def read_size(self) -> Node:
        x = self.any_tensor()
        if self.chance(0.15):
            return self(self.pick("item", "_local_scalar_dense"), self("sum", self("gt.Scalar", x, 0)))
        return self("sym_numel", x) if self.chance(0.1) else self("sym_size.int", x, self.axis(x))


def weight(g: EffectBuilder) -> Node:
    shape = list(g.any_tensor().value.shape)[g.between(0, 1) :]
    return g.input(shape, torch.float32, kind=g.pick("parameter", "buffer", "buffer"))


def fresh_copy(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    name, *args = g.pick(("clone",), ("add.Tensor", 1), ("mul.Tensor", 2), ("relu",), ("add.Tensor", g.any_tensor()))
    return g(name, x, *args)


def declared_view(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    axis = g.axis(x)
    name = g.pick("select", "slice", "slice", "expand", "strided", "other", "other", "other")
    if name == "select":
        return g("select.int", x, axis, g.between(-2, 1))
    if name == "slice":
        return g("slice.Tensor", x, axis, g.pick(None, 1, -2, g.number(-2, 2)), g.pick(None, -1, 2), g.pick(1, 1, 2))
    if name == "expand":
        return g("expand", x, [g.between(1, 3), *[-1] * x.rank])
    if name == "strided":
        return g("as_strided", x, [2, g.between(1, 2)], [g.between(0, 2), 1], g.pick(None, 0, 1))
    options: list[tuple[Any, ...]] = [
        (g.pick("t", "alias", "detach", "diagonal", "squeeze", "mT"),),
        ("transpose.int", axis, g.axis(x)),
        ("permute", g.axes(x, x.rank)),
        ("unsqueeze", g.axis(x, 1)),
        ("view", g.pick([-1], [2, -1])),
        ("view.dtype", torch.int32),
        ("narrow", axis, g.between(0, 1), 1),
        ("unfold", axis, 2, g.between(1, 2)),
        (g.pick("chunk", "split.Tensor", "tensor_split.sections"), 2, axis),
        ("unbind.int", axis),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def possible_view(g: EffectBuilder) -> Node:
    """An operator that hands back its operand's memory only sometimes, or without its schema saying so."""
    x = g.any_tensor()
    letters, dtype = "abcdef"[: x.rank], g.pick(x.value.dtype, x.value.dtype, torch.float64)
    options: list[tuple[Any, ...]] = [
        (g.pick("atleast_1d", "atleast_2d", "atleast_3d"), x),
        (g.pick("contiguous", "contiguous", "ravel", "flatten.using_ints"), x),
        (g.pick("positive", "conj_physical", "resolve_conj", "resolve_neg", "real", "lift_fresh"), x),
        (g.pick("reshape", "reshape", "_unsafe_view"), x, g.pick([-1], [-1, 2])),
        ("einsum", f"{letters}->{''.join(g.rng.sample(letters, x.rank))}", [x]),
        (g.pick("meshgrid", "broadcast_tensors", "atleast_2d.Sequence"), [x, g.any_tensor()][: g.between(1, 2)]),
        ("cartesian_prod", [x]),
        ("to.dtype", x, dtype),
        (g.pick("type_as", "expand_as", "reshape_as", "to.other"), x, g.any_tensor()),
        (g.pick("dropout", "feature_dropout", "alpha_dropout"), x, 0.5, False),
        ("sum_to_size", x, list(x.value.shape)),
        (g.pick("unsafe_chunk", "unsafe_split.Tensor"), x, 2),
    ]
    return g(*g.pick(*options))


def write(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    if g.chance(0.35):
        other = g.any_tensor() if g.chance() else g.broadcastable(x, g.pick(None, None, *DTYPES))
        name = g.pick("add_.Tensor", "mul_.Tensor", "copy_", "copy_", "sub_.Tensor", "lt_.Tensor", "ldexp_")
        return g(name, x, other)
    if g.chance(0.1):
        return g("index_fill_.int_Scalar", x, g.axis(x), g.indices(), 7)
    options: list[tuple[Any, ...]] = [
        (g.pick("add_.Tensor", "mul_.Tensor", "fill_.Scalar", "add_.Scalar"), g.between(2, 5)),
        (g.pick("add_.Tensor", "mul_.Tensor", "fill_.Scalar", "div_.Tensor"), g.pick(1.5, 3)),
        (g.pick("relu_", "neg_", "zero_", "sigmoid_", "abs_", "tril_", "floor_"),),
        (g.pick("logical_not_", "square_", "sign_", "bitwise_not_"),),
        (g.pick("greater_.Scalar", "eq_.Scalar", "ge_.Scalar", "pow_.Scalar", "floor_divide_.Scalar"), 2),
        (g.pick("cumsum_", "cumprod_"), g.axis(x)),
        ("clamp_", 0, g.between(1, 2)),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def write_masked(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    mask = g("gt.Scalar", x, 0)
    if g.chance():
        return g("masked_fill_.Scalar", x, mask, -3)
    return g("index_put_", x, [mask], g("new_ones", x, []), g.chance())


def write_out(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    out = g.any_tensor() if g.chance(0.4) else g("zeros_like", x, dtype=g.pick(None, None, torch.float64))
    if g.chance(0.15):
        out = g("new_zeros", x, [0])
    name, *args = g.pick(
        ("add.out", x), ("mul.out", g.any_tensor()), ("neg.out",), ("cumsum.out", 0), ("gt.Scalar_out", 0)
    )
    return g(name, x, *args, out=out)


def reshape_in_place(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    options: list[tuple[Any, ...]] = [
        (g.pick("t_", "t_", "squeeze_", "detach_"),),
        ("unsqueeze_", g.axis(x, 1)),
        ("squeeze_.dim", g.axis(x)),
        ("transpose_", g.axis(x), g.axis(x)),
        g.pick(("as_strided_", [2], [1]), ("resize_", [min(2, x.value.numel())])),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def track_statistics(g: EffectBuilder) -> Node:
    """Batch norm writes its running statistics, though its schema does not say so."""
    x = g.tensor(2, real=True)
    channels = int(x.value.shape[1])
    table = g.input([2, channels], x.value.dtype, kind=g.pick("buffer", "user_input"))
    g.pool.append(table)
    mean = g("select.int", g.pick(table, g("clone", table)), 0, 0)
    g.pool.append(mean)
    return g("batch_norm", x, None, None, mean, g("new_ones", x, [channels]), True, 0.5, 1e-5, False)


def index_with_written(g: EffectBuilder) -> Node:
    """Indices that are in bounds only because of a write through another name."""
    positions = g("arange", g.number(3, 9))
    g.pool.append(positions)
    alias = g.one_of(g.pick(declared_view, possible_view)(g))
    g(*g.pick(("clamp_", alias, 0, 1), ("zero_", alias), ("remainder_.Scalar", alias, 2)))
    return g("index.Tensor", g.input([2], torch.float32), [positions])


def select_by_value(g: EffectBuilder) -> Node:
    x = g.any_tensor()
    chosen = g("nonzero", x) if g.chance() else g("index.Tensor", x, [g("gt.Scalar", x, g.pick(0, 0, 100))])
    return g("slice.Tensor", chosen, 0, *g.pick((1, None), (None, -1), (None, 2), (-2, None))) if g.chance() else chosen


def rounded(g: EffectBuilder, a: Size) -> Size:
    real = g("torch.sym_float", a) if g.chance() else a
    name, other = g.pick(("truediv", g.pick(2, 3, -4, 2.5)), ("mul", g.pick(0.5, 1.5, 0.7, -0.25)), ("pow", 0.5))
    if g.chance(0.2):
        name, other = g.pick("floordiv", "mod"), g.pick(0.1, 0.2, 2.5, -0.3)
    real = g(f"operator.{name}", real, other)
    return g(g.pick("math.floor", "math.ceil", "math.trunc", "builtins.round", "torch.sym_int"), real)


def size_expression(g: EffectBuilder, depth: int) -> Size:
    if not depth:
        return g.read_size()
    a = size_expression(g, depth - 1)
    kind = g.pick("binary", "binary", "binary", "unary", "power", "bits", "rounded", "choice")
    if kind == "rounded":
        return rounded(g, a)
    if kind == "unary":
        return g(g.pick("operator.neg", "operator.abs", "operator.pos"), a)
    if kind == "power":
        small = g("operator.mod", a, 5)
        options = [("pow", a, 2), ("pow", g.pick(-1, -2, 2), small), ("lshift", 3, small), ("rshift", 1000, small)]
        return g.arithmetic(
            *g.pick(*options, ("rshift", a, 1), ("lshift", a, 2), ("rshift", 1000, g("operator.add", a, 70)))
        )
    b = g.read_size() if g.chance(0.4) else g.pick(-3, -1, 1, 2, 3, 4, 7)
    if kind == "bits":
        return g.arithmetic(g.pick("and_", "or_", "xor"), a, b)
    if kind == "choice":
        condition = g.arithmetic(g.pick("lt", "ge", "eq", "ne"), a, b)
        return g("torch.sym_ite", condition, *g.pick((a, g.read_size()), (2, 5)))
    name = g.pick("add", "sub", "mul", "floordiv", "mod", "min", "max")
    return g(f"torch.sym_{name}" if name in ("min", "max") else f"operator.{name}", *g.rng.sample([a, b], 2))


def use_size(g: EffectBuilder) -> Node:
    size, x = size_expression(g, g.between(1, 3)), g.any_tensor()
    if not isinstance(size, Node) or abs(size.value) > 10_000:
        raise Unsuitable
    if g.chance(0.4):
        g.outputs.append(size)
    options: list[tuple[Any, ...]] = [
        (g.pick("add.Tensor", "mul.Tensor"), x, size),
        ("new_ones", x, [size]),
        ("slice.Tensor", x, 0, *g.pick((size, None), (None, size))),
    ]
    return g(*g.pick(*options))


Generator = Callable[[EffectBuilder], Node]
ALIASING: list[Generator] = [
    *[declared_view, possible_view, write] * 4,
    *(fresh_copy, fresh_copy, fresh_copy, write, weight, weight, write_masked, write_out, reshape_in_place),
]
RARE: list[Generator] = [track_statistics, index_with_written, select_by_value, select_by_value, use_size]
ORDINARY: list[Generator] = [*shape_operators.GENERATORS, *math_operators.GENERATORS]
# Seeds take these in turn, so that some programs are dense with each kind.
MIXES = [
    [ALIASING],
    [ALIASING] * 5 + [RARE],
    [ALIASING, ALIASING, ORDINARY],
    [ORDINARY],
    [[use_size], [use_size], RARE],
]


def build_mix(g: EffectBuilder, mix: list[list[Generator]]) -> None:
    g.static, g.strides_unknown = ALIASING in mix and g.chance(0.6), g.chance(0.2)
    g.start(*DTYPES)
    length, blocks = g.between(4, 8) if ALIASING in mix else g.between(2, 4), g.chance(0.3)
    while len(g.pool) < length:
        if blocks and g.chance(0.4):
            g.block = 0 if g.block else len(g.nodes)
        kept = len(g.nodes), len(g.pool), len(g.outputs)
        try:
            g.keep(g.rng.choice(g.rng.choice(mix))(g))
        except (Refused, Unsuitable):
            del g.nodes[kept[0] :], g.pool[kept[1] :], g.outputs[kept[2] :]
    g.block = 0


def build(seed: int) -> Program:
    torch.manual_seed(seed)
    g = EffectBuilder(random.Random(seed))
    if is_deep(seed):
        build_chain(g)
    else:
        build_mix(g, MIXES[seed % len(MIXES)])
    g.outputs += [g.pool[-1], *(node for node in g.pool[1:-1] if g.chance(0.4))]
    if g.chance(0.15) and g.pool[-1].rank:
        g.outputs.append(g("sym_size.int", g.pool[-1], 0))
    g.rng.shuffle(g.outputs)
    for node in g.nodes:
        node.value = None  # the program is sent to other processes
    return g
