/* Functions of matrices, and their decompositions. */
#include "verify/rules/matrices.h"

#include <string.h>

#include "verify/support/autocast.h"
#include "verify/support/elements.h"
#include "verify/support/value_bounds.h"

#define MATRIX "self|A|input|LU_data"

fxp_matrices fxp_read_matrices(fxp_call *c, const char *name, unsigned dtypes) {
    const fxp_type *type = fxp_kernel_operand(c, name, 2, FXP_MAX_RANK, dtypes);
    const fxp_expr *rows = fxp_from_end(type, 2), *columns = fxp_from_end(type, 1);
    return (fxp_matrices){type, type->dtype, rows, columns, fxp_min(c->sym, rows, columns)};
}

fxp_matrices fxp_read_square_matrices(fxp_call *c, const char *name, unsigned dtypes) {
    fxp_matrices a = fxp_read_matrices(c, name, dtypes);
    a.rows = a.columns = a.shorter =
        fxp_require_equal(c, a.rows, a.columns, "the numbers of rows and of columns");
    return a;
}

static fxp_matrices square(fxp_call *c) { return fxp_read_square_matrices(c, MATRIX, FXP_KERNEL_LAPACK); }

/* Any matrices, unless they are said to be Hermitian. */
static fxp_matrices rectangular(fxp_call *c) {
    return fxp_flag(c, "hermitian", false) ? square(c) : fxp_read_matrices(c, MATRIX, FXP_KERNEL_LAPACK);
}

static const fxp_type *pivots(fxp_call *c, fxp_matrices a) {
    return fxp_vector_each(c, FXP_I32, a, a.shorter);
}
static const fxp_type *status(fxp_call *c, fxp_matrices a) { return fxp_number_each(c, FXP_I32, a); }

/* The word `half` allows the 16-bit floats. */
static const fxp_type *infer_matrix_function(fxp_call *c) {
    fxp_matrices a =
        fxp_read_square_matrices(c, MATRIX, fxp_has_word(c, "half") ? FXP_KERNEL_INEXACT : FXP_KERNEL_LAPACK);
    return FXP_LEADING_RESULTS(c, fxp_fresh_like(c, a.type), status(c, a));
}

static const fxp_type *infer_matrix_power(fxp_call *c) {
    int64_t power = fxp_integer(c, "n", 1);
    unsigned dtypes = power < 0 ? FXP_KERNEL_LAPACK : power > 1 ? FXP_KERNEL_NUMERIC : ~0U;
    const fxp_type *base = fxp_read_square_matrices(c, MATRIX, dtypes).type;
    return fxp_fresh_like(c, power < -1 || power > 1 ? fxp_autocast_factor(c, base) : base);
}

static const fxp_type *infer_determinant(fxp_call *c) {
    fxp_matrices a = square(c);
    const fxp_type *value = fxp_number_each(c, a.dtype, a), *factors = fxp_fresh_like(c, a.type);
    if (!fxp_has_word(c, "signed_log")) return FXP_LEADING_RESULTS(c, value, factors, pivots(c, a));
    return FXP_LEADING_RESULTS(c, value, fxp_number_each(c, fxp_real_dtype(a.dtype), a), factors,
                               pivots(c, a));
}

static const fxp_type *infer_eigen(fxp_call *c) {
    fxp_matrices a = square(c);
    fxp_dtype real = fxp_real_dtype(a.dtype), complex_dtype = fxp_complex_dtype(real);
    bool hermitian = fxp_option(c, "UPLO", "L U l u", NULL) != NULL;
    const fxp_type *vectors = fxp_flag(c, "compute_v", true)
                                  ? fxp_result_like(c, hermitian ? a.dtype : complex_dtype, a.type)
                                  : fxp_unused_result(c, a.dtype);
    return FXP_LEADING_RESULTS(c, fxp_vector_each(c, hermitian ? real : complex_dtype, a, a.rows), vectors);
}

static const fxp_type *infer_svd(fxp_call *c) {
    fxp_matrices a = rectangular(c);
    if (fxp_option(c, "driver", "gesvd gesvdj gesvda", NULL) && !fxp_may_be_on_cuda(c))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`driver` is for CUDA only");
    const fxp_type *values = fxp_vector_each(c, fxp_real_dtype(a.dtype), a, a.shorter);
    if (c->op->signature->result_count == 1) return values;
    /* torch.svd gives V where the others give its transpose, and full matrices of zeros where they give
     * nothing. */
    bool old_style = fxp_argument(c, "some") != NULL, vectors = fxp_flag(c, "compute_uv", true);
    if (!vectors && !old_style)
        return FXP_RESULTS(c, fxp_unused_result(c, a.dtype), values, fxp_unused_result(c, a.dtype));
    bool full = old_style ? !fxp_flag(c, "some", true) || !vectors : fxp_flag(c, "full_matrices", true);
    const fxp_expr *left = full ? a.rows : a.shorter, *right = full ? a.columns : a.shorter;
    return FXP_RESULTS(c, fxp_matrix_each(c, a, a.rows, left), values,
                       old_style ? fxp_matrix_each(c, a, a.columns, right)
                                 : fxp_matrix_each(c, a, right, a.columns));
}

static const fxp_type *infer_qr(fxp_call *c) {
    fxp_matrices a = rectangular(c);
    const char *mode =
        fxp_option(c, "mode", "reduced complete r", fxp_flag(c, "some", true) ? "reduced" : "complete");
    const fxp_expr *inner = strcmp(mode, "complete") == 0 ? a.rows : a.shorter;
    return FXP_RESULTS(
        c, strcmp(mode, "r") == 0 ? fxp_unused_result(c, a.dtype) : fxp_matrix_each(c, a, a.rows, inner),
        fxp_matrix_each(c, a, inner, a.columns));
}

static const fxp_type *infer_geqrf(fxp_call *c) {
    fxp_matrices a = rectangular(c);
    return FXP_RESULTS(c, fxp_fresh_like(c, a.type), fxp_vector_each(c, a.dtype, a, a.shorter));
}

static void require_tall(fxp_call *c, fxp_matrices a) {
    FXP_REQUIRE(c, fxp_ge(c->sym, a.rows, a.columns), "%s must have at least as many rows as columns",
                FXP_SHOW_TYPE(c, a.type));
}

static const fxp_type *infer_polar_decomposition(fxp_call *c) {
    fxp_matrices a = rectangular(c);
    require_tall(c, a);
    return FXP_RESULTS(c, fxp_fresh_like(c, a.type), fxp_matrix_each(c, a, a.columns, a.columns));
}

/* How many Householder reflectors `tau` describes. */
static const fxp_expr *reflector_count(fxp_call *c, fxp_matrices a) {
    const fxp_type *tau = fxp_operand_like(c, "tau|input2", a.type->rank - 1, a.type->rank - 1, a.type);
    fxp_require_sizes(c, tau, fxp_vector_each(c, a.dtype, a, fxp_from_end(tau, 1)), "`tau`");
    return fxp_from_end(tau, 1);
}

static const fxp_type *infer_householder_product(fxp_call *c) {
    fxp_matrices a = rectangular(c);
    require_tall(c, a);
    const fxp_expr *count = reflector_count(c, a);
    FXP_REQUIRE(c, fxp_le(c->sym, count, a.columns), "there are %s reflectors for %s columns",
                FXP_SHOW(c, count), FXP_SHOW(c, a.columns));
    return fxp_fresh_like(c, a.type);
}

static const fxp_type *infer_ormqr(fxp_call *c) {
    fxp_matrices a = rectangular(c), other = fxp_read_matrices(c, "input3", FXP_KERNEL_LAPACK);
    bool left = fxp_flag(c, "left", true);
    fxp_require_operand_type(
        c, "input3", fxp_matrix_each(c, a, left ? a.rows : other.rows, left ? other.columns : a.rows));
    fxp_require_equal(c, reflector_count(c, a), a.shorter, "the number of reflectors and the shorter side");
    return fxp_fresh_like(c, other.type);
}

static bool has_pivoting(fxp_call *c) {
    bool pivoting = fxp_flag(c, "pivot", true);
    if (!pivoting && !fxp_may_be_on_cuda(c))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "LU without pivoting is for CUDA only");
    return pivoting;
}

/* LU, or with the word `symmetric` LDL, packed in one matrix. */
static const fxp_type *infer_packed_factors(fxp_call *c) {
    fxp_matrices a = fxp_has_word(c, "symmetric") ? square(c) : rectangular(c);
    has_pivoting(c);
    return FXP_LEADING_RESULTS(c, fxp_fresh_like(c, a.type), pivots(c, a), status(c, a));
}

/* Up to PyTorch 2.13, pivots beyond the shorter side are ignored. */
static void require_enough_pivots(fxp_call *c, fxp_matrices a) {
    const fxp_expr *count = fxp_from_end(fxp_kernel_operand(c, "LU_pivots", 1, FXP_MAX_RANK, ~0U), 1);
    fxp_require_operand_type(c, "LU_pivots", fxp_vector_each(c, FXP_I32, a, count));
    FXP_REQUIRE(c, fxp_ge(c->sym, count, a.shorter), "there are %s pivots, and %s are needed",
                FXP_SHOW(c, count), FXP_SHOW(c, a.shorter));
}

static const fxp_type *infer_lu(fxp_call *c) {
    bool packed = fxp_argument(c, "LU_pivots") != NULL;
    fxp_matrices a = fxp_read_matrices(c, MATRIX, packed ? ~0U : FXP_KERNEL_LAPACK);
    bool permutation = packed ? fxp_flag(c, "unpack_pivots", true) : has_pivoting(c),
         factors = fxp_flag(c, "unpack_data", true);
    if (packed && permutation) require_enough_pivots(c, a);
    const fxp_type *unused = fxp_unused_result(c, a.dtype);
    return FXP_RESULTS(c, permutation ? fxp_matrix_each(c, a, a.rows, a.rows) : unused,
                       factors ? fxp_matrix_each(c, a, a.rows, a.shorter) : unused,
                       factors ? fxp_matrix_each(c, a, a.shorter, a.columns) : unused);
}

static fxp_matrices matrices_or_nothing(fxp_call *c) {
    fxp_matrices a = fxp_read_matrices(c, MATRIX, FXP_KERNEL_LAPACK);
    return fxp_is_plainly_empty(c, a.type) ? a : rectangular(c);
}

/* The batch, broadcast with the tolerances that are tensors. An empty input is answered without them. */
static const fxp_type *batch_with_tolerances(fxp_call *c, fxp_matrices a) {
    static const char *const names[] = {"atol", "rtol", "tol", "rcond"};
    const fxp_type *own = fxp_number_each(c, a.dtype, a), *batch = own;
    for (size_t i = 0; i < FXP_COUNT(names); i++) {
        if (!fxp_argument(c, names[i])) continue;
        const fxp_type *tolerance =
            fxp_kernel_operand(c, names[i], 0, FXP_MAX_RANK, ~(unsigned)FXP_KERNEL_ANY_COMPLEX);
        if (!fxp_is_plainly_empty(c, a.type)) batch = fxp_broadcast(c, batch, tolerance);
    }
    if (fxp_is_same_shape(batch, own)) return own;
    return fxp_decide(c, fxp_not(c->sym, fxp_is_empty(c, a.type)), "whether the tolerances widen the batch")
               ? batch
               : own;
}

static const fxp_type *infer_pseudoinverse(fxp_call *c) {
    fxp_matrices a = matrices_or_nothing(c);
    return FXP_ENDING_IN(c, a.dtype, batch_with_tolerances(c, a), 0, a.columns, a.rows);
}

static const fxp_type *infer_matrix_rank(fxp_call *c) {
    return fxp_result_like(c, FXP_I64, batch_with_tolerances(c, matrices_or_nothing(c)));
}

static const fxp_type *infer_vandermonde(fxp_call *c) {
    const fxp_type *x = fxp_kernel_operand(c, "x", 0, FXP_MAX_RANK, FXP_KERNEL_INTEGER | FXP_KERNEL_LAPACK);
    if (x->rank == 0) x = FXP_SHAPED(c, x->dtype, c->sym->one);
    const fxp_expr *powers = fxp_argument(c, "N") ? fxp_number(c, "N") : fxp_from_end(x, 1);
    fxp_require_at_least(c, powers, 2, "the number of columns");
    return FXP_ENDING_IN(c, fxp_category_of(x->dtype) == FXP_CATEGORY_INT ? FXP_I64 : x->dtype, x, 0, powers);
}

static const fxp_type *infer_old_vandermonde(fxp_call *c) {
    const fxp_type *x = fxp_kernel_operand(c, "x", 1, 1, FXP_KERNEL_BOOL | FXP_KERNEL_NUMERIC);
    const fxp_expr *powers = fxp_argument(c, "N") ? fxp_number(c, "N") : x->sizes[0];
    fxp_require_argument_from(c, powers, 0, "N");
    return FXP_SHAPED(c, fxp_promote_types(x->dtype, FXP_I64), x->sizes[0], powers);
}

static const fxp_type *infer_check_status(fxp_call *c) {
    fxp_kernel_operand(c, "info", 0, FXP_MAX_RANK, 1U << FXP_I32);
    return fxp_no_result(c);
}

const fxp_rule fxp_matrices_rules[] = {
    {"matrix_function", infer_matrix_function},
    {"matrix_power", infer_matrix_power},
    {"determinant", infer_determinant},
    {"eigen", infer_eigen},
    {"svd", infer_svd},
    {"qr", infer_qr},
    {"geqrf", infer_geqrf},
    {"polar_decomposition", infer_polar_decomposition},
    {"householder_product", infer_householder_product},
    {"ormqr", infer_ormqr},
    {"packed_factors", infer_packed_factors},
    {"lu", infer_lu},
    {"pseudoinverse", infer_pseudoinverse},
    {"matrix_rank", infer_matrix_rank},
    {"vandermonde", infer_vandermonde},
    {"old_vandermonde", infer_old_vandermonde},
    {"check_status", infer_check_status},
    {0},
};
