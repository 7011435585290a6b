"""Code of the kind that models are made of, for the overloads and arguments that the operator samples lack."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import nn, randn

aten = torch.ops.aten


def layers() -> Iterator[Callable[[], Any]]:
    x, image = randn(2, 5, 4), randn(2, 4, 6, 6)
    for kind in (nn.LSTM, nn.GRU, nn.RNN, functools.partial(nn.RNN, nonlinearity="relu")):
        for options in ({}, {"batch_first": True}, {"bidirectional": True}, {"num_layers": 2}, {"bias": False}):
            yield functools.partial(kind(4, 3, **options).eval(), x)
        yield functools.partial(kind(4, 3, 2, bidirectional=True).eval(), x)
    yield functools.partial(nn.LSTM(4, 3, proj_size=2).eval(), x)
    for cell in (nn.LSTMCell(4, 3), nn.GRUCell(4, 3), nn.RNNCell(4, 3), nn.RNNCell(4, 3, nonlinearity="relu")):
        yield functools.partial(cell, x[0])
    for layer in (
        *(nn.BatchNorm2d(4), nn.InstanceNorm2d(4, affine=True), nn.GroupNorm(2, 4), nn.Dropout2d(), nn.Dropout()),
        *(nn.Conv2d(4, 4, 3, padding="same"), nn.Conv2d(4, 4, 3, groups=4), nn.ConvTranspose2d(4, 2, 2, 2)),
        *(nn.AdaptiveAvgPool2d(1), nn.AdaptiveAvgPool2d(3), nn.AdaptiveMaxPool2d(1), nn.MaxPool2d(3, 2, 1)),
        *(nn.Upsample(scale_factor=2, mode=mode) for mode in ("nearest", "nearest-exact", "bilinear", "bicubic")),
    ):
        yield functools.partial(layer.eval(), image)


def methods() -> Iterator[Callable[[], Any]]:
    x, ids = randn(3, 4), torch.tensor([0, 2])
    mask, heads = x > 0, randn(2, 4, 5, 8)
    yield from (
        lambda: (x.to(torch.float16), x.to("cpu"), x.to("cpu", torch.int64), x.to(ids), x.type_as(ids), x.detach()),
        lambda: (aten.to.dtype_layout(x, dtype=torch.bool, layout=torch.strided), aten.alias(x), x.t().contiguous()),
        lambda: (x[ids], x[:, ids], x[ids, ids], x[mask], x[mask[:, 0]], x[:, mask[0]], heads[:, ids[:1], :, ids]),
        lambda: (x.index_put([ids], x[0]), x.index_put([mask], x[0, 0]), x.index_put([ids], x[0], accumulate=True)),
        lambda: (
            aten.index_put(x, [None, ids], x[:, :2]),
            x.index_put([mask[:, 0]], x[0]),
            x.index_put([mask], x[mask]),
        ),
        lambda: (x.index_put([ids], x[:2]), x.index_put([ids, ids], x[0, :2]), x.index_put([ids, ids], x[0, 0])),
        lambda: (x[0].index_put([ids], x[0, :2]), x.index_put([ids], x[0, 0]), heads.index_put([ids[:1]], heads[:1])),
        lambda: (heads.chunk(2, -1), heads.chunk(2, 1), heads.index_copy(2, ids, heads[:, :, :2])),
        lambda: (heads.repeat_interleave(2, 1), heads[0].repeat_interleave(2, 1), heads.repeat_interleave(2, -1)),
        lambda: (x.index_add(0, ids, x[:2]), heads.index_add(0, ids[:1], heads[:1])),
        lambda: (heads[:1].unbind(0), heads.split(8, -1), heads.split([4], 1), heads.chunk(1), heads.tensor_split(1)),
        lambda: (torch.alpha_dropout(x, 0.1, True), torch.feature_alpha_dropout(x, 0.1, True)),
        lambda: (aten.copy(x, x[0]), aten.copy(x, mask), aten.fill(x, 1.0), aten.fill(x, x[0, 0]), aten.zero(x)),
        lambda: (mask & mask, mask | mask, mask ^ mask, ids & 1, ids | 1, ids ^ 1, ids << 1, ids >> 1),
        lambda: (ids << ids, ids >> ids, 1 - x, 2**x, x % 2, ids % 2, x // 2, ids // 2, x.fmod(2), x.clamp_min(0)),
        lambda: (x == 0, x != 0, x < 0, x <= 0, x > 0, x >= 0, x.clamp_max(0), x.clamp(0, 1), x.clip(0, 1)),
        lambda: [getattr(aten, name).Scalar(x, 2) for name in ("add", "sub", "mul", "div")],
        lambda: (torch.where(mask, x, 0.0), torch.where(mask, 0.0, x), torch.where(mask, 1.0, 0.0), torch.where(mask)),
        lambda: (x.repeat_interleave(2, 0), x.repeat_interleave(2), x.repeat_interleave(torch.tensor([1, 2, 1]), 0)),
        lambda: (aten.lift_fresh_copy(x), x[0, 0].item(), ids[0].item(), mask[0, 0].item(), x.T, x.mT),
        lambda: (x.max(x), x.min(x), x.norm(), x.norm(dim=1), x.swapaxes(0, 1), torch.concat([x, x]), x.multiply(x)),
        lambda: (x.divide(x), x.subtract(x), x.negative(), x.absolute(), x.greater(x), x.less(x), x.not_equal(x)),
        lambda: F.scaled_dot_product_attention(heads, heads, heads, randn(5, 5) > 0),
        lambda: F.scaled_dot_product_attention(heads, heads, heads, randn(2, 1, 5, 5), scale=0.5),
        lambda: F.scaled_dot_product_attention(heads, heads, heads, is_causal=True),
        lambda: F.scaled_dot_product_attention(heads, heads[:, :2], heads[:, :2], enable_gqa=True),
        lambda: aten._native_batch_norm_legit_no_training(x, x[0], x[0], x[0], x[0].abs(), 0.1, 1e-5),
        lambda: (
            aten.sym_numel(x),
            aten.sym_stride.int(x, 0),
            aten.sym_storage_offset(x),
            aten._unsafe_index(x, [ids]),
        ),
        lambda: (x.detach().detach_(), torch.alias_copy(x), aten.detach_copy(x), aten.select_copy(x, 0, 1)),
        lambda: (
            aten.slice_copy(x, 0, 1),
            aten.split_copy(x, 2),
            aten._reshape_copy(x, [12]),
            x.chunk(2),
            x.split([1, 2]),
        ),
        lambda: torch.fake_quantize_per_tensor_affine(x, 0.1, 0, -128, 127),
        lambda: torch.fake_quantize_per_channel_affine(x, x[0].abs(), torch.zeros(4, dtype=torch.int32), 1, -128, 127),
        lambda: (torch._weight_norm(x, x[:, :1], 0), torch.arange(0, 6, 2), torch.arange(1, 4), torch.randperm(4)),
    )


def rarer_spellings() -> Iterator[Callable[[], Any]]:
    x, ids, image = randn(3, 4), torch.tensor([0, 2]), randn(2, 1, 1, 4)
    for name in "greater greater_equal less less_equal not_equal multiply floor_divide".split():
        yield functools.partial(getattr(aten, name).Scalar, x, 2)
    # It is decomposed in another way for a long list, which no fact tells.
    dtypes = "float32 float64 float16 bfloat16 int64 int32 int16 int8 uint8".split()
    for dtype, count, invert in itertools.product((getattr(torch, name) for name in dtypes), (3, 64), (False, True)):
        yield functools.partial(torch.isin, x.to(dtype), randn(count).to(dtype), invert=invert)
    yield from (
        lambda: (x.float_power(2), torch.float_power(2, x), torch.remainder(2, x), x.divide(2, rounding_mode="floor")),
        lambda: (torch.isin(ids, 2), torch.isin(2, ids), torch.bucketize(2, ids), x.clip(x[0], x[1]), x.adjoint()),
        lambda: (x.movedim(0, 1), x.moveaxis(0, 1), aten.split.sizes(x, [1, 2]), aten.meshgrid([x[0], x[1]])),
        lambda: (image.squeeze((2,)), image.squeeze((1, 2)), aten.squeeze_copy(image, [2]), aten.to.other(x, ids)),
        lambda: (x.slice_scatter(x[:, :3], 1, 0, -1), x.slice_scatter(x[:, :2], 1, -2, 2**63 - 1)),
        lambda: (
            aten.norm.Scalar(x, 2),
            torch.vander(x[0]),
            torch.chain_matmul(x, x.T, x),
            x.clone().fill_diagonal_(0),
        ),
        lambda: (nn.utils.rnn.pad_sequence([x, x[:2]]), aten.view_copy(x, torch.int32), aten.lift_fresh(x)),
    )


def run_model_code() -> Iterator[Callable[[], Any]]:
    torch.manual_seed(0)
    yield from layers()
    yield from methods()
    yield from rarer_spellings()
