/* Fourier transforms. The word `from_real` halves the last transformed axis, and `to_real` restores it. */
#include <string.h>

#include "verify/support/kernel.h"

/* The transformed axes, each with its number of points, which is NULL where the input decides it. */
typedef struct transform {
    int count;
    int axes[FXP_MAX_RANK];
    const fxp_expr *points[FXP_MAX_RANK];
} transform;

static const fxp_expr *half_spectrum(fxp_sym *s, const fxp_expr *points) {
    return fxp_add_int(s, fxp_floordiv(s, points, fxp_int(s, 2)), 1);
}

static const fxp_expr *points_of_half_spectrum(fxp_sym *s, const fxp_expr *size) {
    return fxp_mul_int(s, fxp_add_int(s, size, -1), 2);
}

/* The real dtype that the transform of `signal` runs in. */
static fxp_dtype precision(fxp_call *c, const fxp_type *signal) {
    if (fxp_category_of(signal->dtype) < FXP_CATEGORY_FLOAT) return FXP_F32;
    unsigned on_cuda = 1U << FXP_F16 | 1U << FXP_C32;
    if (!fxp_dtype_is_in(signal->dtype, on_cuda) || !fxp_may_be_on_cuda(c))
        fxp_require_kernel_dtype(c, signal, FXP_KERNEL_LAPACK, "the input");
    return fxp_real_dtype(signal->dtype);
}

static transform read_transform(fxp_call *c, const fxp_type *input) {
    fxp_sizes axes = fxp_number_list(c, "dim"), points = fxp_number_list(c, "s|n");
    bool has_axes = fxp_argument(c, "dim") != NULL, has_points = fxp_argument(c, "s|n") != NULL;
    transform t = {.count = has_axes ? axes.count : has_points ? points.count : input->rank};
    if (has_points && points.count != t.count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`s` has %d sizes for %d axes", points.count, t.count);
    if (t.count > input->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s does not have %d axes to transform", FXP_SHOW_TYPE(c, input),
                 t.count);
    fxp_axis_mask(c, "dim", input->rank);
    for (int i = 0; i < t.count; i++) {
        t.axes[i] = has_axes ? fxp_wrap_axis(c, fxp_fix(c, axes.items[i], "an axis"), input->rank)
                             : input->rank - t.count + i;
        if (fxp_has_word(c, "kernel")) fxp_require_argument_from(c, axes.items[i], 0, "dim");
        if (has_points && !(fxp_argument(c, "s") && fxp_is_int_value(points.items[i], -1)))
            t.points[i] = points.items[i];
    }
    return t;
}

static const fxp_expr *stated_points(fxp_call *c, const fxp_expr *bins) {
    fxp_sym *s = c->sym;
    const fxp_expr *points = fxp_number(c, "last_dim_size"),
                   *one_side = fxp_eq(s, bins, half_spectrum(s, points));
    if (fxp_holds(c, one_side)) return points;
    /* MKL takes the longer of the two for the signal's length, and lets the other be the same or its half. */
    const fxp_expr *spare = fxp_or(s, fxp_eq(s, bins, points), fxp_eq(s, points, half_spectrum(s, bins)));
    FXP_REQUIRE(c, fxp_or(s, one_side, spare), "%s frequencies do not make %s points", FXP_SHOW(c, bins),
                FXP_SHOW(c, points));
    return points;
}

static const fxp_type *infer_fft(fxp_call *c) {
    bool from_real = fxp_has_word(c, "from_real"), to_real = fxp_has_word(c, "to_real");
    unsigned complex_dtypes = FXP_KERNEL_ANY_COMPLEX;
    unsigned dtypes = from_real ? ~complex_dtypes : ~0U;
    /* The kernels, unlike the functions of torch.fft, convert nothing. */
    if (fxp_has_word(c, "kernel")) dtypes = from_real ? FXP_KERNEL_FLOAT : complex_dtypes;
    const fxp_type *input = fxp_kernel_operand(c, "self", 0, FXP_MAX_RANK, dtypes);
    fxp_option(c, "norm", "forward backward ortho", NULL);
    transform t = read_transform(c, input);
    if (t.count == 0 && (from_real || to_real))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "at least one axis must be transformed");
    if (fxp_argument(c, "last_dim_size"))
        t.points[t.count - 1] = stated_points(c, input->sizes[t.axes[t.count - 1]]);

    fxp_dtype real = precision(c, input);
    fxp_type *result = fxp_result_like(c, to_real ? real : fxp_complex_dtype(real), input);
    for (int i = 0; i < t.count; i++) {
        const fxp_expr **size = &result->sizes[t.axes[i]];
        bool last = i == t.count - 1;
        if (t.points[i])
            *size = t.points[i];
        else if (last && to_real)
            *size = points_of_half_spectrum(c->sym, *size);
        fxp_require_at_least(c, *size, 1, "the number of points");
        if (last && from_real && fxp_flag(c, "onesided", true)) *size = half_spectrum(c->sym, *size);
    }
    /* Neither MKL nor cuFFT takes an empty batch. */
    if (t.count > 0) fxp_require_filled_axes(c, result, 0);
    return result;
}

static const fxp_type *infer_fft_shift(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "self", 1, FXP_MAX_RANK, ~0U);
    fxp_sizes axes = fxp_number_list(c, "dim");
    if (fxp_argument(c, "dim") && !axes.count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`dim` must name at least one axis");
    for (int i = 0; i < axes.count; i++) fxp_wrap_axis(c, fxp_fix(c, axes.items[i], "an axis"), input->rank);
    return fxp_fresh_like(c, input);
}

static const fxp_type *infer_fft_frequencies(fxp_call *c) {
    const fxp_expr *points = fxp_number(c, "n");
    fxp_require_argument_from(c, points, 0, "n");
    fxp_type *result = FXP_SHAPED(c, fxp_dtype_argument(c, "dtype", FXP_F32),
                                  fxp_has_word(c, "from_real") ? half_spectrum(c->sym, points) : points);
    fxp_require_kernel_dtype(c, result, FXP_KERNEL_INEXACT, "the result");
    return fxp_contiguous(result);
}

typedef struct framing {
    const fxp_expr *points, *hop, *window_length;
    const fxp_type *window; /* may be NULL */
} framing;

static framing read_framing(fxp_call *c) {
    fxp_sym *s = c->sym;
    framing f = {.points = fxp_number(c, "n_fft"), .window = fxp_optional_tensor(c, "window")};
    f.hop = fxp_argument(c, "hop_length") ? fxp_number(c, "hop_length")
                                          : fxp_floordiv(s, f.points, fxp_int(s, 4));
    f.window_length = fxp_argument(c, "win_length") ? fxp_number(c, "win_length") : f.points;
    fxp_require_argument_from(c, f.points, 1, "n_fft");
    fxp_require_argument_from(c, f.hop, 1, "hop_length");
    fxp_require_argument_from(c, f.window_length, 1, "win_length");
    FXP_REQUIRE(c, fxp_le(s, f.window_length, f.points), "`win_length`, %s, must be at most `n_fft`, %s",
                FXP_SHOW(c, f.window_length), FXP_SHOW(c, f.points));
    if (f.window)
        fxp_require_sizes(c, f.window, FXP_SHAPED(c, f.window->dtype, f.window_length), "the window");
    return f;
}

static const fxp_expr *padded_length(fxp_call *c, const fxp_expr *length, const framing *f) {
    fxp_sym *s = c->sym;
    bool centered = fxp_flag(c, "center", false);
    if (centered && fxp_argument(c, "align_to_window"))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`align_to_window` cannot go with `center`");
    if (!centered) return length;
    const fxp_expr *padding = fxp_floordiv(s, f->points, fxp_int(s, 2));
    const char *mode = fxp_option(c, "pad_mode", "reflect constant replicate circular", "reflect");
    const fxp_expr *least = strcmp(mode, "reflect") == 0     ? fxp_add_int(s, padding, 1)
                            : strcmp(mode, "circular") == 0  ? padding
                            : strcmp(mode, "replicate") == 0 ? s->one
                                                             : s->zero;
    FXP_REQUIRE(c, fxp_ge(s, length, least), "the signal has %s samples, and '%s' padding needs %s",
                FXP_SHOW(c, length), mode, FXP_SHOW(c, least));
    return fxp_add(s, length, fxp_mul_int(s, padding, 2));
}

static const fxp_type *infer_stft(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *signal = fxp_kernel_operand(c, "self", 1, 2, FXP_KERNEL_INEXACT | 1U << FXP_C32);
    framing f = read_framing(c);
    fxp_require_filled_axes(c, signal, 0);
    const fxp_expr *length = padded_length(c, fxp_from_end(signal, 1), &f);
    const fxp_expr *frame = fxp_flag(c, "align_to_window", false) ? f.window_length : f.points;
    const fxp_expr *frames = fxp_add_int(s, fxp_floordiv(s, fxp_sub(s, length, frame), f.hop), 1);
    FXP_REQUIRE(c, fxp_ge(s, length, f.points), "the signal has %s samples, and a frame needs %s",
                FXP_SHOW(c, length), FXP_SHOW(c, f.points));
    if (frame != f.points)
        FXP_REQUIRE(c, fxp_le(s, fxp_add(s, fxp_mul(s, fxp_add_int(s, frames, -1), f.hop), f.points), length),
                    "the last frame must end within the signal");

    const fxp_type *windowed = fxp_result_like(c, FXP_RESULT_DTYPE(c, signal, f.window), signal);
    bool is_complex = fxp_category_of(windowed->dtype) == FXP_CATEGORY_COMPLEX,
         onesided = fxp_flag(c, "onesided", !is_complex);
    if (is_complex && onesided)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a complex signal or window has no one-sided spectrum");
    if (!is_complex && !fxp_argument(c, "return_complex"))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a real signal needs `return_complex`");
    fxp_dtype real = precision(c, windowed);
    fxp_type *spectrum = FXP_ENDING_IN(c, fxp_complex_dtype(real), signal, 1,
                                       onesided ? half_spectrum(s, f.points) : f.points, frames);
    return fxp_flag(c, "return_complex", true) ? spectrum
                                               : FXP_ENDING_IN(c, real, spectrum, 0, fxp_int(s, 2));
}

static const fxp_type *infer_inverse_stft(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *spectrum = fxp_kernel_operand(c, "self", 2, 3, FXP_KERNEL_ANY_COMPLEX);
    framing f = read_framing(c);
    fxp_require_filled_axes(c, spectrum, 0);
    FXP_REQUIRE(c, fxp_le(s, f.hop, f.window_length), "`hop_length`, %s, must be at most `win_length`, %s",
                FXP_SHOW(c, f.hop), FXP_SHOW(c, f.window_length));
    bool is_complex = fxp_flag(c, "return_complex", false);
    const fxp_expr *bins = fxp_from_end(spectrum, 2);
    const fxp_expr *one_side = fxp_eq(s, bins, half_spectrum(s, f.points)),
                   *both_sides = fxp_eq(s, bins, f.points);
    const fxp_expr *fits = fxp_flag(c, "onesided", false)              ? (is_complex ? s->no : one_side)
                           : is_complex || fxp_argument(c, "onesided") ? both_sides
                                                                       : fxp_or(s, one_side, both_sides);
    FXP_REQUIRE(c, fits, "%s frequencies do not fit an `n_fft` of %s", FXP_SHOW(c, bins),
                FXP_SHOW(c, f.points));

    const fxp_expr *length = fxp_optional_number(c, "length");
    if (!length) {
        length = fxp_add(s, f.points, fxp_mul(s, f.hop, fxp_add_int(s, fxp_from_end(spectrum, 1), -1)));
        if (fxp_flag(c, "center", true))
            length = fxp_sub(s, length, fxp_mul_int(s, fxp_floordiv(s, f.points, fxp_int(s, 2)), 2));
    }
    fxp_require_at_least(c, length, 1, "the signal's length");
    fxp_type *signal =
        FXP_ENDING_IN(c, is_complex ? spectrum->dtype : precision(c, spectrum), spectrum, 2, length);
    signal->dtype = FXP_RESULT_DTYPE(c, signal, f.window);
    if (!is_complex)
        fxp_require_kernel_dtype(c, signal, FXP_KERNEL_FLOAT,
                                 "without `return_complex`, the windowed signal");
    return signal;
}

const fxp_rule fxp_fourier_rules[] = {
    {"fft", infer_fft},   {"fft_shift", infer_fft_shift},       {"fft_frequencies", infer_fft_frequencies},
    {"stft", infer_stft}, {"inverse_stft", infer_inverse_stft}, {0},
};
