/* Operators that cut one axis into several results. */
#include "verify/support/view_builder.h"

static fxp_type *new_pieces(fxp_call *c, int64_t count) {
    if (count > FXP_MAX_RESULTS)
        fxp_fail(c, FXP_LIMIT, "there would be more than %d results", FXP_MAX_RESULTS);
    return fxp_new_tuple(c->ctx, (size_t)count);
}

/* `count` pieces of that length, but for the last, which takes what is left. */
static const fxp_type *equal_pieces(fxp_call *c, const fxp_type *self, int axis, const fxp_expr *length,
                                    size_t count) {
    fxp_type *pieces = new_pieces(c, (int64_t)count);
    for (size_t i = 0; i < count; i++) {
        const fxp_expr *start = fxp_mul_int(c->sym, length, (int64_t)i);
        const fxp_expr *own = i + 1 < count ? length : fxp_sub(c->sym, self->sizes[axis], start);
        pieces->items[i] = fxp_narrowed(c, self, axis, start, own, c->sym->one);
    }
    return pieces;
}

static const fxp_expr *makes_pieces(fxp_call *c, const fxp_expr *size, const fxp_expr *length, int64_t count,
                                    int64_t when_empty) {
    fxp_sym *s = c->sym;
    const fxp_expr *exactly = fxp_lt(s, fxp_mul_int(s, length, count - 1), size);
    const fxp_expr *enough = fxp_le(s, size, fxp_mul_int(s, length, count));
    if (!fxp_holds(c, enough)) exactly = fxp_and(s, exactly, enough);
    return count == when_empty ? fxp_unless(c, fxp_eq(s, size, s->zero), exactly) : exactly;
}

/* As many pieces of that length as cover the axis. An empty axis gives `when_empty` pieces. */
static const fxp_type *covering_pieces(fxp_call *c, const fxp_type *self, int axis, const fxp_expr *length,
                                       int64_t when_empty) {
    fxp_sym *s = c->sym;
    const fxp_expr *size = self->sizes[axis], *empty = fxp_eq(s, size, s->zero);
    const fxp_expr *needed = fxp_ceildiv(s, size, fxp_simplified(c, fxp_max(s, length, s->one)));
    if (fxp_holds(c, makes_pieces(c, size, length, when_empty, when_empty)))
        return equal_pieces(c, self, axis, length, (size_t)when_empty);
    const int64_t count =
        (int64_t)fxp_likely_result_count(c, fxp_choice(s, empty, fxp_int(s, when_empty), needed));
    FXP_REQUIRE(c, makes_pieces(c, size, length, count, when_empty),
                "the number of results cannot vary, so axis %d (%s) must make %lld pieces of at most %s",
                axis, FXP_SHOW(c, size), (long long)count, FXP_SHOW(c, length));
    return equal_pieces(c, self, axis, length, (size_t)count);
}

static const fxp_type *split(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_existing_axis(c, self);
    const fxp_expr *length = fxp_number(c, "split_size"), *size = self->sizes[axis];
    fxp_require_at_least(c, length, 0, "the split size");
    FXP_REQUIRE(c, fxp_unless(c, fxp_eq(s, size, s->zero), fxp_gt(s, length, s->zero)),
                "the split size (%s) must be at least 1, unless axis %d (%s) is empty", FXP_SHOW(c, length),
                axis, FXP_SHOW(c, size));
    return covering_pieces(c, self, axis, length, 1);
}

/* Rounding the length up can leave nothing for the last chunks, and then there are fewer. */
static const fxp_type *chunk(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_existing_axis(c, self);
    const int64_t chunks = fxp_integer(c, "chunks", 1);
    if (chunks < 1) fxp_fail(c, FXP_BAD_ARGUMENTS, "chunks must be at least 1");
    return covering_pieces(c, self, axis, fxp_ceildiv(c->sym, self->sizes[axis], fxp_int(c->sym, chunks)),
                           chunks);
}

static const fxp_type *split_with_sizes(fxp_call *c) {
    enum { LONGEST_START = 200 };
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_existing_axis(c, self);
    const fxp_sizes lengths = fxp_number_list(c, "split_sizes|split_size");
    fxp_type *pieces = new_pieces(c, lengths.count);
    const fxp_expr *start = c->sym->zero;
    for (int i = 0; i < lengths.count; i++) {
        fxp_require_at_least(c, lengths.items[i], 0, "a split size");
        pieces->items[i] = fxp_narrowed(c, self, axis, start, lengths.items[i], c->sym->one);
        /* It serves only the layout, which is forgotten where it grows long. */
        start = start->weight > LONGEST_START ? c->sym->invalid : fxp_add(c->sym, start, lengths.items[i]);
    }
    const fxp_expr *total = fxp_add_all(c->sym, lengths.items, NULL, (size_t)lengths.count);
    fxp_require_equal(c, total, self->sizes[axis], "the sum of the split sizes and the size of the axis");
    return pieces;
}

static const fxp_type *unbind(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const int axis = fxp_existing_axis(c, self);
    fxp_type *pieces = new_pieces(c, (int64_t)fxp_fix_result_count(c, self->sizes[axis]));
    for (size_t i = 0; i < pieces->count; i++)
        pieces->items[i] = fxp_selected(c, self, axis, fxp_int(c->sym, (int64_t)i));
    return pieces;
}

static const fxp_type *split_into_sections(fxp_call *c, const fxp_type *self, int axis, bool evenly) {
    fxp_sym *s = c->sym;
    fxp_require_at_least(c, fxp_number(c, "sections"), 1, "the number of sections");
    const int64_t count = (int64_t)fxp_fix_result_count(c, fxp_number(c, "sections"));
    const fxp_expr *size = self->sizes[axis], *sections = fxp_int(s, count);
    if (evenly) {
        fxp_require_multiple(c, size, sections, "the size of the axis");
        return equal_pieces(c, self, axis, fxp_floordiv(s, size, sections), (size_t)count);
    }
    fxp_type *pieces = new_pieces(c, count);
    const fxp_expr *shortest = fxp_floordiv(s, size, sections), *longer = fxp_mod(s, size, sections);
    for (int64_t i = 0; i < count; i++) {
        const fxp_expr *start = fxp_add(s, fxp_mul_int(s, shortest, i), fxp_min(s, fxp_int(s, i), longer));
        const fxp_expr *length = fxp_floordiv(s, fxp_add_int(s, size, count - 1 - i), sections);
        pieces->items[i] = fxp_narrowed(c, self, axis, start, length, s->one);
    }
    return pieces;
}

static const fxp_type *split_at_indices(fxp_call *c, const fxp_type *self, int axis) {
    const fxp_sizes cuts = fxp_number_list(c, "indices");
    fxp_type *pieces = new_pieces(c, (int64_t)cuts.count + 1);
    for (int i = 0; i <= cuts.count; i++)
        pieces->items[i] = fxp_sliced(c, self, axis, i ? cuts.items[i - 1] : NULL,
                                      i < cuts.count ? cuts.items[i] : NULL, c->sym->one);
    return pieces;
}

static const fxp_type *split_at_tensor(fxp_call *c, const fxp_type *self, int axis, const fxp_type *cuts) {
    if (cuts->dtype != FXP_I64)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the indices must be i64, and are %s", FXP_SHOW_TYPE(c, cuts));
    fxp_require_rank(c, cuts, 0, 1, "the tensor of indices");
    const fxp_expr *count =
        cuts->rank ? fxp_add_int(c->sym, cuts->sizes[0], 1) : fxp_data_size(c, NULL, cuts, c->sym->one, NULL);
    fxp_type *pieces = new_pieces(c, (int64_t)fxp_fix_result_count(c, count));
    for (size_t i = 0; i < pieces->count; i++) {
        fxp_type *piece = fxp_fresh_like(c, self);
        if (pieces->count > 1)
            piece->sizes[axis] = fxp_data_size(c, NULL, cuts, c->sym->zero, self->sizes[axis]);
        pieces->items[i] = piece;
    }
    return pieces;
}

static const fxp_type *tensor_split(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"),
                   *cuts = fxp_optional_tensor(c, "tensor_indices_or_sections");
    const int axis = fxp_existing_axis(c, self);
    if (cuts) return split_at_tensor(c, self, axis, cuts);
    return fxp_argument(c, "sections") ? split_into_sections(c, self, axis, false)
                                       : split_at_indices(c, self, axis);
}

/* hsplit, vsplit and dsplit */
static const fxp_type *split_fixed_axis(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, (int)fxp_word_number(c, "rank", 1), FXP_MAX_RANK, "the input");
    const int axis = self->rank == 1 ? 0 : (int)fxp_word_number(c, "axis", 0);
    return fxp_argument(c, "sections") ? split_into_sections(c, self, axis, true)
                                       : split_at_indices(c, self, axis);
}

const fxp_rule fxp_splitting_rules[] = {
    {"split", split},
    {"chunk", chunk},
    {"split_with_sizes", split_with_sizes},
    {"unbind", unbind},
    {"tensor_split", tensor_split},
    {"split_fixed_axis", split_fixed_axis},
    {0},
};
