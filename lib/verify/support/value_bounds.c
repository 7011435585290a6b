#include "verify/support/value_bounds.h"

#include <string.h>

/* Bounds that grow past this are forgotten, so that a chain of arithmetic costs linear time. */
enum { HEAVIEST_BOUND = 200 };

static bool can_bound(fxp_dtype dtype, const fxp_expr *e) {
    if (!e || fxp_is_invalid(e) || e->sort != FXP_SORT_INT || e->weight > HEAVIEST_BOUND) return false;
    if (dtype == FXP_I32) return !fxp_is_int(e) || (e->value >= INT32_MIN && e->value <= INT32_MAX);
    return dtype == FXP_I64; /* narrower integers wrap around at everyday sizes */
}

fxp_type *fxp_set_bounds(fxp_type *result, const fxp_expr *least, const fxp_expr *greatest) {
    const bool known = can_bound(result->dtype, least) && can_bound(result->dtype, greatest);
    result->least = known ? least : NULL;
    result->greatest = known ? greatest : NULL;
    result->value_step = 0;
    return result;
}

static fxp_type *set_ends(fxp_call *c, fxp_type *result, const fxp_expr *a, const fxp_expr *b,
                          const fxp_expr *direction) {
    if (fxp_holds(c, fxp_ge(c->sym, direction, c->sym->zero))) return fxp_set_bounds(result, a, b);
    if (fxp_holds(c, fxp_le(c->sym, direction, c->sym->zero))) return fxp_set_bounds(result, b, a);
    return fxp_set_bounds(result, fxp_min(c->sym, a, b), fxp_max(c->sym, a, b));
}

fxp_type *fxp_arange_bounds(fxp_call *c, fxp_type *result, const fxp_expr *start, const fxp_expr *step) {
    if (!can_bound(result->dtype, start) || !can_bound(result->dtype, step)) return result;
    fxp_sym *s = c->sym;
    const fxp_expr *steps = fxp_add_int(s, fxp_simplified(c, fxp_numel(s, result)), -1);
    set_ends(c, result, start, fxp_add(s, start, fxp_mul(s, steps, step)), step);
    if (fxp_is_int(step)) result->value_step = step->value;
    return result;
}

fxp_type *fxp_keep_bounds(fxp_type *result, const fxp_type *source) {
    return fxp_set_bounds(result, source->least, source->greatest);
}

fxp_type *fxp_keep_values(fxp_type *result, const fxp_type *source) {
    fxp_keep_bounds(result, source)->value_step = source->value_step;
    return result;
}

fxp_type *fxp_slice_bounds(fxp_call *c, fxp_type *result, const fxp_type *source, int axis,
                           const fxp_expr *start, const fxp_expr *step) {
    if (!source->least) return result;
    fxp_sym *s = c->sym;
    if (fxp_numel(s, result) == fxp_numel(s, source)) return fxp_keep_values(result, source);
    if (source->least == source->greatest) return fxp_keep_bounds(result, source);
    if (!source->value_step || fxp_numel(s, source) != source->sizes[axis]) return result;
    const fxp_expr *first = source->value_step > 0 ? source->least : source->greatest;
    return fxp_arange_bounds(c, result, fxp_add(s, first, fxp_mul_int(s, start, source->value_step)),
                             fxp_mul_int(s, step, source->value_step));
}

/* An argument with bounds, where a number is a 0-d tensor; NULL if they are unknown. */
static const fxp_type *bounded_operand(fxp_call *c, const char *name) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (!arg) return NULL;
    const fxp_type *type = fxp_type_of(c, arg);
    if (type->kind == FXP_TYPE_SYM) type = fxp_constant_bounds(fxp_result(c, FXP_I64, 0), type->value);
    return type->kind == FXP_TYPE_TENSOR && type->least ? type : NULL;
}

static bool is_uniform(const fxp_type *operand) { return operand->least == operand->greatest; }

/* Whether broadcasting pairs each value of `a` with each value of `b`. Only then do the extremes meet. */
static bool are_independent(const fxp_type *a, const fxp_type *b) {
    if (is_uniform(a) || is_uniform(b)) return true;
    for (int back = 1; back <= a->rank && back <= b->rank; back++)
        if (!fxp_is_int_value(a->sizes[a->rank - back], 1) && !fxp_is_int_value(b->sizes[b->rank - back], 1))
            return false;
    return true;
}

static const fxp_type *scaled(fxp_call *c, const fxp_type *operand, const fxp_expr *factor) {
    if (factor == c->sym->one) return operand;
    fxp_type *product = fxp_result_like(c, FXP_I64, operand);
    set_ends(c, product, fxp_mul(c->sym, operand->least, factor), fxp_mul(c->sym, operand->greatest, factor),
             factor);
    const fxp_expr *step = fxp_mul_int(c->sym, factor, operand->value_step);
    if (fxp_is_int(step)) product->value_step = step->value;
    return product;
}

static fxp_type *keep_step(fxp_call *c, fxp_type *result, const fxp_type *varying) {
    if (fxp_numel(c->sym, result) == fxp_numel(c->sym, varying)) result->value_step = varying->value_step;
    return result;
}

/* a + sign * alpha * b */
static fxp_type *sum_bounds(fxp_call *c, fxp_type *result, const fxp_type *a, const fxp_type *b, int sign) {
    const fxp_expr *alpha = fxp_optional_number(c, "alpha");
    b = scaled(c, b, fxp_mul_int(c->sym, alpha ? alpha : c->sym->one, sign));
    if (!b->least) return result;
    fxp_set_bounds(result, fxp_add(c->sym, a->least, b->least), fxp_add(c->sym, a->greatest, b->greatest));
    return is_uniform(b) ? keep_step(c, result, a) : is_uniform(a) ? keep_step(c, result, b) : result;
}

static fxp_type *product_bounds(fxp_call *c, fxp_type *result, const fxp_type *varying,
                                const fxp_expr *factor) {
    const fxp_type *product = scaled(c, varying, factor);
    return keep_step(c, fxp_keep_bounds(result, product), product);
}

typedef const fxp_expr *combiner(fxp_sym *s, const fxp_expr *a, const fxp_expr *b);

/* For a function that never falls as either operand rises. */
static fxp_type *rising_bounds(fxp_call *c, fxp_type *result, const fxp_type *a, const fxp_type *b,
                               combiner *combine) {
    return fxp_set_bounds(result, fxp_simplified(c, combine(c->sym, a->least, b->least)),
                          fxp_simplified(c, combine(c->sym, a->greatest, b->greatest)));
}

static fxp_type *clamp_bounds(fxp_call *c, fxp_type *result, const fxp_type *self) {
    const fxp_type *low = bounded_operand(c, "min"), *high = bounded_operand(c, "max");
    if (fxp_argument(c, "min") && !(low && is_uniform(low))) return result;
    if (fxp_argument(c, "max") && !(high && is_uniform(high))) return result;
    if (low) self = rising_bounds(c, result, self, low, fxp_max);
    return high && self->least ? rising_bounds(c, result, self, high, fxp_min) : result;
}

static bool is_named(const fxp_call *c, const char *stems) {
    return fxp_has_aten_stem(c->node->target, stems, true);
}

static fxp_type *binary_bounds(fxp_call *c, fxp_type *result, const fxp_type *a, const fxp_type *b) {
    if (is_named(c, "add")) return sum_bounds(c, result, a, b, 1);
    if (is_named(c, "sub subtract")) return sum_bounds(c, result, a, b, -1);
    if (is_named(c, "rsub")) return sum_bounds(c, result, b, a, -1);
    if (is_named(c, "minimum min")) return rising_bounds(c, result, a, b, fxp_min);
    if (is_named(c, "maximum max")) return rising_bounds(c, result, a, b, fxp_max);
    if (is_named(c, "mul multiply")) {
        if (is_uniform(b)) return product_bounds(c, result, a, b->least);
        return is_uniform(a) ? product_bounds(c, result, b, a->least) : result;
    }
    const bool floors = is_named(c, "floor_divide") ||
                        (is_named(c, "div") && !strcmp(fxp_string(c, "rounding_mode", ""), "floor"));
    if (floors && is_uniform(b) && fxp_holds(c, fxp_gt(c->sym, b->least, c->sym->zero)))
        return rising_bounds(c, result, a, b, fxp_floordiv);
    return result;
}

fxp_type *fxp_pointwise_bounds(fxp_call *c, fxp_type *result) {
    if (result->dtype != FXP_I64 && result->dtype != FXP_I32) return result;
    const fxp_type *self = bounded_operand(c, "self");
    if (!self) return result;
    if (is_named(c, "neg negative")) return product_bounds(c, result, self, fxp_int(c->sym, -1));
    if (is_named(c, "clamp clip clamp_min clamp_max")) return clamp_bounds(c, result, self);
    const fxp_type *other = bounded_operand(c, "other");
    return other && are_independent(self, other) ? binary_bounds(c, result, self, other) : result;
}

const fxp_expr *fxp_is_empty(fxp_call *c, const fxp_type *tensor) {
    fxp_sym *s = c->sym;
    const fxp_expr *empty = s->no;
    for (int axis = 0; axis < tensor->rank; axis++)
        empty = fxp_or(s, empty, fxp_simplified(c, fxp_eq(s, tensor->sizes[axis], s->zero)));
    return empty;
}

const fxp_expr *fxp_unless(fxp_call *c, const fxp_expr *excuse, const fxp_expr *condition) {
    if (fxp_holds(c, fxp_or(c->sym, condition, fxp_not(c->sym, excuse)))) return condition;
    return fxp_or(c->sym, excuse, condition);
}

void fxp_require_indices(fxp_call *c, const fxp_type *indices, const fxp_expr *size, bool wraps,
                         const fxp_expr *unused, const char *what) {
    fxp_sym *s = c->sym;
    if (!indices->least && fxp_is_int(size) && size->value > 0) return;
    const fxp_expr *idle = fxp_or(s, fxp_is_empty(c, indices), unused ? unused : s->no);
    if (!indices->least) {
        FXP_REQUIRE(c, fxp_unless(c, idle, fxp_gt(s, size, s->zero)),
                    "%s (%s) must be at least 1 for any index to be valid", what, FXP_SHOW(c, size));
        return;
    }
    const fxp_expr *lowest = wraps ? fxp_neg(s, size) : s->zero;
    FXP_REQUIRE(c, fxp_unless(c, idle, fxp_lt(s, indices->greatest, size)),
                "the greatest index (%s) must be less than %s (%s)", FXP_SHOW(c, indices->greatest), what,
                FXP_SHOW(c, size));
    FXP_REQUIRE(c, fxp_unless(c, idle, fxp_ge(s, indices->least, lowest)),
                "the least index (%s) must be at least %s", FXP_SHOW(c, indices->least), FXP_SHOW(c, lowest));
}
