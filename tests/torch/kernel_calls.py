"""Seeded calls of the numerical kernels, each valid as generated; `damaged` then breaks one thing."""

import dataclasses
import math
import random

import torch

DTYPES = {
    "b8": torch.bool,
    "u8": torch.uint8,
    "i8": torch.int8,
    "i32": torch.int32,
    "i64": torch.int64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "c64": torch.complex64,
    "c128": torch.complex128,
}


@dataclasses.dataclass
class Operand:
    shape: list
    dtype: str = "f32"


@dataclasses.dataclass
class Call:
    op: str
    args: list
    kwargs: dict

    def map_operands(self, change):
        def walk(value):
            if isinstance(value, list):
                return [walk(item) for item in value]
            return change(value) if isinstance(value, Operand) else value

        return Call(self.op, walk(self.args), {name: walk(value) for name, value in self.kwargs.items()})

    def operands(self):
        found = []
        self.map_operands(found.append)
        return found

    def in_dtype(self, dtype):
        return self.map_operands(lambda t: Operand(t.shape, dtype if t.dtype == "f32" else t.dtype))


def t(*shape, dtype="f32"):
    return Operand(list(shape), dtype)


def call(op, *args, **kwargs):
    return Call(op, list(args), kwargs)


class Dice(random.Random):
    def size(self):
        return self.randint(1, 5)

    def sizes(self, count, least=1, most=5):
        return [self.randint(least, most) for _ in range(count)]

    def batch(self, most=2):
        return self.sizes(self.randint(0, most), 1, 3)

    def broadcastable(self, shape):
        return [self.choice([1, size, size]) for size in shape[self.randint(0, len(shape)) :]]

    def flag(self):
        return self.random() < 0.5

    def maybe(self, value):
        return value if self.flag() else None


def products(r):
    b, m, k, n = r.sizes(4)
    batch = r.batch()
    yield call("mm", t(m, k), t(k, n))
    yield call("bmm", t(b, m, k), t(b, k, n))
    yield call("mv", t(m, k), t(k))
    yield call(r.choice(["dot", "vdot"]), t(k), t(k))
    yield call(r.choice(["addmm", "_addmm_activation"]), t(*r.broadcastable([m, n])), t(m, k), t(k, n))
    yield call("baddbmm", t(*r.broadcastable([b, m, n])), t(b, m, k), t(b, k, n))
    yield call("addbmm", t(*r.broadcastable([m, n])), t(b, m, k), t(b, k, n))
    yield call("addmv", t(*r.broadcastable([m])), t(m, k), t(k))
    yield call("addr", t(*r.broadcastable([m, n])), t(m), t(n))
    yield call("outer", t(m), t(n))
    left, right = t(*r.broadcastable(batch), m, k), t(*r.broadcastable(batch), k, n)
    yield call("matmul", r.choice([left, left, t(k)]), r.choice([right, right, t(k)]))
    yield call("linear", t(*batch, k), t(n, k), r.maybe(t(n)))
    yield call("bilinear", t(*batch, m), t(*batch, k), t(n, m, k), r.maybe(t(n)))
    yield call("_trilinear", t(b, m), t(n, m, k), t(b, k), [1, 3], [0], [1, 2], [2, 3])
    yield call("inner", t(*batch, k), r.choice([t(), t(*r.batch(), k)]))
    yield call("tensordot", t(m, k, b), t(b, n, k), *r.choice([([], []), ([1], [-1]), ([1, 2], [2, 0])]))
    yield call("linalg_vecdot", t(*batch, k), t(*r.broadcastable(batch), k), dim=-1)
    yield call("linalg_cross", t(m, 3, k), t(1, 3, k), dim=1)
    yield call("cross", t(m, 3, k), t(m, 3, k), r.maybe(1))
    yield call("linalg_multi_dot", [r.choice([t(m, k), t(k)]), t(k, n), r.choice([t(n, b), t(n)])])
    yield call("chain_matmul", [t(m, k), t(k, n), t(n, b)][: r.randint(1, 3)])
    yield call("_int_mm", t(m, k, dtype="i8"), t(k, n, dtype="i8"))
    yield call("_weight_int8pack_mm", t(m, 16 * k), t(n, 16 * k, dtype="i8"), t(n))


def einsum(r):
    sizes, batch = dict(zip("abcD", r.sizes(4))), r.batch()
    terms, operands = [], []
    for _ in range(r.randint(1, 3)):
        letters, dots = r.choices("abcD", k=r.randint(0, 3)), r.flag()
        terms.append("..." * dots + "".join(letters))
        operands.append(t(*(r.broadcastable(batch) if dots else []), *(sizes[letter] for letter in letters)))
    kept = [letter for letter in sizes if letter in "".join(terms) and r.flag()]
    yield call("einsum", ",".join(terms) + r.choice(["", "->" + "".join(kept) + "..." * r.flag()]), operands)


def convolutions(r):
    axes, groups = r.randint(1, 3), r.randint(1, 2)
    b, inner, outer = r.sizes(3, 1, 3)
    stride, dilation, kernel = r.sizes(axes, 1, 3), r.sizes(axes, 1, 2), r.sizes(axes, 1, 3)
    padding, extra = r.sizes(axes, 0, 2), [r.randrange(step) for step in stride]
    image, batch = r.sizes(axes, 5, 7), [b] * r.flag()
    x, bias = t(b, inner * groups, *image), r.maybe(t(outer * groups))
    loose = t(*batch, *x.shape[1:])
    weight, flipped = t(outer * groups, inner, *kernel), t(inner * groups, outer, *kernel)
    yield call(f"conv{axes}d", loose, weight, bias, stride, padding, dilation, groups)
    yield call(f"conv{axes}d.padding", loose, weight, bias, [1] * axes, r.choice(["same", "valid"]), dilation, groups)
    name = f"conv_transpose{axes}d" + ".input" * (axes > 1)
    yield call(name, loose, flipped, bias, stride, padding, extra, groups, dilation)
    transposed = r.flag()
    weight, extra = (flipped, extra) if transposed else (weight, [0] * axes)
    forward = call("convolution", x, weight, bias, stride, padding, dilation, transposed, extra, groups)
    yield forward
    mask = [r.flag(), True, True]
    yield call("convolution_backward", result_of(forward), x, weight, [outer * groups], *forward.args[3:], mask)
    yield call("conv_tbc", t(5, b, inner), t(kernel[0], inner, outer), t(outer), padding[0])


def pooling(r):
    axes = r.randint(1, 3)
    kernel, dilation, target = r.sizes(axes, 1, 3), r.sizes(axes, 1, 2), r.sizes(axes, 1, 3)
    stride, padding = r.choice([[], r.sizes(axes, 1, 4)]), [r.randint(0, size // 2) for size in kernel]
    x = t(*r.sizes(r.randint(1, 2), 1, 3), *r.sizes(axes, 6, 9))
    average = call(f"avg_pool{axes}d", x, kernel, stride, padding, r.flag(), True)
    maximum = call(f"max_pool{axes}d_with_indices", x, kernel, stride, padding, dilation, r.flag())
    yield from [average, maximum, call(f"max_pool{axes}d", *maximum.args)]
    yield call(f"adaptive_avg_pool{axes}d", x, r.choice([target, [1] * axes]))
    yield call(f"adaptive_max_pool{axes}d", x, target)
    if axes == 1:
        return
    pooled, adapted = result_of(maximum), t(*x.shape[:-axes], *target)
    samples = t(x.shape[0], x.shape[-axes - 1], axes)
    yield call(f"avg_pool{axes}d_backward", result_of(average), *average.args, None)
    yield call(f"{maximum.op}_backward", pooled, *maximum.args, t(*pooled.shape, dtype="i64"))
    yield call(f"_adaptive_avg_pool{axes}d", x, target)
    yield call(f"_adaptive_avg_pool{axes}d_backward", adapted, x)
    yield call(f"adaptive_max_pool{axes}d_backward", adapted, x, t(*adapted.shape, dtype="i64"))
    yield call(f"fractional_max_pool{axes}d", x, kernel, target, samples)
    unpool = [adapted, t(*adapted.shape, dtype="i64"), x.shape[-axes:]]
    yield call(f"max_unpool{axes}d", *unpool, *[kernel, padding] * (axes == 3))


def columns(r):
    window = [r.sizes(2, 1, 3), r.sizes(2, 1, 2), r.sizes(2, 0, 2), r.sizes(2, 1, 3)]
    x = t(*r.batch(1), r.size(), *r.sizes(2, 5, 8))
    unfold = call("im2col", x, *window)
    yield unfold
    yield call("col2im", result_of(unfold), x.shape[-2:], *window)


def resampling(r):
    axes = r.randint(1, 3)
    x, size = t(*r.sizes(2 + axes, 2, 4)), r.sizes(axes)
    smooth = [["upsample_linear1d"], ["upsample_bilinear2d", "upsample_bicubic2d", "_upsample_bilinear2d_aa"]]
    names = [f"upsample_nearest{axes}d", f"_upsample_nearest_exact{axes}d"]
    for name in names + [*smooth, ["upsample_trilinear3d"]][axes - 1]:
        corners = [] if "nearest" in name else [r.flag()]
        yield call(name, x, size, *corners)
        yield call(f"{name}.vec", x, None, *corners, r.choices([0.6, 1.0, 1.7, 2.0], k=axes))
        yield call(f"{name}_backward", t(*x.shape[:2], *size), size, x.shape, *corners)
    if axes > 1:
        grid, modes = t(x.shape[0], *size, axes), [r.randint(0, 1), r.randint(0, 2), r.flag()]
        yield call(r.choice(["grid_sampler", f"grid_sampler_{axes}d"]), x, grid, *modes)
        yield call(f"grid_sampler_{axes}d_backward", t(*x.shape[:2], *size), x, grid, *modes, [r.flag(), True])
        yield call("affine_grid_generator", t(x.shape[0], axes, axes + 1), x.shape, r.flag())


def normalizations(r):
    b, groups, each = r.sizes(3, 2, 3)
    channels, image = groups * each, r.sizes(r.randint(0, 2), 2, 3)
    x, vector, training = t(b, channels, *image), t(channels), r.flag()
    affine, mask = [r.maybe(vector), r.maybe(vector)], [r.flag(), True, True]
    yield call("batch_norm", x, *affine, vector, vector, training, 0.1, 1e-5, False)
    yield call("instance_norm", x, *affine, vector, vector, training, 0.1, 1e-5, False)
    for name in ["native_batch_norm", "_native_batch_norm_legit", "_native_batch_norm_legit_functional"]:
        yield call(name, x, *affine, vector, vector, training, 0.1, 1e-5)
    for name in ["_native_batch_norm_legit_no_training", "_batch_norm_no_update", "_batch_norm_with_update"]:
        yield call(name, x, *affine, vector, vector, 0.1, 1e-5)
    yield call("_native_batch_norm_legit.no_stats", x, *affine, True, 0.1, 1e-5)
    yield call("native_batch_norm_backward", x, x, *[vector] * 5, training, 1e-5, mask)
    grouping, statistics = [b, channels, math.prod(image), groups], t(b, groups)
    yield call("group_norm", x, groups, *affine)
    yield call("native_group_norm", x, *affine, *grouping, 1e-5)
    yield call("native_group_norm_backward", x, x, statistics, statistics, vector, *grouping, mask)
    split = r.randrange(len(x.shape))
    shape, rows = x.shape[split:], t(*x.shape[:split], *[1] * (len(x.shape) - split))
    yield call(r.choice(["layer_norm", "native_layer_norm"]), x, shape, r.maybe(t(*shape)), r.maybe(t(*shape)), 1e-5)
    yield call("native_layer_norm_backward", x, x, shape, rows, rows, t(*shape), t(*shape), mask)
    yield call(r.choice(["rms_norm", "_fused_rms_norm"]), x, shape, r.maybe(t(*shape)), None)
    gains = t(*(size if axis == split else 1 for axis, size in enumerate(x.shape)))
    yield call("_weight_norm", x, gains, split)
    yield call("_weight_norm_interface", x, t(b, *[1] * (len(x.shape) - 1)), 0)
    yield call("norm_except_dim", x, 2, r.choice([-1, split]))


def attention(r):
    b, heads, length, sources, features, values = r.sizes(6, 2, 4)
    batch, shared = [*r.batch(), heads], r.randint(1, 2)
    mask = t(*r.broadcastable(batch), length, sources, dtype=r.choice(["f32", "b8"]))
    key, value = t(*batch, sources, features), t(*batch, sources, values)
    query = t(*batch[:-1], heads * shared, length, features)
    yield call("scaled_dot_product_attention", t(*batch, length, features), key, value, r.maybe(mask))
    yield call("scaled_dot_product_attention", query, key, value, enable_gqa=True)
    yield call("_scaled_dot_product_attention_math", t(*batch, length, features), key, value)
    query, key = t(b, heads, length, features), t(b, heads, sources, features)
    yield call("_scaled_dot_product_flash_attention_for_cpu", query, key, key, attn_mask=r.maybe(t(length, sources)))
    width = heads * features
    x, vector = t(b, length, width), t(width)
    layer = [width, heads, t(3 * width, width), t(3 * width), t(width, width), vector]
    yield call("_native_multi_head_attention", x, x, x, *layer, None, True, r.flag())
    yield call("_transform_bias_rescale_qkv", t(b, length, 3 * width), t(3 * width), heads)
    feed_forward = [t(values, width), t(values), t(width, values), vector]
    yield call("_transformer_encoder_layer_fwd", x, *layer, r.flag(), r.flag(), 1e-5, *[vector] * 4, *feed_forward)


def recurrent(r):
    name, gates = r.choice([("rnn_tanh", 1), ("rnn_relu", 1), ("gru", 3), ("lstm", 4)])
    length, b, features, cells = r.sizes(4, 2, 4)
    layers, directions, biased, batch_first = r.randint(1, 2), r.randint(1, 2), r.flag(), r.flag()
    outputs = cells - (name == "lstm" and r.flag())
    parameters = []
    for index in range(layers * directions):
        parameters += [t(gates * cells, features if index < directions else directions * outputs)]
        parameters += [t(gates * cells, outputs), *[t(gates * cells)] * 2 * biased]
        parameters += [t(outputs, cells)] * (outputs != cells)
    state = t(layers * directions, b, outputs)
    state = [state, t(layers * directions, b, cells)] if name == "lstm" else state
    x = t(b, length, features) if batch_first else t(length, b, features)
    yield call(f"{name}.input", x, state, parameters, biased, layers, 0.0, False, directions == 2, batch_first)
    state = [t(b, cells)] * 2 if name == "lstm" else t(b, cells)
    weights = [t(gates * cells, features), t(gates * cells, cells), *[t(gates * cells)] * 2 * biased]
    yield call(f"{name}_cell", t(b, features), state, *weights)


def decompositions(r):
    batch, (m, n) = r.batch(), r.sizes(2)
    square, oblong, tall = t(*batch, n, n), t(*batch, m, n), t(*batch, m + n, n)
    names = """inverse linalg_inv_ex linalg_cholesky linalg_cholesky_ex cholesky_inverse linalg_matrix_exp logdet
        _linalg_det linalg_slogdet _linalg_slogdet linalg_eig linalg_eigvals linalg_eigh linalg_eigvalsh
        linalg_ldl_factor linalg_ldl_factor_ex linalg_matrix_sqrth"""
    yield from (call(name, square) for name in names.split())
    names = """linalg_svdvals geqrf linalg_lu linalg_lu_factor linalg_lu_factor_ex _lu_with_info pinverse
        linalg_pinv.atol_rtol_float linalg_matrix_rank.atol_rtol_float linalg_cond"""
    yield from (call(name, oblong) for name in names.split())
    tolerance = t(*r.broadcastable(batch))
    yield call("linalg_pinv.atol_rtol_tensor", oblong, atol=tolerance)
    yield call("linalg_matrix_rank.atol_rtol_tensor", square, rtol=tolerance, hermitian=r.flag())
    yield call("linalg_matrix_power", square, r.randint(-2, 3))
    yield call("_linalg_eigh", square, "U", r.flag())
    yield call("linalg_svd", oblong, r.flag())
    yield call(r.choice(["svd", "_linalg_svd"]), oblong, r.flag(), r.flag())
    yield call("linalg_qr", oblong, r.choice(["reduced", "complete", "r"]))
    yield call("linalg_polar", tall)
    yield call("linalg_householder_product", tall, t(*batch, r.randint(0, n)))
    yield call("ormqr", oblong, t(*batch, min(m, n)), t(*batch, m, m), r.flag())
    yield call("lu_unpack", oblong, t(*batch, min(m, n), dtype="i32"), r.flag(), r.flag())
    yield call("linalg_vander", t(*batch, n + 1), N=r.maybe(m + 1))
    yield call("vander", t(n), r.maybe(m))


def solvers(r):
    batch, (n, k), left = r.batch(), r.sizes(2, 2, 4), r.flag()
    a, b, pivots = t(*batch, n, n), t(*r.broadcastable(batch), n, k), t(*batch, n, dtype="i32")
    sided = t(*batch, n, k) if left else t(*batch, k, n)
    yield call(r.choice(["linalg_solve", "linalg_solve_ex", "_linalg_solve_ex"]), a, r.choice([b, t(n), t(*batch, n)]))
    yield call("linalg_solve", a, sided, left=left)
    yield call("linalg_solve_triangular", a, sided, upper=True, left=left)
    yield call("linalg_lu_solve", a, pivots, sided, left=left)
    yield call("linalg_ldl_solve", a, pivots, b)
    yield call("lu_solve", b, a, pivots)
    yield call(r.choice(["triangular_solve", "cholesky_solve"]), b, a)
    sides = r.choice([t(*batch, n), t(*batch, n, 2)])
    yield call("linalg_lstsq", t(*batch, n, k), sides, driver=r.choice([None, "gels", "gelsy"]))
    yield call("linalg_tensorinv", t(n * k, n, k), 1)
    yield call("linalg_tensorsolve", t(n, k, n * k), t(n * k), [0, 1])


def norms(r):
    x = t(*r.sizes(r.randint(2, 4)))
    axes, order = r.sample(range(len(x.shape)), 2), r.choice([1, -1, 2, -2, math.inf, -math.inf])
    yield call("linalg_matrix_norm", x, order, axes, r.flag())
    yield call("linalg_matrix_norm.str_ord", x, r.choice(["fro", "nuc"]), axes, r.flag(), dtype=r.maybe(torch.float64))
    yield call("linalg_norm", x, r.maybe(order), axes[: r.randint(1, 2)], r.flag())
    yield call("linalg_norm", t(*r.sizes(r.randint(1, 2))), r.maybe(order), None, r.flag())
    yield call("linalg_norm.ord_str", x, r.choice(["fro", "nuc"]), axes, r.flag())
    yield call("nuclear_norm.dim", x, axes, r.flag())
    yield call("linalg_cond", t(*r.batch(), 3, 3), order)


def fourier(r):
    shape = r.sizes(r.randint(2, 3), 2, 6)
    axes = r.sample(range(len(shape)), 2)
    for kind in ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]:
        x = t(*shape, dtype="f32" if kind in ("rfft", "ihfft") or r.flag() else "c64")
        yield call(f"fft_{kind}", x, r.maybe(r.size()), axes[0], r.maybe("ortho"))
        yield call(f"fft_{kind}2", x, r.maybe([r.size(), -1]), axes)
        yield call(f"fft_{kind}n", x, r.maybe(r.sizes(2)), r.maybe(axes))
    yield call("_fft_c2c", t(*shape, dtype="c64"), axes, 0, True)
    yield call("_fft_r2c", t(*shape), axes, 0, r.flag())
    yield call("_fft_c2r", t(*shape, dtype="c64"), axes, 0, 2 * shape[axes[-1]] - r.randint(1, 2))
    yield call("fft_fftshift", t(*shape), r.maybe(axes))
    yield call(r.choice(["fft_fftfreq", "fft_rfftfreq"]), r.size())
    points = r.randint(4, 9)
    signal, window = t(*r.batch(1), r.randint(10, 30)), points - r.randint(0, 2)
    framing = [points, r.maybe(2), window, r.maybe(t(window))]
    yield call("stft", signal, *framing, False, r.maybe(r.flag()), r.flag(), r.maybe(window == points))
    yield call("stft.center", signal, *framing, True, r.choice(["reflect", "constant", "circular"]), False, None, True)
    spectrum = t(*r.batch(1), r.choice([points, points // 2 + 1]), r.randint(3, 6), dtype="c64")
    yield call("istft", spectrum, points, r.maybe(2), None, r.maybe(t(points)), r.flag(), False, None, r.maybe(7))


def quantization(r):
    rows, groups = r.sizes(2, 2, 4)
    x, stored, limits = t(rows, 2 * groups), t(rows, 2 * groups, dtype="i8"), [-128, 127, torch.int8]
    yield call("fake_quantize_per_tensor_affine_cachemask", x, 0.1, 0, 0, 255)
    yield call("fake_quantize_per_channel_affine", x, t(rows), t(rows, dtype="i32"), 0, 0, 255)
    forms = [
        ("per_tensor", [0.1, 0, *limits], []),
        ("per_tensor.tensor", [t(1), t(1, dtype="i64"), *limits], []),
        ("per_channel", [t(rows), t(rows, dtype="i64"), 0, *limits], []),
        ("per_token", [t(rows, 1), t(rows, 1, dtype="i64"), *limits], [torch.float16]),
        ("per_channel_group", [t(rows, groups), t(rows, groups, dtype="i64"), *limits, 2], [torch.float16]),
    ]
    for form, arguments, output in forms:
        yield call(f"quantized_decomposed::quantize_{form}", x, *arguments)
        yield call(f"quantized_decomposed::dequantize_{form}", stored, *arguments, *output)
    yield call("quantized_decomposed::choose_qparams.tensor", x, -128, 127, 1e-5, torch.int8)
    yield call("quantized_decomposed::choose_qparams_per_token_asymmetric", x, torch.int8)


FAMILIES = [products, einsum, convolutions, pooling, columns, resampling, normalizations, attention, recurrent]
FAMILIES += [decompositions, solvers, norms, fourier, quantization]


def overload(name):
    namespace, _, rest = name.rpartition("::")
    packet, _, variant = rest.partition(".")
    return getattr(getattr(getattr(torch.ops, namespace or "aten"), packet), variant or "default")


def result_of(forward):
    """The first result's type, as an operand for the gradient."""
    real = forward.map_operands(lambda operand: torch.zeros(operand.shape))
    result = overload(forward.op)(*real.args)
    return t(*(result[0] if isinstance(result, tuple) else result).shape)


def valid_calls(rounds, seed=0):
    r = Dice(seed)
    return [made for _ in range(rounds) for family in FAMILIES for made in family(r)]


def damaged(original, r):
    """A copy with one operand's size, rank or dtype changed, or one integer, or one size everywhere."""
    copy = original.map_operands(lambda operand: t(*operand.shape, dtype=operand.dtype))
    operand = r.choice(copy.operands() or [t()])
    axis = r.randrange(len(operand.shape)) if operand.shape else None
    lists = [copy.args, *(value for value in copy.args if isinstance(value, list))]
    integers = [(items, i) for items in lists for i, value in enumerate(items) if type(value) is int]
    kind = r.choice(["size", "size", "everywhere", "rank", "dtype", "all dtypes", "integer", "integer"])
    if kind == "size" and axis is not None:
        operand.shape[axis] = r.choice([0, 1, 2, operand.shape[axis] + 1])
    elif kind == "everywhere" and axis is not None:
        old, new = operand.shape[axis], r.randint(0, 1)
        return copy.map_operands(lambda o: t(*(new if size == old else size for size in o.shape), dtype=o.dtype))
    elif kind == "rank":
        operand.shape = r.choice([operand.shape[1:], [1, *operand.shape], [2, *operand.shape]])
    elif kind == "dtype":
        operand.dtype = r.choice(list(DTYPES))
    elif kind == "integer" and integers:
        items, i = r.choice(integers)
        items[i] = r.choice([-1, 0, items[i] + 1, items[i] + 4])
    else:
        return copy.in_dtype(r.choice(list(DTYPES)))
    return copy
