/* Exact forms of the size operators that a release lacks. Each gives what Python would, for every operand. */
#include <math.h>

#include "torch/lower/scope.h"

/* Up to here, dividing in doubles never carries a quotient across an integer or a half. */
#define EXACT_LIMIT (INT64_C(1) << 52)
enum { MAX_SHIFT = 62, MAX_FRACTION_BITS = 20 };

static fxp_sort sort_of(const fxp_scope *scope, fxp_arg a) { return fxp_operand_value(scope, a)->sort; }
static fxp_arg add(fxp_scope *scope, fxp_arg a, fxp_arg b) { return fxp_compute(scope, FXP_SIZE_ADD, a, b); }
static fxp_arg subtract(fxp_scope *scope, fxp_arg a, fxp_arg b) {
    return fxp_compute(scope, FXP_SIZE_SUB, a, b);
}
static fxp_arg divide(fxp_scope *scope, fxp_arg a, fxp_arg b) {
    return fxp_compute(scope, FXP_SIZE_FLOORDIV, a, b);
}
static fxp_arg times(fxp_scope *scope, fxp_arg a, int64_t factor) {
    return factor == 1 ? a : fxp_compute(scope, FXP_SIZE_MUL, a, fxp_int_arg(factor));
}
/* 1 where the comparison holds, else 0. */
static fxp_arg indicator(fxp_scope *scope, fxp_size_op comparison, fxp_arg a, fxp_arg b) {
    return fxp_as_number(scope, fxp_compute(scope, comparison, a, b));
}
static bool surely_nonnegative(const fxp_scope *scope, fxp_arg a) {
    fxp_sym *s = scope->all->sym;
    return fxp_prove(scope->all->enforced, fxp_ge(s, fxp_operand_value(scope, a), s->zero)) == FXP_ALWAYS;
}

static fxp_fraction fraction_of_operand(const fxp_scope *scope, fxp_arg a) {
    fxp_fraction whole = {.numerator = fxp_int_arg(1), .denominator = fxp_int_arg(1), .scale = 1};
    if (a.kind == FXP_ARG_NODE && sort_of(scope, a) == FXP_SORT_INT) {
        whole.numerator = a;
        return whole;
    }
    if (a.kind == FXP_ARG_NODE)
        return fxp_step_of(&a)->facts ? fxp_step_of(&a)->facts->fraction : (fxp_fraction){0};
    double value = a.kind == FXP_ARG_FLOAT ? a.real : (double)a.integer;
    for (int bits = 0; bits <= MAX_FRACTION_BITS; bits++) {
        double scaled = ldexp(value, bits);
        if (scaled != floor(scaled) || fabs(scaled) > (double)EXACT_LIMIT) continue;
        whole.scale = (int64_t)scaled;
        whole.denominator = fxp_int_arg(INT64_C(1) << bits);
        return whole;
    }
    return (fxp_fraction){0};
}

static bool small_product(int64_t a, int64_t b, int64_t *product) {
    return !__builtin_mul_overflow(a, b, product) && *product <= EXACT_LIMIT && *product >= -EXACT_LIMIT;
}

static fxp_fraction scaled_by(fxp_fraction f, int64_t numerator, int64_t denominator) {
    bool small = small_product(f.scale, numerator, &f.scale) &&
                 small_product(f.denominator.integer, denominator, &f.denominator.integer);
    return small ? f : (fxp_fraction){0};
}

fxp_fraction fxp_fraction_of(const fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b) {
    fxp_fraction f = fraction_of_operand(scope, a), g = fraction_of_operand(scope, b), none = {0};
    if (op == FXP_SIZE_FLOAT) return f;
    if (f.numerator.kind == FXP_ARG_NONE || g.numerator.kind == FXP_ARG_NONE || f.rounded || g.rounded)
        return none;
    bool first_literal = f.numerator.kind == FXP_ARG_INT, second_literal = g.numerator.kind == FXP_ARG_INT;
    if (op == FXP_SIZE_MUL && first_literal) return scaled_by(g, f.scale, f.denominator.integer);
    if (op == FXP_SIZE_MUL && second_literal) return scaled_by(f, g.scale, g.denominator.integer);
    if (op != FXP_SIZE_TRUEDIV) return none;
    f.rounded = true;
    if (second_literal) return scaled_by(f, g.denominator.integer, g.scale);
    if (g.scale != 1 || g.denominator.integer != 1 || f.denominator.integer != 1) return none;
    f.denominator = g.numerator;
    return f;
}

static void assert_limit(fxp_scope *scope, fxp_arg condition) {
    const fxp_expr *limit = fxp_operand_value(scope, condition);
    FXP_PUSH(scope->all->ctx, scope->all->result->limits, limit);
    fxp_assert(scope, condition, "a size is too large to be divided exactly without floats");
}

/* Whether |scale * a| is at most EXACT_LIMIT. A release without floats has no other way, so it asserts that.
 */
static bool keep_small(fxp_scope *scope, fxp_arg a, int64_t scale) {
    fxp_lowering *all = scope->all;
    int64_t limit = EXACT_LIMIT / (scale < 0 ? -scale : scale ? scale : 1);
    fxp_range range = fxp_bounds(all->enforced, fxp_operand_value(scope, a));
    if (range.min >= -limit && range.max <= limit) return true;
    if (fxp_target_has(scope, FXP_HAS_FLOATS)) return false;
    if (range.min < -limit) assert_limit(scope, fxp_compute(scope, FXP_SIZE_GE, a, fxp_int_arg(-limit)));
    if (range.max > limit) assert_limit(scope, fxp_compute(scope, FXP_SIZE_LE, a, fxp_int_arg(limit)));
    return true;
}

static fxp_arg ceiling_quotient(fxp_scope *scope, fxp_arg a, fxp_arg b) {
    if (b.kind == FXP_ARG_INT && b.integer > 0)
        return divide(scope, add(scope, a, fxp_int_arg(b.integer - 1)), b);
    return times(scope, divide(scope, times(scope, a, -1), b), -1);
}

/* floor(a/b + 1/2), less one where that is an odd integer exactly: halves go to the even side. */
static fxp_arg nearest_quotient(fxp_scope *scope, fxp_arg a, fxp_arg b) {
    fxp_arg shifted = add(scope, times(scope, a, 2), b), twice = times(scope, b, 2);
    fxp_arg above = divide(scope, shifted, twice);
    fxp_arg phase = fxp_compute(scope, FXP_SIZE_MOD, shifted, times(scope, b, 4));
    return subtract(scope, above, indicator(scope, FXP_SIZE_EQ, phase, twice));
}

static fxp_arg round_quotient(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b) {
    if (op == FXP_SIZE_CEIL) return ceiling_quotient(scope, a, b);
    if (op == FXP_SIZE_ROUND) return nearest_quotient(scope, a, b);
    fxp_arg below = divide(scope, a, b);
    if (op == FXP_SIZE_FLOOR || (surely_nonnegative(scope, a) && surely_nonnegative(scope, b))) return below;
    /* Toward zero: the ceiling of a negative quotient, and the floor of any other. */
    fxp_arg negative_part = fxp_compute(scope, FXP_SIZE_MIN, ceiling_quotient(scope, a, b), fxp_int_arg(0));
    return fxp_compute(scope, FXP_SIZE_MAX, below, negative_part);
}

static fxp_arg round_float(fxp_scope *scope, fxp_size_op op, fxp_arg x) {
    if (!fxp_target_has(scope, FXP_HAS_FLOATS)) return FXP_NO_OPERAND;
    fxp_arg whole = fxp_compute_unary(scope, FXP_SIZE_INT, x);
    if (op == FXP_SIZE_TRUNC) return whole;
    if (op == FXP_SIZE_CEIL) return add(scope, whole, indicator(scope, FXP_SIZE_GT, x, whole));
    fxp_arg below = whole;
    if (!surely_nonnegative(scope, x))
        below = subtract(scope, whole, indicator(scope, FXP_SIZE_LT, x, whole));
    if (op == FXP_SIZE_FLOOR) return below;
    fxp_arg rest = subtract(scope, x, below), half = {.kind = FXP_ARG_FLOAT, .real = 0.5};
    fxp_arg odd = fxp_compute(scope, FXP_SIZE_MOD, below, fxp_int_arg(2));
    fxp_arg tie = fxp_compute(scope, FXP_SIZE_MUL, odd, indicator(scope, FXP_SIZE_EQ, rest, half));
    fxp_arg nearest = add(scope, below, indicator(scope, FXP_SIZE_GT, rest, half));
    return add(scope, nearest, tie);
}

static fxp_arg rounding(fxp_scope *scope, fxp_size_op op, fxp_arg x) {
    if (sort_of(scope, x) != FXP_SORT_FLOAT) return fxp_as_number(scope, x);
    fxp_fraction f = fraction_of_operand(scope, x);
    if (f.numerator.kind != FXP_ARG_NONE && keep_small(scope, f.numerator, f.scale) &&
        keep_small(scope, f.denominator, 1))
        return round_quotient(scope, op, times(scope, f.numerator, f.scale), f.denominator);
    return round_float(scope, op, x);
}

static fxp_arg magnitude(fxp_scope *scope, fxp_arg a) {
    fxp_arg larger = fxp_compute(scope, FXP_SIZE_MAX, a, times(scope, a, -1));
    if (sort_of(scope, a) != FXP_SORT_FLOAT) return larger;
    return add(scope, larger, (fxp_arg){.kind = FXP_ARG_FLOAT, .real = 0.0}); /* -0.0 + 0.0 is 0.0 */
}

static fxp_arg power(fxp_scope *scope, fxp_arg base, int64_t exponent) {
    if (exponent < 2) return exponent ? base : fxp_int_arg(1);
    fxp_arg root = power(scope, base, exponent / 2), square = fxp_compute(scope, FXP_SIZE_MUL, root, root);
    return exponent % 2 ? fxp_compute(scope, FXP_SIZE_MUL, square, base) : square;
}

static fxp_arg power_of_two(fxp_scope *scope, fxp_arg count) {
    const fxp_expr *value = fxp_operand_value(scope, count);
    if (fxp_is_int(value) && value->value >= 0 && value->value <= MAX_SHIFT)
        return fxp_int_arg(INT64_C(1) << value->value);
    if (fxp_is_int(value)) return FXP_NO_OPERAND;
    /* Python refuses a negative shift, where a power would be a float. */
    if (!surely_nonnegative(scope, count))
        fxp_assert(scope, fxp_compute(scope, FXP_SIZE_GE, count, fxp_int_arg(0)), "negative shift count");
    return fxp_compute(scope, FXP_SIZE_POW, fxp_int_arg(2), count);
}

static fxp_arg logic(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b) {
    fxp_arg first = fxp_as_number(scope, a), count = add(scope, first, fxp_as_number(scope, b));
    return fxp_compute(scope, op == FXP_SIZE_OR ? FXP_SIZE_GE : FXP_SIZE_EQ, count,
                       fxp_int_arg(op == FXP_SIZE_AND ? 2 : 1));
}

/* a & (2**k - 1) is a remainder, and a & -(2**k) is the rest. */
static fxp_arg masked(fxp_scope *scope, fxp_arg a, int64_t mask) {
    uint64_t low = (uint64_t)(mask < 0 ? ~mask : mask);
    if (low & (low + 1) || low >> MAX_SHIFT) return FXP_NO_OPERAND;
    fxp_arg remainder = fxp_compute(scope, FXP_SIZE_MOD, a, fxp_int_arg((int64_t)low + 1));
    return mask < 0 ? subtract(scope, a, remainder) : remainder;
}

static fxp_arg bits(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b) {
    if (sort_of(scope, a) == FXP_SORT_BOOL && sort_of(scope, b) == FXP_SORT_BOOL)
        return logic(scope, op, a, b);
    if (op == FXP_SIZE_AND) {
        if (a.kind == FXP_ARG_INT) return masked(scope, b, a.integer);
        return b.kind == FXP_ARG_INT ? masked(scope, a, b.integer) : FXP_NO_OPERAND;
    }
    fxp_arg common = fxp_compute(scope, FXP_SIZE_AND, a, b), sum = add(scope, a, b);
    return subtract(scope, sum, times(scope, common, op == FXP_SIZE_XOR ? 2 : 1));
}

fxp_arg fxp_rewrite(fxp_scope *scope, fxp_size_op op, fxp_arg a, fxp_arg b) {
    const fxp_expr *second = fxp_operand_value(scope, b);
    switch (op) {
    case FXP_SIZE_NEG: return times(scope, a, -1);
    case FXP_SIZE_POS: return fxp_as_number(scope, a);
    case FXP_SIZE_ABS: return magnitude(scope, fxp_as_number(scope, a));
    case FXP_SIZE_INVERT: return subtract(scope, fxp_int_arg(-1), a);
    case FXP_SIZE_FALSY:
        if (sort_of(scope, a) == FXP_SORT_BOOL) return fxp_compute_unary(scope, FXP_SIZE_NOT, a);
        return fxp_compute(scope, FXP_SIZE_EQ, a, fxp_int_arg(0));
    case FXP_SIZE_POW:
        if (!fxp_is_int(second) || second->value < 0) return FXP_NO_OPERAND;
        return power(scope, fxp_as_number(scope, a), second->value);
    case FXP_SIZE_LSHIFT: return fxp_compute(scope, FXP_SIZE_MUL, a, power_of_two(scope, b));
    case FXP_SIZE_RSHIFT: return divide(scope, a, power_of_two(scope, b));
    case FXP_SIZE_AND:
    case FXP_SIZE_OR:
    case FXP_SIZE_XOR: return bits(scope, op, a, b);
    case FXP_SIZE_INT: return rounding(scope, FXP_SIZE_TRUNC, a);
    case FXP_SIZE_TRUNC:
    case FXP_SIZE_FLOOR:
    case FXP_SIZE_CEIL:
    case FXP_SIZE_ROUND: return rounding(scope, op, a);
    default: return FXP_NO_OPERAND;
    }
}
