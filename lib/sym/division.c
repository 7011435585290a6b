/* The normal form of // and %. */
#include <math.h>

#include "sym/evaluate.h"
#include "sym/terms.h"

/* Splits `a` into divisor * whole + rest, where `rest` keeps the terms that the divisor does not divide. */
static const fxp_expr *split_multiples(fxp_sym *s, const fxp_expr *a, int64_t divisor,
                                       const fxp_expr **rest) {
    fxp_sum sum;
    fxp_sum_start(&sum, s, fxp_floor_remainder(fxp_constant_term(a), divisor));
    for (size_t i = 0; i < fxp_term_count(a); i++) {
        fxp_term term = fxp_term_at(a, i);
        if (term.coefficient % divisor) fxp_sum_add(&sum, term.coefficient, term.monomial);
    }
    *rest = fxp_sum_finish(&sum);
    fxp_sum_start(&sum, s, fxp_floor_quotient(fxp_constant_term(a), divisor));
    for (size_t i = 0; i < fxp_term_count(a); i++) {
        fxp_term term = fxp_term_at(a, i);
        if (term.coefficient % divisor == 0) fxp_sum_add(&sum, term.coefficient / divisor, term.monomial);
    }
    return fxp_sum_finish(&sum);
}

static bool has_constant_divisor(const fxp_expr *e, fxp_expr_kind kind) {
    return e->kind == kind && fxp_is_int(e->args[1]);
}

/* Comparisons multiply by a divisor, and must not overflow. */
#define LARGEST_MERGED_DIVISOR (INT64_C(1) << 30)

/* (a//k + p)//m is (a + k*p)//(k*m), which keeps chains of strided layers flat. */
static const fxp_expr *merge_inner_quotient(fxp_sym *s, const fxp_expr *rest, int64_t divisor) {
    for (size_t i = 0; i < fxp_term_count(rest); i++) {
        fxp_term term = fxp_term_at(rest, i);
        if (term.coefficient != 1 || !has_constant_divisor(term.monomial, FXP_EXPR_FLOORDIV)) continue;
        const fxp_expr *inner = term.monomial->args[1], *others = fxp_sub(s, rest, term.monomial);
        if (!fxp_is_int(others) || inner->value > LARGEST_MERGED_DIVISOR / divisor) return NULL;
        const fxp_expr *merged = fxp_floordiv(
            s, fxp_add(s, term.monomial->args[0], fxp_mul(s, inner, others)), fxp_mul_int(s, inner, divisor));
        return fxp_is_invalid(merged) ? NULL : merged;
    }
    return NULL;
}

/* The quotient as `dividend`//`divisor`, over another term of the sum if it was merged with one. */
static void unmerge(fxp_sym *s, const fxp_expr *sum, const fxp_expr *quotient, const fxp_expr **dividend,
                    int64_t *divisor) {
    *dividend = quotient->args[0];
    *divisor = quotient->args[1]->value;
    for (size_t i = 0; i < sum->count; i++) {
        const fxp_expr *inner = sum->args[i];
        if (inner == quotient || !has_constant_divisor(inner, FXP_EXPR_FLOORDIV)) continue;
        const int64_t first = inner->args[1]->value;
        const fxp_expr *shift = *divisor % first ? s->invalid : fxp_sub(s, *dividend, inner->args[0]);
        if (!fxp_is_int(shift) || shift->value % first) continue;
        *dividend = fxp_add_int(s, inner, shift->value / first);
        *divisor /= first;
        return;
    }
}

/* p + a//k is (k*p + a)//k, and p - a//k is (k*p - a + k - 1)//k. */
const fxp_expr *fxp_as_one_quotient(fxp_sym *s, const fxp_expr *sum) {
    enum { MOST_TERMS = 8 };
    if (sum->kind != FXP_EXPR_SUM || sum->count < 2 || sum->count > MOST_TERMS) return NULL;
    if (sum->depth > 1 && fxp_content(sum) > 1) {
        const fxp_affine affine = fxp_affine_of(s, sum);
        const fxp_expr *part = fxp_as_one_quotient(s, affine.part);
        const fxp_expr *whole =
            part ? fxp_add_int(s, fxp_mul_int(s, part, affine.scale), affine.offset) : s->invalid;
        return fxp_is_invalid(whole) ? NULL : whole;
    }
    for (size_t i = 0; i < sum->count; i++) {
        const int64_t sign = sum->coefficients[i];
        if ((sign != 1 && sign != -1) || !has_constant_divisor(sum->args[i], FXP_EXPR_FLOORDIV)) continue;
        const fxp_expr *a;
        int64_t k;
        unmerge(s, sum, sum->args[i], &a, &k);
        if (fxp_term_count(a) + 1 < sum->count) continue;
        const fxp_expr *scaled = fxp_mul_int(s, fxp_sub(s, sum, fxp_mul_int(s, sum->args[i], sign)), k);
        const fxp_expr *dividend =
            sign > 0 ? fxp_add(s, scaled, a) : fxp_add_int(s, fxp_sub(s, scaled, a), k - 1);
        const fxp_expr *whole = fxp_floordiv(s, dividend, fxp_int(s, k));
        if (!fxp_is_invalid(whole) && whole->weight <= sum->weight && fxp_term_count(whole) == 1)
            return whole;
    }
    return NULL;
}

static const fxp_expr *quotient_by_constant(fxp_sym *s, const fxp_expr *a, int64_t divisor) {
    const fxp_expr *rest, *whole = split_multiples(s, a, divisor, &rest);
    if (fxp_is_int(rest)) return whole;
    int64_t common = fxp_gcd(fxp_content(rest), divisor);
    const fxp_expr *part;
    if (common > 1) {
        const fxp_expr *dropped;
        part = quotient_by_constant(s, split_multiples(s, rest, common, &dropped), divisor / common);
    } else {
        part = merge_inner_quotient(s, rest, divisor);
        if (!part) part = fxp_atom(s, FXP_EXPR_FLOORDIV, FXP_SORT_INT, rest, fxp_int(s, divisor));
    }
    return fxp_add(s, whole, part);
}

static const fxp_expr *remainder_by_constant(fxp_sym *s, const fxp_expr *a, int64_t divisor) {
    const fxp_expr *rest, *left_over;
    split_multiples(s, a, divisor, &rest);
    if (fxp_is_int(rest)) return rest;
    int64_t common = fxp_gcd(fxp_content(rest), divisor);
    if (common > 1) {
        const fxp_expr *reduced = split_multiples(s, rest, common, &left_over);
        return fxp_add(s, fxp_mul_int(s, remainder_by_constant(s, reduced, divisor / common), common),
                       left_over);
    }
    /* An inner remainder by a multiple of the divisor changes nothing, as in (k - n % k) % k. */
    for (size_t i = 0; i < fxp_term_count(rest); i++) {
        const fxp_term term = fxp_term_at(rest, i);
        if (!has_constant_divisor(term.monomial, FXP_EXPR_MOD) || term.monomial->args[1]->value % divisor)
            continue;
        const fxp_expr *whole = fxp_add(
            s, rest, fxp_mul_int(s, fxp_sub(s, term.monomial->args[0], term.monomial), term.coefficient));
        if (!fxp_is_invalid(whole)) return remainder_by_constant(s, whole, divisor);
    }
    return fxp_atom(s, FXP_EXPR_MOD, FXP_SORT_INT, rest, fxp_int(s, divisor));
}

/* A factor of both, other than 1 or -1, for a divisor that is not constant; NULL if none shows. */
static const fxp_expr *common_factor(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    int64_t content = fxp_gcd(fxp_content(b), fxp_constant_term(b));
    const fxp_expr *primitive = fxp_divide_exactly(s, b, fxp_int(s, content));
    if (primitive && fxp_divide_exactly(s, a, primitive)) return primitive;
    const fxp_expr *lead = fxp_term_at(b, 0).monomial;
    for (size_t i = 0; i < fxp_factor_count(lead); i++) {
        const fxp_expr *factor = fxp_factor_at(lead, i);
        if (fxp_has_common_factor(a, factor) && fxp_has_common_factor(b, factor)) return factor;
    }
    content = fxp_gcd(content, fxp_gcd(fxp_content(a), fxp_constant_term(a)));
    return content > 1 ? fxp_int(s, content) : NULL;
}

/* The quotient by `b` of those terms of `a` that it divides, for a divisor of one term. */
static const fxp_expr *whole_multiples(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    const fxp_expr *whole = s->zero;
    for (size_t i = 0; i < fxp_term_count(a) && fxp_term_count(b) == 1 && !fxp_constant_term(b); i++) {
        const fxp_term term = fxp_term_at(a, i);
        const fxp_expr *quotient = fxp_divide_exactly(s, fxp_mul_int(s, term.monomial, term.coefficient), b);
        if (quotient) whole = fxp_add(s, whole, quotient);
    }
    return whole;
}

static const fxp_expr *divide_integers(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    const bool quotient = kind == FXP_EXPR_FLOORDIV;
    if (fxp_is_invalid(a) || fxp_is_invalid(b) || b == s->zero) return s->invalid;
    if (fxp_is_int(b) && b->value > 0)
        return quotient ? quotient_by_constant(s, a, b->value) : remainder_by_constant(s, a, b->value);
    if (fxp_is_int(b)) {
        const fxp_expr *mirrored = divide_integers(s, kind, fxp_neg(s, a), fxp_neg(s, b));
        return quotient ? mirrored : fxp_neg(s, mirrored);
    }
    const fxp_expr *whole = whole_multiples(s, a, b);
    if (whole != s->zero)
        return fxp_add(s, quotient ? whole : s->zero,
                       divide_integers(s, kind, fxp_sub(s, a, fxp_mul(s, whole, b)), b));
    const fxp_expr *factor = common_factor(s, a, b);
    const fxp_expr *top = factor ? fxp_divide_exactly(s, a, factor) : NULL;
    const fxp_expr *bottom = top ? fxp_divide_exactly(s, b, factor) : NULL;
    if (!bottom) return fxp_atom(s, kind, FXP_SORT_INT, a, b);
    const fxp_expr *reduced = divide_integers(s, kind, top, bottom);
    return quotient ? reduced : fxp_mul(s, factor, reduced);
}

const fxp_expr *fxp_through_quotient(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    const fxp_expr *quotient = fxp_to_float(s, fxp_to_int(s, FXP_EXPR_FLOOR, fxp_truediv(s, a, b)));
    return kind == FXP_EXPR_FLOORDIV ? quotient : fxp_sub(s, a, fxp_mul(s, b, quotient));
}

/* 1 // 0.1 is 9.0, though 1 / 0.1 rounds to 10.0, so the quotient will do only where nothing is rounded. */
static const fxp_expr *divide_floats(fxp_sym *s, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    a = fxp_to_float(s, a);
    b = fxp_to_float(s, b);
    if (fxp_is_constant(a) && fxp_is_constant(b)) return fxp_fold(s, kind, FXP_SORT_FLOAT, a, b);
    const fxp_expr *top, *bottom;
    int exponent;
    const bool scales = b->kind == FXP_EXPR_FLOAT && (b->real == 0 || fabs(frexp(b->real, &exponent)) == 0.5);
    if (!scales && !(fxp_as_ratio(s, a, true, &top, &bottom) && fxp_as_ratio(s, b, true, &top, &bottom)))
        return fxp_atom(s, kind, FXP_SORT_FLOAT, a, b);
    return fxp_through_quotient(s, kind, a, b);
}

bool fxp_divides_floats(const fxp_expr *e) {
    for (size_t i = 0; i < e->count; i++)
        if (fxp_divides_floats(e->args[i])) return true;
    return e->sort == FXP_SORT_FLOAT && (e->kind == FXP_EXPR_FLOORDIV || e->kind == FXP_EXPR_MOD);
}

const fxp_expr *fxp_floordiv(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_either_is_float(a, b)) return divide_floats(s, FXP_EXPR_FLOORDIV, a, b);
    return divide_integers(s, FXP_EXPR_FLOORDIV, fxp_bool_as_int(s, a), fxp_bool_as_int(s, b));
}

const fxp_expr *fxp_mod(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_either_is_float(a, b)) return divide_floats(s, FXP_EXPR_MOD, a, b);
    return divide_integers(s, FXP_EXPR_MOD, fxp_bool_as_int(s, a), fxp_bool_as_int(s, b));
}

const fxp_expr *fxp_ceildiv(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (a->sort == FXP_SORT_INT && fxp_is_int(b) && b->value > 0)
        return fxp_add_int(s, fxp_floordiv(s, fxp_add_int(s, a, -1), b), 1);
    return fxp_neg(s, fxp_floordiv(s, fxp_neg(s, a), b));
}
