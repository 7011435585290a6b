/* Slices, single indices and diagonals, with the operators that write into them. */
#include "verify/support/view_builder.h"

/* A rule here serves three operators: the view of `self`, its `_scatter` and its `_backward`. */

static const fxp_type *whole_tensor(fxp_call *c) {
    const fxp_type *gradient = fxp_optional_tensor(c, "grad_output");
    return gradient ? fxp_sized_by(c, gradient->dtype, "input_sizes") : fxp_tensor(c, "self|A");
}

static const fxp_type *part_or_whole(fxp_call *c, const fxp_type *part, const fxp_type *whole) {
    const fxp_type *source = fxp_optional_tensor(c, "src"), *gradient = fxp_optional_tensor(c, "grad_output");
    if (!source && !gradient) return part;
    if (source)
        fxp_require_same_shape(c, source, part);
    else
        fxp_require_expandable(c, gradient, part);
    fxp_type *result = fxp_fresh_like(c, whole);
    return whole->contiguous ? fxp_same_layout(result, whole) : result;
}

static const fxp_type *slice(fxp_call *c) {
    const fxp_type *whole = whole_tensor(c);
    const int axis = fxp_existing_axis(c, whole);
    const fxp_expr *start = fxp_optional_number(c, "start"), *end = fxp_optional_number(c, "end");
    const fxp_expr *step = fxp_number(c, "step");
    fxp_require_at_least(c, step, 1, "the step");
    return part_or_whole(c, fxp_sliced(c, whole, axis, start, end, step), whole);
}

/* An index counted from the front, once it is known to be at least -size. */
static const fxp_expr *from_front(fxp_call *c, const fxp_expr *index, const fxp_expr *size, int axis) {
    fxp_sym *s = c->sym;
    const fxp_expr *negative = fxp_simplified(c, fxp_lt(s, index, s->zero));
    if (negative == s->no) return index;
    const fxp_expr *wrapped = fxp_add(s, index, size);
    FXP_REQUIRE(c, fxp_ge(s, wrapped, s->zero), "index %s must not reach back past the size of axis %d (%s)",
                FXP_SHOW(c, index), axis, FXP_SHOW(c, size));
    return fxp_choice(s, negative, wrapped, index);
}

static const fxp_type *select_index(fxp_call *c) {
    const fxp_type *whole = whole_tensor(c);
    const int axis = fxp_existing_axis(c, whole);
    const fxp_expr *index = fxp_number(c, "index"), *size = whole->sizes[axis];
    FXP_REQUIRE(c, fxp_lt(c->sym, index, size), "index %s must be less than the size of axis %d (%s)",
                FXP_SHOW(c, index), axis, FXP_SHOW(c, size));
    return part_or_whole(c, fxp_selected(c, whole, axis, from_front(c, index, size, axis)), whole);
}

static const fxp_type *narrow(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_existing_axis(c, self);
    const fxp_expr *length = fxp_number(c, "length"), *size = self->sizes[axis];
    fxp_require_at_least(c, length, 0, "the length");
    const bool starts_at_tensor = fxp_has_word(c, "tensor_start");
    const fxp_expr *start = starts_at_tensor ? s->zero : from_front(c, fxp_number(c, "start"), size, axis);
    FXP_REQUIRE(c, fxp_le(s, fxp_add(s, start, length), size),
                "%s elements from index %s must fit in axis %d (%s)", FXP_SHOW(c, length), FXP_SHOW(c, start),
                axis, FXP_SHOW(c, size));
    const fxp_type *result = fxp_narrowed(c, self, axis, start, length, s->one);
    if (!starts_at_tensor) return result;
    const fxp_type *start_tensor = fxp_tensor(c, "start");
    fxp_require_rank(c, start_tensor, 0, 0, "the start");
    if (fxp_category_of(start_tensor->dtype) != FXP_CATEGORY_INT)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the start must be an integer, and is %s",
                 FXP_SHOW_TYPE(c, start_tensor));
    return fxp_result_like(c, self->dtype, result);
}

typedef struct axis_pair {
    int rows, columns;
} axis_pair;

static axis_pair diagonal_axes(fxp_call *c, int rank) {
    axis_pair axes = {.rows = fxp_axis(c, "dim1", rank)};
    axes.columns = fxp_axis(c, "dim2", rank);
    if (axes.rows == axes.columns)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "dim1 and dim2 are both axis %d", axes.rows);
    return axes;
}

static fxp_type *diagonal_of(fxp_call *c, const fxp_type *self, axis_pair axes, const fxp_expr *offset) {
    fxp_sym *s = c->sym;
    const fxp_expr *row = fxp_max(s, fxp_neg(s, offset), s->zero), *column = fxp_max(s, offset, s->zero);
    const fxp_expr *room =
        fxp_min(s, fxp_sub(s, self->sizes[axes.rows], row), fxp_sub(s, self->sizes[axes.columns], column));
    fxp_view_builder view;
    fxp_begin_view(&view, c, self);
    for (int axis = 0; axis < self->rank; axis++)
        if (axis != axes.rows && axis != axes.columns) fxp_keep_axes(&view, axis, axis + 1);
    fxp_add_stepping_axis(&view, fxp_simplified(c, fxp_max(s, room, s->zero)), axes.rows, s->one);
    if (view.source_strides)
        view.strides[view.rank - 1] =
            fxp_add(s, view.source_strides[axes.rows], view.source_strides[axes.columns]);
    fxp_skip_along(&view, axes.rows, row);
    fxp_skip_along(&view, axes.columns, column);
    return fxp_end_view(&view);
}

static const fxp_type *diagonal(fxp_call *c) {
    const fxp_type *whole = whole_tensor(c);
    const axis_pair axes = diagonal_axes(c, whole->rank);
    return part_or_whole(c, diagonal_of(c, whole, axes, fxp_number(c, "offset")), whole);
}

static const fxp_expr *side_around(fxp_call *c, const fxp_expr *length) {
    return fxp_add(c->sym, length, fxp_abs(c->sym, fxp_number(c, "offset|diagonal")));
}

static const fxp_type *diag_embed(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    fxp_type *result = fxp_result(c, self->dtype, self->rank + 1);
    const axis_pair axes = diagonal_axes(c, result->rank);
    const fxp_expr *side = side_around(c, self->sizes[self->rank - 1]);
    for (int axis = 0, next = 0; axis < result->rank; axis++)
        result->sizes[axis] = axis == axes.rows || axis == axes.columns ? side : self->sizes[next++];
    return fxp_contiguous(result);
}

static const fxp_type *diagflat(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_expr *side = side_around(c, fxp_numel(c->sym, self));
    return fxp_contiguous(FXP_SHAPED(c, self->dtype, side, side));
}

static const fxp_type *diag(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 1, 2, "the input");
    if (self->rank == 1) return diagflat(c);
    const fxp_type *shape = diagonal_of(c, self, (axis_pair){0, 1}, fxp_number(c, "diagonal"));
    return fxp_contiguous(fxp_result_like(c, self->dtype, shape));
}

const fxp_rule fxp_slicing_rules[] = {
    {"slice", slice},           {"select", select_index}, {"narrow", narrow}, {"diagonal", diagonal},
    {"diag_embed", diag_embed}, {"diagflat", diagflat},   {"diag", diag},     {0},
};
