/* Matrix products of integers, of 8-bit floats with scales, of packed weights, and in groups. */
#include "verify/support/kernel.h"

static const unsigned activation_dtypes = FXP_KERNEL_HALF | 1U << FXP_F32;
static const unsigned scaled_dtypes = FXP_KERNEL_FLOAT8 | 1U << FXP_F4E2M1FNX2;

static fxp_type *plain_product(fxp_call *c, fxp_dtype dtype, unsigned left_dtypes, unsigned right_dtypes) {
    const fxp_type *a = fxp_kernel_operand(c, "self", 2, 2, left_dtypes),
                   *b = fxp_kernel_operand(c, "mat2", 2, 2, right_dtypes);
    fxp_require_equal(c, a->sizes[1], b->sizes[0], "the inner sizes");
    return fxp_contiguous(FXP_SHAPED(c, dtype, a->sizes[0], b->sizes[1]));
}

static const fxp_type *infer_integer_product(fxp_call *c) {
    return plain_product(c, FXP_I32, 1U << FXP_I8 | FXP_KERNEL_BYTE, 1U << FXP_I8);
}

/* The shapes of the scales depend on the recipe and the hardware, and are not checked. */
static const fxp_type *infer_scaled_product(fxp_call *c) {
    if (fxp_number_list(c, "contraction_dim").count) fxp_decline(c);
    fxp_type *result = plain_product(c, fxp_dtype_argument(c, "out_dtype", fxp_tensor(c, "self")->dtype),
                                     scaled_dtypes, scaled_dtypes);
    const fxp_type *bias = fxp_optional_tensor(c, "bias");
    if (bias)
        fxp_require_equal(c, fxp_numel(c->sym, bias), result->sizes[1],
                          "the numbers of biases and of columns");
    return result;
}

/* A 3-d operand has a matrix for each group; a 2-d one is cut into groups at `offs`. */
static const fxp_type *infer_grouped_product(fxp_call *c) {
    bool scaled = fxp_has_word(c, "scaled");
    if (fxp_number_list(c, "contraction_dim").count) fxp_decline(c);
    const fxp_type *a = fxp_kernel_operand(c, "self", 2, 3, scaled ? scaled_dtypes : activation_dtypes);
    const fxp_type *b = fxp_operand_like(c, "mat2", 2, 3, a);
    if ((a->rank == 2 || b->rank == 2) != (fxp_argument(c, "offs") != NULL))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`offs` must be given exactly when an operand is 2-d");
    const fxp_expr *groups =
        fxp_argument(c, "offs") ? fxp_kernel_operand(c, "offs", 1, 1, 1U << FXP_I32)->sizes[0] : a->sizes[0];
    if (a->rank == 3) fxp_require_equal(c, a->sizes[0], groups, "the numbers of groups");
    if (b->rank == 3) fxp_require_equal(c, b->sizes[0], groups, "the numbers of groups");
    if (a->rank == 3 || b->rank == 3)
        fxp_require_equal(c, fxp_from_end(a, 1), fxp_from_end(b, 2), "the inner sizes");
    const fxp_expr *sizes[] = {groups, fxp_from_end(a, 2), fxp_from_end(b, 1)};
    int skipped = a->rank == b->rank ? 0 : 1;
    return fxp_result_of_sizes(c, fxp_dtype_argument(c, "out_dtype", scaled ? FXP_BF16 : a->dtype),
                               sizes + skipped, 3 - skipped);
}

/* The weight has a row for each output feature, with per_byte=N values in each of its bytes. */
static const fxp_type *infer_packed_weight_product(fxp_call *c) {
    int64_t per_byte = fxp_word_number(c, "per_byte", 1);
    const fxp_type *input = fxp_kernel_operand(c, "self", 2, 2, activation_dtypes);
    const fxp_type *weight =
        fxp_kernel_operand(c, "mat2", 2, 2, per_byte == 1 ? 1U << FXP_I8 : FXP_KERNEL_BYTE);
    fxp_require_equal(c, input->sizes[1], fxp_mul_int(c->sym, weight->sizes[1], per_byte),
                      "the features of the input and the weight");
    fxp_require_operand_type(c, "scales", FXP_SHAPED(c, input->dtype, weight->sizes[0]));
    return fxp_contiguous(FXP_SHAPED(c, input->dtype, input->sizes[0], weight->sizes[0]));
}

/* CUDA's 4-bit weights are in tiles of 8 output features. */
static const fxp_type *infer_tiled_weight_product(fxp_call *c) {
    enum { TILE_ROWS = 8, TILE_COLUMNS = 32 };
    fxp_sym *s = c->sym;
    const fxp_type *input = fxp_kernel_operand(c, "self", 2, 2, activation_dtypes);
    const fxp_type *weight = fxp_kernel_operand(c, "mat2", 4, 4, 1U << FXP_I32);
    fxp_require_equal(c, input->sizes[1],
                      fxp_mul_int(s, fxp_mul(s, weight->sizes[1], weight->sizes[3]), TILE_COLUMNS),
                      "the features of the input and the weight");
    return fxp_contiguous(
        FXP_SHAPED(c, input->dtype, input->sizes[0], fxp_mul_int(s, weight->sizes[0], TILE_ROWS)));
}

const fxp_rule fxp_low_precision_rules[] = {
    {"integer_product", infer_integer_product},
    {"scaled_product", infer_scaled_product},
    {"grouped_product", infer_grouped_product},
    {"packed_weight_product", infer_packed_weight_product},
    {"tiled_weight_product", infer_tiled_weight_product},
    {0},
};
