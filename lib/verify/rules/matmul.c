/* Products of vectors, matrices and batches of them. */
#include "verify/rules/reduction.h"
#include "verify/support/autocast.h"
#include "verify/support/kernel.h"

static unsigned product_dtypes(fxp_call *c) {
    return FXP_KERNEL_NUMERIC | FXP_KERNEL_FLOAT8 | (fxp_may_be_on_cuda(c) ? 1U << FXP_C32 : 0);
}

static const fxp_expr *require_inner(fxp_call *c, const fxp_expr *left, const fxp_expr *right) {
    return fxp_require_equal(c, left, right, "the inner sizes");
}

/* A vector on the left is a row and on the right a column, and that axis is then dropped. */
static fxp_type *multiplied(fxp_call *c, const fxp_type *batch, const fxp_type *a, const fxp_type *b) {
    require_inner(c, fxp_from_end(a, 1), fxp_from_end(b, b->rank == 1 ? 1 : 2));
    const fxp_expr *sizes[2];
    int count = 0;
    if (a->rank > 1) sizes[count++] = fxp_from_end(a, 2);
    if (b->rank > 1) sizes[count++] = fxp_from_end(b, 1);
    return fxp_contiguous(fxp_replace_last(c, a->dtype, batch, 0, sizes, count));
}

static fxp_type *batch_of_matrices(fxp_call *c, const fxp_type *tensor) {
    return fxp_batch_of(c, tensor, tensor->rank == 1 ? 1 : 2);
}

static fxp_dtype widened_dtype(fxp_call *c, fxp_dtype dtype) {
    fxp_dtype wanted = fxp_dtype_argument(c, "out_dtype", dtype);
    if (wanted != dtype && wanted != fxp_accumulator_dtype(dtype))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a product of %s cannot be given as %s", fxp_dtype_text(dtype),
                 fxp_dtype_text(wanted));
    return wanted;
}

/* The words left=N and right=N give the operands' ranks. */
static fxp_type *fixed_rank_product(fxp_call *c, const char *left_name, const char *right_name) {
    int left = (int)fxp_word_number(c, "left", 2), right = (int)fxp_word_number(c, "right", 2);
    const fxp_type *a = fxp_kernel_operand(c, left_name, left, left, product_dtypes(c));
    const fxp_type *b = fxp_operand_like(c, right_name, right, right, a);
    fxp_type *batch = batch_of_matrices(c, a);
    if (left == 3) batch->sizes[0] = fxp_require_equal(c, a->sizes[0], b->sizes[0], "the batch sizes");
    fxp_type *result = multiplied(c, batch, a, b);
    result->dtype = widened_dtype(c, a->dtype);
    return result;
}

static const fxp_type *infer_product(fxp_call *c) {
    return fixed_rank_product(c, "self|sparse|mat1", "mat2|vec|tensor|other|dense");
}

static const fxp_type *infer_added_product(fxp_call *c) {
    fxp_type *result = fixed_rank_product(c, "mat1|batch1|mat", "mat2|batch2|vec");
    if (fxp_has_word(c, "sum_batch"))
        result = fxp_contiguous(FXP_SHAPED(c, result->dtype, result->sizes[1], result->sizes[2]));
    if (fxp_has_word(c, "real"))
        fxp_require_kernel_dtype(c, result, ~(unsigned)FXP_KERNEL_ANY_COMPLEX, "the product");
    const fxp_type *self = fxp_tensor(c, "self");
    if (self->dtype != result->dtype) fxp_require_same_dtype(c, self, fxp_tensor(c, "mat1|batch1|mat"));
    fxp_require_expandable(c, self, result);
    return result;
}

static const fxp_type *infer_matmul(fxp_call *c) {
    const fxp_type *a = fxp_kernel_operand(c, "self", 1, FXP_MAX_RANK, product_dtypes(c));
    const fxp_type *b = fxp_operand_like(c, "other", 1, FXP_MAX_RANK, a);
    return multiplied(c, fxp_broadcast(c, batch_of_matrices(c, a), batch_of_matrices(c, b)), a, b);
}

static const fxp_type *infer_linear(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input|self", 1, FXP_MAX_RANK, product_dtypes(c));
    const fxp_type *weight = fxp_operand_like(c, "weight", 1, 2, input);
    const fxp_type *bias = fxp_optional_tensor(c, "bias");
    fxp_require_equal(c, fxp_from_end(input, 1), fxp_from_end(weight, 1),
                      "the features of the input and the weight");
    fxp_type *result =
        fxp_contiguous(fxp_replace_last(c, input->dtype, input, 1, weight->sizes, weight->rank - 1));
    if (!bias) return result;
    /* Where PyTorch uses addmm the bias is one of its operands; elsewhere it is added in place. */
    bool fused = input->rank == 2 || (input->contiguous && bias->rank == 1);
    if (fused) fxp_require_rank(c, weight, 2, 2, "a weight that has a bias");
    if (fused || !fxp_can_cast(bias->dtype, input->dtype)) fxp_require_same_dtype(c, input, bias);
    fxp_require_expandable(c, bias, result);
    return result;
}

static const fxp_type *infer_bilinear(fxp_call *c) {
    const fxp_type *a = fxp_kernel_operand(c, "input1", 1, FXP_MAX_RANK, product_dtypes(c));
    const fxp_type *weight = fxp_operand_like(c, "weight", 3, 3, a);
    fxp_require_equal(c, fxp_from_end(a, 1), weight->sizes[1], "the features of `input1` and the weight");
    fxp_require_operand_type(c, "input2", FXP_ENDING_IN(c, a->dtype, a, 1, weight->sizes[2]));
    fxp_require_filled_axes(c, weight, 1);
    fxp_require_operand_type(c, "bias", FXP_SHAPED(c, a->dtype, weight->sizes[0]));
    return FXP_ENDING_IN(c, a->dtype, a, 1, weight->sizes[0]);
}

/* Each operand is given axes of size 1 at its `expand` places; they broadcast, and `sumdim` is summed away.
 */
static const fxp_type *infer_trilinear(fxp_call *c) {
    static const char *const operands[] = {"i1", "i2", "i3"}, *const places[] = {"expand1", "expand2",
                                                                                 "expand3"};
    const fxp_type *first = fxp_kernel_operand(c, "i1", 0, FXP_MAX_RANK, product_dtypes(c));
    int rank = first->rank + fxp_number_list(c, "expand1").count;
    fxp_type *whole = fxp_result(c, first->dtype, 0);
    for (size_t i = 0; i < FXP_COUNT(operands); i++) {
        fxp_type *expanded = fxp_result(c, first->dtype, rank);
        uint64_t added = fxp_axis_mask(c, places[i], rank);
        int own_rank = rank - __builtin_popcountll(added);
        const fxp_type *operand = fxp_operand_like(c, operands[i], own_rank, own_rank, first);
        for (int axis = 0, own = 0; axis < rank; axis++)
            expanded->sizes[axis] = (added >> axis) & 1 ? c->sym->one : operand->sizes[own++];
        whole = fxp_broadcast(c, whole, expanded);
    }
    return fxp_reduce_axes(c, whole->dtype, whole, fxp_axis_mask(c, "sumdim", rank), false);
}

/* outer, and addr, which adds `self` to it. */
static const fxp_type *infer_outer(fxp_call *c) {
    const fxp_type *a = fxp_kernel_operand(c, "vec1|self", 1, 1, ~0U);
    const fxp_type *b = fxp_kernel_operand(c, "vec2", 1, 1, ~0U);
    fxp_type *result =
        FXP_SHAPED(c, FXP_RESULT_DTYPE(c, fxp_tensor(c, "self"), a, b), a->sizes[0], b->sizes[0]);
    if (fxp_argument(c, "vec1")) fxp_require_expandable(c, fxp_tensor(c, "self"), result);
    return result;
}

/* The axes of `a` and then those of `b` that the masks leave. */
static const fxp_type *contracted(fxp_call *c, const fxp_type *a, uint64_t a_axes, const fxp_type *b,
                                  uint64_t b_axes) {
    int rank = a->rank + b->rank - __builtin_popcountll(a_axes) - __builtin_popcountll(b_axes), next = 0;
    if (rank > 0) {
        a = fxp_autocast_factor(c, a);
        b = fxp_autocast_factor(c, b);
    }
    fxp_require_kernel_dtype(c, a, product_dtypes(c), "`self`");
    fxp_require_same_dtype(c, a, b);
    fxp_type *result = fxp_result(c, a->dtype, rank);
    for (int axis = 0; axis < a->rank; axis++)
        if (!((a_axes >> axis) & 1)) result->sizes[next++] = a->sizes[axis];
    for (int axis = 0; axis < b->rank; axis++)
        if (!((b_axes >> axis) & 1)) result->sizes[next++] = b->sizes[axis];
    return result;
}

static const fxp_type *infer_inner(fxp_call *c) {
    const fxp_type *a = fxp_tensor(c, "self"), *b = fxp_tensor(c, "other");
    if (a->rank == 0 || b->rank == 0) return fxp_result_like(c, FXP_RESULT_DTYPE(c, a, b), a->rank ? a : b);
    require_inner(c, fxp_from_end(a, 1), fxp_from_end(b, 1));
    return contracted(c, a, UINT64_C(1) << (a->rank - 1), b, UINT64_C(1) << (b->rank - 1));
}

static const fxp_expr *size_on_listed_axis(fxp_call *c, const fxp_type *tensor, const fxp_expr *axis) {
    fxp_require_rank(c, tensor, 1, FXP_MAX_RANK, "an operand with contracted axes");
    return tensor->sizes[fxp_wrap_axis(c, fxp_fix(c, axis, "an axis"), tensor->rank)];
}

static const fxp_type *infer_tensordot(fxp_call *c) {
    const fxp_type *a = fxp_tensor(c, "self"), *b = fxp_tensor(c, "other");
    fxp_sizes a_axes = fxp_number_list(c, "dims_self"), b_axes = fxp_number_list(c, "dims_other");
    if (a_axes.count != b_axes.count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the lists of axes have %d and %d items", a_axes.count, b_axes.count);
    for (int i = 0; i < a_axes.count; i++)
        fxp_broadcast_size(c, size_on_listed_axis(c, a, a_axes.items[i]),
                           size_on_listed_axis(c, b, b_axes.items[i]));
    return contracted(c, a, fxp_axis_mask(c, "dims_self", a->rank), b,
                      fxp_axis_mask(c, "dims_other", b->rank));
}

static const fxp_type *infer_vecdot(fxp_call *c) {
    const fxp_type *x = fxp_kernel_operand(c, "x", 0, FXP_MAX_RANK, FXP_KERNEL_INEXACT);
    const fxp_type *y = fxp_operand_like(c, "y", 0, FXP_MAX_RANK, x);
    /* Two vectors go to vdot, which does not broadcast. */
    if (x->rank == 1 && y->rank == 1) require_inner(c, x->sizes[0], y->sizes[0]);
    fxp_type *both = fxp_broadcast(c, x, y);
    return fxp_reduce_call(c, both->dtype, both);
}

static int first_axis_of_three(fxp_call *c, const fxp_type *tensor) {
    for (int axis = 0; axis < tensor->rank - 1; axis++)
        if (fxp_decide(c, fxp_eq(c->sym, tensor->sizes[axis], fxp_int(c->sym, 3)),
                       "which axis holds the vectors"))
            return axis;
    return tensor->rank - 1;
}

static const fxp_type *infer_cross(fxp_call *c) {
    const fxp_type *a = fxp_kernel_operand(c, "self", 1, FXP_MAX_RANK, FXP_KERNEL_NUMERIC);
    const fxp_type *b = fxp_operand_like(c, "other", a->rank, a->rank, a);
    int axis = fxp_argument(c, "dim") ? fxp_axis(c, "dim", a->rank) : first_axis_of_three(c, a);
    const fxp_type *operands[] = {a, b};
    for (size_t i = 0; i < FXP_COUNT(operands); i++)
        FXP_REQUIRE(c, fxp_eq(c->sym, operands[i]->sizes[axis], fxp_int(c->sym, 3)),
                    "axis %d of %s must have size 3", axis, FXP_SHOW_TYPE(c, operands[i]));
    return fxp_broadcast(c, a, b);
}

/* With the word `vectors`, the first and last operands may be vectors and one operand is too few. */
static const fxp_type *infer_matrix_chain(fxp_call *c) {
    fxp_tensors chain = fxp_tensor_list(c, "tensors|matrices");
    bool vectors = fxp_has_word(c, "vectors");
    if (chain.count < 1 + vectors) fxp_fail(c, FXP_BAD_ARGUMENTS, "too few operands: %d", chain.count);
    const fxp_type *result = chain.items[0], *no_batch = fxp_result(c, result->dtype, 0);
    for (int i = 0; i < chain.count; i++) {
        bool at_end = i == 0 || i == chain.count - 1;
        fxp_require_rank(c, chain.items[i], vectors && at_end ? 1 : 2, 2, "each operand");
        if (i == 0) continue;
        fxp_require_kernel_dtype(c, result, product_dtypes(c), "each operand");
        fxp_require_same_dtype(c, result, chain.items[i]);
        result = multiplied(c, no_batch, result, chain.items[i]);
    }
    return fxp_fresh_like(c, result);
}

const fxp_rule fxp_matmul_rules[] = {
    {"product", infer_product},
    {"added_product", infer_added_product},
    {"matmul", infer_matmul},
    {"linear", infer_linear},
    {"bilinear", infer_bilinear},
    {"trilinear", infer_trilinear},
    {"outer", infer_outer},
    {"inner", infer_inner},
    {"tensordot", infer_tensordot},
    {"vecdot", infer_vecdot},
    {"cross", infer_cross},
    {"matrix_chain", infer_matrix_chain},
    {0},
};
