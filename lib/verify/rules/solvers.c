/* Solvers of A X = B, or of X A = B where `left` is false. */
#include <string.h>

#include "verify/rules/matrices.h"

/* X has the batches of A and B broadcast. */
static fxp_type *solution(fxp_call *c, fxp_matrices a, const fxp_type *b) {
    fxp_require_rank(c, b, 2, FXP_MAX_RANK, "the right-hand side");
    fxp_require_same_dtype(c, a.type, b);
    bool left = fxp_flag(c, "left", true);
    fxp_require_equal(c, a.rows, fxp_from_end(b, left ? 2 : 1),
                      "the sizes of the matrix and the right-hand side");
    const fxp_type *batch = fxp_broadcast(c, fxp_batch_of(c, a.type, 2), fxp_batch_of(c, b, 2));
    return FXP_ENDING_IN(c, a.dtype, batch, 0, left ? a.columns : fxp_from_end(b, 2), fxp_from_end(b, 1));
}

/* B is a vector, or one for each matrix if it has just the shape for that. */
static bool holds_vectors(fxp_call *c, fxp_matrices a, const fxp_type *b) {
    if (b->rank == 1 || b->rank != a.type->rank - 1) return b->rank == 1;
    const fxp_expr *same = c->sym->yes;
    for (int axis = 0; axis < b->rank; axis++)
        same = fxp_and(c->sym, same, fxp_eq(c->sym, b->sizes[axis], a.type->sizes[axis]));
    return fxp_decide(c, same, "whether the right-hand side holds vectors or matrices");
}

static fxp_type *solution_of_any_rank(fxp_call *c, fxp_matrices a, const fxp_type *b) {
    if (!holds_vectors(c, a, b)) return solution(c, a, b);
    if (!fxp_flag(c, "left", true))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a right-hand side of vectors needs `left`");
    return fxp_batch_of(c, solution(c, a, FXP_ENDING_IN(c, b->dtype, b, 0, c->sym->one)), 1);
}

static const fxp_type *infer_solve(fxp_call *c) {
    fxp_matrices a = fxp_read_square_matrices(c, "A", FXP_KERNEL_LAPACK);
    const fxp_type *x = solution_of_any_rank(c, a, fxp_tensor(c, "B")),
                   *status = fxp_number_each(c, FXP_I32, a);
    if (c->op->signature->result_count <= 2) return FXP_LEADING_RESULTS(c, x, status);
    return FXP_RESULTS(c, x, fxp_fresh_like(c, a.type), fxp_vector_each(c, FXP_I32, a, a.rows), status);
}

/* A is triangular or factored. The older operators have B first, as `self`. With the word `converts`, B may
 * have any dtype. */
static const fxp_type *infer_substitution(fxp_call *c) {
    fxp_matrices a = fxp_read_square_matrices(c, "LU|LD|LU_data|A|input2|self", FXP_KERNEL_LAPACK);
    if (fxp_argument(c, "pivots|LU_pivots")) {
        const fxp_type *pivots =
            fxp_kernel_operand(c, "pivots|LU_pivots", 1, FXP_MAX_RANK,
                               fxp_argument(c, "LD") ? FXP_KERNEL_INTEGER : 1U << FXP_I32);
        fxp_require_sizes(c, pivots, fxp_batch_of(c, a.type, 1), "the list of pivots");
    }
    const fxp_type *b = fxp_tensor(c, "B|self");
    const fxp_type *x = solution(c, a, fxp_has_word(c, "converts") ? fxp_result_like(c, a.dtype, b) : b);
    return FXP_LEADING_RESULTS(c, x, FXP_ENDING_IN(c, a.dtype, x, 2, a.rows, a.columns));
}

static const fxp_type *infer_least_squares(fxp_call *c) {
    fxp_matrices a = fxp_read_matrices(c, "self", FXP_KERNEL_LAPACK);
    const fxp_type *b = fxp_operand_like(c, "b", a.type->rank - 1, a.type->rank, a.type);
    const char *driver = fxp_option(c, "driver", "gels gelsy gelsd gelss", NULL);
    if (!driver) driver = fxp_on_cuda(c) ? "gels" : "gelsy";
    bool plain = strcmp(driver, "gels") == 0, by_svd = !plain && strcmp(driver, "gelsy") != 0;
    bool vectors = b->rank < a.type->rank;
    if (vectors) fxp_require_sizes(c, b, fxp_batch_of(c, a.type, 1), "a right-hand side of vectors");
    const fxp_type *x = solution_of_any_rank(c, a, b);
    fxp_dtype real = fxp_real_dtype(a.dtype);
    const fxp_type *residuals = fxp_unused_result(c, real);
    if ((plain || by_svd) &&
        fxp_decide(c, fxp_gt(c->sym, a.rows, a.columns), "whether there are residuals")) {
        /* These drivers give residuals only for matrices of full rank. */
        if (by_svd) fxp_decline(c);

        residuals = FXP_ENDING_IN(c, real, x, vectors ? 1 : 2, vectors ? c->sym->one : fxp_from_end(x, 1));
    }
    return FXP_RESULTS(c, x, residuals,
                       plain ? fxp_unused_result(c, FXP_I64) : fxp_number_each(c, FXP_I64, a),
                       by_svd ? fxp_vector_each(c, real, a, a.shorter) : fxp_unused_result(c, real));
}

/* The axes before `split` make the rows of a square matrix, and the rest its columns. */
static void require_square_split(fxp_call *c, const fxp_type *tensor, int split) {
    fxp_require_equal(c, fxp_size_product(c, tensor, 0, split),
                      fxp_size_product(c, tensor, split, tensor->rank),
                      "the products of the leading and the trailing sizes");
}

static const fxp_type *infer_tensor_inverse(fxp_call *c) {
    const fxp_type *a = fxp_kernel_operand(c, "self", 1, FXP_MAX_RANK, FXP_KERNEL_LAPACK);
    int64_t split = fxp_integer(c, "ind", 2);
    if (split < 1 || split > a->rank) fxp_fail(c, FXP_BAD_ARGUMENTS, "`ind` must be from 1 to %d", a->rank);
    require_square_split(c, a, (int)split);
    fxp_type *inverse = fxp_result(c, a->dtype, a->rank);
    for (int axis = 0; axis < a->rank; axis++) inverse->sizes[axis] = a->sizes[(axis + split) % a->rank];
    return inverse;
}

static const fxp_type *with_listed_axes_last(fxp_call *c, const fxp_type *a) {
    uint64_t moved = fxp_axis_mask(c, "dims", a->rank);
    if (a->rank == 0) return a;
    fxp_sizes listed = fxp_number_list(c, "dims");
    fxp_type *result = fxp_result(c, a->dtype, a->rank);
    int next = 0;
    for (int axis = 0; axis < a->rank; axis++)
        if (!((moved >> axis) & 1)) result->sizes[next++] = a->sizes[axis];
    for (int i = 0; i < listed.count; i++)
        result->sizes[next++] = a->sizes[fxp_wrap_axis(c, fxp_fix(c, listed.items[i], "an axis"), a->rank)];
    return result;
}

static const fxp_type *infer_tensor_solve(fxp_call *c) {
    const fxp_type *a =
        with_listed_axes_last(c, fxp_kernel_operand(c, "self", 0, FXP_MAX_RANK, FXP_KERNEL_LAPACK));
    const fxp_type *b = fxp_operand_like(c, "other", 0, a->rank, a);
    require_square_split(c, a, b->rank);
    fxp_require_equal(c, fxp_numel(c->sym, b), fxp_size_product(c, a, 0, b->rank),
                      "the numbers of right-hand sides and of equations");
    return fxp_result_of_sizes(c, a->dtype, a->sizes + b->rank, a->rank - b->rank);
}

const fxp_rule fxp_solvers_rules[] = {
    {"solve", infer_solve},
    {"substitution", infer_substitution},
    {"least_squares", infer_least_squares},
    {"tensor_inverse", infer_tensor_inverse},
    {"tensor_solve", infer_tensor_solve},
    {0},
};
