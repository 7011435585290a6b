/* Reading and writing at one tensor of indices. These operators take a 0-d tensor as one of shape [1]. */
#include <string.h>

#include "verify/rules/indexing.h"
#include "verify/rules/reduction.h"

static const char axis_size[] = "the size of the indexed axis";

/* The row's words list the reductions that the operator knows. */
static void require_known_reduction(fxp_call *c) {
    const char *reduction = fxp_string(c, "reduce", NULL);
    if (reduction && (strchr(reduction, ' ') || !fxp_has_word(c, reduction)))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "reduce must be one of: %s", c->op->words);
}

/* Each axis of `index` but `free_axis` is at most as long as that of `tensor`. An empty index fits anything.
 */
static void require_covers(fxp_call *c, const fxp_type *tensor, const fxp_type *index, int free_axis) {
    const fxp_expr *empty = fxp_is_empty(c, index);
    if (empty == c->sym->yes) return;
    if (tensor->rank != index->rank && (tensor->rank > 1 || index->rank > 1))
        fxp_fail(c, FXP_SHAPE_MISMATCH, "the indices (%s) must have the rank of %s", FXP_SHOW_TYPE(c, index),
                 FXP_SHOW_TYPE(c, tensor));
    for (int axis = 0; axis < (index->rank ? index->rank : 1); axis++) {
        if (axis == free_axis) continue;
        const fxp_expr *fits =
            fxp_le(c->sym, fxp_length_along(c, index, axis), fxp_length_along(c, tensor, axis));
        FXP_REQUIRE(c, fxp_unless(c, empty, fits), "on axis %d the indices (%s) must be no longer than %s",
                    axis, FXP_SHOW_TYPE(c, index), FXP_SHOW_TYPE(c, tensor));
    }
}

static void require_elementwise_index(fxp_call *c, const fxp_type *self, const fxp_type *index) {
    const int axis = fxp_axis(c, "dim", self->rank);
    if (fxp_is_empty(c, index) == c->sym->yes) return;
    fxp_require_index_dtype(c, index, true);
    require_covers(c, self, index, axis);
    fxp_require_indices(c, index, fxp_length_along(c, self, axis), false, NULL, axis_size);
}

static const fxp_type *gather(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *index = fxp_tensor(c, "index");
    require_elementwise_index(c, self, index);
    return fxp_contiguous(fxp_result_like(c, self->dtype, index));
}

static const fxp_type *scatter(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *index = fxp_tensor(c, "index");
    const fxp_type *source = fxp_optional_tensor(c, "src");
    require_known_reduction(c);
    require_elementwise_index(c, self, index);
    if (source) {
        fxp_require_same_dtype(c, self, source);
        require_covers(c, source, index, -1);
    }
    return fxp_dense_as(fxp_fresh_like(c, self), self);
}

static const fxp_type *take_along_dim(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *index = fxp_tensor(c, "indices");
    if (!fxp_argument(c, "dim")) {
        /* This is a gather, which takes more dtypes. */
        if (fxp_is_empty(c, index) != c->sym->yes) fxp_require_index_dtype(c, index, true);
        fxp_require_indices(c, index, fxp_numel(c->sym, self), false, NULL, "the number of elements");
        return fxp_contiguous(FXP_SHAPED(c, self->dtype, fxp_numel(c->sym, index)));
    }
    fxp_require_index_dtype(c, index, false);
    const int axis = fxp_existing_axis(c, self);
    fxp_require_rank(c, index, self->rank, self->rank, "the tensor of indices");
    fxp_type *result = fxp_result_like(c, self->dtype, index);
    for (int each = 0; each < self->rank; each++)
        if (each != axis) result->sizes[each] = fxp_broadcast_size(c, self->sizes[each], index->sizes[each]);
    /* Recent releases wrap any index around, so only an empty axis is sure to fail. */
    fxp_require_indices(c, result, self->sizes[axis], true, NULL, axis_size);
    return fxp_contiguous(result);
}

static const fxp_type *flat_index(fxp_call *c, const fxp_type *self) {
    const fxp_type *index = fxp_tensor(c, "index");
    fxp_require_index_dtype(c, index, false);
    fxp_require_indices(c, index, fxp_numel(c->sym, self), true, NULL, "the number of elements");
    return index;
}

static const fxp_type *take(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    return fxp_contiguous(fxp_result_like(c, self->dtype, flat_index(c, self)));
}

static const fxp_type *put(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *source = fxp_tensor(c, "source");
    fxp_require_same_dtype(c, self, source);
    fxp_require_equal(c, fxp_numel(c->sym, flat_index(c, self)), fxp_numel(c->sym, source),
                      "the numbers of indices and of values");
    return fxp_dense_as(fxp_fresh_like(c, self), self);
}

/* The slices of `self` that a vector of indices names. */
static fxp_type *indexed_slices(fxp_call *c, const fxp_type *self, bool takes_i32, bool wraps) {
    const fxp_type *index = fxp_tensor(c, "index");
    const int axis = fxp_axis(c, "dim", self->rank);
    fxp_require_index_dtype(c, index, takes_i32);
    fxp_require_rank(c, index, 0, 1, "the tensor of indices");
    fxp_type *slices = fxp_fresh_like(c, self);
    if (self->rank) slices->sizes[axis] = fxp_length_along(c, index, 0);
    const bool always_checks = fxp_has_word(c, "always_checks") || fxp_argument(c, "reduce");
    const fxp_expr *unused = always_checks ? NULL : fxp_is_empty(c, slices);
    fxp_require_indices(c, index, fxp_length_along(c, self, axis), wraps, unused, axis_size);
    return slices;
}

static void require_one_index_for_scalar(fxp_call *c, const fxp_type *tensor) {
    const fxp_expr *count = fxp_numel(c->sym, fxp_tensor(c, "index"));
    if (tensor->rank == 0)
        FXP_REQUIRE(c, fxp_eq(c->sym, count, c->sym->one), "a 0-d tensor takes one index, and there are %s",
                    FXP_SHOW(c, count));
}

static const fxp_type *index_select(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_type *result = indexed_slices(c, self, true, false);
    require_one_index_for_scalar(c, self);

    return fxp_contiguous(result);
}

/* index_add and index_reduce */
static const fxp_type *index_accumulate(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *source = fxp_tensor(c, "source");
    require_known_reduction(c);
    fxp_require_same_dtype(c, self, source);
    fxp_require_same_shape(c, source, indexed_slices(c, self, true, false));
    require_one_index_for_scalar(c, source);
    return fxp_dense_as(fxp_fresh_like(c, self), self);
}

static const fxp_type *index_copy(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *source = fxp_tensor(c, "source");
    fxp_require_same_dtype(c, self, source);
    const fxp_type *slices = indexed_slices(c, fxp_with_rank_at_least(c, self, 1), false, false);
    fxp_require_same_shape(c, fxp_with_rank_at_least(c, source, 1), slices);
    return fxp_dense_as(fxp_fresh_like(c, self), self);
}

static const fxp_type *index_fill(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *value = fxp_tensor(c, "value");
    fxp_require_rank(c, value, 0, 0, "the value");
    if (fxp_category_of(value->dtype) == FXP_CATEGORY_COMPLEX &&
        fxp_category_of(self->dtype) != FXP_CATEGORY_COMPLEX)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "a complex value cannot fill %s", FXP_SHOW_TYPE(c, self));
    indexed_slices(c, self, false, true);
    return fxp_dense_as(fxp_fresh_like(c, self), self);
}

/* The last axis of the lengths, or of the offsets, cuts the same axis of the data into segments. */
static const fxp_type *segment_reduce(fxp_call *c) {
    const fxp_type *data = fxp_tensor(c, "data"), *offsets = fxp_optional_tensor(c, "offsets");
    const fxp_type *cuts = offsets ? offsets : fxp_optional_tensor(c, "lengths");
    if (!cuts || fxp_argument(c, "indices"))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "segments are given by lengths or by offsets, and never by indices");
    require_known_reduction(c);
    fxp_require_kernel_dtype(c, data, FXP_KERNEL_FLOAT, "the data");
    fxp_require_index_dtype(c, cuts, true);
    fxp_require_rank(c, data, 1, FXP_MAX_RANK, "the data");
    const int axis = fxp_axis(c, "axis", data->rank);
    fxp_require_rank(c, cuts, axis + 1, axis + 1,
                     offsets ? "the tensor of offsets" : "the tensor of lengths");
    for (int i = 0; i < axis; i++)
        FXP_REQUIRE(c, fxp_ge(c->sym, cuts->sizes[i], data->sizes[i]),
                    "%s has no segments for some rows of %s", FXP_SHOW_TYPE(c, cuts), FXP_SHOW_TYPE(c, data));
    if (offsets)
        fxp_require_at_least(c, cuts->sizes[axis], 1, "the number of offsets");
    else if (!fxp_flag(c, "unsafe", false))
        fxp_require_at_least(c, fxp_numel(c->sym, cuts), 1, "the number of lengths");
    fxp_type *result = fxp_fresh_like(c, data);
    result->sizes[axis] = fxp_add_int(c->sym, cuts->sizes[axis], offsets ? -1 : 0);
    return fxp_contiguous(result);
}

const fxp_rule fxp_gather_rules[] = {
    {"gather", gather},
    {"scatter", scatter},
    {"take_along_dim", take_along_dim},
    {"take", take},
    {"put", put},
    {"index_select", index_select},
    {"index_accumulate", index_accumulate},
    {"index_copy", index_copy},
    {"index_fill", index_fill},
    {"segment_reduce", segment_reduce},
    {0},
};
