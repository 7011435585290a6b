#include "verify/support/view_builder.h"

#include <string.h>

#include "verify/verifier.h"

bool fxp_is_view_copy(const fxp_call *c) { return strstr(c->op->name, "_copy.") != NULL; }

void fxp_begin_view(fxp_view_builder *view, fxp_call *c, const fxp_type *source) {
    const bool tracked = fxp_layout_is_known(source) && !fxp_is_view_copy(c);
    view->c = c;
    view->source = source;
    view->source_strides = tracked ? fxp_strides_or_contiguous(c->sym, source) : NULL;
    view->offset = source->storage_offset ? source->storage_offset : c->sym->zero;
    view->rank = 0;
}

static void add_axis(fxp_view_builder *view, const fxp_expr *size, const fxp_expr *stride) {
    if (view->rank == FXP_MAX_RANK)
        fxp_fail(view->c, FXP_LIMIT, "the result's rank is above %d", FXP_MAX_RANK);
    view->sizes[view->rank] = size;
    view->strides[view->rank++] = stride;
}

void fxp_keep_axes(fxp_view_builder *view, int first, int end) {
    for (int axis = first; axis < end; axis++)
        add_axis(view, view->source->sizes[axis], view->source_strides ? view->source_strides[axis] : NULL);
}

void fxp_add_stepping_axis(fxp_view_builder *view, const fxp_expr *size, int axis, const fxp_expr *step) {
    add_axis(view, size,
             view->source_strides ? fxp_mul(view->c->sym, view->source_strides[axis], step) : NULL);
}

void fxp_add_repeating_axis(fxp_view_builder *view, const fxp_expr *size) {
    add_axis(view, size, view->c->sym->zero);
}

void fxp_skip_along(fxp_view_builder *view, int axis, const fxp_expr *count) {
    fxp_sym *s = view->c->sym;
    if (view->source_strides && count != s->zero)
        view->offset = fxp_add(s, view->offset, fxp_mul(s, view->source_strides[axis], count));
}

fxp_type *fxp_end_view(fxp_view_builder *view) {
    fxp_call *c = view->c;
    fxp_type *result = fxp_result_of_sizes(c, view->source->dtype, view->sizes, view->rank);
    if (!view->source_strides) return fxp_is_view_copy(c) ? fxp_contiguous(result) : result;
    const fxp_expr **strides = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)view->rank);
    for (int axis = 0; axis < view->rank; axis++) strides[axis] = view->strides[axis];
    return fxp_set_strides(c, result, strides, view->offset);
}

fxp_type *fxp_alias_of(fxp_call *c, const fxp_type *source) {
    fxp_type *result = fxp_keep_values(fxp_fresh_like(c, source), source);
    return fxp_is_view_copy(c) ? fxp_contiguous(result) : fxp_same_layout(result, source);
}

fxp_type *fxp_unsqueezed(fxp_call *c, const fxp_type *source, int axis) {
    fxp_view_builder view;
    fxp_begin_view(&view, c, source);
    fxp_keep_axes(&view, 0, axis);
    if (axis < source->rank)
        fxp_add_stepping_axis(&view, c->sym->one, axis, source->sizes[axis]);
    else
        add_axis(&view, c->sym->one, c->sym->one);
    fxp_keep_axes(&view, axis, source->rank);
    return fxp_keep_values(fxp_end_view(&view), source);
}

fxp_type *fxp_with_rank_at_least(fxp_call *c, const fxp_type *source, int rank) {
    fxp_type *result = fxp_alias_of(c, source);
    while (result->rank < rank) result = fxp_unsqueezed(c, result, result->rank == 2 ? 2 : 0);
    return result;
}

fxp_type *fxp_expanded(fxp_call *c, const fxp_type *source, const fxp_type *shape) {
    fxp_sym *s = c->sym;
    fxp_view_builder view;
    fxp_begin_view(&view, c, source);
    bool repeats = false;
    for (int axis = 0; axis < shape->rank; axis++) {
        const int old = axis - (shape->rank - source->rank);
        const fxp_expr *size = shape->sizes[axis];
        if (old < 0 || (source->sizes[old] == s->one && size != s->one)) {
            fxp_add_repeating_axis(&view, size);
            repeats |= size != s->one;
            continue;
        }
        if (source->sizes[old] != size && !fxp_holds(c, fxp_eq(s, source->sizes[old], size))) {
            view.source_strides = NULL;
            repeats = true;
        }
        fxp_add_stepping_axis(&view, size, old, s->one);
    }
    return repeats ? fxp_keep_bounds(fxp_end_view(&view), source)
                   : fxp_keep_values(fxp_end_view(&view), source);
}

fxp_type *fxp_narrowed(fxp_call *c, const fxp_type *source, int axis, const fxp_expr *start,
                       const fxp_expr *length, const fxp_expr *step) {
    fxp_view_builder view;
    fxp_begin_view(&view, c, source);
    fxp_keep_axes(&view, 0, axis);
    fxp_add_stepping_axis(&view, length, axis, step);
    fxp_keep_axes(&view, axis + 1, source->rank);
    fxp_skip_along(&view, axis, start);
    return fxp_slice_bounds(c, fxp_end_view(&view), source, axis, start, step);
}

fxp_type *fxp_selected(fxp_call *c, const fxp_type *source, int axis, const fxp_expr *index) {
    fxp_view_builder view;
    fxp_begin_view(&view, c, source);
    fxp_keep_axes(&view, 0, axis);
    fxp_keep_axes(&view, axis + 1, source->rank);
    fxp_skip_along(&view, axis, index);
    return fxp_slice_bounds(c, fxp_end_view(&view), source, axis, index, c->sym->one);
}

/* Slices. PyTorch writes "no end" as the largest int64_t, and no axis is half that long. */

#define FAR (INT64_C(1) << 62)

static bool is_far_ahead(const fxp_expr *index) { return fxp_is_int(index) && index->value >= FAR; }
static bool is_far_behind(const fxp_expr *index) { return fxp_is_int(index) && index->value <= -FAR; }

static const fxp_expr *lesser(fxp_call *c, const fxp_expr *a, const fxp_expr *b) {
    return fxp_simplified(c, fxp_min(c->sym, a, b));
}

static const fxp_expr *not_below_zero(fxp_call *c, const fxp_expr *e) {
    return fxp_simplified(c, fxp_max(c->sym, e, c->sym->zero));
}

static const fxp_expr *by_sign(fxp_call *c, const fxp_expr *index, const fxp_expr *if_negative,
                               const fxp_expr *otherwise) {
    return fxp_choice(c->sym, fxp_simplified(c, fxp_lt(c->sym, index, c->sym->zero)), if_negative, otherwise);
}

/* Where the slice stops; below 0 if that is before the axis begins. */
static const fxp_expr *slice_stop(fxp_call *c, const fxp_expr *size, const fxp_expr *end) {
    if (!end || is_far_ahead(end)) return size;
    if (is_far_behind(end)) return c->sym->zero;
    return by_sign(c, end, fxp_add(c->sym, size, end), lesser(c, end, size));
}

/* The sign of an end such as size - 1 is open, and may yet make no difference to the length. */
static const fxp_expr *without_idle_choice(fxp_call *c, const fxp_expr *span, const fxp_expr *stop) {
    if (stop->kind != FXP_EXPR_CHOICE) return span;
    const fxp_expr *plain = fxp_replace(c->sym, span, stop, stop->args[2]);
    const fxp_expr *same =
        fxp_eq(c->sym, fxp_max(c->sym, plain, c->sym->zero), fxp_max(c->sym, span, c->sym->zero));
    return fxp_holds(c, same) ? plain : span;
}

fxp_type *fxp_sliced(fxp_call *c, const fxp_type *source, int axis, const fxp_expr *start,
                     const fxp_expr *end, const fxp_expr *step) {
    fxp_sym *s = c->sym;
    const fxp_expr *size = source->sizes[axis], *stop = slice_stop(c, size, end);
    if (!start || is_far_behind(start)) start = s->zero;
    if (is_far_ahead(start)) start = size;
    const fxp_expr *first = start, *span = stop;
    if (start != s->zero) {
        const fxp_expr *wrapped = fxp_add(s, size, start);
        first = by_sign(c, start, not_below_zero(c, wrapped), lesser(c, start, size));
        span = by_sign(c, start, lesser(c, fxp_sub(s, stop, wrapped), stop), fxp_sub(s, stop, start));
    }
    if (span != size) span = not_below_zero(c, without_idle_choice(c, span, stop));
    if (is_far_ahead(step)) return fxp_narrowed(c, source, axis, first, lesser(c, span, s->one), s->one);
    return fxp_narrowed(c, source, axis, first, fxp_ceildiv(s, span, step), step);
}

int fxp_existing_axis(fxp_call *c, const fxp_type *tensor) {
    fxp_require_rank(c, tensor, 1, FXP_MAX_RANK, "the input");
    return fxp_axis(c, "dim", tensor->rank);
}

fxp_type *fxp_sized_by(fxp_call *c, fxp_dtype dtype, const char *name) {
    const fxp_sizes sizes = fxp_number_list(c, name);
    for (int axis = 0; axis < sizes.count; axis++) fxp_require_at_least(c, sizes.items[axis], 0, "a size");
    return fxp_result_of_sizes(c, dtype, sizes.items, sizes.count);
}

void fxp_require_stated_size(fxp_call *c, const fxp_expr *size) {
    fxp_sym *s = c->sym;
    const fxp_expr *valid = fxp_ge(s, size, s->zero);
    if (fxp_holds(c, valid)) return;
    /* PyTorch may run where the size is -1, so a counterexample is looked for below that. */
    fxp_require_unless(c, valid, fxp_lt(s, size, fxp_int(s, -1)),
                       fxp_format(c->ctx, "a size must be at least 0, and is %s", FXP_SHOW(c, size)));
}
