/* Python's numeric operators over integers and floats. Floats keep their order of operations. */
#include <math.h>

#include "sym/evaluate.h"
#include "sym/terms.h"

/* A float constant counts as an exact fraction up to this numerator and denominator. With sizes below 2**40,
 * the products that follow stay within a double's 53 bits. */
enum { LARGEST_EXACT_PART = 4096 };

static const fxp_expr *operation(fxp_sym *s, fxp_expr_kind kind, fxp_sort sort, const fxp_expr *a,
                                 const fxp_expr *b) {
    if (fxp_is_constant(a) && (!b || fxp_is_constant(b))) return fxp_fold(s, kind, sort, a, b);
    bool ordered = !b || kind == FXP_EXPR_POW || kind == FXP_EXPR_TRUEDIV;
    return ordered ? fxp_atom(s, kind, sort, a, b) : fxp_commutative_atom(s, kind, sort, a, b);
}

static const fxp_expr *float_operation(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    return operation(s, kind, FXP_SORT_FLOAT, fxp_to_float(s, a), b ? fxp_to_float(s, b) : NULL);
}

const fxp_expr *fxp_bool_as_int(fxp_sym *s, const fxp_expr *e) {
    return e->sort == FXP_SORT_BOOL ? fxp_choice(s, e, s->one, s->zero) : e;
}

const fxp_expr *fxp_to_float(fxp_sym *s, const fxp_expr *a) {
    return a->sort == FXP_SORT_FLOAT
               ? a
               : operation(s, FXP_EXPR_TO_FLOAT, FXP_SORT_FLOAT, fxp_bool_as_int(s, a), NULL);
}

static const fxp_expr *add_scaled(fxp_sym *s, const fxp_expr *a, int64_t scale, const fxp_expr *b) {
    if (b == s->zero) return fxp_bool_as_int(s, a);
    fxp_sum sum;
    fxp_sum_start(&sum, s, 0);
    fxp_sum_add(&sum, 1, fxp_bool_as_int(s, a));
    fxp_sum_add(&sum, scale, fxp_bool_as_int(s, b));
    return fxp_sum_finish(&sum);
}

const fxp_expr *fxp_add(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_either_is_float(a, b) ? float_operation(s, FXP_EXPR_FLOAT_ADD, a, b) : add_scaled(s, a, 1, b);
}

const fxp_expr *fxp_sub(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return fxp_either_is_float(a, b) ? fxp_add(s, a, fxp_neg(s, fxp_to_float(s, b)))
                                     : add_scaled(s, a, -1, b);
}

static bool is_float_value(const fxp_expr *e, double value) {
    return e->kind == FXP_EXPR_FLOAT && e->real == value;
}

const fxp_expr *fxp_mul(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (!fxp_either_is_float(a, b))
        return fxp_multiply_polynomials(s, fxp_bool_as_int(s, a), fxp_bool_as_int(s, b));
    const fxp_expr *product = float_operation(s, FXP_EXPR_FLOAT_MUL, a, b);
    return product->kind == FXP_EXPR_FLOAT_MUL && is_float_value(product->args[0], 1) ? product->args[1]
                                                                                      : product;
}

const fxp_expr *fxp_neg(fxp_sym *s, const fxp_expr *a) {
    if (a->kind == FXP_EXPR_FLOAT_MUL && a->args[0]->kind == FXP_EXPR_FLOAT)
        return fxp_mul(s, fxp_float(s, -a->args[0]->real), a->args[1]);
    return fxp_mul_int(s, a, -1);
}

const fxp_expr *fxp_add_int(fxp_sym *s, const fxp_expr *a, int64_t b) { return fxp_add(s, a, fxp_int(s, b)); }

const fxp_expr *fxp_mul_int(fxp_sym *s, const fxp_expr *a, int64_t b) { return fxp_mul(s, fxp_int(s, b), a); }

const fxp_expr *fxp_truediv(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    b = fxp_to_float(s, b);
    if (is_float_value(b, 0)) return s->invalid;
    return is_float_value(b, 1) ? fxp_to_float(s, a) : float_operation(s, FXP_EXPR_TRUEDIV, a, b);
}

const fxp_expr *fxp_sqrt(fxp_sym *s, const fxp_expr *a) { return float_operation(s, FXP_EXPR_SQRT, a, NULL); }

const fxp_expr *fxp_pow(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    a = fxp_bool_as_int(s, a);
    b = fxp_bool_as_int(s, b);
    if (fxp_either_is_float(a, b) || (fxp_is_int(b) && b->value < 0))
        return float_operation(s, FXP_EXPR_POW, a, b);
    if (fxp_is_int(a) || !fxp_is_int(b)) return operation(s, FXP_EXPR_POW, FXP_SORT_INT, a, b);
    const fxp_expr *power = fxp_is_invalid(a) ? a : s->one;
    for (int64_t i = 0; i < b->value && !fxp_is_invalid(power); i++) power = fxp_mul(s, power, a);
    return power;
}

const fxp_expr *fxp_lshift(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    const fxp_expr *scale = fxp_pow(s, fxp_int(s, 2), b);
    return fxp_either_is_float(a, scale) ? s->invalid : fxp_mul(s, a, scale);
}

const fxp_expr *fxp_rshift(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_is_int(b) && b->value > 62 && a->sort != FXP_SORT_FLOAT)
        return fxp_choice(s, fxp_ge(s, a, s->zero), s->zero, fxp_int(s, -1));
    const fxp_expr *scale = fxp_pow(s, fxp_int(s, 2), b);
    return fxp_either_is_float(a, scale) ? s->invalid : fxp_floordiv(s, a, scale);
}

/* The operand of Min or Max that wins whatever the symbols are, or NULL. */
static const fxp_expr *outright_winner(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    const int64_t neutral = kind == FXP_EXPR_MIN ? INT64_MAX : INT64_MIN;
    if (fxp_is_int_value(a, neutral) || fxp_is_int_value(b, neutral))
        return fxp_is_int_value(a, neutral) ? b : a;
    const fxp_expr *gap = fxp_sub(s, a, b);
    if (!fxp_is_int(gap)) return NULL;
    return (gap->value < 0) == (kind == FXP_EXPR_MIN) ? a : b;
}

static const fxp_expr *extremum(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_either_is_float(a, b)) return a == b ? a : float_operation(s, kind, a, b);
    const fxp_expr *pair[] = {fxp_bool_as_int(s, a), fxp_bool_as_int(s, b)};
    const fxp_expr *winner = outright_winner(s, kind, pair[0], pair[1]);
    if (winner) return winner;
    for (int side = 0; side < 2; side++) {
        /* An extremum of the same kind, plus a constant: so Max(0, Max(0, n - 1) - 1) is Max(0, n - 2). */
        if (fxp_term_count(pair[side]) != 1) continue;
        const fxp_term nested = fxp_term_at(pair[side], 0);
        const int64_t shift = fxp_constant_term(pair[side]);
        for (int i = 0; i < 2 && nested.coefficient == 1 && nested.monomial->kind == kind; i++) {
            const fxp_expr *rival = fxp_add_int(s, nested.monomial->args[i], shift),
                           *other = fxp_add_int(s, nested.monomial->args[!i], shift);
            if (fxp_is_invalid(rival) || fxp_is_invalid(other)) break;
            winner = outright_winner(s, kind, rival, pair[!side]);
            if (winner) return winner == rival ? pair[side] : extremum(s, kind, winner, other);
        }
    }
    return operation(s, kind, FXP_SORT_INT, pair[0], pair[1]);
}

const fxp_expr *fxp_min(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return extremum(s, FXP_EXPR_MIN, a, b);
}

const fxp_expr *fxp_max(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    return extremum(s, FXP_EXPR_MAX, a, b);
}

const fxp_expr *fxp_abs(fxp_sym *s, const fxp_expr *a) {
    a = fxp_bool_as_int(s, a);
    if (a->kind == FXP_EXPR_SUM && a->coefficients[0] < 0) a = fxp_neg(s, a);
    return a->kind == FXP_EXPR_ABS ? a : operation(s, FXP_EXPR_ABS, a->sort, a, NULL);
}

const fxp_expr *fxp_bitwise(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_either_is_float(a, b)) return s->invalid;
    if (a->sort != FXP_SORT_BOOL || b->sort != FXP_SORT_BOOL)
        return operation(s, kind, FXP_SORT_INT, fxp_bool_as_int(s, a), fxp_bool_as_int(s, b));
    if (kind == FXP_EXPR_BIT_XOR) return fxp_ne(s, a, b);
    return kind == FXP_EXPR_BIT_AND ? fxp_and(s, a, b) : fxp_or(s, a, b);
}

static bool constant_as_ratio(fxp_sym *s, double value, const fxp_expr **numerator,
                              const fxp_expr **denominator) {
    for (int64_t scale = 1; scale <= LARGEST_EXACT_PART; scale *= 2) {
        double scaled = value * (double)scale;
        if (!(fabs(scaled) <= (scale == 1 ? 0x1p40 : LARGEST_EXACT_PART))) return false;
        if (scaled != floor(scaled)) continue;
        *numerator = fxp_int(s, (int64_t)scaled);
        *denominator = fxp_int(s, scale);
        return true;
    }
    return false;
}

static bool is_small_power_of_two(const fxp_expr *e) {
    return fxp_is_int(e) && e->value > 0 && e->value <= LARGEST_EXACT_PART && !(e->value & (e->value - 1));
}

bool fxp_as_ratio(fxp_sym *s, const fxp_expr *e, bool exact, const fxp_expr **numerator,
                  const fxp_expr **denominator) {
    if (e->kind == FXP_EXPR_FLOAT) return constant_as_ratio(s, e->real, numerator, denominator);
    if (e->kind == FXP_EXPR_TO_FLOAT) {
        *numerator = e->args[0];
        *denominator = s->one;
        return true;
    }
    if (e->kind != FXP_EXPR_FLOAT_ADD && e->kind != FXP_EXPR_FLOAT_MUL && e->kind != FXP_EXPR_TRUEDIV)
        return false;
    const fxp_expr *a, *b, *c, *d;
    if (!fxp_as_ratio(s, e->args[0], true, &a, &b) || !fxp_as_ratio(s, e->args[1], true, &c, &d))
        return false;
    const bool divides = e->kind == FXP_EXPR_TRUEDIV;
    *numerator = fxp_mul(s, a, e->kind == FXP_EXPR_FLOAT_MUL ? c : d);
    if (e->kind == FXP_EXPR_FLOAT_ADD) *numerator = fxp_add(s, *numerator, fxp_mul(s, c, b));
    *denominator = fxp_mul(s, b, divides ? c : d);
    if (fxp_is_invalid(*numerator) || fxp_is_invalid(*denominator)) return false;
    return (divides && !exact) || is_small_power_of_two(*denominator);
}

const fxp_expr *fxp_to_int(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a) {
    if (a->sort != FXP_SORT_FLOAT) return fxp_bool_as_int(s, a);
    const fxp_expr *numerator, *denominator;
    if (!fxp_is_constant(a) && fxp_as_ratio(s, a, false, &numerator, &denominator)) {
        const fxp_expr *whole = fxp_divide_exactly(s, numerator, denominator);
        if (whole) return whole;
        if (kind == FXP_EXPR_FLOOR) return fxp_floordiv(s, numerator, denominator);
        if (kind == FXP_EXPR_CEIL) return fxp_ceildiv(s, numerator, denominator);
    }
    return operation(s, kind, FXP_SORT_INT, a, NULL);
}
