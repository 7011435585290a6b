/* Operators whose results have sizes that depend on the values of their operands. */
#include "verify/rules/indexing.h"

static const fxp_type *nonzero(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_expr *count = fxp_optional_number(c, "size");
    if (count) fxp_require_at_least(c, count, 0, "the size");
    return FXP_SHAPED(c, FXP_I64, count ? count : fxp_count_of_nonzero(c, self), fxp_int(c->sym, self->rank));
}

static const fxp_type *nonzero_by_axis(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self|condition");
    const fxp_expr *count = fxp_count_of_nonzero(c, self);
    fxp_type *results = fxp_new_tuple(c->ctx, self->rank ? (size_t)self->rank : 1);
    for (size_t i = 0; i < results->count; i++) results->items[i] = FXP_SHAPED(c, FXP_I64, count);
    return results;
}

/* How many of `total` elements or slices are distinct. */
static const fxp_expr *distinct_count(fxp_call *c, const fxp_type *self, int axis, const fxp_expr *total) {
    fxp_sym *s = c->sym;
    if (total == s->zero) return total;
    const char *key = fxp_format(c->ctx, "%s %d", fxp_has_word(c, "consecutive") ? "runs" : "unique", axis);
    /* A single element still gives a symbol, as in PyTorch. */
    const bool several = fxp_holds(c, fxp_gt(s, total, s->one));
    return fxp_data_size(c, fxp_name(c->ctx, key), self, several ? s->one : s->zero, total);
}

/* With the word `flat_vectors`, axis 0 of a vector counts as no axis, though axis -1 does not. */
static const fxp_type *unique(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self"), *nothing = FXP_SHAPED(c, FXP_I64, s->zero);
    bool inverts = fxp_flag(c, "return_inverse", false), counts = fxp_flag(c, "return_counts", false);
    if (fxp_category_of(self->dtype) == FXP_CATEGORY_COMPLEX)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the input must not be complex, and is %s", FXP_SHOW_TYPE(c, self));
    fxp_type *values, *inverse;
    const fxp_expr *count;
    if (fxp_argument(c, "dim")) {
        const int axis = fxp_existing_axis(c, self);
        for (int each = 0; each < self->rank; each++)
            if (each != axis) fxp_require_at_least(c, self->sizes[each], 1, "each size but that of dim");
        count = distinct_count(c, self, axis, self->sizes[axis]);
        values = fxp_fresh_like(c, self);
        values->sizes[axis] = count;
        inverse = FXP_SHAPED(c, FXP_I64, self->sizes[axis]);
        /* Along an axis, the CPU kernel gives both whether or not they are asked for. */
        const bool is_flat =
            self->rank == 1 && fxp_has_word(c, "flat_vectors") && fxp_integer(c, "dim", 0) == 0;
        if (!is_flat && !(inverts && counts) && !fxp_on_cuda(c)) inverts = counts = true;
    } else {
        count = distinct_count(c, self, -1, fxp_numel(s, self));
        values = fxp_contiguous(FXP_SHAPED(c, self->dtype, count));
        inverse = fxp_result_like(c, FXP_I64, self);
    }
    const fxp_type *results[] = {values, inverts ? inverse : nothing,
                                 counts ? FXP_SHAPED(c, FXP_I64, count) : nothing};
    return fxp_results(c, results, fxp_argument(c, "return_counts") ? 3 : 2);
}

static const fxp_type *bincount(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *weights = fxp_optional_tensor(c, "weights");
    const fxp_expr *least = fxp_number(c, "minlength");
    if (fxp_category_of(self->dtype) != FXP_CATEGORY_INT)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the input must hold integers, and is %s", FXP_SHOW_TYPE(c, self));
    fxp_require_rank(c, self, 1, 1, "the input");
    fxp_require_at_least(c, least, 0, "minlength");
    if (self->sizes[0] == c->sym->zero) return fxp_contiguous(FXP_SHAPED(c, FXP_I64, least));
    if (weights) fxp_require_same_shape(c, weights, self);
    if (self->least)
        FXP_REQUIRE(c, fxp_unless(c, fxp_is_empty(c, self), fxp_ge(c->sym, self->least, c->sym->zero)),
                    "the least value (%s) must be at least 0", FXP_SHOW(c, self->least));
    const fxp_dtype dtype = !weights ? FXP_I64 : weights->dtype == FXP_F32 ? FXP_F32 : FXP_F64;
    const char *key = fxp_name(c->ctx, fxp_format(c->ctx, "bincount %s", FXP_SHOW(c, least)));
    return fxp_contiguous(FXP_SHAPED(c, dtype, fxp_data_size(c, key, self, least, NULL)));
}

/* The length of an axis once each of its `size` elements is repeated as a tensor says. */
static const fxp_expr *repeated_length(fxp_call *c, const fxp_type *repeats, const fxp_expr *size) {
    fxp_sym *s = c->sym;
    fxp_require_rank(c, repeats, 0, 1, "the tensor of repeats");
    fxp_require_expandable(c, repeats, FXP_SHAPED(c, FXP_I64, size));
    fxp_require_index_dtype(c, repeats, true);
    if (size == s->zero) return size;
    const fxp_expr *stated = fxp_optional_number(c, "output_size");
    if (!stated)
        return fxp_data_size(c, fxp_numel(s, repeats) == size ? "sum" : NULL, repeats, s->zero, NULL);
    fxp_require_at_least(c, stated, 0, "output_size");
    if (fxp_numel(s, repeats) == s->one && fxp_holds(c, fxp_gt(s, size, s->zero)))
        fxp_require_multiple(c, stated, size, "output_size");
    return fxp_choice(s, fxp_eq(s, size, s->zero), s->zero, stated);
}

static const fxp_type *repeat_interleave(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const bool flattens = !fxp_argument(c, "dim");
    const int axis = flattens ? 0 : fxp_existing_axis(c, self);
    fxp_type *result =
        flattens ? FXP_SHAPED(c, self->dtype, fxp_numel(c->sym, self)) : fxp_fresh_like(c, self);
    if (fxp_has_word(c, "by_tensor")) {
        result->sizes[axis] = repeated_length(c, fxp_tensor(c, "repeats"), result->sizes[axis]);
        return fxp_contiguous(result);
    }
    const fxp_expr *repeats = fxp_number(c, "repeats"), *stated = fxp_optional_number(c, "output_size");
    fxp_require_at_least(c, repeats, 0, "the number of repeats");
    result->sizes[axis] = fxp_mul(c->sym, result->sizes[axis], repeats);
    if (stated) fxp_require_equal(c, stated, result->sizes[axis], "output_size and the repeated size");
    return fxp_contiguous(fxp_keep_bounds(result, self));
}

static const fxp_type *repeat_indices(fxp_call *c) {
    const fxp_type *repeats = fxp_tensor(c, "repeats");
    fxp_require_rank(c, repeats, 1, 1, "the tensor of repeats");
    return fxp_contiguous(FXP_SHAPED(c, repeats->dtype, repeated_length(c, repeats, repeats->sizes[0])));
}

const fxp_rule fxp_data_sizes_rules[] = {
    {"nonzero", nonzero},
    {"nonzero_by_axis", nonzero_by_axis},
    {"unique", unique},
    {"bincount", bincount},
    {"repeat_interleave", repeat_interleave},
    {"repeat_indices", repeat_indices},
    {0},
};
