/* Sums and products of integers, expanded and sorted. */
#include <string.h>

#include "sym/terms.h"

int64_t fxp_gcd(int64_t a, int64_t b) {
    uint64_t x = a < 0 ? 0 - (uint64_t)a : (uint64_t)a, y = b < 0 ? 0 - (uint64_t)b : (uint64_t)b;
    while (y) {
        uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return x > INT64_MAX ? INT64_C(1) << 62 : (int64_t)x;
}

void fxp_sum_start(fxp_sum *sum, fxp_sym *s, int64_t constant) {
    sum->sym = s;
    sum->invalid = false;
    sum->constant = constant;
    sum->count = 0;
    sum->capacity = FXP_MAX_EXPR_TERMS;
    sum->monomials = sum->own_monomials;
    sum->coefficients = sum->own_coefficients;
}

static void release(fxp_sum *sum) {
    if (sum->monomials == sum->own_monomials) return;
    fxp_discard(sum->sym->ctx, sum->monomials, sum->capacity * sizeof(const fxp_expr *));
    fxp_discard(sum->sym->ctx, sum->coefficients, sum->capacity * sizeof(int64_t));
}

static bool make_room(fxp_sum *sum) {
    if (sum->count < sum->capacity) return true;
    if (sum->count >= FXP_MAX_SUM_TERMS) return false;
    const size_t capacity = sum->capacity * 4;
    const fxp_expr **monomials = FXP_NEW_ARRAY(sum->sym->ctx, const fxp_expr *, capacity);
    int64_t *coefficients = FXP_NEW_ARRAY(sum->sym->ctx, int64_t, capacity);
    memcpy(monomials, sum->monomials, sum->count * sizeof(const fxp_expr *));
    memcpy(coefficients, sum->coefficients, sum->count * sizeof(int64_t));
    release(sum);
    sum->monomials = monomials;
    sum->coefficients = coefficients;
    sum->capacity = capacity;
    return true;
}

static void add_term(fxp_sum *sum, int64_t coefficient, const fxp_expr *monomial) {
    /* Terms mostly come in order. */
    const bool is_last = sum->count && fxp_compare_exprs(sum->monomials[sum->count - 1], monomial) < 0;
    size_t low = is_last ? sum->count : 0, high = sum->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        int order = fxp_compare_exprs(sum->monomials[middle], monomial);
        if (order == 0) {
            sum->invalid |=
                __builtin_add_overflow(sum->coefficients[middle], coefficient, &sum->coefficients[middle]);
            return;
        }
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (!make_room(sum)) {
        sum->invalid = true;
        return;
    }
    const size_t later = sum->count++ - low;
    if (later) {
        memmove(&sum->monomials[low + 1], &sum->monomials[low], later * sizeof(const fxp_expr *));
        memmove(&sum->coefficients[low + 1], &sum->coefficients[low], later * sizeof(int64_t));
    }
    sum->monomials[low] = monomial;
    sum->coefficients[low] = coefficient;
}

void fxp_sum_add(fxp_sum *sum, int64_t coefficient, const fxp_expr *e) {
    int64_t scaled = 0;
    sum->invalid |= fxp_is_invalid(e) || e->sort != FXP_SORT_INT ||
                    __builtin_mul_overflow(coefficient, fxp_constant_term(e), &scaled) ||
                    __builtin_add_overflow(sum->constant, scaled, &sum->constant);
    for (size_t i = 0; i < fxp_term_count(e) && !sum->invalid; i++) {
        fxp_term term = fxp_term_at(e, i);
        sum->invalid |= __builtin_mul_overflow(coefficient, term.coefficient, &scaled);
        add_term(sum, scaled, term.monomial);
    }
}

static const fxp_expr *interned_sum(fxp_sum *sum) {
    size_t kept = 0;
    for (size_t i = 0; i < sum->count; i++) {
        /* A sum must be negatable, and printable as a difference. */
        sum->invalid |= sum->coefficients[i] == INT64_MIN;
        if (!sum->coefficients[i]) continue;
        sum->monomials[kept] = sum->monomials[i];
        sum->coefficients[kept++] = sum->coefficients[i];
    }
    sum->count = kept;
    if (sum->invalid || kept > FXP_MAX_SUM_TERMS || (kept && sum->constant == INT64_MIN))
        return sum->sym->invalid;
    if (!kept) return fxp_int(sum->sym, sum->constant);
    if (kept == 1 && !sum->constant && sum->coefficients[0] == 1) return sum->monomials[0];
    return fxp_intern_expr(sum->sym, &(fxp_expr){.kind = FXP_EXPR_SUM,
                                                 .count = (uint32_t)kept,
                                                 .value = sum->constant,
                                                 .args = sum->monomials,
                                                 .coefficients = sum->coefficients});
}

const fxp_expr *fxp_sum_finish(fxp_sum *sum) {
    const fxp_expr *total = interned_sum(sum);
    release(sum);
    return total;
}

const fxp_expr *fxp_add_all(fxp_sym *s, const fxp_expr *const *terms, const int64_t *coefficients,
                            size_t count) {
    fxp_sum sum;
    fxp_sum_start(&sum, s, 0);
    for (size_t i = 0; i < count; i++)
        fxp_sum_add(&sum, coefficients ? coefficients[i] : 1, fxp_bool_as_int(s, terms[i]));
    return fxp_sum_finish(&sum);
}

static const fxp_expr *monomial_of(fxp_sym *s, const fxp_expr *const *factors, size_t count) {
    if (count <= 1) return count ? factors[0] : s->one;
    return fxp_intern_expr(s,
                           &(fxp_expr){.kind = FXP_EXPR_PRODUCT, .count = (uint32_t)count, .args = factors});
}

static const fxp_expr *multiply_monomials(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    const fxp_expr *factors[FXP_MAX_EXPR_TERMS];
    size_t in_a = fxp_factor_count(a), in_b = fxp_factor_count(b), i = 0, j = 0, count = 0;
    if (in_a + in_b > FXP_MAX_EXPR_TERMS) return s->invalid;
    while (i < in_a || j < in_b) {
        bool from_a =
            j == in_b || (i < in_a && fxp_compare_exprs(fxp_factor_at(a, i), fxp_factor_at(b, j)) <= 0);
        factors[count++] = from_a ? fxp_factor_at(a, i++) : fxp_factor_at(b, j++);
    }
    return monomial_of(s, factors, count);
}

const fxp_expr *fxp_multiply_polynomials(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (fxp_is_invalid(a) || fxp_is_invalid(b)) return s->invalid;
    if (a == s->one || b == s->one) return a == s->one ? b : a;
    const size_t most_terms =
        FXP_MAX_EXPR_TERMS + (fxp_term_count(a) > 1 && fxp_term_count(b) > 1 ? 0 : FXP_MAX_SUM_TERMS);
    fxp_sum sum;
    fxp_sum_start(&sum, s, 0);
    fxp_sum_add(&sum, fxp_constant_term(a), b);
    for (size_t i = 0; i < fxp_term_count(a) && !sum.invalid; i++) {
        fxp_term left = fxp_term_at(a, i);
        int64_t coefficient;
        sum.invalid |= __builtin_mul_overflow(left.coefficient, fxp_constant_term(b), &coefficient);
        if (coefficient) fxp_sum_add(&sum, coefficient, left.monomial);
        for (size_t j = 0; j < fxp_term_count(b) && !sum.invalid; j++) {
            fxp_term right = fxp_term_at(b, j);
            sum.invalid |= __builtin_mul_overflow(left.coefficient, right.coefficient, &coefficient);
            fxp_sum_add(&sum, coefficient, multiply_monomials(s, left.monomial, right.monomial));
            sum.invalid |= sum.count > most_terms;
        }
    }
    return fxp_sum_finish(&sum);
}

static const fxp_expr *divide_monomials(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    const fxp_expr *factors[FXP_MAX_EXPR_TERMS];
    size_t matched = 0, count = 0;
    for (size_t i = 0; i < fxp_factor_count(a); i++) {
        if (matched < fxp_factor_count(b) && fxp_factor_at(a, i) == fxp_factor_at(b, matched))
            matched++;
        else
            factors[count++] = fxp_factor_at(a, i);
    }
    return matched == fxp_factor_count(b) ? monomial_of(s, factors, count) : NULL;
}

static fxp_term leading_term(fxp_sym *s, const fxp_expr *e) {
    return fxp_is_int(e) ? (fxp_term){e->value, s->one} : fxp_term_at(e, 0);
}

const fxp_expr *fxp_divide_exactly(fxp_sym *s, const fxp_expr *a, const fxp_expr *b) {
    if (b == s->zero || fxp_is_invalid(b) || fxp_term_count(a) > FXP_MAX_EXPR_TERMS) return NULL;
    const fxp_term divisor = leading_term(s, b);
    const fxp_expr *quotient = s->zero;
    while (a != s->zero) {
        if (fxp_is_invalid(a) || fxp_is_invalid(quotient)) return NULL;
        fxp_term lead = leading_term(s, a);
        if (lead.coefficient == INT64_MIN || lead.coefficient % divisor.coefficient) return NULL;
        const fxp_expr *monomial = divide_monomials(s, lead.monomial, divisor.monomial);
        if (!monomial) return NULL;
        const fxp_expr *step = fxp_mul_int(s, monomial, lead.coefficient / divisor.coefficient);
        quotient = fxp_add(s, quotient, step);
        a = fxp_sub(s, a, fxp_multiply_polynomials(s, step, b));
    }
    return fxp_is_invalid(quotient) ? NULL : quotient;
}

int64_t fxp_content(const fxp_expr *e) {
    int64_t content = 0;
    for (size_t i = 0; i < fxp_term_count(e) && content != 1; i++)
        content = fxp_gcd(content, fxp_term_at(e, i).coefficient);
    return content;
}

bool fxp_has_common_factor(const fxp_expr *e, const fxp_expr *atom) {
    for (size_t i = 0; i < fxp_term_count(e); i++) {
        const fxp_expr *monomial = fxp_term_at(e, i).monomial;
        size_t at = 0;
        while (at < fxp_factor_count(monomial) && fxp_factor_at(monomial, at) != atom) at++;
        if (at == fxp_factor_count(monomial)) return false;
    }
    return !fxp_constant_term(e);
}

fxp_affine fxp_affine_of(fxp_sym *s, const fxp_expr *e) {
    if (e->kind != FXP_EXPR_SUM)
        return fxp_is_int(e) ? (fxp_affine){1, e->value, s->zero} : (fxp_affine){1, 0, e};
    int64_t scale = e->coefficients[0] < 0 ? -fxp_content(e) : fxp_content(e);
    if (!scale || (scale == 1 && !e->value)) return (fxp_affine){1, 0, e};
    fxp_sum sum;
    fxp_sum_start(&sum, s, 0);
    for (size_t i = 0; i < e->count; i++) fxp_sum_add(&sum, e->coefficients[i] / scale, e->args[i]);
    return (fxp_affine){scale, e->value, fxp_sum_finish(&sum)};
}

const fxp_expr *fxp_solve_for(fxp_sym *s, const fxp_expr *e, const fxp_expr *symbol) {
    for (size_t i = 0; i < fxp_term_count(e) && e->sort == FXP_SORT_INT; i++) {
        fxp_term term = fxp_term_at(e, i);
        if (term.monomial != symbol || (term.coefficient != 1 && term.coefficient != -1)) continue;
        const fxp_expr *value = fxp_sub(s, symbol, fxp_mul_int(s, e, term.coefficient));
        return fxp_is_invalid(value) || fxp_mentions(value, symbol) ? NULL : value;
    }
    return NULL;
}
