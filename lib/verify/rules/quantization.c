/* Fake quantization, and the quantized_decomposed operators, which keep quantized values in plain tensors. */
#include "verify/support/elements.h"

static const unsigned activation_dtypes = FXP_KERNEL_HALF | 1U << FXP_F32;
static const unsigned storage_dtypes =
    (FXP_KERNEL_INTEGER & ~FXP_KERNEL_LONG) | 1U << FXP_U16 | 1U << FXP_F8E4M3FN | 1U << FXP_F8E5M2;

/* How many scales the input needs, by the row's word: per_channel, per_token, per_group, or else one. */
static const fxp_expr *scale_count(fxp_call *c, const fxp_type *input) {
    fxp_sym *s = c->sym;
    if (fxp_has_word(c, "per_token")) return fxp_size_product(c, input, 0, input->rank - 1);
    if (fxp_has_word(c, "per_channel")) {
        fxp_require_rank(c, input, 1, FXP_MAX_RANK, "the input");
        return input->sizes[fxp_axis(c, "axis", input->rank)];
    }
    if (!fxp_has_word(c, "per_group")) return s->one;
    fxp_require_rank(c, input, 2, 2, "the input");
    const fxp_expr *group = fxp_number(c, "group_size");
    fxp_require_argument_from(c, group, 2, "group_size");
    /* A group may be longer than a row, and is then the row. */
    fxp_require_at_least(c, input->sizes[1], 1, "the length of a row");
    group = fxp_simplified(c, fxp_min(s, group, input->sizes[1]));
    fxp_require_multiple(c, input->sizes[1], group, "the length of a row");
    return fxp_mul(s, input->sizes[0], fxp_floordiv(s, input->sizes[1], group));
}

/* With the word `shared`, one scale may stand for all. */
static void require_scales(fxp_call *c, const fxp_type *input) {
    static const char *const names[] = {"scale|scales", "zero_point|zero_points"};
    fxp_sym *s = c->sym;
    const fxp_expr *count = scale_count(c, input);
    for (size_t i = 0; i < FXP_COUNT(names); i++) {
        if (!fxp_argument(c, names[i]) || fxp_type_of(c, fxp_argument(c, names[i]))->kind != FXP_TYPE_TENSOR)
            continue;
        const fxp_type *given = fxp_kernel_operand(c, names[i], fxp_has_word(c, "per_channel"), FXP_MAX_RANK,
                                                   FXP_KERNEL_INTEGER | FXP_KERNEL_FLOAT | FXP_KERNEL_FLOAT8);
        if (fxp_has_word(c, "shared") && fxp_broadcasts(c, fxp_numel(s, given))) continue;
        FXP_REQUIRE(c, fxp_eq(s, fxp_numel(s, given), count),
                    "%s needs %s scales and zero points, and is given %s", FXP_SHOW_TYPE(c, input),
                    FXP_SHOW(c, count), FXP_SHOW_TYPE(c, given));
        if (fxp_has_word(c, "per_token")) fxp_require_expandable(c, given, input);
    }
    if (fxp_has_word(c, "per_channel") && fxp_argument(c, names[1]))
        fxp_require_equal(c, fxp_numel(s, fxp_tensor(c, names[0])), fxp_numel(s, fxp_tensor(c, names[1])),
                          "the numbers of scales and of zero points");
}

/* With the word `exact_dtypes`, the kernel does not convert the scales and zero points. */
static const fxp_type *infer_fake_quantize(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "self|input", 0, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    int64_t least = fxp_integer(c, "quant_min", 0), greatest = fxp_integer(c, "quant_max", 0);
    if (least > greatest) fxp_fail(c, FXP_BAD_ARGUMENTS, "`quant_min` must be at most `quant_max`");
    const fxp_arg *zero = fxp_argument(c, "zero_point");
    if (zero && zero->kind == FXP_ARG_INT && (zero->integer < least || zero->integer > greatest))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`zero_point` must be from `quant_min` to `quant_max`");
    if (fxp_has_word(c, "per_channel")) require_scales(c, input);
    if (fxp_has_word(c, "exact_dtypes")) {
        fxp_require_argument_from(c, fxp_number(c, "axis"), 0, "axis");
        fxp_require_filled_axes(c, fxp_kernel_operand(c, "scale", 1, 1, 1U << FXP_F32 | 1U << FXP_BF16), 0);
        fxp_kernel_operand(c, "zero_point", 1, 1, 1U << FXP_I32 | 1U << FXP_F32 | 1U << FXP_F16);
    }
    return FXP_LEADING_RESULTS(c, fxp_fresh_like(c, input), fxp_result_like(c, FXP_BOOL, input));
}

/* The functional form also returns the observer's four buffers. */
static const fxp_type *infer_observed_fake_quantize(fxp_call *c) {
    static const char *const buffers[] = {"running_min", "running_max", "scale", "zero_point"};
    const fxp_type *input = fxp_kernel_operand(c, "self", 0, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    const fxp_type *results[2 + FXP_COUNT(buffers)] = {fxp_fresh_like(c, input),
                                                       fxp_result_like(c, FXP_BOOL, input)};
    for (size_t i = 0; i < FXP_COUNT(buffers); i++)
        results[2 + i] = fxp_fresh_like(c, fxp_tensor(c, buffers[i]));
    return fxp_leading_results(c, results, FXP_COUNT(results));
}

static void require_limits_fit(fxp_call *c, fxp_dtype dtype) {
    const fxp_arg *least = fxp_argument(c, "quant_min"), *greatest = fxp_argument(c, "quant_max");
    if (!fxp_dtype_is_in(dtype, storage_dtypes & ~(unsigned)FXP_KERNEL_FLOAT8) || !least || !greatest ||
        least->kind != FXP_ARG_INT || greatest->kind != FXP_ARG_INT)
        return;
    const fxp_range range = fxp_integer_range(dtype);
    if (least->integer < range.min || greatest->integer > range.max)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`quant_min` and `quant_max` must fit in %s", fxp_dtype_text(dtype));
}

static const fxp_type *infer_quantize(fxp_call *c) {
    bool any_float = fxp_has_word(c, "per_token") || fxp_has_word(c, "per_group");
    const fxp_type *input =
        fxp_kernel_operand(c, "input", 0, FXP_MAX_RANK, any_float ? FXP_KERNEL_FLOAT : activation_dtypes);
    const fxp_type *result = fxp_result_like(c, fxp_dtype_argument(c, "dtype", FXP_I8), input);
    fxp_require_kernel_dtype(c, result, storage_dtypes, "`dtype`");
    require_limits_fit(c, result->dtype);
    require_scales(c, input);
    return result;
}

static const fxp_type *infer_dequantize(fxp_call *c) {
    /* Only the operators with an `out_dtype` compare the input with `dtype`. */
    unsigned dtypes = fxp_argument(c, "output_dtype") ? ~0U : 1U << fxp_dtype_argument(c, "dtype", FXP_I8);
    const fxp_type *input = fxp_kernel_operand(c, "input", 0, FXP_MAX_RANK, dtypes);
    if (fxp_has_word(c, "per_channel")) require_limits_fit(c, input->dtype);
    require_scales(c, input);
    return fxp_result_like(c, fxp_dtype_argument(c, "out_dtype|output_dtype", FXP_F32), input);
}

static const fxp_type *infer_choose_scales(fxp_call *c) {
    bool per_token = fxp_has_word(c, "per_token");
    const fxp_type *input = fxp_kernel_operand(c, "input", per_token, FXP_MAX_RANK,
                                               per_token ? FXP_KERNEL_FLOAT : activation_dtypes);
    fxp_require_filled_axes(c, input, per_token ? input->rank - 1 : 0);
    const fxp_type *scales = FXP_ENDING_IN(c, FXP_F64, input, per_token ? 1 : input->rank, c->sym->one);
    return FXP_RESULTS(c, scales, fxp_result_like(c, FXP_I64, scales));
}

static const fxp_type *infer_unfused_cast(fxp_call *c) {
    return fxp_result_like(c, fxp_dtype_argument(c, "dtype", FXP_F32), fxp_tensor(c, "input"));
}

const fxp_rule fxp_quantization_rules[] = {
    {"fake_quantize", infer_fake_quantize},
    {"observed_fake_quantize", infer_observed_fake_quantize},
    {"quantize", infer_quantize},
    {"dequantize", infer_dequantize},
    {"choose_scales", infer_choose_scales},
    {"unfused_cast", infer_unfused_cast},
    {0},
};
