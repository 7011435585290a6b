#include "sym/evaluate.h"

#include <math.h>

#include "sym/names.h"
#include "sym/terms.h"

#define NO_VALUE ((fxp_value){0})

static fxp_value integer(int64_t value) { return (fxp_value){.valid = true, .integer = value}; }
static fxp_value real(double value) { return (fxp_value){.valid = true, .real = value}; }
static fxp_value whole(double value) { return fabs(value) < 0x1p63 ? integer((int64_t)value) : NO_VALUE; }

static fxp_value integer_power(int64_t base, int64_t exponent) {
    if (exponent < 0) return NO_VALUE;
    if (base >= -1 && base <= 1)
        return integer(exponent == 0 || (base == -1 && exponent % 2 == 0) ? 1 : base);
    int64_t power = 1;
    while (exponent--)
        if (__builtin_mul_overflow(power, base, &power)) return NO_VALUE;
    return integer(power);
}

/* Python's %, which has the sign of the divisor. */
static double float_remainder(double a, double b) {
    const double rest = fmod(a, b);
    return rest == 0 ? copysign(0, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

static double float_quotient(double a, double b) {
    const double rest = fmod(a, b);
    return round((a - rest) / b) - (rest != 0 && (rest < 0) != (b < 0));
}

static fxp_value float_operation(fxp_expr_kind kind, fxp_value a, fxp_value b) {
    switch (kind) {
    case FXP_EXPR_TO_FLOAT: return real((double)a.integer);
    case FXP_EXPR_FLOAT_ADD: return real(a.real + b.real);
    case FXP_EXPR_FLOAT_MUL: return real(a.real * b.real);
    case FXP_EXPR_TRUEDIV: return b.real == 0 ? NO_VALUE : real(a.real / b.real);
    case FXP_EXPR_FLOORDIV: return b.real == 0 ? NO_VALUE : real(float_quotient(a.real, b.real));
    case FXP_EXPR_MOD: return b.real == 0 ? NO_VALUE : real(float_remainder(a.real, b.real));
    case FXP_EXPR_SQRT: return a.real < 0 ? NO_VALUE : real(sqrt(a.real));
    case FXP_EXPR_MIN: return real(fmin(a.real, b.real));
    case FXP_EXPR_MAX: return real(fmax(a.real, b.real));
    case FXP_EXPR_ABS: return real(fabs(a.real));
    case FXP_EXPR_POW:
        if ((a.real == 0 && b.real < 0) || (a.real < 0 && b.real != floor(b.real))) return NO_VALUE;
        return real(pow(a.real, b.real));
    default: return NO_VALUE;
    }
}

static fxp_value integer_operation(fxp_expr_kind kind, fxp_value a, fxp_value b) {
    const int64_t x = a.integer, y = b.integer;
    switch (kind) {
    case FXP_EXPR_FLOORDIV:
        return !y || (x == INT64_MIN && y == -1) ? NO_VALUE : integer(fxp_floor_quotient(x, y));
    case FXP_EXPR_MOD: return y ? integer(fxp_floor_remainder(x, y)) : NO_VALUE;
    case FXP_EXPR_MIN: return x < y ? a : b;
    case FXP_EXPR_MAX: return x > y ? a : b;
    case FXP_EXPR_ABS: return x == INT64_MIN ? NO_VALUE : integer(x < 0 ? -x : x);
    case FXP_EXPR_POW: return integer_power(x, y);
    case FXP_EXPR_BIT_AND: return integer(x & y);
    case FXP_EXPR_BIT_OR: return integer(x | y);
    case FXP_EXPR_BIT_XOR: return integer(x ^ y);
    case FXP_EXPR_TRUNC: return whole(trunc(a.real));
    case FXP_EXPR_FLOOR: return whole(floor(a.real));
    case FXP_EXPR_CEIL: return whole(ceil(a.real));
    case FXP_EXPR_ROUND: return whole(nearbyint(a.real));
    case FXP_EXPR_NONNEGATIVE: return integer(x >= 0);
    case FXP_EXPR_NOT:
    case FXP_EXPR_ZERO: return integer(x == 0);
    case FXP_EXPR_NONZERO: return integer(x != 0);
    case FXP_EXPR_FLOAT_LT: return integer(a.real < b.real);
    case FXP_EXPR_FLOAT_LE: return integer(a.real <= b.real);
    case FXP_EXPR_FLOAT_EQ: return integer(a.real == b.real);
    default: return NO_VALUE;
    }
}

static fxp_value evaluate_polynomial(const fxp_expr *e, const fxp_assignment *at) {
    int64_t total = e->kind == FXP_EXPR_SUM ? e->value : 1;
    for (size_t i = 0; i < e->count; i++) {
        fxp_value operand = fxp_evaluate(e->args[i], at);
        if (!operand.valid) return NO_VALUE;
        bool overflow = e->kind == FXP_EXPR_SUM
                            ? __builtin_mul_overflow(operand.integer, e->coefficients[i], &operand.integer) ||
                                  __builtin_add_overflow(total, operand.integer, &total)
                            : __builtin_mul_overflow(total, operand.integer, &total);
        if (overflow) return NO_VALUE;
    }
    return integer(total);
}

/* The normal form reorders operands, so either side may be the one that shields the other. */
static fxp_value evaluate_connective(const fxp_expr *e, const fxp_assignment *at) {
    const int64_t decisive = e->kind == FXP_EXPR_OR;
    fxp_value a = fxp_evaluate(e->args[0], at);
    if (a.valid && a.integer == decisive) return a;
    fxp_value b = fxp_evaluate(e->args[1], at);
    return a.valid || (b.valid && b.integer == decisive) ? b : NO_VALUE;
}

static fxp_value operate(fxp_expr_kind kind, fxp_sort sort, fxp_value a, fxp_value b) {
    if (!a.valid || !b.valid) return NO_VALUE;
    return sort == FXP_SORT_FLOAT ? float_operation(kind, a, b) : integer_operation(kind, a, b);
}

fxp_value fxp_evaluate(const fxp_expr *e, const fxp_assignment *at) {
    switch (e->kind) {
    case FXP_EXPR_INVALID: return NO_VALUE;
    case FXP_EXPR_INT:
    case FXP_EXPR_BOOL: return integer(e->value);
    case FXP_EXPR_FLOAT: return real(e->real);
    case FXP_EXPR_SYMBOL:
        for (size_t i = 0; i < at->count; i++)
            if (at->symbols[i] == e) return (fxp_value){true, at->sizes[i], (double)at->sizes[i]};
        return e->definition && at->named ? at->named[e->definition->index] : NO_VALUE;
    case FXP_EXPR_SUM:
    case FXP_EXPR_PRODUCT: return evaluate_polynomial(e, at);
    case FXP_EXPR_AND:
    case FXP_EXPR_OR: return evaluate_connective(e, at);
    default: break;
    }
    fxp_value a = fxp_evaluate(e->args[0], at);
    if (!a.valid) return NO_VALUE;
    if (e->kind == FXP_EXPR_CHOICE) return fxp_evaluate(e->args[a.integer ? 1 : 2], at);
    return operate(e->kind, e->sort, a, e->count > 1 ? fxp_evaluate(e->args[1], at) : a);
}

const fxp_expr *fxp_fold(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a,
                         const fxp_expr *b) {
    const fxp_assignment nowhere = {0};
    fxp_value value = operate(kind, sort, fxp_evaluate(a, &nowhere), fxp_evaluate(b ? b : a, &nowhere));
    if (!value.valid) return s->invalid;
    if (sort == FXP_SORT_FLOAT) return fxp_float(s, value.real);
    return sort == FXP_SORT_BOOL ? fxp_bool(s, value.integer) : fxp_int(s, value.integer);
}
