#include "verify/rules/distance.h"

#include <math.h>

fxp_type *fxp_combine(fxp_call *c, const fxp_type *a, const fxp_type *b) {
    fxp_type *result = fxp_broadcast(c, a, b);
    result->dtype = FXP_RESULT_DTYPE(c, a, b);
    return result;
}

static fxp_type *difference(fxp_call *c, const fxp_type *a, const fxp_type *b) {
    fxp_require_not_boolean(c, a->dtype);
    fxp_require_not_boolean(c, b->dtype);
    fxp_type *result = fxp_combine(c, a, b);
    fxp_require_kernel(c, result->dtype);
    return result;
}

fxp_type *fxp_pairwise_distance(fxp_call *c, const fxp_type *a, const fxp_type *b, bool keep_axis) {
    const fxp_type *apart = difference(c, a, b);
    uint64_t last = UINT64_C(1) << fxp_wrap_axis(c, -1, apart->rank);
    fxp_require_norm_defined(c, apart, last);
    return fxp_reduce_axes(c, fxp_real_dtype(fxp_made_inexact(apart->dtype)), apart, last, keep_axis);
}

static const fxp_type *pairwise_distance(fxp_call *c) {
    return fxp_pairwise_distance(c, fxp_tensor(c, "x1"), fxp_tensor(c, "x2"), fxp_flag(c, "keepdim", false));
}

static const fxp_type *distance(fxp_call *c) {
    const fxp_type *apart = difference(c, fxp_tensor(c, "self"), fxp_tensor(c, "other"));
    fxp_require_norm_defined(c, apart, UINT64_MAX);
    return fxp_result(c, fxp_real_dtype(apart->dtype), 0);
}

static const fxp_type *cosine_similarity(fxp_call *c) {
    const fxp_type *a = fxp_tensor(c, "x1"), *b = fxp_tensor(c, "x2");
    fxp_type *both = fxp_combine(c, a, b);
    fxp_require_kernel(c, both->dtype);
    /* Only integers take that dtype. The operands are then expanded, so a 0-d one counts like any other. */
    both->dtype = fxp_common_dtype(c, fxp_is_exact(a->dtype) ? both->dtype : a->dtype,
                                   fxp_is_exact(b->dtype) ? both->dtype : b->dtype);
    fxp_require_between(c, "eps", 0, INFINITY);
    return fxp_reduce_call(c, both->dtype, both);
}

static const fxp_type *batch_of(fxp_call *c, const fxp_type *points, const char *what) {
    fxp_require_rank(c, points, 2, FXP_MAX_RANK, what);
    fxp_require_kernel(c, points->dtype);
    return fxp_batch_of(c, points, 2);
}

/* Only the matrix product has kernels for 16-bit floats, and cdist takes that way for larger inputs alone. */
static void require_computed_by_product(fxp_call *c, const fxp_expr *rows, const fxp_expr *columns) {
    enum { IF_LARGE, ALWAYS, MOST_ROWS_WITHOUT = 25 };
    fxp_sym *s = c->sym;
    int64_t mode = fxp_integer(c, "compute_mode", IF_LARGE);
    const fxp_expr *large = fxp_gt(s, fxp_max(s, rows, columns), fxp_int(s, MOST_ROWS_WITHOUT));
    const fxp_expr *chosen = fxp_and(s, fxp_eq(s, fxp_number(c, "p"), fxp_int(s, 2)),
                                     mode == IF_LARGE ? large : fxp_bool(s, mode == ALWAYS));
    if (chosen == s->no) fxp_require_kernel_dtype(c, fxp_tensor(c, "x1"), FXP_KERNEL_FULL, "x1");
    FXP_REQUIRE(c, chosen, "16-bit floats need p=2 and more than %d rows in x1 or x2", MOST_ROWS_WITHOUT);
}

/* With the word `backward`, the gradient of x1 over the broadcast batch. */
static const fxp_type *cross_distances(fxp_call *c) {
    const fxp_type *a = fxp_tensor(c, "x1");
    const fxp_type *b = fxp_tensor(c, "x2");
    const fxp_type *batch_a = batch_of(c, a, "x1");
    const fxp_type *batch = fxp_broadcast(c, batch_a, batch_of(c, b, "x2"));
    fxp_require_same_dtype(c, a, b);
    fxp_require_between(c, "p", 0, INFINITY);
    fxp_require_between(c, "compute_mode", 0, 2);
    const fxp_expr *width =
        fxp_require_equal(c, a->sizes[a->rank - 1], b->sizes[b->rank - 1], "the numbers of coordinates");
    if (fxp_dtype_is_in(a->dtype, FXP_KERNEL_HALF) && fxp_argument(c, "p"))
        require_computed_by_product(c, a->sizes[a->rank - 2], b->sizes[b->rank - 2]);
    return FXP_ENDING_IN(c, a->dtype, batch, 0, fxp_from_end(a, 2),
                         fxp_has_word(c, "backward") ? width : fxp_from_end(b, 2));
}

static const fxp_type *distances_within(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 2, 2, "the input");
    fxp_require_between(c, "p", 0, INFINITY);
    if (fxp_has_word(c, "backward")) return fxp_fresh_like(c, self);
    const fxp_expr *ordered_pairs = fxp_mul(c->sym, self->sizes[0], fxp_add_int(c->sym, self->sizes[0], -1));
    return FXP_SHAPED(c, self->dtype, fxp_floordiv(c->sym, ordered_pairs, fxp_int(c->sym, 2)));
}

const fxp_rule fxp_distance_rules[] = {
    {"pairwise_distance", pairwise_distance},
    {"dist", distance},
    {"cosine_similarity", cosine_similarity},
    {"cdist", cross_distances},
    {"pdist", distances_within},
    {0},
};
