/* The same elements under another shape or dtype. */
#include "verify/support/conjugates.h"
#include "verify/support/view_builder.h"

static const fxp_type *alias(fxp_call *c) { return fxp_alias_of(c, fxp_tensor(c, "source|self")); }

/* These return `self`, or a copy in its layout if a conjugation or negation is pending. */
static const fxp_type *resolve(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    return self->contiguous ? fxp_alias_of(c, self) : fxp_fresh_like(c, self);
}

/* The element counts of two shapes, less the sizes that they share. Large products then never form, and a
 * quotient needs no factoring. */
typedef struct element_counts {
    const fxp_expr *old, *new;
    const fxp_expr *shares_a_zero;
} element_counts;

static element_counts count_elements(fxp_sym *s, const fxp_type *source, const fxp_type *result,
                                     int skipped) {
    element_counts counts = {s->one, s->one, s->no};
    uint64_t shared = 0;
    for (int axis = 0; axis < result->rank; axis++) {
        if (axis == skipped) continue;
        const fxp_expr *size = result->sizes[axis];
        int twin = 0;
        while (twin < source->rank && ((shared >> twin & 1) || source->sizes[twin] != size)) twin++;
        if (twin < source->rank)
            shared |= UINT64_C(1) << twin;
        else
            counts.new = fxp_mul(s, counts.new, size);
    }
    for (int axis = 0; axis < source->rank; axis++)
        if (!(shared >> axis & 1)) counts.old = fxp_mul(s, counts.old, source->sizes[axis]);
    for (int axis = 0; axis < source->rank && counts.old != counts.new; axis++)
        if (shared >> axis & 1)
            counts.shares_a_zero = fxp_or(s, counts.shares_a_zero, fxp_eq(s, source->sizes[axis], s->zero));
    return counts;
}

/* The axis whose size is -1, or else -1. */
static int find_open_axis(fxp_call *c, const fxp_type *result) {
    int open = -1;
    for (int axis = 0; axis < result->rank; axis++) {
        if (!fxp_is_int_value(result->sizes[axis], -1)) continue;
        if (open >= 0) fxp_fail(c, FXP_BAD_ARGUMENTS, "only one size may be -1");
        open = axis;
    }
    for (int axis = 0; axis < result->rank; axis++)
        if (open < 0)
            fxp_require_stated_size(c, result->sizes[axis]);
        else if (axis != open)
            fxp_require_at_least(c, result->sizes[axis], 1, "a size beside -1");
    return open;
}

/* A tensor of these sizes, one of which may be -1, with the elements of `source`. */
static fxp_type *with_shape(fxp_call *c, const fxp_type *source, fxp_sizes sizes) {
    fxp_sym *s = c->sym;
    fxp_type *result = fxp_result_of_sizes(c, source->dtype, sizes.items, sizes.count);
    const int open = find_open_axis(c, result);
    const element_counts counts = count_elements(s, source, result, open);
    if (open < 0) {
        FXP_REQUIRE(c, fxp_unless(c, counts.shares_a_zero, fxp_eq(s, counts.old, counts.new)),
                    "%s and %s must have as many elements as each other: %s and %s", FXP_SHOW_TYPE(c, source),
                    FXP_SHOW_TYPE(c, result), FXP_SHOW(c, fxp_numel(s, source)),
                    FXP_SHOW(c, fxp_numel(s, result)));
        return result;
    }
    FXP_REQUIRE(c, fxp_eq(s, fxp_mod(s, counts.old, counts.new), s->zero),
                "the %s elements of %s must be a multiple of %s to fill %s",
                FXP_SHOW(c, fxp_numel(s, source)), FXP_SHOW_TYPE(c, source),
                FXP_SHOW(c, fxp_neg(s, fxp_numel(s, result))), FXP_SHOW_TYPE(c, result));
    result->sizes[open] = fxp_simplified(c, fxp_floordiv(s, counts.old, counts.new));
    return result;
}

static const fxp_type *finish_reshape(fxp_call *c, fxp_type *result, const fxp_type *source) {
    fxp_keep_values(result, source);
    if (fxp_is_view_copy(c)) return fxp_contiguous(result);
    return fxp_has_word(c, "view") ? fxp_view_layout(c, result, source)
                                   : fxp_reshape_layout(c, result, source);
}

static const fxp_type *reshape(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *other = fxp_optional_tensor(c, "other");
    const fxp_sizes sizes = other ? (fxp_sizes){other->sizes, other->rank} : fxp_number_list(c, "size|shape");
    return finish_reshape(c, with_shape(c, self, sizes), self);
}

/* `self` with `middle` in place of its axes from `first` to `last`. */
static const fxp_type *splice_axes(fxp_call *c, const fxp_type *self, int first, int last,
                                   const fxp_type *middle) {
    fxp_type *result = fxp_result(c, self->dtype, self->rank - (last + 1 - first) + middle->rank);
    int next = 0;
    for (int axis = 0; axis < first; axis++) result->sizes[next++] = self->sizes[axis];
    for (int axis = 0; axis < middle->rank; axis++) result->sizes[next++] = middle->sizes[axis];
    for (int axis = last + 1; axis < self->rank; axis++) result->sizes[next++] = self->sizes[axis];
    return finish_reshape(c, result, self);
}

static const fxp_type *flatten(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const int first = fxp_axis(c, "start_dim", self->rank), last = fxp_axis(c, "end_dim", self->rank);
    if (first > last)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "start_dim (axis %d) comes after end_dim (axis %d)", first, last);
    if (self->rank == 0) return fxp_unsqueezed(c, self, 0);
    const fxp_expr *merged = fxp_size_product(c, self, first, last + 1);
    return splice_axes(c, self, first, last, &(fxp_type){.rank = 1, .sizes = &merged});
}

static const fxp_type *ravel(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_type *result = fxp_keep_values(FXP_SHAPED(c, self->dtype, fxp_numel(c->sym, self)), self);
    return self->contiguous ? fxp_view_layout(c, result, self) : fxp_contiguous(result);
}

static const fxp_type *unflatten(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_existing_axis(c, self);
    const fxp_sizes sizes = fxp_number_list(c, "sizes");
    if (!sizes.count) fxp_fail(c, FXP_BAD_ARGUMENTS, "sizes must not be empty");
    return splice_axes(c, self, axis, axis,
                       with_shape(c, FXP_SHAPED(c, self->dtype, self->sizes[axis]), sizes));
}

static bool is_squeezed(fxp_call *c, const fxp_expr *size, int axis) {
    if (fxp_is_int(size)) return size->value == 1;
    return fxp_decide(c, fxp_eq(c->sym, size, c->sym->one),
                      fxp_format(c->ctx, "whether axis %d is squeezed", axis));
}

static const fxp_type *squeeze(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const uint64_t axes = fxp_argument(c, "dim") ? fxp_axis_mask(c, "dim", self->rank) : UINT64_MAX;
    fxp_view_builder view;
    fxp_begin_view(&view, c, self);
    for (int axis = 0; axis < self->rank; axis++)
        if (!(axes >> axis & 1) || !is_squeezed(c, self->sizes[axis], axis))
            fxp_keep_axes(&view, axis, axis + 1);
    return fxp_keep_values(fxp_end_view(&view), self);
}

static const fxp_type *unsqueeze(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    return fxp_unsqueezed(c, self, fxp_axis(c, "dim", self->rank + 1));
}

static const fxp_type *atleast(fxp_call *c) {
    const int rank = (int)fxp_word_number(c, "rank", 1);
    if (fxp_argument(c, "self")) return fxp_with_rank_at_least(c, fxp_tensor(c, "self"), rank);
    const fxp_tensors tensors = fxp_tensor_list(c, "tensors");
    fxp_type *results = fxp_new_tuple(c->ctx, (size_t)tensors.count);
    for (int i = 0; i < tensors.count; i++)
        results->items[i] = fxp_with_rank_at_least(c, tensors.items[i], rank);
    return results;
}

static const fxp_type *resize(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *shape = fxp_optional_tensor(c, "the_template");
    return shape ? fxp_result_like(c, self->dtype, shape) : fxp_sized_by(c, self->dtype, "size");
}

/* Elements of another width, as `narrower` of them to each old one, or as one to each `wider` old ones. */
static fxp_type *reinterpreted(fxp_call *c, const fxp_type *self, fxp_dtype dtype, int narrower, int wider) {
    fxp_sym *s = c->sym;
    fxp_require_rank(c, self, 1, FXP_MAX_RANK, "a tensor viewed as elements of another width");
    const int last = self->rank - 1;
    const fxp_expr *ratio = fxp_int(s, wider);
    fxp_require_multiple(c, self->sizes[last], ratio, "the last size");
    fxp_type *result = fxp_result_like(c, dtype, self);
    result->sizes[last] = fxp_floordiv(s, fxp_mul_int(s, self->sizes[last], narrower), ratio);
    if (!fxp_layout_is_known(self)) return result;
    const fxp_expr *offset = self->storage_offset ? self->storage_offset : s->zero;
    const fxp_expr **old = fxp_strides_or_contiguous(s, self);
    const fxp_expr **strides = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)self->rank);
    /* An empty tensor, or an axis of size 1, may have any stride. */
    const fxp_expr *empty = fxp_is_empty(c, self);
    c->help = "copy it first, with aten.clone.default and memory_format torch.contiguous_format";
    FXP_REQUIRE(
        c,
        fxp_unless(c, fxp_or(s, empty, fxp_eq(s, self->sizes[last], s->one)), fxp_eq(s, old[last], s->one)),
        "the stride of the last axis (%s) must be 1", FXP_SHOW(c, old[last]));
    FXP_REQUIRE(c, fxp_unless(c, empty, fxp_eq(s, fxp_mod(s, offset, ratio), s->zero)),
                "the storage offset (%s) must be a multiple of %d", FXP_SHOW(c, offset), wider);
    for (int axis = 0; axis < last; axis++) {
        const fxp_expr *unused = fxp_or(s, empty, fxp_eq(s, self->sizes[axis], s->one));
        FXP_REQUIRE(c, fxp_unless(c, unused, fxp_eq(s, fxp_mod(s, old[axis], ratio), s->zero)),
                    "the stride of axis %d (%s) must be a multiple of %d", axis, FXP_SHOW(c, old[axis]),
                    wider);
        strides[axis] = fxp_floordiv(s, fxp_mul_int(s, old[axis], narrower), ratio);
    }
    c->help = NULL;
    strides[last] = s->one;
    if (fxp_is_view_copy(c)) return fxp_contiguous(result);
    return fxp_set_strides(c, result, strides, fxp_floordiv(s, fxp_mul_int(s, offset, narrower), ratio));
}

static const fxp_type *view_dtype(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_dtype dtype = fxp_dtype_argument(c, "dtype", self->dtype);
    const int old = fxp_dtype_info_of(self->dtype)->bytes, new = fxp_dtype_info_of(dtype)->bytes;
    if (!fxp_is_view_copy(c)) fxp_require_resolved(c);
    if (old != new)
        return reinterpreted(c, self, dtype, old > new ? old / new : 1, old > new ? 1 : new / old);
    fxp_type *result = fxp_result_like(c, dtype, self);
    return fxp_is_view_copy(c) ? fxp_contiguous(result) : fxp_same_layout(result, self);
}

static const fxp_type *view_as_complex(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    if (self->dtype != FXP_F16 && self->dtype != FXP_F32 && self->dtype != FXP_F64)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the input must be f16, f32 or f64, and is %s",
                 FXP_SHOW_TYPE(c, self));
    fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    const int last = self->rank - 1;
    FXP_REQUIRE(c, fxp_eq(c->sym, self->sizes[last], fxp_int(c->sym, 2)), "the last size (%s) must be 2",
                FXP_SHOW(c, self->sizes[last]));
    return fxp_selected(c, reinterpreted(c, self, fxp_complex_dtype(self->dtype), 1, 2), last, c->sym->zero);
}

static const fxp_type *as_pairs(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    if (fxp_category_of(self->dtype) != FXP_CATEGORY_COMPLEX)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the input must be complex, and is %s", FXP_SHOW_TYPE(c, self));
    return reinterpreted(c, fxp_unsqueezed(c, self, self->rank), fxp_real_dtype(self->dtype), 2, 1);
}

static const fxp_type *view_as_real(fxp_call *c) {
    if (!fxp_is_view_copy(c)) fxp_require_resolved(c);
    return as_pairs(c);
}

static const fxp_type *complex_part(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const bool imaginary = fxp_has_word(c, "imaginary");
    if (!imaginary && fxp_category_of(self->dtype) != FXP_CATEGORY_COMPLEX) return fxp_alias_of(c, self);
    return fxp_selected(c, as_pairs(c), self->rank, fxp_int(c->sym, imaginary));
}

const fxp_rule fxp_reshape_rules[] = {
    {"alias", alias},
    {"resolve", resolve},
    {"reshape", reshape},
    {"flatten", flatten},
    {"ravel", ravel},
    {"unflatten", unflatten},
    {"squeeze", squeeze},
    {"unsqueeze", unsqueeze},
    {"atleast", atleast},
    {"resize", resize},
    {"view_dtype", view_dtype},
    {"view_as_complex", view_as_complex},
    {"view_as_real", view_as_real},
    {"complex_part", complex_part},
    {0},
};
