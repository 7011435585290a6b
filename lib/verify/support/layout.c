#include "verify/support/layout.h"

#include <string.h>

#include "verify/verifier.h"

/* Strides and offsets that grow past this are forgotten, so that a chain of views costs linear time. */
enum { HEAVIEST_STRIDE = 200 };

static bool is_one(const fxp_expr *size) { return fxp_is_int_value(size, 1); }

static bool is_manageable(const fxp_expr *e) { return !fxp_is_invalid(e) && e->weight <= HEAVIEST_STRIDE; }

fxp_type *fxp_same_layout(fxp_type *result, const fxp_type *source) {
    result->contiguous = source->contiguous;
    result->strides = source->strides;
    result->storage_offset = source->storage_offset;
    return result;
}

static bool is_row_major(fxp_sym *s, const fxp_type *tensor, const fxp_expr *const *strides) {
    const fxp_expr *expected = s->one;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        if (is_one(tensor->sizes[axis])) continue;
        if (strides[axis] != expected) return false;
        expected = fxp_mul(s, expected, tensor->sizes[axis]);
    }
    return true;
}

fxp_type *fxp_set_strides(fxp_call *c, fxp_type *result, const fxp_expr **strides, const fxp_expr *offset) {
    result->contiguous = false;
    result->strides = NULL;
    result->storage_offset = NULL;
    if (offset && !is_manageable(offset)) return result;
    for (int axis = 0; axis < result->rank; axis++)
        if (!is_manageable(strides[axis])) return result;
    result->contiguous = is_row_major(c->sym, result, strides);
    result->strides = result->rank ? strides : NULL;
    result->storage_offset = offset == c->sym->zero ? NULL : offset;
    return result;
}

/* Whether the strides are those of a contiguous tensor with its axes permuted. */
static bool is_dense(fxp_sym *s, const fxp_type *tensor) {
    uint64_t placed = 0;
    int left = 0;
    for (int axis = 0; axis < tensor->rank; axis++) left += !is_one(tensor->sizes[axis]);
    for (const fxp_expr *expected = s->one; left; left--) {
        int axis = 0;
        while (axis < tensor->rank &&
               ((placed >> axis & 1) || is_one(tensor->sizes[axis]) || tensor->strides[axis] != expected))
            axis++;
        if (axis == tensor->rank) return false;
        placed |= UINT64_C(1) << axis;
        expected = fxp_mul(s, expected, tensor->sizes[axis]);
    }
    return true;
}

static fxp_type *preserve_layout(fxp_call *c, fxp_type *result, const fxp_type *source) {
    if (source->contiguous) return fxp_contiguous(result);
    if (source->strides && fxp_is_same_shape(result, source) && is_dense(c->sym, source))
        result->strides = source->strides;
    return result;
}

fxp_type *fxp_pointwise_layout(fxp_call *c, fxp_type *result) {
    const fxp_type *permuted = NULL;
    bool any_contiguous = false;
    for (uint32_t i = 0; i < c->node->arg_count; i++) {
        const fxp_arg *arg = &c->node->args[i];
        if (arg->kind != FXP_ARG_NODE) continue;
        const fxp_type *operand = fxp_type_of(c, arg);
        if (operand->kind != FXP_TYPE_TENSOR || operand->rank == 0) continue;
        if (operand->contiguous) {
            any_contiguous = true;
            continue;
        }
        if (!operand->strides || (permuted && permuted->strides != operand->strides)) return result;
        permuted = operand;
    }
    if (!permuted) return fxp_contiguous(result);
    /* Among mixed layouts the winner depends on an order of operands that differs between kernels. */
    return any_contiguous ? result : preserve_layout(c, result, permuted);
}

static int channels_last_rank(const char *format) { return !strcmp(format, "channels_last") ? 4 : 5; }

static const fxp_expr **channels_last_strides(fxp_sym *s, const fxp_type *tensor) {
    const fxp_expr **strides = FXP_NEW_ARRAY(s->ctx, const fxp_expr *, (size_t)tensor->rank);
    strides[1] = s->one;
    const fxp_expr *stride = tensor->sizes[1];
    for (int axis = tensor->rank - 1; axis >= 2; axis--) {
        strides[axis] = stride;
        stride = fxp_mul(s, stride, tensor->sizes[axis]);
    }
    strides[0] = stride;
    return strides;
}

fxp_type *fxp_layout_in_format(fxp_call *c, fxp_type *result, const fxp_type *source, const char *format) {
    if (!format || !strcmp(format, "preserve_format"))
        return source ? preserve_layout(c, result, source) : fxp_contiguous(result);
    if (!strcmp(format, "contiguous_format")) return fxp_contiguous(result);
    const int rank = channels_last_rank(format);
    if (result->rank != rank)
        fxp_fail(c, FXP_SHAPE_MISMATCH, "%s needs a tensor of rank %d, and %s has rank %d", format, rank,
                 FXP_SHOW_TYPE(c, result), result->rank);
    return fxp_set_strides(c, result, channels_last_strides(c->sym, result), NULL);
}

/* An axis of 1 takes no steps, so any stride will do for it. */
static const fxp_expr *has_strides(fxp_sym *s, const fxp_type *tensor, const fxp_expr *const *expected) {
    const fxp_expr **strides = fxp_strides_or_contiguous(s, tensor);
    const fxp_expr *all = s->yes;
    for (int axis = tensor->rank - 1; axis >= 0; axis--)
        all = fxp_and(
            s, all,
            fxp_or(s, fxp_eq(s, tensor->sizes[axis], s->one), fxp_eq(s, strides[axis], expected[axis])));
    return all;
}

const fxp_expr *fxp_is_in_format(fxp_sym *s, const fxp_type *tensor, const char *format) {
    const bool channels_last = fxp_starts_with(format, "channels_last");
    if (channels_last && tensor->rank != channels_last_rank(format)) return s->no;
    if (!fxp_layout_is_known(tensor)) return NULL;
    if (channels_last) return has_strides(s, tensor, channels_last_strides(s, tensor));
    fxp_type row_major = *tensor;
    const fxp_expr **expected = fxp_strides_or_contiguous(s, fxp_contiguous(&row_major));
    return fxp_or(s, has_strides(s, tensor, expected), fxp_eq(s, fxp_numel(s, tensor), s->zero));
}

/* A view may merge two neighbouring axes only where one step along the outer is a whole pass along the inner.
 * Anywhere else there is a seam, and the new shape must have a boundary there too. */

static bool are_equal(fxp_call *c, const fxp_expr *a, const fxp_expr *b) {
    return a == b || fxp_holds(c, fxp_eq(c->sym, a, b));
}

static const fxp_expr *axes_join(fxp_sym *s, const fxp_type *tensor, int outer, int inner) {
    return fxp_eq(s, tensor->strides[outer], fxp_mul(s, tensor->strides[inner], tensor->sizes[inner]));
}

/* Gives strides to the axes before `*next`, from the last down, until they hold `count` elements. */
static bool place_run(fxp_call *c, const fxp_type *result, const fxp_expr **strides, int *next,
                      const fxp_expr *count, const fxp_expr *stride) {
    const fxp_expr *placed = c->sym->one;
    while (!are_equal(c, placed, count)) {
        if (*next == 0) return false;
        strides[--*next] = fxp_mul(c->sym, stride, placed);
        placed = fxp_mul(c->sym, placed, result->sizes[*next]);
    }
    return true;
}

/* The strides of the view, or NULL if it is not proved to have a boundary at every seam. */
static const fxp_expr **view_strides(fxp_call *c, const fxp_type *result, const fxp_type *source) {
    fxp_sym *s = c->sym;
    const fxp_expr **strides = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)result->rank);
    const fxp_expr *count = s->one, *stride = s->one;
    int next = result->rank, inner = -1;
    for (int axis = source->rank - 1; axis >= 0; axis--) {
        if (is_one(source->sizes[axis])) continue;
        if (inner < 0 || !fxp_holds(c, axes_join(s, source, axis, inner))) {
            if (!place_run(c, result, strides, &next, count, stride)) return NULL;
            count = s->one;
            stride = source->strides[axis];
        }
        count = fxp_mul(s, count, source->sizes[axis]);
        inner = axis;
    }
    /* The outermost run takes all that is left, since the element counts agree. */
    for (; next > 0; next--) {
        strides[next - 1] = stride;
        stride = fxp_mul(s, stride, result->sizes[next - 1]);
    }
    return strides;
}

static const fxp_expr *has_boundary_after(fxp_sym *s, const fxp_type *tensor, const fxp_expr *count) {
    const fxp_expr *found = s->no, *before = s->one;
    for (int axis = 0; axis + 1 < tensor->rank; axis++) {
        before = fxp_mul(s, before, tensor->sizes[axis]);
        found = fxp_or(s, found, fxp_eq(s, before, count));
    }
    return found;
}

/* Exactly when the view is valid. Axes of size 1 do not count, so any two axes may turn out neighbours. */
static const fxp_expr *view_condition(fxp_call *c, const fxp_type *result, const fxp_type *source) {
    fxp_sym *s = c->sym;
    const fxp_expr *valid = s->yes, *count = s->one;
    for (int outer = 0; outer < source->rank; outer++) {
        count = fxp_mul(s, count, source->sizes[outer]);
        const fxp_expr *harmless = fxp_simplified(
            c, fxp_or(s, fxp_eq(s, source->sizes[outer], s->one), has_boundary_after(s, result, count)));
        for (int inner = outer + 1; inner < source->rank && harmless != s->yes; inner++) {
            const fxp_expr *skipped = fxp_simplified(c, fxp_eq(s, source->sizes[inner], s->one));
            const fxp_expr *fine = fxp_or(s, skipped, axes_join(s, source, outer, inner));
            valid = fxp_and(s, valid, fxp_or(s, harmless, fine));
            harmless = fxp_or(s, harmless, fxp_not(s, skipped));
        }
    }
    return fxp_or(s, fxp_eq(s, fxp_numel(s, source), s->zero), valid);
}

/* Sets the layout if it follows without a guard, or stays unknown whatever the sizes are. */
static bool try_view(fxp_call *c, fxp_type *result, const fxp_type *source) {
    if (source->contiguous) fxp_contiguous(result)->storage_offset = source->storage_offset;
    if (source->contiguous || !source->strides) return true;
    const fxp_expr **strides = view_strides(c, result, source);
    if (strides) fxp_set_strides(c, result, strides, source->storage_offset);
    return strides != NULL;
}

static const char *strides_text(fxp_call *c, const fxp_type *tensor) {
    fxp_buffer out = {.ctx = c->ctx};
    for (int axis = 0; axis < tensor->rank; axis++)
        fxp_putf(&out, "%s%s", axis ? ", " : "", FXP_SHOW(c, tensor->strides[axis]));
    return fxp_buffer_text(&out);
}

/* Whether the condition can hold only where a dim is 0 or 1, and no example says that one is. */
static bool fails_at_ordinary_sizes(fxp_call *c, const fxp_expr *condition) {
    const fxp_expr *fails = fxp_not(c->sym, condition);
    if (fxp_holds(c, fails)) return true;
    fxp_facts *ordinary = fxp_facts_without_edges(c->verifier, condition);
    return ordinary && fxp_proves(ordinary, fails) &&
           fxp_at_examples(c->verifier, condition, false) != c->sym->yes;
}

fxp_type *fxp_view_layout(fxp_call *c, fxp_type *result, const fxp_type *source) {
    if (try_view(c, result, source)) return result;
    const fxp_expr *valid = view_condition(c, result, source);
    if (fxp_is_invalid(valid)) return result;
    if (fails_at_ordinary_sizes(c, valid)) {
        c->help = "use aten.reshape.default, which copies where a view is impossible";
        fxp_fail(c, FXP_SHAPE_MISMATCH, "%s with strides [%s] cannot be viewed as %s",
                 FXP_SHOW_TYPE(c, source), strides_text(c, source), FXP_SHOW_TYPE(c, result));
    }
    FXP_REQUIRE(c, valid, "the strides [%s] of %s must allow a view as %s, though reshape would copy",
                strides_text(c, source), FXP_SHOW_TYPE(c, source), FXP_SHOW_TYPE(c, result));
    return result;
}

fxp_type *fxp_reshape_layout(fxp_call *c, fxp_type *result, const fxp_type *source) {
    if (try_view(c, result, source)) return result;
    const bool copies = fxp_holds(c, fxp_not(c->sym, view_condition(c, result, source)));
    return copies ? fxp_contiguous(result) : result;
}

fxp_type *fxp_layout_in_order(fxp_call *c, fxp_type *result, const char *name) {
    fxp_sizes order = fxp_number_list(c, name);
    if (order.count != result->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s names %d axes of %d", name, order.count, result->rank);
    fxp_axis_mask(c, name, result->rank);
    const fxp_expr **strides = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)result->rank);
    const fxp_expr *stride = c->sym->one;
    for (int i = order.count - 1; i >= 0; i--) {
        int64_t axis = fxp_fix(c, order.items[i], "the axis");
        if (axis < 0) fxp_fail(c, FXP_BAD_ARGUMENTS, "%s cannot count axes from the end", name);
        strides[axis] = stride;
        stride = fxp_mul(c->sym, stride, result->sizes[axis]);
    }
    return fxp_set_strides(c, result, strides, NULL);
}
