/* Factory functions. */
#include "verify/rules/creation.h"

#include <math.h>
#include <string.h>

#include "verify/support/layout.h"
#include "verify/support/value_bounds.h"

static fxp_dtype chosen_dtype(fxp_call *c, fxp_dtype otherwise) {
    fxp_dtype dtype = fxp_requested_dtype(c, otherwise);
    fxp_require_kernel(c, dtype);
    return dtype;
}

static fxp_type *new_tensor(fxp_call *c, fxp_dtype dtype, const fxp_expr *const *sizes, int rank) {
    for (int i = 0; i < rank; i++) fxp_require_at_least(c, sizes[i], 0, "each size");
    return fxp_contiguous(fxp_result_of_sizes(c, dtype, sizes, rank));
}

static fxp_type *new_vector(fxp_call *c, fxp_dtype dtype, const fxp_expr *length) {
    return new_tensor(c, dtype, &length, 1);
}

fxp_type *fxp_create(fxp_call *c, fxp_dtype otherwise) {
    const fxp_type *self = fxp_optional_tensor(c, "self");
    fxp_dtype dtype = chosen_dtype(c, self ? self->dtype : otherwise);
    const char *format = fxp_string(c, "memory_format", NULL);
    if (self && !fxp_argument(c, "size"))
        return fxp_layout_in_format(c, fxp_result_like(c, dtype, self), self, format);
    if (format && strcmp(format, "preserve_format") == 0)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "a new tensor has no memory format to preserve");
    fxp_sizes sizes = fxp_number_list(c, "size");
    return fxp_layout_in_format(c, new_tensor(c, dtype, sizes.items, sizes.count), NULL, format);
}

static const fxp_type *create(fxp_call *c) { return fxp_create(c, FXP_F32); }

static const fxp_type *create_full(fxp_call *c) {
    const fxp_arg *value = fxp_argument(c, "fill_value");
    fxp_type *result = fxp_create(c, value ? fxp_number_dtype(c, value) : FXP_F32);
    fxp_require_fill_value(c, "fill_value|s", result);
    if (fxp_category_of(result->dtype) != FXP_CATEGORY_INT) return result;
    const fxp_arg *given = fxp_argument(c, "fill_value|s");
    if (!given) return fxp_constant_bounds(result, fxp_int(c->sym, fxp_word_number(c, "fills", 0)));
    return fxp_number_dtype(c, given) == FXP_I64 ? fxp_constant_bounds(result, fxp_number(c, "fill_value|s"))
                                                 : result;
}

static const fxp_type *create_strided(fxp_call *c) {
    fxp_type *result = fxp_create(c, FXP_F32);
    fxp_sizes strides = fxp_number_list(c, "stride");
    if (strides.count != result->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "there are %d strides for %d sizes", strides.count, result->rank);
    for (int i = 0; i < strides.count; i++) fxp_require_at_least(c, strides.items[i], 0, "each stride");
    return fxp_set_strides(c, result, strides.items, NULL);
}

static const fxp_type *create_permuted(fxp_call *c) {
    return fxp_layout_in_order(c, fxp_create(c, FXP_F32), "physical_layout");
}

typedef struct progression {
    const fxp_expr *start, *end, *step;
    bool whole;
} progression;

static const fxp_expr *finite_number(fxp_call *c, const char *name, const fxp_expr *otherwise) {
    const fxp_expr *value = fxp_optional_number(c, name);
    if (value && value->kind == FXP_EXPR_FLOAT && !isfinite(value->real))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "%s must be finite", name);
    return value ? value : otherwise;
}

static progression truncated(fxp_sym *s, progression p) {
    return (progression){fxp_to_int(s, FXP_EXPR_TRUNC, p.start), fxp_to_int(s, FXP_EXPR_TRUNC, p.end),
                         fxp_to_int(s, FXP_EXPR_TRUNC, p.step), true};
}

static progression read_progression(fxp_call *c) {
    fxp_sym *s = c->sym;
    progression p = {finite_number(c, "start", s->zero), finite_number(c, "end", s->zero),
                     finite_number(c, "step", s->one), false};
    p.whole =
        p.start->sort != FXP_SORT_FLOAT && p.end->sort != FXP_SORT_FLOAT && p.step->sort != FXP_SORT_FLOAT;
    fxp_require_argument(c, fxp_ne(s, p.step, s->zero), "the step cannot be 0");
    if (fxp_decide(c, fxp_gt(s, p.step, s->zero), "the sign of the step"))
        FXP_REQUIRE(c, fxp_le(s, p.start, p.end), "a rising range cannot start at %s and end at %s",
                    FXP_SHOW(c, p.start), FXP_SHOW(c, p.end));
    else
        FXP_REQUIRE(c, fxp_ge(s, p.start, p.end), "a falling range cannot start at %s and end at %s",
                    FXP_SHOW(c, p.start), FXP_SHOW(c, p.end));
    return p;
}

/* The direction is already required, so the length needs no guard of its own. */
static fxp_type *range_of_length(fxp_call *c, fxp_dtype otherwise, const fxp_expr *length) {
    return fxp_contiguous(FXP_SHAPED(c, chosen_dtype(c, otherwise), length));
}

static const fxp_expr *half_open_length(fxp_sym *s, progression p) {
    const fxp_expr *span = fxp_sub(s, p.end, p.start);
    return p.whole ? fxp_ceildiv(s, span, p.step)
                   : fxp_to_int(s, FXP_EXPR_CEIL, fxp_truediv(s, span, p.step));
}

/* For an i64 result, PyTorch up to 2.13 first truncates numbers with fractions, and 2.14 does not. */
static bool drops_fractions(fxp_call *c, progression p) {
    if (p.whole || fxp_requested_dtype(c, FXP_F32) != FXP_I64) return false;
    p = truncated(c->sym, p);
    return p.step != c->sym->zero &&
           fxp_has_old_meaning(c, FXP_KERNEL_ARANGE, FXP_SHAPED(c, FXP_I64, half_open_length(c->sym, p)));
}

static const fxp_type *half_open_range(fxp_call *c) {
    progression p = read_progression(c);
    if (drops_fractions(c, p)) p = truncated(c->sym, p);
    fxp_type *result = range_of_length(c, p.whole ? FXP_I64 : FXP_F32, half_open_length(c->sym, p));
    return p.whole ? fxp_arange_bounds(c, result, p.start, p.step) : result;
}

static const fxp_type *closed_range(fxp_call *c) {
    fxp_sym *s = c->sym;
    progression p = read_progression(c);
    if (fxp_is_exact(fxp_requested_dtype(c, FXP_F32))) p = truncated(s, p);
    fxp_require_argument(c, fxp_ne(s, p.step, s->zero), "the step of integers cannot be less than 1");
    const fxp_expr *span = fxp_sub(s, p.end, p.start);
    const fxp_expr *steps =
        p.whole ? fxp_floordiv(s, span, p.step) : fxp_to_int(s, FXP_EXPR_FLOOR, fxp_truediv(s, span, p.step));
    return range_of_length(c, FXP_F32, fxp_add_int(s, steps, 1));
}

static const fxp_type *range_over_axis(fxp_call *c) {
    const fxp_type *like = fxp_tensor(c, "like");
    fxp_require_rank(c, like, 1, FXP_MAX_RANK, "the input");
    return new_vector(c, FXP_I64, like->sizes[fxp_axis(c, "dim", like->rank)]);
}

static const fxp_type *shape_as_tensor(fxp_call *c) {
    fxp_type *result = new_vector(c, FXP_I64, fxp_int(c->sym, fxp_tensor(c, "self")->rank));
    result->device = fxp_name(c->ctx, "cpu");
    return result;
}

static bool is_complex_end(fxp_call *c, const char *name) {
    fxp_dtype dtype = fxp_number_dtype(c, fxp_argument(c, name));
    if (!dtype) {
        fxp_require_rank(c, fxp_tensor(c, name), 0, 0, name);
        dtype = fxp_tensor(c, name)->dtype;
    }
    return fxp_category_of(dtype) == FXP_CATEGORY_COMPLEX;
}

static const fxp_type *evenly_spaced(fxp_call *c) {
    bool complex_start = is_complex_end(c, "start");
    bool complex_ends = is_complex_end(c, "end") || complex_start;
    fxp_dtype dtype = fxp_requested_dtype(c, complex_ends ? FXP_C64 : FXP_F32);
    if (complex_ends && fxp_category_of(dtype) != FXP_CATEGORY_COMPLEX)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "complex ends cannot give %s", fxp_dtype_text(dtype));
    const fxp_expr *steps = fxp_number(c, "steps");
    if (!fxp_holds(c, fxp_le(c->sym, steps, c->sym->one))) fxp_require_kernel(c, dtype);
    return new_vector(c, dtype, steps);
}

static const fxp_type *identity_matrix(fxp_call *c) {
    const fxp_expr *sizes[] = {fxp_number(c, "n"), fxp_number(c, "m|n")};
    return new_tensor(c, chosen_dtype(c, FXP_F32), sizes, 2);
}

static const fxp_type *window(fxp_call *c) {
    return new_vector(c, chosen_dtype(c, FXP_F32), fxp_number(c, "window_length"));
}

static const fxp_type *permutation(fxp_call *c) {
    const fxp_expr *count = fxp_number(c, "n");
    return fxp_set_bounds(new_vector(c, chosen_dtype(c, FXP_I64), count), c->sym->zero,
                          fxp_add_int(c->sym, count, -1));
}

/* How many cells of a quarter plane lie on or under the diagonal `offset`, within its first `rows` rows. */
static const fxp_expr *cells_under(fxp_sym *s, const fxp_expr *rows, const fxp_expr *offset) {
    const fxp_expr *last = fxp_max(s, fxp_add(s, rows, offset), s->zero);
    const fxp_expr *before = fxp_max(s, offset, s->zero);
    const fxp_expr *twice =
        fxp_sub(s, fxp_mul(s, last, fxp_add_int(s, last, 1)), fxp_mul(s, before, fxp_add_int(s, before, 1)));
    return fxp_floordiv(s, twice, fxp_int(s, 2));
}

static const fxp_type *triangle_indices(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_expr *rows = fxp_number(c, "row");
    const fxp_expr *columns = fxp_number(c, "col");
    fxp_require_at_least(c, rows, 0, "the number of rows");
    fxp_require_at_least(c, columns, 0, "the number of columns");
    bool upper = fxp_has_word(c, "upper");
    const fxp_expr *offset = fxp_add_int(s, fxp_number(c, "offset"), upper ? -1 : 0);
    const fxp_expr *lower =
        fxp_sub(s, cells_under(s, rows, offset), cells_under(s, rows, fxp_sub(s, offset, columns)));
    const fxp_expr *cells = upper ? fxp_sub(s, fxp_mul(s, rows, columns), lower) : lower;
    const fxp_type *result = FXP_SHAPED(c, fxp_requested_dtype(c, FXP_I64), fxp_int(s, 2), cells);
    fxp_require_kernel_dtype(c, result, 1U << FXP_I32 | FXP_KERNEL_LONG, "the result");
    return result;
}

const fxp_rule fxp_creation_rules[] = {
    {"create", create},
    {"full", create_full},
    {"empty_strided", create_strided},
    {"empty_permuted", create_permuted},
    {"arange", half_open_range},
    {"range", closed_range},
    {"dim_arange", range_over_axis},
    {"shape_as_tensor", shape_as_tensor},
    {"linspace", evenly_spaced},
    {"eye", identity_matrix},
    {"window", window},
    {"randperm", permutation},
    {"triangle_indices", triangle_indices},
    {0},
};
