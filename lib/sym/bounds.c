/* Interval arithmetic. Each result is rounded outward, and "no bound" absorbs. */
#include <math.h>

#include "sym/knowledge.h"

__extension__ typedef __int128 wide;

/* Beyond every product of two bounds, with room to add. */
#define WIDE_INFINITY ((wide)1 << 126)

typedef struct wide_range {
    wide min, max;
} wide_range;

typedef struct float_range {
    double min, max;
} float_range;

#define ANY_FLOAT ((float_range){-INFINITY, INFINITY})

static wide_range widen(fxp_range range) {
    return (wide_range){range.min == FXP_NO_MIN ? -WIDE_INFINITY : range.min,
                        range.max == FXP_NO_MAX ? WIDE_INFINITY : range.max};
}

static int64_t clamp(wide value, int64_t low, int64_t high) {
    return value < low ? low : value > high ? high : (int64_t)value;
}

static fxp_range narrow(wide min, wide max) {
    return (fxp_range){clamp(min, FXP_NO_MIN, FXP_NO_MAX - 1), clamp(max, FXP_NO_MIN + 1, FXP_NO_MAX)};
}

static bool is_infinite(wide value) { return value == WIDE_INFINITY || value == -WIDE_INFINITY; }
static int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }
static int64_t greatest(int64_t a, int64_t b) { return a > b ? a : b; }
static fxp_range hull(fxp_range a, fxp_range b) {
    return (fxp_range){least(a.min, b.min), greatest(a.max, b.max)};
}
static fxp_range exactly(int64_t value) { return narrow(value, value); }

static wide times(wide a, wide b) {
    if (!a || !b || (!is_infinite(a) && !is_infinite(b))) return a && b ? a * b : 0;
    return (a < 0) == (b < 0) ? WIDE_INFINITY : -WIDE_INFINITY;
}

/* For a positive divisor. */
static wide floor_quotient(wide a, wide b) {
    if (is_infinite(a)) return a;
    return a / b - (a % b < 0);
}

static fxp_range over_corners(wide (*operation)(wide, wide), fxp_range a, fxp_range b) {
    const wide_range x = widen(a), y = widen(b);
    const wide corners[] = {operation(x.min, y.min), operation(x.min, y.max), operation(x.max, y.min),
                            operation(x.max, y.max)};
    wide_range result = {corners[0], corners[0]};
    for (size_t i = 1; i < FXP_COUNT(corners); i++) {
        if (corners[i] < result.min) result.min = corners[i];
        if (corners[i] > result.max) result.max = corners[i];
    }
    return narrow(result.min, result.max);
}

static fxp_range plus(fxp_range a, fxp_range b) {
    return narrow(a.min == FXP_NO_MIN || b.min == FXP_NO_MIN ? -WIDE_INFINITY : (wide)a.min + b.min,
                  a.max == FXP_NO_MAX || b.max == FXP_NO_MAX ? WIDE_INFINITY : (wide)a.max + b.max);
}

static fxp_range scaled(fxp_range range, int64_t scale) {
    return scale == 1 ? range : over_corners(times, range, exactly(scale));
}

static fxp_range intersection(fxp_range a, fxp_range b) {
    return (fxp_range){greatest(a.min, b.min), least(a.max, b.max)};
}

static float_range float_hull(const double *corners, size_t count) {
    float_range range = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        if (isnan(corners[i])) return ANY_FLOAT;
        range = (float_range){fmin(range.min, corners[i]), fmax(range.max, corners[i])};
    }
    return range;
}

/* Rounding is monotonic, so computing the ends in doubles loses nothing. */
static float_range float_bounds(fxp_facts *facts, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_FLOAT) return float_hull(&e->real, 1);
    if (e->kind == FXP_EXPR_TO_FLOAT) {
        fxp_range range = fxp_bounds(facts, e->args[0]);
        return (float_range){(double)range.min, (double)range.max};
    }
    if (!e->count) return ANY_FLOAT;
    const float_range a = float_bounds(facts, e->args[e->kind == FXP_EXPR_CHOICE]);
    const float_range b = e->count > 1 ? float_bounds(facts, e->args[e->count - 1]) : a;
    switch (e->kind) {
    case FXP_EXPR_FLOAT_ADD: return float_hull((double[]){a.min + b.min, a.max + b.max}, 2);
    case FXP_EXPR_FLOAT_MUL:
        return float_hull((double[]){a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max}, 4);
    case FXP_EXPR_TRUEDIV:
        if (b.min <= 0 && b.max >= 0)
            return a.min >= 0 && b.min >= 0 ? (float_range){0, INFINITY} : ANY_FLOAT;
        return float_hull((double[]){a.min / b.min, a.min / b.max, a.max / b.min, a.max / b.max}, 4);
    case FXP_EXPR_FLOORDIV:
        if (a.min < 0 || b.min <= 0) return ANY_FLOAT;
        return float_hull((double[]){fmax(floor(a.min / b.max) - 1, 0), ceil(a.max / b.min)}, 2);
    case FXP_EXPR_MOD:
        return isfinite(a.min + a.max) ? (float_range){fmin(b.min, 0), fmax(b.max, 0)} : ANY_FLOAT;
    case FXP_EXPR_SQRT: return (float_range){sqrt(fmax(a.min, 0)), sqrt(fmax(a.max, 0))};
    case FXP_EXPR_ABS: return (float_range){fmax(fmax(a.min, -a.max), 0), fmax(-a.min, a.max)};
    case FXP_EXPR_MIN: return (float_range){fmin(a.min, b.min), fmin(a.max, b.max)};
    case FXP_EXPR_MAX: return (float_range){fmax(a.min, b.min), fmax(a.max, b.max)};
    case FXP_EXPR_CHOICE: return (float_range){fmin(a.min, b.min), fmax(a.max, b.max)};
    case FXP_EXPR_POW: return a.min >= 0 ? (float_range){0, INFINITY} : ANY_FLOAT;
    default: return ANY_FLOAT;
    }
}

bool fxp_float_is_nonnegative(fxp_facts *facts, const fxp_expr *e) { return float_bounds(facts, e).min >= 0; }

fxp_truth fxp_compare_floats(fxp_facts *facts, const fxp_expr *comparison) {
    const float_range a = float_bounds(facts, comparison->args[0]),
                      b = float_bounds(facts, comparison->args[1]);
    /* A range that is unbounded both ways may hide a NaN, and then no test below holds. */
    if (a.min > b.max || (comparison->kind == FXP_EXPR_FLOAT_EQ && a.max < b.min)) return FXP_NEVER;
    if (comparison->kind != FXP_EXPR_FLOAT_EQ && a.max < b.min) return FXP_ALWAYS;
    if (comparison->kind == FXP_EXPR_FLOAT_LE && a.max == b.min && isfinite(a.max)) return FXP_ALWAYS;
    return comparison->kind == FXP_EXPR_FLOAT_LT && a.min == b.max ? FXP_NEVER : FXP_UNDECIDED;
}

static wide rounded(fxp_expr_kind kind, double value) {
    if (fabs(value) >= 0x1p62) return value < 0 ? -WIDE_INFINITY : WIDE_INFINITY;
    return (int64_t)(kind == FXP_EXPR_TRUNC   ? trunc
                     : kind == FXP_EXPR_FLOOR ? floor
                     : kind == FXP_EXPR_CEIL  ? ceil
                                              : nearbyint)(value);
}

static fxp_range rounded_bounds(fxp_facts *facts, const fxp_expr *e) {
    const float_range range = float_bounds(facts, e->args[0]);
    return narrow(rounded(e->kind, fmin(range.min, 0x1p61)), rounded(e->kind, fmax(range.max, -0x1p61)));
}

static fxp_range absolute(fxp_range a) {
    fxp_range negated = scaled(a, -1);
    return (fxp_range){greatest(0, greatest(a.min, negated.min)), greatest(a.max, negated.max)};
}

static fxp_range product_bounds(fxp_facts *facts, const fxp_expr *e) {
    fxp_range range = {1, 1};
    for (size_t i = 0; i < e->count; i++) {
        fxp_range factor = fxp_bounds(facts, e->args[i]);
        if (i + 1 < e->count && e->args[i + 1] == e->args[i]) {
            factor = over_corners(times, absolute(factor), absolute(factor));
            i++;
        }
        range = over_corners(times, range, factor);
    }
    return range;
}

static fxp_range sum_bounds(fxp_facts *facts, const fxp_expr *e) {
    fxp_range range = exactly(e->value);
    for (size_t i = 0; i < e->count; i++)
        range = plus(range, scaled(fxp_bounds(facts, e->args[i]), e->coefficients[i]));
    if (e->count == 1 || facts->ranges_only) return range;
    const fxp_expr *quotient = fxp_as_one_quotient(facts->sym, e);
    if (quotient) range = intersection(range, fxp_bounds(facts, quotient));
    const fxp_affine affine = fxp_affine_of(facts->sym, e);
    return intersection(
        range, plus(scaled(fxp_recall(facts, affine.part)->range, affine.scale), exactly(affine.offset)));
}

static fxp_range binary_bounds(fxp_expr_kind kind, fxp_range a, fxp_range b) {
    const bool nonnegative = a.min >= 0 && b.min >= 0;
    const fxp_range divisor = {greatest(b.min, 1), greatest(b.max, 1)};
    switch (kind) {
    case FXP_EXPR_MIN: return (fxp_range){least(a.min, b.min), least(a.max, b.max)};
    case FXP_EXPR_MAX: return (fxp_range){greatest(a.min, b.min), greatest(a.max, b.max)};
    case FXP_EXPR_FLOORDIV: return b.min >= 0 ? over_corners(floor_quotient, a, divisor) : FXP_ANY_RANGE;
    case FXP_EXPR_MOD:
        if (b.min < 0) return hull(b, exactly(0));
        return (fxp_range){
            0, least(b.max == FXP_NO_MAX ? b.max : divisor.max - 1, a.min >= 0 ? a.max : FXP_NO_MAX)};
    case FXP_EXPR_POW:
        return a.min >= 0 ? (fxp_range){b.min >= 1 ? a.min : a.min > 0, FXP_NO_MAX} : FXP_ANY_RANGE;
    case FXP_EXPR_BIT_AND:
        if (a.min < 0 && b.min < 0) return FXP_ANY_RANGE;
        return (fxp_range){0, least(a.min >= 0 ? a.max : FXP_NO_MAX, b.min >= 0 ? b.max : FXP_NO_MAX)};
    case FXP_EXPR_BIT_OR:
        return nonnegative ? (fxp_range){greatest(a.min, b.min), plus(a, b).max} : FXP_ANY_RANGE;
    case FXP_EXPR_BIT_XOR: return nonnegative ? (fxp_range){0, plus(a, b).max} : FXP_ANY_RANGE;
    default: return FXP_ANY_RANGE;
    }
}

static fxp_range computed_bounds(fxp_facts *facts, const fxp_expr *e) {
    switch (e->kind) {
    case FXP_EXPR_SUM: return sum_bounds(facts, e);
    case FXP_EXPR_PRODUCT: return product_bounds(facts, e);
    case FXP_EXPR_ABS: return absolute(fxp_bounds(facts, e->args[0]));
    case FXP_EXPR_CHOICE: return hull(fxp_bounds(facts, e->args[1]), fxp_bounds(facts, e->args[2]));
    case FXP_EXPR_TRUNC:
    case FXP_EXPR_FLOOR:
    case FXP_EXPR_CEIL:
    case FXP_EXPR_ROUND: return rounded_bounds(facts, e);
    default: return binary_bounds(e->kind, fxp_bounds(facts, e->args[0]), fxp_bounds(facts, e->args[1]));
    }
}

fxp_range fxp_bounds(fxp_facts *facts, const fxp_expr *e) {
    if (fxp_is_int(e)) return (fxp_range){e->value, e->value};
    if (e->sort != FXP_SORT_INT || fxp_is_invalid(e))
        return e->sort == FXP_SORT_BOOL ? (fxp_range){0, 1} : FXP_ANY_RANGE;
    if (facts->ranges_only) {
        if (e->kind != FXP_EXPR_SYMBOL) return computed_bounds(facts, e);
        return facts->outer ? fxp_bounds(facts->outer, e) : fxp_recall(facts, e)->range;
    }
    const fxp_known *known = fxp_recall(facts, e);
    if (fxp_definition_of(e)) return intersection(known->range, fxp_defined_bounds(facts, e));
    if (e->kind == FXP_EXPR_SYMBOL && !known->replacement) return known->range;
    fxp_memo *memo = fxp_memo_of(facts, e);
    if (!memo->has_bounds) {
        memo->bounds = intersection(known->range, known->replacement ? fxp_bounds(facts, known->replacement)
                                                                     : computed_bounds(facts, e));
        memo->has_bounds = true;
    }
    return memo->bounds;
}
