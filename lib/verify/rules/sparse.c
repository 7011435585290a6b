/* Sparse tensors. A type has their dense shape, and says nothing of how many elements are stored. */
#include "verify/rules/reduction.h"
#include "verify/support/view_builder.h"

static const unsigned index_dtypes = FXP_KERNEL_LONG | 1U << FXP_I32;

/* Coordinates are [sparse axes, elements], and values [elements, dense axes...]. */
static void require_coordinates(fxp_call *c, const fxp_type *values, const fxp_type *result) {
    const fxp_type *indices = fxp_kernel_operand(c, "indices", 2, 2, FXP_KERNEL_LONG);
    if (!values->rank) return;
    fxp_require_equal(c, indices->sizes[1], values->sizes[0], "the numbers of coordinates and of values");
    fxp_require_equal(c, fxp_add_int(c->sym, indices->sizes[0], values->rank - 1),
                      fxp_int(c->sym, result->rank), "the number of sparse and dense axes and the rank");
    for (int i = 1; i < values->rank && i <= result->rank; i++)
        fxp_require_equal(c, fxp_from_end(values, i), fxp_from_end(result, i), "the dense sizes");
}

static const fxp_type *sparse_tensor(fxp_call *c) {
    const fxp_type *values = fxp_optional_tensor(c, "values|diagonals");
    const fxp_type *result =
        fxp_sized_by(c, values ? values->dtype : fxp_dtype_argument(c, "dtype", FXP_F32), "size|shape");
    if (values && fxp_argument(c, "indices")) require_coordinates(c, values, result);
    if (fxp_argument(c, "plain_indices|col_indices|row_indices")) {
        fxp_require_rank(c, result, 2, FXP_MAX_RANK, "a compressed tensor");
        fxp_require_same_dtype(
            c, fxp_kernel_operand(c, "plain_indices|col_indices|row_indices", 1, FXP_MAX_RANK, index_dtypes),
            fxp_tensor(c, "compressed_indices|crow_indices|ccol_indices"));
    }
    return result;
}

/* From each element's row to where each row starts, or back to [2, elements]. */
static const fxp_type *converted_indices(fxp_call *c) {
    const fxp_dtype dtype = fxp_flag(c, "out_int32", false) ? FXP_I32 : FXP_I64;
    const fxp_type *given = fxp_kernel_operand(c, "self|col_indices", 0, FXP_MAX_RANK, FXP_KERNEL_INTEGER);
    if (given->rank != 1) fxp_decline(c);
    if (!fxp_argument(c, "size")) return FXP_SHAPED(c, dtype, fxp_int(c->sym, 2), given->sizes[0]);
    fxp_require_argument_from(c, fxp_number(c, "size"), 0, "size");
    return FXP_SHAPED(c, dtype, fxp_add_int(c->sym, fxp_number(c, "size"), 1));
}

/* Integers keep their dtype where a sparse axis is left, which the type does not show. */
static const fxp_type *sparse_sum(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_dtype dtype = fxp_requested_dtype(c, self->dtype);
    if (fxp_is_exact(dtype) && dtype != FXP_I64) fxp_decline(c);
    return fxp_reduce_call(c, dtype, self);
}

/* With 2:4 sparsity a weight stores half of each row. cuSPARSELt's has more columns, for their positions. */
static const fxp_type *half_sparse_product(fxp_call *c) {
    const bool is_linear = fxp_argument(c, "weight") != NULL;
    const fxp_type *sparse = fxp_tensor(c, "weight|mat1|compressed_A");
    const fxp_type *dense = fxp_operand_like(c, is_linear ? "input" : "mat2|dense_B", 2, 2, sparse);
    if (sparse->rank != 2) fxp_decline(c);
    if (!fxp_argument(c, "compressed_A"))
        fxp_require_equal(c, fxp_mul_int(c->sym, sparse->sizes[1], 2), dense->sizes[is_linear],
                          "the inner sizes");
    const fxp_dtype dtype = fxp_dtype_argument(c, "out_dtype", dense->dtype);
    const fxp_expr *rows = sparse->sizes[0], *columns = dense->sizes[!is_linear];
    return is_linear || fxp_flag(c, "transpose_result", false) ? FXP_SHAPED(c, dtype, columns, rows)
                                                               : FXP_SHAPED(c, dtype, rows, columns);
}

/* The product, at the places that `self` stores. */
static const fxp_type *sampled_product(fxp_call *c) {
    const fxp_type *self = fxp_kernel_operand(c, "self", 2, FXP_MAX_RANK, FXP_KERNEL_INEXACT);
    const fxp_type *left = fxp_operand_like(c, "mat1", 2, FXP_MAX_RANK, self);
    fxp_require_operand_type(
        c, "mat2", FXP_ENDING_IN(c, self->dtype, left, 2, fxp_from_end(left, 1), fxp_from_end(self, 1)));
    fxp_require_equal(c, fxp_from_end(left, 2), fxp_from_end(self, 2), "the numbers of rows");
    return FXP_ENDING_IN(c, self->dtype, left, 1, fxp_from_end(self, 1));
}

const fxp_rule fxp_sparse_rules[] = {{"half_sparse_product", half_sparse_product},
                                     {"sampled_product", sampled_product},
                                     {"sparse_sum", sparse_sum},
                                     {"sparse_tensor", sparse_tensor},
                                     {"converted_indices", converted_indices},
                                     {0}};
