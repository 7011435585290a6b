/* Sorting, selection by rank, and searching. */
#include <math.h>
#include <string.h>

#include "verify/rules/reduction.h"

static const fxp_type *sort(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    if (fxp_argument(c, "dim")) fxp_axis(c, "dim", self->rank);
    const fxp_type *sorted = fxp_result_like(c, fxp_has_word(c, "to_index") ? FXP_I64 : self->dtype, self);
    return fxp_with_second_result(c, sorted);
}

/* Requires k to be from `least` to the length of the axis, and returns the axis. */
static int axis_with_rank_in_range(fxp_call *c, const fxp_type *self, int64_t least) {
    fxp_require_kernel(c, self->dtype);
    int axis = fxp_axis(c, "dim", self->rank);
    const fxp_expr *k = fxp_number(c, "k");
    const fxp_expr *length = fxp_length_along(c, self, axis);
    fxp_require_between(c, "k", (double)least, INFINITY);
    FXP_REQUIRE(c, fxp_le(c->sym, k, length), "k is %s, but axis %d has %s elements", FXP_SHOW(c, k), axis,
                FXP_SHOW(c, length));
    return axis;
}

static const fxp_type *top_k(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    int axis = axis_with_rank_in_range(c, self, 0);
    fxp_type *values = fxp_fresh_like(c, self);
    if (self->rank) values->sizes[axis] = fxp_number(c, "k");
    return fxp_with_second_result(c, values);
}

static const fxp_type *kth_value(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    axis_with_rank_in_range(c, self, 1);
    return fxp_with_second_result(c, fxp_reduce_call(c, self->dtype, self));
}

static const fxp_type *quantile(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *q = fxp_type_of(c, fxp_argument(c, "q"));
    fxp_require_kernel(c, self->dtype);
    fxp_option(c, "interpolation", "linear lower higher midpoint nearest", "linear");
    fxp_require_at_least(c, fxp_numel(c->sym, self), 1, "the number of elements");
    const fxp_type *reduced = fxp_reduce_call(c, self->dtype, self);
    if (q->kind != FXP_TYPE_TENSOR) {
        fxp_require_between(c, "q", 0, 1);
        return reduced;
    }
    fxp_require_rank(c, q, 0, 1, "q");
    fxp_require_elements(c, q, self->dtype, "q");
    fxp_type *result = fxp_result(c, self->dtype, q->rank + reduced->rank);
    for (int i = 0; i < result->rank; i++)
        result->sizes[i] = i < q->rank ? q->sizes[i] : reduced->sizes[i - q->rank];
    return result;
}

/* The shape of a tensor or a number, whose dtype the operator must be able to compare with that of `table`.
 */
static const fxp_type *sought_values(fxp_call *c, const char *name, const char *table) {
    fxp_promotion promotion = {0};
    fxp_promote_argument(c, &promotion, fxp_argument(c, name));
    fxp_promote_argument(c, &promotion, fxp_argument(c, table));
    fxp_require_kernel(c, fxp_promoted(c, &promotion));
    return fxp_number_dtype(c, fxp_argument(c, name)) ? fxp_result(c, FXP_I64, 0) : fxp_tensor(c, name);
}

static const fxp_type *positions(fxp_call *c, const fxp_type *values) {
    return fxp_result_like(c, fxp_flag(c, "out_int32", false) ? FXP_I32 : FXP_I64, values);
}

static const fxp_type *bucketize(fxp_call *c) {
    fxp_require_rank(c, fxp_tensor(c, "boundaries"), 1, 1, "the boundaries");
    return positions(c, sought_values(c, "self", "boundaries"));
}

static const fxp_type *search_sorted(fxp_call *c) {
    const fxp_type *sequence = fxp_tensor(c, "sorted_sequence");
    const fxp_type *values = sought_values(c, "self", "sorted_sequence");
    const fxp_type *sorter = fxp_optional_tensor(c, "sorter");
    if (strcmp(fxp_option(c, "side", "left right", "right"), "left") == 0 && fxp_flag(c, "right", false))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "side is 'left', but right is True");
    if (sorter) {
        fxp_require_elements(c, sorter, FXP_I64, "the sorter");
        fxp_require_same_shape(c, sequence, sorter);
    }
    fxp_require_rank(c, sequence, 1, FXP_MAX_RANK, "the sorted sequence");
    if (sequence->rank > 1) fxp_require_rank(c, values, sequence->rank, sequence->rank, "the input");
    for (int i = 0; i < sequence->rank - 1; i++)
        fxp_require_equal(c, sequence->sizes[i], values->sizes[i], "the sizes before the last");
    return positions(c, values);
}

static const fxp_type *is_in(fxp_call *c) {
    fxp_require_kernel(c, fxp_tensor(c, "elements|element")->dtype);
    fxp_require_kernel(c, fxp_tensor(c, "test_elements|test_element")->dtype);
    return fxp_result_like(c, FXP_BOOL, sought_values(c, "elements|element", "test_elements|test_element"));
}

const fxp_rule fxp_sorting_rules[] = {
    {"sort", sort},           {"topk", top_k},
    {"kthvalue", kth_value},  {"quantile", quantile},
    {"bucketize", bucketize}, {"searchsorted", search_sorted},
    {"isin", is_in},          {0},
};
