"""Generators for operators that compute. Each adds one operator, with its operands, and returns its node."""

from __future__ import annotations

from typing import Any

import torch

from .operands import Builder
from .program import Node

DTYPES = (torch.float32, torch.float64, torch.int64, torch.int32, torch.bool, torch.complex64)


def unary(g: Builder) -> Node:
    name = g.pick(
        "relu", "neg", "abs", "sin", "sigmoid", "floor", "logical_not", "isnan", "gelu", "sign", "square", "cast"
    )
    return g("_to_copy", g.tensor(), dtype=g.pick(*DTYPES)) if name == "cast" else g(name, g.tensor())


def binary(g: Builder) -> Node:
    x = g.tensor()
    name = g.pick("add.Tensor", "sub.Tensor", "mul.Tensor", "div.Tensor", "maximum", "lt.Tensor", "eq.Tensor", "atan2")
    other = g.tensor() if g.chance(0.3) else g.broadcastable(x, g.pick(None, None, *DTYPES))
    if g.chance(0.15):
        return g("where.self", g.broadcastable(x, torch.bool), x, other)
    if g.chance(0.1):
        return g("masked_fill.Scalar", x, g.broadcastable(x, torch.bool), 0)
    if g.chance(0.1):
        return g(g.pick("add_.Tensor", "mul_.Tensor", "copy_"), g("clone", x), other)
    if g.chance(0.1):
        return g("mul.Tensor", x, g.pick(1.5, g.number(1, 3)))
    return g(name, *g.rng.sample([x, other], 2))


def reduce(g: Builder) -> Node:
    x = g.tensor()
    options: list[tuple[Any, ...]] = [
        (g.pick("sum.dim_IntList", "mean.dim", "amax", "amin", "logsumexp", "any.dims"), g.axes(x, 0), g.chance()),
        (
            g.pick("argmax", "max.dim", "min.dim", "prod.dim_int", "median.dim", "all.dim", "mode"),
            g.axis(x),
            g.chance(),
        ),
        (g.pick("sum", "max", "mean", "argmin", "var", "std_mean", "aminmax", "median", "count_nonzero", "trace"),),
        (g.pick("cumsum", "cummax", "softmax.int", "log_softmax.int", "logcumsumexp", "glu"), g.axis(x)),
        ("linalg_vector_norm", g.pick(2, 1, float("inf")), g.axes(x), g.chance()),
        ("diff", g.between(1, 2), g.axis(x)),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def order(g: Builder) -> Node:
    x = g.tensor(real=True)
    name = g.pick("topk", "kthvalue", "sort", "argsort", "searchsorted.Tensor")
    if name == "searchsorted.Tensor":
        return g(name, x, g.like(x, -1, g.number(0, 3)))
    return g(name, x, *([g.number(0, 4)] if name in ("topk", "kthvalue") else []), g.axis(x))


def create(g: Builder) -> Node:
    name = g.pick("zeros", "rand", "arange.start_step", "eye.m", "linspace", "ones_like", "new_zeros", "tril_indices")
    sizes = [g.number(0, 4), g.number(0, 4)]
    if name in ("ones_like", "new_zeros"):
        return g(name, g.tensor(), *([sizes] if name == "new_zeros" else []))
    if name == "arange.start_step":
        return g(name, *sizes, g.pick(1, 2, 3, -1, -2, 0.5))
    if name == "linspace":
        return g(name, 0, 1, sizes[0])
    if name == "tril_indices":
        return g(name, *sizes, g.between(-2, 2))
    return g(name, *sizes) if name == "eye.m" else g(name, sizes)


def multiply(g: Builder) -> Node:
    x = g.tensor(1, 4, real=True)
    inner, width = g.size(x, -1), g.number(1, 4)
    name = g.pick("matmul", "matmul", "linear", "linear", "mm", "bmm", "addmm", "mv", "einsum", "outer", "cdist")
    if name in ("linear", "cdist"):
        bias = [g.beside(x, width)] if name == "linear" and g.chance() else []
        return g(name, x, g.beside(x, width, inner), *bias)
    if name == "addmm":
        return g(name, g.beside(x, width), x, g.beside(x, inner, width))
    if name == "einsum":
        return g(name, g.pick("...i,ij->...j", "...i,ij", "...i,ij->j"), [x, g.beside(x, inner, width)])
    if name in ("mv", "outer"):
        return g(name, x, g.beside(x, inner))
    batch = g.shape(x)[:-2] if name == "bmm" or g.chance() else []
    return g(name, x, g.beside(x, *batch, inner, width))


def factor(g: Builder) -> Node:
    name = g.pick(
        "linalg_qr", "linalg_svd", "linalg_det", "linalg_inv_ex", "linalg_lu", "linalg_eigvalsh", "linalg_pinv"
    )
    return g(name, g("rand_like", g.tensor(2, 3, real=True)))


def transform(g: Builder) -> Node:
    x = g.tensor(1, real=True)
    return g(g.pick("fft_fft", "fft_rfft", "fft_irfft", "fft_ihfft"), x, g.pick(None, None, g.number(1, 5)), g.axis(x))


def window(g: Builder, count: int, least: int, most: int) -> list[int]:
    return [g.between(least, most) for _ in range(count)]


def convolve(g: Builder) -> Node:
    x = g.tensor(3, 4, real=True)
    spatial, channels, width = x.rank - 2, g.size(x, 1), g.between(1, 3)
    kernel, stride, padding, dilation = (window(g, spatial, *ends) for ends in ((1, 3), (1, 3), (0, 2), (1, 2)))
    transposed = g.chance(0.3)
    weight = g.beside(x, *((channels, width) if transposed else (width, channels)), *kernel)
    bias = g.beside(x, width) if g.chance() else None
    if not transposed and g.chance():
        return g(f"conv{spatial}d", x, weight, bias, stride, padding, dilation)
    return g(
        "convolution", x, weight, bias, stride, padding, dilation, transposed, window(g, spatial, 0, transposed), 1
    )


def pool(g: Builder) -> Node:
    x = g.tensor(2, 5, real=True)
    spatial = min(3, max(1, x.rank - g.between(1, 2)))
    kernel, stride, padding, dilation = (window(g, spatial, *ends) for ends in ((2, 3), (1, 3), (0, 1), (1, 2)))
    options: list[tuple[Any, ...]] = [
        (f"max_pool{spatial}d{g.pick('', '_with_indices')}", kernel, stride, padding, dilation, g.chance()),
        (f"avg_pool{spatial}d", kernel, stride, padding, g.chance()),
        (f"adaptive_{g.pick('avg', 'max')}_pool{spatial}d", stride),
        ("im2col", kernel, dilation, padding, stride),
    ]
    name, *args = g.pick(*options)
    return g(name, x, *args)


def resample(g: Builder) -> Node:
    x = g.tensor(3, 4, real=True)
    spatial = x.rank - 2
    sizes = [g.number(1, 5) for _ in range(spatial)] if g.chance() else None
    scales = None if sizes else [g.pick(0.5, 1.5, 2.0, 0.7) for _ in range(spatial)]
    if g.chance():
        return g(f"upsample_nearest{spatial}d.vec", x, sizes, scales)
    return g("upsample_linear1d.vec" if spatial == 1 else "upsample_bilinear2d.vec", x, sizes, False, scales)


def normalize(g: Builder) -> Node:
    x = g.tensor(2, real=True)
    name = g.pick("layer_norm", "native_layer_norm", "rms_norm", "group_norm", "batch_norm")
    size = g.size(x, 1 if name in ("group_norm", "batch_norm") else -1)
    weight = g.beside(x, size)
    if name == "group_norm":
        return g(name, x, g.between(1, 3), g.pick(weight, None))
    if name == "batch_norm":
        return g(name, x, weight, weight, weight, weight, False, 0.1, 1e-5, False)
    return g(name, x, [size], weight, *([] if name == "rms_norm" else [weight, 1e-5]))


def attend(g: Builder) -> Node:
    query = g.tensor(3, 4, real=True)
    key = g.like(query, -2, g.number(1, 4))
    # The CPU kernel reads out of bounds if the key and the value differ in length, so one is cut from the other.
    return g("scaled_dot_product_attention", query, key, g("slice.Tensor", key, -1, 0, g.pick(2, 100)))


def recur(g: Builder) -> Node:
    x = g.tensor(3, 3, real=True)
    state = g("new_zeros", x, [1, g("sym_size.int", x, 1), 2])
    # The kernel does not check the sizes of its state and gates, and crashes on wrong ones.
    weights = [g("new_ones", x, [6, g.size(x, 2)]), g("new_ones", x, [6, 2])]
    return g("gru.input", x, state, weights, False, 1, 0.0, False, False, False)


def loss(g: Builder) -> Node:
    x = g.tensor(1, real=True)
    name, reduction = (
        g.pick("mse_loss", "smooth_l1_loss", "cross_entropy_loss", "binary_cross_entropy_with_logits"),
        g.between(0, 2),
    )
    if name == "cross_entropy_loss":
        sizes = g.shape(x)
        del sizes[min(1, x.rank - 1)]
        return g(name, x, g.shaped(sizes, torch.int64, fill=0), None, reduction)
    return g(name, x, g.like(x), *([None, None] if name.startswith("binary") else []), reduction)


GENERATORS = [
    *(unary, unary, binary, binary, binary, binary, reduce, reduce, reduce, order, create),
    *(multiply, multiply, factor, transform, convolve, convolve, pool, pool, resample, normalize, attend, recur, loss),
]
