/* Matrix norms, linalg_norm, which is a vector or a matrix norm, and condition numbers. */
#include <math.h>
#include <string.h>

#include "verify/rules/matrices.h"
#include "verify/rules/reduction.h"

typedef struct order {
    enum { NUMBER, FROBENIUS, NUCLEAR } kind;
    double number;
} order;

static order read_order(fxp_call *c, order otherwise) {
    const fxp_arg *given = fxp_argument(c, "ord|p");
    if (!given) return otherwise;
    if (given->kind == FXP_ARG_STRING)
        return (order){strcmp(fxp_option(c, "ord|p", "fro nuc", ""), "nuc") == 0 ? NUCLEAR : FROBENIUS, 0};
    if (given->kind == FXP_ARG_FLOAT) return (order){NUMBER, given->real};
    return (order){NUMBER, (double)fxp_integer(c, "ord|p", 0)};
}

static bool is_spectral(order p) { return p.kind == NUMBER && fabs(p.number) == 2; }

static void require_matrix_order(fxp_call *c, order p) {
    if (p.kind == NUMBER && !is_spectral(p) && fabs(p.number) != 1 && !isinf(p.number))
        fxp_fail(c, FXP_BAD_ARGUMENTS,
                 "the order of a matrix norm must be 1, 2 or inf, or one of them negated");
}

/* The input in the dtype that the norm is computed in, which may be wider. */
static const fxp_type *widened_input(fxp_call *c, int least_rank) {
    const fxp_type *input =
        fxp_kernel_operand(c, "self", least_rank, FXP_MAX_RANK, FXP_KERNEL_FLOAT | FXP_KERNEL_ANY_COMPLEX);
    return fxp_result_like(c, fxp_norm_dtype(c, input), input);
}

static const fxp_type *norm_over(fxp_call *c, const fxp_type *input, uint64_t axes) {
    return fxp_reduce_axes(c, fxp_real_dtype(input->dtype), input, axes, fxp_flag(c, "keepdim", false));
}

static const fxp_type *matrix_norm(fxp_call *c, order p) {
    const fxp_type *input = widened_input(c, 2);
    require_matrix_order(c, p);
    int rows = input->rank - 2, columns = input->rank - 1;
    if (fxp_argument(c, "dim")) {
        const fxp_expr **listed = fxp_exact_list(c, "dim", 2, -FXP_MAX_RANK);
        rows = fxp_wrap_axis(c, fxp_fix(c, listed[0], "an axis"), input->rank);
        columns = fxp_wrap_axis(c, fxp_fix(c, listed[1], "an axis"), input->rank);
        if (rows == columns) fxp_fail(c, FXP_BAD_ARGUMENTS, "the two axes must differ");
    }
    uint64_t row_axis = UINT64_C(1) << rows, column_axis = UINT64_C(1) << columns;
    if (p.kind == NUCLEAR || is_spectral(p))
        fxp_kernel_operand(c, "self", 2, FXP_MAX_RANK, FXP_KERNEL_LAPACK);
    /* A negative order takes the least singular value, row sum or column sum, so there must be one. */
    if (p.kind == NUMBER && p.number < 0)
        fxp_require_elements_along(c, input,
                                   is_spectral(p)    ? row_axis | column_axis
                                   : isinf(p.number) ? row_axis
                                                     : column_axis);
    return norm_over(c, input, row_axis | column_axis);
}

static const fxp_type *infer_matrix_norm(fxp_call *c) {
    return matrix_norm(c, read_order(c, (order){NUCLEAR, 0}));
}

static const fxp_type *infer_vector_or_matrix_norm(fxp_call *c) {
    const fxp_type *input = widened_input(c, 0);
    order p = read_order(c, (order){NUMBER, 2});
    bool has_order = fxp_argument(c, "ord") != NULL, has_axes = fxp_argument(c, "dim") != NULL;
    int count = has_axes ? fxp_number_list(c, "dim").count : input->rank;
    if ((has_order || has_axes) && count != 1 && count != 2)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a norm is over 1 or 2 axes, not %d", count);
    if (has_order && (count == 2 || p.kind != NUMBER)) return matrix_norm(c, p);
    uint64_t axes = has_axes ? fxp_axis_mask(c, "dim", input->rank) : UINT64_MAX;
    if (p.number < 0 || isinf(p.number)) fxp_require_elements_along(c, input, axes);
    return norm_over(c, input, axes);
}

static const fxp_type *infer_condition_number(fxp_call *c) {
    order p = read_order(c, (order){NUMBER, 2});
    require_matrix_order(c, p);
    fxp_matrices a =
        (is_spectral(p) ? fxp_read_matrices : fxp_read_square_matrices)(c, "self", FXP_KERNEL_LAPACK);
    return fxp_number_each(c, fxp_real_dtype(a.dtype), a);
}

const fxp_rule fxp_matrix_norm_rules[] = {
    {"matrix_norm", infer_matrix_norm},
    {"vector_or_matrix_norm", infer_vector_or_matrix_norm},
    {"condition_number", infer_condition_number},
    {0},
};
