/* Finite differences and numerical integration. */
#include <math.h>

#include "verify/rules/reduction.h"

/* The length of an axis after `order` differences. */
static const fxp_expr *shortened(fxp_call *c, const fxp_expr *length, const fxp_expr *order) {
    return fxp_simplified(c, fxp_max(c->sym, fxp_sub(c->sym, length, order), c->sym->zero));
}

static void attach(fxp_call *c, fxp_type *joined, int axis, const char *name, bool counts) {
    const fxp_type *part = fxp_optional_tensor(c, name);
    if (!part) return;
    fxp_require_rank(c, part, joined->rank, joined->rank, name);
    for (int i = 0; i < joined->rank; i++)
        if (i != axis) fxp_require_equal(c, joined->sizes[i], part->sizes[i], "the sizes off the axis");
    if (!counts) return;
    joined->sizes[axis] = fxp_add(c->sym, joined->sizes[axis], part->sizes[axis]);
    joined->dtype = fxp_common_dtype(c, joined->dtype, part->dtype);
}

static const fxp_type *difference(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    fxp_require_between(c, "n", 0, INFINITY);
    int axis = fxp_axis(c, "dim", self->rank);
    int64_t order = fxp_integer(c, "n", 1);
    fxp_type *result = fxp_fresh_like(c, self);
    attach(c, result, axis, "prepend", order > 0);
    attach(c, result, axis, "append", order > 0);
    if (order) fxp_require_kernel(c, result->dtype);
    result->sizes[axis] = shortened(c, result->sizes[axis], fxp_int(c->sym, order));
    return result;
}

/* PyTorch does not compare the two counts. It broadcasts the points between the ends, so 3 goes with any
 * count. */
static const fxp_expr *matched_points(fxp_call *c, const fxp_expr *values, const fxp_expr *coordinates) {
    fxp_sym *s = c->sym;
    const fxp_expr *three = fxp_int(s, 3);
    const fxp_expr *stretches = fxp_or(s, fxp_eq(s, values, three), fxp_eq(s, coordinates, three));
    FXP_REQUIRE(c, fxp_or(s, fxp_eq(s, values, coordinates), stretches),
                "%s coordinates do not go with %s values", FXP_SHOW(c, coordinates), FXP_SHOW(c, values));
    return fxp_choice(s, fxp_eq(s, values, three), coordinates, values);
}

/* One derivative, whose spacing is a number or a tensor of coordinates. */
static const fxp_type *derivative(fxp_call *c, const fxp_type *self, int axis, const fxp_arg *spacing) {
    fxp_promotion promotion = {0};
    fxp_promote_tensor(c, &promotion, self);
    fxp_promote_argument(c, &promotion, spacing);
    const fxp_type *coordinates = spacing ? fxp_type_of(c, spacing) : NULL;
    if (coordinates && coordinates->kind == FXP_TYPE_TUPLE) fxp_decline(c);
    if (coordinates && coordinates->kind == FXP_TYPE_TENSOR) {
        fxp_require_rank(c, coordinates, 1, 1, "each tensor of coordinates");
        fxp_require_at_least(c, coordinates->sizes[0], fxp_integer(c, "edge_order", 1) + 1,
                             "the number of coordinates");
        fxp_require_kernel(c, coordinates->dtype);
        fxp_type *result =
            fxp_result_like(c, fxp_common_dtype(c, self->dtype, fxp_made_inexact(coordinates->dtype)), self);
        result->sizes[axis] = matched_points(c, self->sizes[axis], coordinates->sizes[0]);
        return result;
    }
    return fxp_result_like(c, fxp_made_inexact(fxp_promoted(c, &promotion)), self);
}

static const fxp_type *gradient(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_arg *spacing = fxp_argument(c, "spacing");
    if (self->dtype == FXP_U8) fxp_fail(c, FXP_DTYPE_MISMATCH, "the input cannot be u8");
    fxp_require_kernel(c, self->dtype);
    fxp_require_between(c, "edge_order", 1, 2);
    fxp_axis_mask(c, "dim", self->rank);
    fxp_sizes axes = fxp_number_list(c, "dim");
    int count = fxp_argument(c, "dim") ? axes.count : self->rank;
    if (count) fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    bool spacing_each = spacing && fxp_is_sequence(spacing);
    if (spacing_each && spacing->count != (size_t)count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %zu spacings for %d axes", spacing->count, count);
    const fxp_type *results[FXP_MAX_RANK];
    for (int i = 0; i < count; i++) {
        int axis = axes.count ? fxp_wrap_axis(c, fxp_fix(c, axes.items[i], "the axis"), self->rank) : i;
        fxp_require_at_least(c, self->sizes[axis], fxp_integer(c, "edge_order", 1) + 1,
                             "each differentiated size");
        results[i] = derivative(c, self, axis, spacing_each ? &spacing->items[i] : spacing);
    }
    return fxp_results(c, results, (size_t)count);
}

/* The widths of the trapezoids between the points `x`, lined up with the axes of `y`. */
static const fxp_type *widths(fxp_call *c, const fxp_type *y, const fxp_type *x, int axis) {
    if (x->rank == 1)
        fxp_require_equal(c, x->sizes[0], y->sizes[axis], "the numbers of points and of values");
    fxp_type *result = fxp_result(c, x->dtype, x->rank > y->rank ? x->rank : y->rank);
    int missing = result->rank - x->rank;
    for (int i = 0; i < result->rank; i++) {
        if (x->rank == 1)
            result->sizes[i] = i == axis ? x->sizes[0] : c->sym->one;
        else
            result->sizes[i] = i < missing ? c->sym->one : x->sizes[i - missing];
    }
    result->sizes[axis] = shortened(c, result->sizes[axis], c->sym->one);
    return result;
}

static const fxp_type *trapezoid(fxp_call *c) {
    const fxp_type *y = fxp_tensor(c, "y");
    const fxp_type *x = fxp_optional_tensor(c, "x");
    bool cumulative = fxp_has_word(c, "cumulative");
    fxp_require_rank(c, y, 1, FXP_MAX_RANK, "y");
    int axis = fxp_axis(c, "dim", y->rank);
    if (!cumulative && fxp_is_int_value(y->sizes[axis], 0)) return fxp_reduce_call(c, y->dtype, y);
    fxp_require_kernel(c, y->dtype);
    fxp_dtype spacing = x ? FXP_F32 : fxp_number_dtype(c, fxp_argument(c, "dx"));
    if (spacing == FXP_C64 || spacing == FXP_BOOL)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "dx must be an int or a float");
    fxp_type *areas = fxp_fresh_like(c, y);
    areas->sizes[axis] = shortened(c, y->sizes[axis], c->sym->one);
    if (x) {
        fxp_require_kernel(c, x->dtype);
        areas = fxp_broadcast(c, areas, widths(c, y, x, axis));
        areas->dtype = fxp_common_dtype(c, y->dtype, x->dtype);
    }
    areas->dtype = fxp_made_inexact(areas->dtype);
    return cumulative ? areas : fxp_reduce_axes(c, areas->dtype, areas, UINT64_C(1) << axis, false);
}

const fxp_rule fxp_calculus_rules[] = {
    {"diff", difference}, {"gradient", gradient}, {"trapezoid", trapezoid}, {0}};
