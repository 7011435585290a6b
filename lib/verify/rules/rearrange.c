/* Operators that reorder, broadcast or restride axes. */
#include "verify/support/value_bounds.h"
#include "verify/support/view_builder.h"

/* Axis i of the result is axis order[i] of `self`. */
static const fxp_type *permuted(fxp_call *c, const fxp_type *self, const int *order, int rank) {
    fxp_view_builder view;
    fxp_begin_view(&view, c, self);
    for (int axis = 0; axis < rank; axis++) fxp_keep_axes(&view, order[axis], order[axis] + 1);
    return fxp_keep_bounds(fxp_end_view(&view), self);
}

static const fxp_type *swapped(fxp_call *c, const fxp_type *self, int a, int b) {
    if (self->rank < 2) return fxp_alias_of(c, self);
    int order[FXP_MAX_RANK];
    for (int axis = 0; axis < self->rank; axis++) order[axis] = axis == a ? b : axis == b ? a : axis;
    return permuted(c, self, order, self->rank);
}

/* Reads one axis or a list of distinct axes, in order, and returns how many there are. */
static int read_axes(fxp_call *c, const char *name, int rank, int axes[FXP_MAX_RANK]) {
    if (!fxp_is_sequence(fxp_argument(c, name))) {
        axes[0] = fxp_axis(c, name, rank);
        return 1;
    }
    const fxp_sizes list = fxp_number_list(c, name);
    uint64_t seen = 0;
    for (int i = 0; i < list.count; i++) {
        const int axis = fxp_wrap_axis(c, fxp_fix(c, list.items[i], "an axis"), rank);
        if (seen >> axis & 1) fxp_fail(c, FXP_BAD_ARGUMENTS, "%s names axis %d twice", name, axis);
        seen |= UINT64_C(1) << axis;
        axes[i] = axis;
    }
    return list.count;
}

static const fxp_type *permute(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    int order[FXP_MAX_RANK];
    const int count = read_axes(c, "dims", self->rank, order);
    if (count != self->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "dims must name each of the %d axes of %s, and names %d", self->rank,
                 FXP_SHOW_TYPE(c, self), count);
    return permuted(c, self, order, count);
}

static const fxp_type *transpose(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const int first = fxp_axis(c, "dim0|axis0", self->rank);
    return swapped(c, self, first, fxp_axis(c, "dim1|axis1", self->rank));
}

static const fxp_type *matrix_transpose(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const int least = fxp_has_word(c, "vectors") || self->rank == 0 ? 0 : 2;
    fxp_require_rank(c, self, least, fxp_has_word(c, "batches") ? FXP_MAX_RANK : 2, "the input");
    return swapped(c, self, self->rank - 2, self->rank - 1);
}

static const fxp_type *reverse_axes(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    int order[FXP_MAX_RANK];
    for (int axis = 0; axis < self->rank; axis++) order[axis] = self->rank - 1 - axis;
    return permuted(c, self, order, self->rank);
}

static const fxp_type *movedim(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    int sources[FXP_MAX_RANK], destinations[FXP_MAX_RANK], order[FXP_MAX_RANK];
    const int count = read_axes(c, "source", self->rank, sources);
    if (read_axes(c, "destination", self->rank, destinations) != count)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "source and destination must name as many axes as each other");
    uint64_t moved = 0, filled = 0;
    for (int i = 0; i < count; i++) {
        order[destinations[i]] = sources[i];
        moved |= UINT64_C(1) << sources[i];
        filled |= UINT64_C(1) << destinations[i];
    }
    for (int axis = 0, next = 0; axis < self->rank; axis++) {
        if (filled >> axis & 1) continue;
        while (moved >> next & 1) next++;
        order[axis] = next++;
    }
    return permuted(c, self, order, self->rank);
}

static const fxp_type *expansion_target(fxp_call *c, const fxp_type *self) {
    const fxp_sizes sizes = fxp_number_list(c, "size");
    fxp_type *shape = fxp_result_of_sizes(c, self->dtype, sizes.items, sizes.count);
    if (shape->rank < self->rank)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "%s has more axes than the %d that it is expanded to",
                 FXP_SHOW_TYPE(c, self), shape->rank);
    for (int axis = 0; axis < shape->rank; axis++) {
        const int old = axis - (shape->rank - self->rank);
        if (old >= 0 && fxp_is_int_value(shape->sizes[axis], -1))
            shape->sizes[axis] = self->sizes[old];
        else
            fxp_require_stated_size(c, shape->sizes[axis]);
    }
    return shape;
}

static const fxp_type *expand(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *shape = fxp_optional_tensor(c, "other");
    if (!shape) shape = expansion_target(c, self);
    fxp_require_expandable(c, self, shape);
    return fxp_expanded(c, self, shape);
}

static const fxp_type *broadcast_tensors(fxp_call *c) {
    const fxp_tensors tensors = fxp_tensor_list(c, "tensors");
    const fxp_type *shape = fxp_result(c, FXP_BOOL, 0);
    for (int i = 0; i < tensors.count; i++) shape = fxp_broadcast(c, tensors.items[i], shape);
    fxp_type *results = fxp_new_tuple(c->ctx, (size_t)tensors.count);
    for (int i = 0; i < tensors.count; i++) results->items[i] = fxp_expanded(c, tensors.items[i], shape);
    return results;
}

static const fxp_type *sum_to_size(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_type *result = fxp_sized_by(c, self->dtype, "size");
    fxp_require_expandable(c, result, self);
    if (fxp_category_of(self->dtype) > FXP_CATEGORY_INT || self->dtype == FXP_I64) return result;
    /* Integers widen only if something is summed. */
    const fxp_expr *sums = fxp_bool(c->sym, result->rank < self->rank || result->rank == 0);
    for (int axis = 0; axis < result->rank && result->rank == self->rank; axis++)
        sums = fxp_or(c->sym, sums, fxp_ne(c->sym, result->sizes[axis], self->sizes[axis]));
    if (fxp_decide(c, sums, "whether any axis is summed")) result->dtype = FXP_I64;
    return result;
}

static const fxp_type *unfold(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_axis(c, "dimension", self->rank);
    const fxp_expr *window = fxp_number(c, "size"), *step = fxp_number(c, "step");
    const fxp_expr *length = self->rank ? self->sizes[axis] : s->one;
    fxp_require_at_least(c, window, 0, "the window's size");
    fxp_require_at_least(c, step, 1, "the step");
    FXP_REQUIRE(c, fxp_le(s, window, length), "the window (%s) must fit in axis %d (%s)", FXP_SHOW(c, window),
                axis, FXP_SHOW(c, length));
    if (self->rank == 0) return FXP_SHAPED(c, self->dtype, window);
    fxp_view_builder view;
    fxp_begin_view(&view, c, self);
    fxp_keep_axes(&view, 0, axis);
    fxp_add_stepping_axis(&view, fxp_add_int(s, fxp_floordiv(s, fxp_sub(s, length, window), step), 1), axis,
                          step);
    fxp_keep_axes(&view, axis + 1, self->rank);
    fxp_add_stepping_axis(&view, window, axis, s->one);
    return fxp_end_view(&view);
}

/* Whether the storage of `self` holds its elements and no others. */
static bool fills_its_storage(fxp_call *c, const fxp_type *self) {
    const fxp_arg *arg = fxp_argument(c, "self");
    if (arg->kind != FXP_ARG_NODE || !self->contiguous || self->storage_offset) return false;
    const fxp_node *source = arg->node;
    if (source->kind == FXP_PLACEHOLDER) return source->input != NULL;
    /* Outside Core ATen a signature does not always show that the result is an alias. */
    return source->op && source->op->core && fxp_starts_with(source->op->name, "aten.") &&
           source->op->signature->result_count == 1 && !source->op->signature->results[0].aliased;
}

static const fxp_type *as_strided(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_type *result = fxp_sized_by(c, self->dtype, "size");
    const fxp_sizes strides = fxp_number_list(c, "stride");
    if (strides.count != result->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %d strides for %d sizes", strides.count, result->rank);
    const fxp_expr *offset = fxp_optional_number(c, "storage_offset");
    if (offset) fxp_require_at_least(c, offset, 0, "the storage offset");
    const fxp_expr *last = offset ? offset : s->zero;
    for (int axis = 0; axis < result->rank; axis++) {
        fxp_require_at_least(c, strides.items[axis], 0, "a stride");
        last = fxp_add(s, last, fxp_mul(s, fxp_add_int(s, result->sizes[axis], -1), strides.items[axis]));
    }
    if (fills_its_storage(c, self))
        FXP_REQUIRE(c, fxp_unless(c, fxp_is_empty(c, result), fxp_lt(s, last, fxp_numel(s, self))),
                    "the view reaches element %s, which must be among the %s of %s", FXP_SHOW(c, last),
                    FXP_SHOW(c, fxp_numel(s, self)), FXP_SHOW_TYPE(c, self));
    if (fxp_is_view_copy(c)) return fxp_contiguous(result);
    if (!offset && !fxp_layout_is_known(self)) return result;
    return fxp_set_strides(c, result, strides.items, offset ? offset : self->storage_offset);
}

static const fxp_type *as_strided_scatter(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_same_shape(c, fxp_tensor(c, "src"), as_strided(c));
    return fxp_fresh_like(c, self);
}

static const fxp_type *pixel_shuffle(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 3, FXP_MAX_RANK, "the input");
    const fxp_expr *factor = fxp_number(c, "upscale_factor|downscale_factor"),
                   *area = fxp_mul(s, factor, factor);
    fxp_require_at_least(c, factor, 1, "the factor");
    fxp_type *result = fxp_fresh_like(c, self);
    const bool upscales = fxp_argument(c, "upscale_factor") != NULL;
    static const char *const names[] = {"the number of channels", "the height", "the width"};
    for (int i = 0; i < 3; i++) {
        const fxp_expr **size = &result->sizes[self->rank - 3 + i], *by = i ? factor : area;
        const bool shrinks = (i == 0) == upscales;
        if (shrinks) fxp_require_multiple(c, *size, by, names[i]);
        *size = shrinks ? fxp_floordiv(s, *size, by) : fxp_mul(s, *size, by);
    }
    /* The CPU kernel of pixel_unshuffle hands an empty input back in its own shape. */
    const fxp_expr *empty = fxp_is_empty(c, self);
    if (!upscales && factor != s->one && !fxp_depends_on_data(c, empty) && !fxp_on_cuda(c) &&
        !fxp_decide(c, fxp_not(s, empty), "whether a CPU leaves the shape as it is"))
        result = fxp_traced_as(fxp_fresh_like(c, self), result);
    return fxp_dense_as(result, self);
}

static const fxp_type *channel_shuffle(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 3, FXP_MAX_RANK, "the input");
    const fxp_expr *groups = fxp_number(c, "groups");
    fxp_require_at_least(c, groups, 1, "the number of groups");
    fxp_require_multiple(c, self->sizes[1], groups, "the number of channels");
    return fxp_dense_as(fxp_fresh_like(c, self), self);
}

const fxp_rule fxp_rearrange_rules[] = {
    {"permute", permute},
    {"transpose", transpose},
    {"matrix_transpose", matrix_transpose},
    {"reverse_axes", reverse_axes},
    {"movedim", movedim},
    {"expand", expand},
    {"broadcast_tensors", broadcast_tensors},
    {"sum_to_size", sum_to_size},
    {"unfold", unfold},
    {"as_strided", as_strided},
    {"as_strided_scatter", as_strided_scatter},
    {"pixel_shuffle", pixel_shuffle},
    {"channel_shuffle", channel_shuffle},
    {0},
};
