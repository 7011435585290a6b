/* Rewriting an expression by what is known. Comparisons are decided here only by bounds and by facts
 * as they stand; whatever needs a search is fxp_prove's. */
#include "sym/knowledge.h"

static const fxp_expr *simplify_condition(fxp_facts *facts, const fxp_expr *e);

/* The condition's operands are simplified already. A search keeps no memos, so going over them again would
 * take time that is exponential in the depth. */
static bool holds(fxp_facts *facts, const fxp_expr *condition) {
    return facts->ranges_only ? simplify_condition(facts, condition) == facts->sym->yes
                              : fxp_proves_with(facts, condition, FXP_IN_PASSING);
}

/* b*x == b*y is x == y for a positive b, and likewise for the other comparisons. */
static const fxp_expr *without_positive_factor(fxp_facts *facts, const fxp_expr *polynomial) {
    const fxp_expr *lead = fxp_term_at(polynomial, 0).monomial;
    for (size_t i = 0; i < fxp_factor_count(lead); i++) {
        const fxp_expr *factor = fxp_factor_at(lead, i);
        if (fxp_has_common_factor(polynomial, factor) && fxp_bounds(facts, factor).min > 0)
            return fxp_divide_exactly(facts->sym, polynomial, factor);
    }
    return NULL;
}

/* For a positive b, a//b >= k is a >= k*b, which is linear where the quotient is not. */
static const fxp_expr *without_quotient(fxp_facts *facts, const fxp_expr *e) {
    fxp_sym *s = facts->sym;
    const fxp_term term = fxp_term_at(e->args[0], 0);
    if (fxp_term_count(e->args[0]) != 1 || term.monomial->kind != FXP_EXPR_FLOORDIV) return NULL;
    const fxp_expr *a = term.monomial->args[0], *b = term.monomial->args[1];
    if (fxp_is_int(b) || fxp_bounds(facts, b).min <= 0) return NULL;
    /* The normal form leaves a coefficient of 1 or -1. */
    const fxp_expr *root = fxp_mul_int(s, fxp_int(s, fxp_constant_term(e->args[0])), -term.coefficient);
    const fxp_expr *start = fxp_mul(s, root, b);
    const fxp_expr *reaches = fxp_ge(s, a, start), *stays = fxp_lt(s, a, fxp_add(s, start, b));
    if (fxp_is_invalid(reaches) || fxp_is_invalid(stays)) return NULL;
    if (e->kind == FXP_EXPR_NONNEGATIVE) return term.coefficient > 0 ? reaches : stays;
    const fxp_expr *equal = fxp_and(s, reaches, stays);
    return e->kind == FXP_EXPR_ZERO ? equal : fxp_not(s, equal);
}

static const fxp_expr *simplify_against_zero(fxp_facts *facts, const fxp_expr *e) {
    fxp_sym *s = facts->sym;
    const fxp_range range = fxp_bounds(facts, e->args[0]);
    if (e->kind == FXP_EXPR_NONNEGATIVE) {
        if (range.min >= 0 || range.max < 0) return fxp_bool(s, range.min >= 0);
    } else if (range.min > 0 || range.max < 0 || range.min == range.max) {
        return fxp_bool(s, (range.min == 0 && range.max == 0) == (e->kind == FXP_EXPR_ZERO));
    }
    const fxp_expr *linear = facts->ranges_only ? without_quotient(facts, e) : NULL;
    if (linear) return fxp_simplify(facts, linear);
    const fxp_expr *reduced = without_positive_factor(facts, e->args[0]);
    return reduced ? fxp_simplify(facts, fxp_apply(s, e->kind, &reduced, 1)) : e;
}

static const fxp_expr *simplify_condition(fxp_facts *facts, const fxp_expr *e) {
    fxp_sym *s = facts->sym;
    for (const fxp_facts *layer = facts; layer && !facts->ranges_only; layer = layer->outer) {
        const fxp_expr *truth = fxp_map_get(&layer->settled, e);
        if (truth) return truth;
    }
    switch (e->kind) {
    case FXP_EXPR_NONNEGATIVE:
    case FXP_EXPR_ZERO:
    case FXP_EXPR_NONZERO: return simplify_against_zero(facts, e);
    case FXP_EXPR_FLOAT_LT:
    case FXP_EXPR_FLOAT_LE:
    case FXP_EXPR_FLOAT_EQ: {
        fxp_truth truth = fxp_compare_floats(facts, e);
        return truth == FXP_UNDECIDED ? e : fxp_bool(s, truth == FXP_ALWAYS);
    }
    default: return e;
    }
}

/* a//b at large sizes that many numbers divide; each `spread` gives other sizes. */
static const fxp_expr *quotient_far_out(fxp_sym *s, const fxp_expr *quotient, int64_t spread) {
    fxp_exprs symbols = {0};
    fxp_map sizes = {0};
    fxp_collect_symbols(s->ctx, quotient, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        if (symbols.items[i]->sort == FXP_SORT_INT)
            fxp_map_set(s->ctx, &sizes, symbols.items[i], fxp_int(s, 6720 * (1 + spread * (int64_t)(i + 1))));
    return fxp_substitute(s, quotient, &sizes);
}

/* a//b where the facts make it one number, as for (2*n - 1)//n; else NULL. */
static const fxp_expr *constant_quotient(fxp_facts *facts, const fxp_expr *a, const fxp_expr *b) {
    fxp_sym *s = facts->sym;
    if (facts->ranges_only || fxp_is_int(b) || fxp_bounds(facts, b).min <= 0) return NULL;
    const fxp_expr *quotient = fxp_floordiv(s, a, b), *guess = quotient_far_out(s, quotient, 0);
    if (!fxp_is_int(guess) || guess != quotient_far_out(s, quotient, 1)) return NULL;
    const fxp_expr *rest = fxp_sub(s, a, fxp_mul(s, guess, b));
    return holds(facts, fxp_ge(s, rest, s->zero)) && holds(facts, fxp_lt(s, rest, b)) ? guess : NULL;
}

/* a % k is a - k*(a//k). That is shorter where the sum cancels the a, as in padding: n + (-n) % k. */
static const fxp_expr *with_remainder_expanded(fxp_sym *s, const fxp_expr *sum) {
    for (size_t i = 0; i < sum->count; i++) {
        for (size_t j = 0; j < fxp_factor_count(sum->args[i]); j++) {
            const fxp_expr *atom = fxp_factor_at(sum->args[i], j);
            if (atom->kind != FXP_EXPR_MOD || !fxp_is_int(atom->args[1])) continue;
            const fxp_expr *a = atom->args[0], *k = atom->args[1];
            const fxp_expr *quotient = fxp_term_at(a, 0).coefficient < 0
                                           ? fxp_neg(s, fxp_ceildiv(s, fxp_neg(s, a), k))
                                           : fxp_floordiv(s, a, k);
            const fxp_expr *expanded = fxp_replace(s, sum, atom, fxp_sub(s, a, fxp_mul(s, k, quotient)));
            if (!fxp_is_invalid(expanded) && fxp_term_count(expanded) < sum->count) return expanded;
        }
    }
    return NULL;
}

static const fxp_expr *simplify_remainder(fxp_facts *facts, const fxp_expr *e) {
    const fxp_expr *a = e->args[0], *b = e->args[1];
    const fxp_expr *quotient = constant_quotient(facts, a, b);
    if (quotient) return fxp_sub(facts->sym, a, fxp_mul(facts->sym, quotient, b));
    if (!fxp_is_int(b))
        return fxp_bounds(facts, a).min >= 0 && holds(facts, fxp_lt(facts->sym, a, b)) ? a : e;
    const fxp_range range = fxp_bounds(facts, a);
    if (range.min == FXP_NO_MIN || range.max == FXP_NO_MAX) return e;
    const int64_t turns = fxp_floor_quotient(range.min, b->value);
    return turns == fxp_floor_quotient(range.max, b->value)
               ? fxp_sub(facts->sym, a, fxp_mul_int(facts->sym, b, turns))
               : e;
}

/* Whether `a` is the one that a Min or a Max of the two takes. */
static bool wins(fxp_facts *facts, fxp_expr_kind kind, const fxp_expr *a, const fxp_expr *b) {
    return holds(facts, (kind == FXP_EXPR_MIN ? fxp_le : fxp_ge)(facts->sym, a, b));
}

/* A sum that holds a Min is the Min of two sums, and an outer Min may need only one of them: with n >= 0,
 * Min(Min(a, 256) + n, 256) is Min(a + n, 256). NULL if no term of `side` is such. */
static const fxp_expr *without_inner_extremum(fxp_facts *facts, fxp_expr_kind kind, const fxp_expr *side,
                                              const fxp_expr *rival) {
    fxp_sym *s = facts->sym;
    for (size_t i = 0; i < fxp_term_count(side); i++) {
        const fxp_term term = fxp_term_at(side, i);
        const fxp_expr *inner = term.monomial;
        if ((inner->kind != FXP_EXPR_MIN && inner->kind != FXP_EXPR_MAX) ||
            (inner->kind == kind) != (term.coefficient > 0))
            continue;
        const fxp_expr *rest = fxp_sub(s, side, fxp_mul_int(s, inner, term.coefficient));
        for (int lost = 0; lost < 2; lost++)
            if (wins(facts, kind, rival,
                     fxp_add(s, rest, fxp_mul_int(s, inner->args[lost], term.coefficient))))
                return fxp_add(s, rest, fxp_mul_int(s, inner->args[!lost], term.coefficient));
    }
    return NULL;
}

static const fxp_expr *simplify_extremum(fxp_facts *facts, const fxp_expr *e) {
    for (int side = 0; side < 2; side++)
        if (wins(facts, e->kind, e->args[side], e->args[!side])) return e->args[side];
    for (int side = 0; side < 2 && !facts->ranges_only; side++) {
        const fxp_expr *pair[] = {without_inner_extremum(facts, e->kind, e->args[side], e->args[!side]),
                                  e->args[!side]};
        if (pair[0]) return fxp_simplify(facts, fxp_apply(facts->sym, e->kind, pair, 2));
    }
    return e;
}

static const fxp_expr *simplify_sum(fxp_facts *facts, const fxp_expr *e) {
    if (e->count == 1) return e;
    const fxp_expr *shorter = with_remainder_expanded(facts->sym, e);
    /* n - n//2 reads better as it is. Polynomials come first, so this is a sum with two other terms. */
    if (!shorter && !facts->ranges_only && e->args[e->count - 2]->kind > FXP_EXPR_SUM)
        shorter = fxp_as_one_quotient(facts->sym, e);
    return shorter ? fxp_simplify(facts, shorter) : e;
}

static const fxp_expr *simplify_integer(fxp_facts *facts, const fxp_expr *e) {
    fxp_sym *s = facts->sym;
    const fxp_range range = fxp_bounds(facts, e);
    if (range.min == range.max) return fxp_int(s, range.min);
    if (!e->count) return e;
    const fxp_expr *a = e->args[0], *b = e->args[e->count - 1];
    switch (e->kind) {
    case FXP_EXPR_MIN:
    case FXP_EXPR_MAX: return simplify_extremum(facts, e);
    case FXP_EXPR_ABS:
        return holds(facts, fxp_ge(s, a, s->zero))   ? a
               : holds(facts, fxp_le(s, a, s->zero)) ? fxp_neg(s, a)
                                                     : e;
    case FXP_EXPR_SUM: return simplify_sum(facts, e);
    case FXP_EXPR_FLOORDIV: {
        const fxp_expr *quotient = constant_quotient(facts, a, b);
        return quotient ? quotient : e;
    }
    case FXP_EXPR_MOD: return simplify_remainder(facts, e);
    case FXP_EXPR_TRUNC:
        return fxp_float_is_nonnegative(facts, a) ? fxp_simplify(facts, fxp_to_int(s, FXP_EXPR_FLOOR, a)) : e;
    default: return e;
    }
}

static const fxp_expr *simplify_operand(void *facts, const fxp_expr *operand) {
    return fxp_simplify(facts, operand);
}

static const fxp_expr *simplify_afresh(fxp_facts *facts, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_SYMBOL) {
        const fxp_expr *replacement = fxp_recall(facts, e)->replacement;
        if (replacement) return fxp_simplify(facts, replacement);
    }
    if (e->kind == FXP_EXPR_CHOICE) {
        /* Decided first, because the side that is not taken may have no value. */
        const fxp_expr *condition = fxp_simplify(facts, e->args[0]);
        if (holds(facts, condition)) return fxp_simplify(facts, e->args[1]);
        if (holds(facts, fxp_not(facts->sym, condition))) return fxp_simplify(facts, e->args[2]);
    }
    const fxp_expr *rebuilt = fxp_map_operands(facts->sym, e, simplify_operand, facts);
    if (fxp_is_constant(rebuilt) || fxp_is_invalid(rebuilt) || rebuilt->sort == FXP_SORT_FLOAT)
        return rebuilt;
    return rebuilt->sort == FXP_SORT_BOOL ? simplify_condition(facts, rebuilt)
                                          : simplify_integer(facts, rebuilt);
}

const fxp_expr *fxp_simplify(fxp_facts *facts, const fxp_expr *e) {
    if (fxp_is_constant(e) || fxp_is_invalid(e)) return e;
    fxp_memo *memo = facts->ranges_only ? &(fxp_memo){0} : fxp_memo_of(facts, e);
    if (memo->simplified) return memo->simplified;
    memo->simplified = e; /* a proof on the way may meet `e` again, among the facts */
    const fxp_expr *simplified = simplify_afresh(facts, e);
    return memo->simplified = fxp_is_invalid(simplified) ? e : simplified;
}
