/* Operators that join tensors, or repeat one. */
#include <string.h>

#include "verify/support/view_builder.h"

/* A list that the rule may change. */
static fxp_tensors some_tensors(fxp_call *c) {
    const fxp_tensors given = fxp_tensor_list(c, "tensors|sequences");
    if (!given.count) fxp_fail(c, FXP_BAD_ARGUMENTS, "the list of tensors must not be empty");
    fxp_tensors tensors = {FXP_NEW_ARRAY(c->ctx, const fxp_type *, (size_t)given.count), given.count};
    for (int i = 0; i < given.count; i++) tensors.items[i] = given.items[i];
    return tensors;
}

/* Only a tensor that surely has elements is sure to bring its extremes. */
static void join_bounds(fxp_call *c, fxp_type *result, fxp_tensors parts) {
    const fxp_expr *least = parts.items[0]->least, *greatest = parts.items[0]->greatest;
    for (int i = 0; i < parts.count; i++) {
        const fxp_type *part = parts.items[i];
        if (!part->least || fxp_is_empty(c, part) != c->sym->no) return;
        least = fxp_simplified(c, fxp_min(c->sym, least, part->least));
        greatest = fxp_simplified(c, fxp_max(c->sym, greatest, part->greatest));
    }
    fxp_set_bounds(result, least, greatest);
}

/* PyTorch leaves out a tensor of shape [0], whatever the rank of the others. */
static bool is_left_out(const fxp_type *part) {
    return part->rank == 1 && fxp_is_int_value(part->sizes[0], 0);
}

static const fxp_type *concatenated(fxp_call *c, fxp_tensors parts, int64_t dim) {
    const fxp_type *model = parts.items[0];
    bool any_contiguous = false;
    for (int i = 0; i < parts.count; i++) {
        fxp_require_rank(c, parts.items[i], 1, FXP_MAX_RANK, "each tensor");
        if (model->rank == 1 && !is_left_out(parts.items[i])) model = parts.items[i];
        any_contiguous |= parts.items[i]->contiguous;
    }
    fxp_type *result = fxp_result_like(c, fxp_result_dtype(c, parts.items, parts.count), model);
    if (is_left_out(model)) return fxp_contiguous(result);
    const int axis = fxp_wrap_axis(c, dim, model->rank);
    const fxp_expr **lengths = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)parts.count);
    size_t joined = 0;
    for (int i = 0; i < parts.count; i++) {
        const fxp_type *part = parts.items[i];
        if (part->rank != model->rank) {
            if (part->rank == 1 && fxp_holds(c, fxp_is_empty(c, part))) continue;
            fxp_fail(c, FXP_SHAPE_MISMATCH, "%s and %s must have the same rank", FXP_SHOW_TYPE(c, model),
                     FXP_SHOW_TYPE(c, part));
        }
        lengths[joined++] = part->sizes[axis];
        for (int each = 0; each < model->rank; each++)
            if (each != axis)
                result->sizes[each] = fxp_require_equal(c, result->sizes[each], part->sizes[each],
                                                        "the sizes of the axes that are not joined");
    }
    result->sizes[axis] = fxp_add_all(c->sym, lengths, NULL, joined);
    join_bounds(c, result, parts);
    /* The result is channels-last only if every part is. */
    return any_contiguous || result->rank < 4 || result->rank > 5 ? fxp_contiguous(result) : result;
}

static const fxp_type *cat(fxp_call *c) { return concatenated(c, some_tensors(c), fxp_integer(c, "dim", 0)); }

static const fxp_type *stack(fxp_call *c) {
    const fxp_tensors parts = some_tensors(c);
    const fxp_type *first = parts.items[0];
    const int axis = fxp_axis(c, "dim", first->rank + 1);
    for (int i = 0; i < parts.count; i++) {
        fxp_require_same_shape(c, first, parts.items[i]);
        parts.items[i] = fxp_unsqueezed(c, parts.items[i], axis);
    }
    return concatenated(c, parts, axis);
}

/* hstack, vstack, dstack and column_stack */
static const fxp_type *stack_fixed_axis(fxp_call *c) {
    const fxp_tensors parts = some_tensors(c);
    for (int i = 0; i < parts.count; i++) {
        parts.items[i] = fxp_with_rank_at_least(c, parts.items[i], (int)fxp_word_number(c, "rank", 1));
        if (parts.items[i]->rank == 1 && fxp_has_word(c, "columns"))
            parts.items[i] = fxp_unsqueezed(c, parts.items[i], 1);
    }
    return concatenated(c, parts, parts.items[0]->rank == 1 ? 0 : fxp_word_number(c, "axis", 0));
}

static const fxp_type *chunk_cat(fxp_call *c) {
    const fxp_tensors parts = some_tensors(c);
    const fxp_type *first = parts.items[0];
    const int axis = fxp_existing_axis(c, first);
    const fxp_expr *chunks = fxp_number(c, "num_chunks");
    fxp_require_at_least(c, chunks, 1, "the number of chunks");
    for (int i = 0; i < parts.count; i++) {
        const fxp_type *part = parts.items[i];
        const bool from_back = fxp_integer(c, "dim", 0) < 0;
        fxp_require_rank(c, part, from_back ? first->rank : axis + 1, from_back ? first->rank : FXP_MAX_RANK,
                         "each tensor");
        fxp_require_same_dtype(c, first, part);
        for (int each = 0; each < part->rank; each++)
            fxp_require_at_least(c, part->sizes[each], 1, "each size");
        fxp_type *rows = fxp_result(c, part->dtype, axis + 2);
        for (int each = 0; each < axis; each++) rows->sizes[each] = part->sizes[each];
        rows->sizes[axis] = chunks;
        rows->sizes[axis + 1] = fxp_mul(c->sym, fxp_ceildiv(c->sym, part->sizes[axis], chunks),
                                        fxp_size_product(c, part, axis + 1, part->rank));
        parts.items[i] = rows;
    }
    return concatenated(c, parts, axis + 1);
}

static const fxp_type *pad_sequence(fxp_call *c) {
    const fxp_tensors parts = some_tensors(c);
    const fxp_type *first = parts.items[0];
    const char *side = fxp_string(c, "padding_side", "right");
    if (strcmp(side, "left") != 0 && strcmp(side, "right") != 0)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "padding_side must be left or right");
    const fxp_expr *longest = c->sym->zero;
    for (int i = 0; i < parts.count; i++) {
        fxp_require_rank(c, parts.items[i], 1, FXP_MAX_RANK, "each sequence");
        fxp_type *slot = fxp_fresh_like(c, first);
        slot->sizes[0] = parts.items[i]->sizes[0];
        fxp_require_expandable(c, parts.items[i], slot);
        longest = fxp_simplified(c, fxp_max(c->sym, longest, slot->sizes[0]));
    }
    const int batch_axis = fxp_flag(c, "batch_first", false) ? 0 : 1;
    fxp_type *result = fxp_result_like(c, first->dtype, fxp_unsqueezed(c, first, 0));
    result->sizes[batch_axis] = fxp_int(c->sym, parts.count);
    result->sizes[1 - batch_axis] = longest;
    return fxp_contiguous(result);
}

static const fxp_type *block_diag(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_tensors blocks = fxp_tensor_list(c, "tensors");
    if (!blocks.count) return FXP_SHAPED(c, FXP_F32, s->one, s->zero);
    const fxp_expr *rows = s->zero, *columns = s->zero;
    for (int i = 0; i < blocks.count; i++) {
        fxp_require_rank(c, blocks.items[i], 0, 2, "each block");
        const fxp_type *block = fxp_with_rank_at_least(c, blocks.items[i], 2);

        rows = fxp_add(s, rows, block->sizes[0]);
        columns = fxp_add(s, columns, block->sizes[1]);
    }
    return fxp_contiguous(FXP_SHAPED(c, fxp_result_dtype(c, blocks.items, blocks.count), rows, columns));
}

/* One axis for each vector. */
static fxp_type *grid_of(fxp_call *c, fxp_tensors vectors, int least_rank) {
    fxp_type *grid = fxp_result(c, vectors.items[0]->dtype, vectors.count);
    for (int i = 0; i < vectors.count; i++) {
        fxp_require_rank(c, vectors.items[i], least_rank, 1, "each tensor");
        fxp_require_same_dtype(c, vectors.items[0], vectors.items[i]);
        grid->sizes[i] = fxp_numel(c->sym, vectors.items[i]);
    }
    return grid;
}

static const fxp_type *meshgrid(fxp_call *c) {
    const fxp_tensors vectors = some_tensors(c);
    const char *indexing = fxp_string(c, "indexing", "ij");
    if (strcmp(indexing, "ij") != 0 && strcmp(indexing, "xy") != 0)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "indexing must be ij or xy");
    fxp_type *grid = grid_of(c, vectors, 0);
    const bool swaps = indexing[0] == 'x' && vectors.count > 1;
    if (swaps) {
        grid->sizes[0] = grid->sizes[1];
        grid->sizes[1] = fxp_numel(c->sym, vectors.items[0]);
    }
    fxp_type *results = fxp_new_tuple(c->ctx, (size_t)vectors.count);
    for (int i = 0; i < vectors.count; i++) {
        const fxp_type *line = fxp_with_rank_at_least(c, vectors.items[i], 1);
        const int axis = swaps && i < 2 ? 1 - i : i;
        while (line->rank < grid->rank - axis) line = fxp_unsqueezed(c, line, line->rank);
        results->items[i] = fxp_expanded(c, line, grid);
    }
    return results;
}

static const fxp_type *cartesian_prod(fxp_call *c) {
    const fxp_tensors vectors = some_tensors(c);
    const fxp_type *grid = grid_of(c, vectors, 1);
    if (vectors.count == 1) return fxp_alias_of(c, vectors.items[0]);
    return fxp_contiguous(
        FXP_SHAPED(c, grid->dtype, fxp_numel(c->sym, grid), fxp_int(c->sym, vectors.count)));
}

static const fxp_type *combinations(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 1, 1, "the input");
    const int64_t length = fxp_integer(c, "r", 2),
                  direction = fxp_flag(c, "with_replacement", false) ? 1 : -1;
    if (length < 0 || length > FXP_MAX_RANK)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "r must be from 0 to %d", FXP_MAX_RANK);
    if (length == 0) return FXP_SHAPED(c, self->dtype, s->zero);
    const fxp_expr *orderings = s->one, *factorial = s->one;
    for (int64_t i = 0; i < length; i++) {
        orderings = fxp_mul(s, orderings, fxp_add_int(s, self->sizes[0], direction * i));
        factorial = fxp_mul_int(s, factorial, i + 1);
    }
    return fxp_contiguous(
        FXP_SHAPED(c, self->dtype, fxp_floordiv(s, orderings, factorial), fxp_int(s, length)));
}

/* The products of two lists of sizes that are aligned at their ends. */
static fxp_type *multiplied(fxp_call *c, fxp_dtype dtype, const fxp_type *a, const fxp_type *b) {
    const fxp_type *longer = a->rank >= b->rank ? a : b, *shorter = a->rank >= b->rank ? b : a;
    fxp_type *result = fxp_result_like(c, dtype, longer);
    const fxp_expr **tail = result->sizes + (longer->rank - shorter->rank);
    for (int axis = 0; axis < shorter->rank; axis++)
        tail[axis] = fxp_mul(c->sym, tail[axis], shorter->sizes[axis]);
    return result;
}

static const fxp_type *kron(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *other = fxp_tensor(c, "other");
    const fxp_type *vectors[] = {fxp_with_rank_at_least(c, self, 1), fxp_with_rank_at_least(c, other, 1)};
    return multiplied(c, fxp_result_dtype(c, vectors, 2), self, other);
}

static const fxp_type *repeat(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *repeats = fxp_sized_by(c, self->dtype, "repeats|dims");
    if (repeats->rank < self->rank && !fxp_has_word(c, "tile"))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %d repeats for the %d axes of %s", repeats->rank,
                 self->rank, FXP_SHOW_TYPE(c, self));
    return fxp_contiguous(fxp_keep_bounds(multiplied(c, self->dtype, self, repeats), self));
}

const fxp_rule fxp_joining_rules[] = {
    {"cat", cat},
    {"stack", stack},
    {"stack_fixed_axis", stack_fixed_axis},
    {"chunk_cat", chunk_cat},
    {"pad_sequence", pad_sequence},
    {"block_diag", block_diag},
    {"meshgrid", meshgrid},
    {"cartesian_prod", cartesian_prod},
    {"combinations", combinations},
    {"kron", kron},
    {"repeat", repeat},
    {0},
};
