/* Tensors that are put into another arrangement: packed, padded, flattened, or split into keys. */
#include "verify/support/kernel.h"

/* Two 4-bit weights in a byte; for CUDA, in tiles of 8 rows. */
static const fxp_type *pack_int4(fxp_call *c) {
    const bool tiled = fxp_has_word(c, "tiled");
    const fxp_type *self = fxp_kernel_operand(c, "self", 2, 2, 1U << FXP_I32 | (tiled ? 1U << FXP_U8 : 0));
    fxp_sym *sym = c->sym;
    if (!tiled)
        return FXP_SHAPED(c, FXP_U8, self->sizes[0], fxp_floordiv(sym, self->sizes[1], fxp_int(sym, 2)));
    if (self->dtype != FXP_U8) fxp_decline(c); /* up to 2.4 */
    const fxp_expr *tiles = fxp_number(c, "innerKTiles");
    fxp_require_argument_from(c, tiles, 2, "innerKTiles");
    return FXP_SHAPED(c, FXP_I32, fxp_floordiv(sym, self->sizes[0], fxp_int(sym, 8)),
                      fxp_floordiv(sym, self->sizes[1], fxp_mul_int(sym, tiles, 8)), fxp_int(sym, 32),
                      fxp_floordiv(sym, tiles, fxp_int(sym, 2)));
}

static const fxp_type *opaque_weight_product(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "inp", 2, 2, FXP_KERNEL_FLOAT);
    fxp_require_equal(c, input->sizes[1], fxp_number(c, "in_features"),
                      "the features of the input and the weight");
    return FXP_SHAPED(c, input->dtype, input->sizes[0], fxp_number(c, "out_features"));
}

/* The axes of `tensor` from `dropped` on, after those of `front`. */
static const fxp_type *with_front(fxp_call *c, const fxp_type *front, const fxp_type *tensor, int dropped) {
    return fxp_replace_last(c, tensor->dtype, front, 0, tensor->sizes + dropped, tensor->rank - dropped);
}

static const fxp_type *split_key(fxp_call *c) {
    const fxp_type *key = fxp_tensor(c, "key");
    fxp_require_argument_from(c, fxp_number(c, "num_splits"), 1, "num_splits");
    return with_front(c, FXP_SHAPED(c, key->dtype, fxp_number(c, "num_splits")), key, 0);
}

static const fxp_type *linear_combinations(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 1, FXP_MAX_RANK, FXP_KERNEL_NUMERIC);
    const fxp_type *coefficients = fxp_kernel_operand(c, "coefficients", 2, 2, FXP_KERNEL_NUMERIC);
    return with_front(c, fxp_batch_of(c, coefficients, 1), input, 1);
}

/* Rows that lie end to end, between offsets, and the same rows padded to one length. */
static const fxp_type *jagged_rows(fxp_call *c) {
    const fxp_tensors offsets = fxp_tensor_list(c, "offsets");
    if (offsets.count != 1 || offsets.items[0]->rank != 1) fxp_decline(c);
    const bool pads = fxp_argument(c, "values") != NULL;
    const fxp_type *rows = fxp_tensor(c, "values|dense");
    fxp_require_rank(c, rows, pads ? 1 : 2, FXP_MAX_RANK, "the rows");
    const fxp_expr *count = fxp_add_int(c->sym, offsets.items[0]->sizes[0], -1),
                   *total = fxp_optional_number(c, "total_L");
    if (pads)
        return with_front(c, FXP_SHAPED(c, rows->dtype, count, *fxp_exact_list(c, "max_lengths", 1, 0)), rows,
                          1);
    fxp_require_equal(c, count, rows->sizes[0], "the numbers of rows and of gaps between the offsets");
    return with_front(
        c, FXP_SHAPED(c, rows->dtype, total ? total : fxp_data_size(c, NULL, NULL, c->sym->zero, NULL)), rows,
        2);
}

static const fxp_type *flatten_all(fxp_call *c) {
    const fxp_tensors tensors = fxp_tensor_list(c, "tensors");
    if (!tensors.count) fxp_fail(c, FXP_BAD_ARGUMENTS, "there are no tensors to flatten");
    const fxp_expr *total = c->sym->zero;
    for (int i = 0; i < tensors.count; i++)
        total = fxp_add(c->sym, total, fxp_numel(c->sym, tensors.items[i]));
    return FXP_SHAPED(c, fxp_result_dtype(c, tensors.items, tensors.count), total);
}

const fxp_rule fxp_packing_rules[] = {{"pack_int4", pack_int4},
                                      {"opaque_weight_product", opaque_weight_product},
                                      {"split_key", split_key},
                                      {"linear_combinations", linear_combinations},
                                      {"jagged_rows", jagged_rows},
                                      {"flatten_all", flatten_all},
                                      {0}};
