/* The search by cases. A case is a box of ranges and some conditions. It is tidied, tested for a linear
 * contradiction, and else split: on a connective, a Min or the like, a remainder, or half of a range. */
#include <string.h>

#include "sym/evaluate.h"
#include "sym/knowledge.h"
#include "sym/scratch.h"

enum { DEEPEST_CASE = 96, TIDYING_ROUNDS = 8, MOST_REMAINDERS = 256, CASE_COST = 4 };

/* "The symbol of the enclosing case is `value` over the symbols of this one." Newest first. */
typedef struct rewrite {
    size_t index;
    const fxp_expr *value;
    const struct rewrite *earlier;
} rewrite;

typedef struct search_case {
    fxp_exprs conditions;
    fxp_range ranges[FXP_SEARCH_SYMBOLS];
    const rewrite *rewrites;
    int depth;
} search_case;

typedef struct search {
    fxp_problem *problem;
    fxp_sym *sym;
    fxp_facts *box;   /* the ranges of the case in hand */
    fxp_known *known; /* the box's entry for each symbol */
    int budget;
    fxp_outcome outcome;
} search;

static fxp_outcome explore(search *z, search_case *c);

static size_t index_of(const search *z, const fxp_expr *symbol) {
    size_t index = 0;
    while (z->problem->symbols.items[index] != symbol) index++;
    return index;
}

static void load_box(search *z, const search_case *c) {
    for (size_t i = 0; i < z->problem->symbols.count; i++) z->known[i].range = c->ranges[i];
}

static void add_condition(search *z, search_case *c, const fxp_expr *condition) {
    FXP_PUSH(z->sym->ctx, c->conditions, condition);
}

static search_case branch_of(search *z, const search_case *c) {
    search_case branch = *c;
    branch.conditions.capacity = c->conditions.count + 2;
    branch.conditions.items = FXP_NEW_ARRAY(z->sym->ctx, const fxp_expr *, branch.conditions.capacity);
    memcpy(branch.conditions.items, c->conditions.items, c->conditions.count * sizeof(const fxp_expr *));
    branch.depth++;
    return branch;
}

static void replace_everywhere(search *z, search_case *c, const fxp_expr *atom, const fxp_expr *with) {
    for (size_t i = 0; i < c->conditions.count; i++)
        c->conditions.items[i] = fxp_replace_leaf(z->sym, c->conditions.items[i], atom, with);
}

/* The symbol is reused for whatever `value` makes of it, so its range becomes a condition on `value`. */
static void rewrite_symbol(search *z, search_case *c, size_t index, const fxp_expr *value) {
    replace_everywhere(z, c, z->problem->symbols.items[index], value);
    add_condition(z, c, fxp_within(z->sym, value, c->ranges[index]));
    c->ranges[index] = FXP_ANY_RANGE;
    c->rewrites = fxp_copy(z->sym->ctx, &(rewrite){index, value, c->rewrites}, 1, sizeof(rewrite));
    load_box(z, c);
}

static bool absorb_range(search *z, search_case *c, const fxp_expr *condition) {
    fxp_range range;
    const fxp_expr *part = fxp_as_range(z->box, condition, &range);
    if (!part || part->kind != FXP_EXPR_SYMBOL) return false;
    const size_t index = index_of(z, part);
    fxp_range *known = &c->ranges[index];
    if (range.min > known->min) known->min = range.min;
    if (range.max < known->max) known->max = range.max;
    z->known[index].range = *known;
    if (known->min > known->max) add_condition(z, c, z->sym->no);
    return true;
}

static bool absorb_equality(search *z, search_case *c, const fxp_expr *condition) {
    if (condition->kind != FXP_EXPR_ZERO) return false;
    for (size_t i = 0; i < fxp_term_count(condition->args[0]); i++) {
        const fxp_expr *symbol = fxp_term_at(condition->args[0], i).monomial;
        const fxp_expr *value =
            symbol->kind == FXP_EXPR_SYMBOL ? fxp_solve_for(z->sym, condition->args[0], symbol) : NULL;
        if (!value) continue;
        rewrite_symbol(z, c, index_of(z, symbol), value);
        return true;
    }
    return false;
}

/* Where n % m is 0 for an m that varies, n becomes n*m. */
static bool absorb_divisibility(search *z, search_case *c, const fxp_expr *condition) {
    if (condition->kind != FXP_EXPR_ZERO || condition->args[0]->kind != FXP_EXPR_MOD) return false;
    const fxp_expr *symbol = condition->args[0]->args[0], *divisor = condition->args[0]->args[1];
    if (symbol->kind != FXP_EXPR_SYMBOL || fxp_is_int(divisor) || fxp_mentions(divisor, symbol)) return false;
    add_condition(z, c, fxp_ne(z->sym, divisor, z->sym->zero));
    rewrite_symbol(z, c, index_of(z, symbol), fxp_mul(z->sym, symbol, divisor));
    return true;
}

/* Moves what it can into ranges and rewrites. False if a condition is found false. */
static bool tidy(search *z, search_case *c) {
    bool changed = true;
    for (int round = 0; changed && round < TIDYING_ROUNDS; round++) {
        changed = false;
        for (size_t i = 0; i < c->conditions.count; i++) {
            const fxp_expr *condition = fxp_simplify(z->box, c->conditions.items[i]);
            z->budget -= (int)(condition->weight / 16);
            if (condition == z->sym->no) return false;
            c->conditions.items[i] = z->sym->yes;
            if (condition->kind == FXP_EXPR_AND) {
                add_condition(z, c, condition->args[0]);
                add_condition(z, c, condition->args[1]);
            } else if (absorb_range(z, c, condition) || absorb_equality(z, c, condition) ||
                       absorb_divisibility(z, c, condition)) {
                changed = true;
            } else if (!fxp_is_invalid(condition)) { /* one that overflowed is dropped, which is sound */
                c->conditions.items[i] = condition;
            }
        }
        size_t kept = 0;
        for (size_t i = 0; i < c->conditions.count; i++)
            if (c->conditions.items[i] != z->sym->yes) c->conditions.items[kept++] = c->conditions.items[i];
        c->conditions.count = kept;
    }
    return true;
}

/* Tests the point of the box that is nearest to 0 against the problem as it was posed. */
static bool corner_solves(search *z, const search_case *c) {
    fxp_problem *problem = z->problem;
    for (size_t i = 0; i < problem->symbols.count; i++)
        problem->sizes[i] = c->ranges[i].min > 0   ? c->ranges[i].min
                            : c->ranges[i].max < 0 ? c->ranges[i].max
                                                   : 0;
    const fxp_assignment at = {problem->symbols.items, problem->sizes, problem->symbols.count, NULL};
    for (const rewrite *step = c->rewrites; step; step = step->earlier)
        problem->sizes[step->index] = fxp_evaluate(step->value, &at).integer;
    return fxp_is_solution(problem);
}

static fxp_outcome either(fxp_outcome so_far, search *z, search_case *branch) {
    if (so_far == FXP_SATISFIED) return so_far;
    const fxp_outcome outcome = explore(z, branch);
    return outcome == FXP_UNSATISFIABLE ? so_far : outcome;
}

/* `atom` equals `then` where the condition holds, and `otherwise` elsewhere. */
typedef struct alternatives {
    const fxp_expr *atom, *condition, *then, *otherwise;
} alternatives;

static alternatives alternatives_of(fxp_sym *s, const fxp_expr *e) {
    if (e->kind == FXP_EXPR_CHOICE) return (alternatives){e, e->args[0], e->args[1], e->args[2]};
    if (e->sort != FXP_SORT_INT || !e->count) return (alternatives){0};
    const fxp_expr *a = e->args[0], *b = e->args[e->count - 1], *numerator, *denominator;
    if (e->kind == FXP_EXPR_MIN) return (alternatives){e, fxp_le(s, a, b), a, b};
    if (e->kind == FXP_EXPR_MAX) return (alternatives){e, fxp_le(s, a, b), b, a};
    if (e->kind == FXP_EXPR_ABS) return (alternatives){e, fxp_ge(s, a, s->zero), a, fxp_neg(s, a)};
    if (e->kind == FXP_EXPR_TRUNC && fxp_as_ratio(s, a, false, &numerator, &denominator))
        return (alternatives){e, fxp_ge(s, fxp_mul(s, numerator, denominator), s->zero),
                              fxp_to_int(s, FXP_EXPR_FLOOR, a), fxp_to_int(s, FXP_EXPR_CEIL, a)};
    if (e->kind == FXP_EXPR_ROUND && fxp_as_ratio(s, a, false, &numerator, &denominator) &&
        fxp_is_int(denominator)) {
        /* Round half up, except at a tie whose upper neighbour is odd. */
        const fxp_expr *twice = fxp_mul_int(s, denominator, 2),
                       *lifted = fxp_add(s, fxp_mul_int(s, numerator, 2), denominator);
        const fxp_expr *up = fxp_floordiv(s, lifted, twice);
        return (alternatives){e, fxp_eq(s, fxp_mod(s, lifted, fxp_mul_int(s, twice, 2)), twice),
                              fxp_add_int(s, up, -1), up};
    }
    return (alternatives){0};
}

static alternatives innermost_alternatives(fxp_sym *s, const fxp_expr *e) {
    for (size_t i = 0; i < e->count; i++) {
        alternatives inner = innermost_alternatives(s, e->args[i]);
        if (inner.atom) return inner;
    }
    return alternatives_of(s, e);
}

static fxp_outcome split_on_alternatives(search *z, const search_case *c, alternatives split) {
    fxp_outcome outcome = FXP_UNSATISFIABLE;
    for (int side = 0; side < 2; side++) {
        search_case branch = branch_of(z, c);
        replace_everywhere(z, &branch, split.atom, side ? split.otherwise : split.then);
        add_condition(z, &branch, side ? fxp_not(z->sym, split.condition) : split.condition);
        outcome = either(outcome, z, &branch);
    }
    return outcome;
}

static fxp_outcome split_condition(search *z, const search_case *c, size_t index) {
    fxp_sym *s = z->sym;
    const fxp_expr *e = c->conditions.items[index];
    fxp_outcome outcome = FXP_UNSATISFIABLE;
    for (int side = 0; side < 2; side++) {
        search_case branch = branch_of(z, c);
        branch.conditions.items[index] =
            e->kind == FXP_EXPR_OR ? e->args[side] : (side ? fxp_lt : fxp_gt)(s, e->args[0], s->zero);
        outcome = either(outcome, z, &branch);
    }
    return outcome;
}

/* A symbol in the dividend of an innermost // or % by a small constant. */
static const fxp_expr *divided_symbol(const fxp_expr *e, int64_t *divisor) {
    for (size_t i = 0; i < e->count; i++) {
        const fxp_expr *inner = divided_symbol(e->args[i], divisor);
        if (inner) return inner;
    }
    if ((e->kind != FXP_EXPR_FLOORDIV && e->kind != FXP_EXPR_MOD) || !fxp_is_int(e->args[1])) return NULL;
    const fxp_term lead = fxp_term_at(e->args[0], 0);
    const fxp_expr *factor = fxp_factor_at(lead.monomial, 0);
    *divisor = e->args[1]->value / fxp_gcd(e->args[1]->value, lead.coefficient);
    /* One prime factor at a time: most cases close before the rest is split. */
    for (int64_t prime = 2; prime < *divisor && prime <= MOST_REMAINDERS; prime++)
        if (*divisor % prime == 0) *divisor = prime;
    return factor->kind == FXP_EXPR_SYMBOL && *divisor > 1 && *divisor <= MOST_REMAINDERS ? factor : NULL;
}

/* The one (symbol + c)//k in which `e` holds the symbol, kept in `quotient`. False if it occurs otherwise. */
static bool only_in_quotient(fxp_sym *s, const fxp_expr *e, const fxp_expr *symbol,
                             const fxp_expr **quotient) {
    if (e->kind == FXP_EXPR_FLOORDIV && fxp_is_int(e->args[1]) &&
        fxp_add_int(s, symbol, fxp_constant_term(e->args[0])) == e->args[0]) {
        if (!*quotient) *quotient = e;
        return *quotient == e;
    }
    for (size_t i = 0; i < e->count; i++)
        if (!only_in_quotient(s, e->args[i], symbol, quotient)) return false;
    return e != symbol;
}

/* Such a symbol can stand for its quotient, which saves a case for each remainder. */
static bool absorb_quotient(search *z, search_case *c, size_t index) {
    fxp_sym *s = z->sym;
    const fxp_expr *symbol = z->problem->symbols.items[index], *quotient = NULL;
    for (size_t i = 0; i < c->conditions.count; i++)
        if (!only_in_quotient(s, c->conditions.items[i], symbol, &quotient)) return false;
    if (!quotient || c->ranges[index].min == FXP_NO_MIN) return false;
    const fxp_expr *first =
        fxp_add_int(s, fxp_mul(s, symbol, quotient->args[1]), -fxp_constant_term(quotient->args[0]));
    const rewrite step = {index, fxp_max(s, first, fxp_int(s, c->ranges[index].min)), c->rewrites};
    c->rewrites = fxp_copy(s->ctx, &step, 1, sizeof step);
    c->ranges[index] = fxp_bounds(z->box, quotient);
    replace_everywhere(z, c, quotient, symbol);
    return true;
}

static fxp_outcome split_on_remainder(search *z, const search_case *c, const fxp_expr *symbol,
                                      int64_t divisor) {
    fxp_outcome outcome = FXP_UNSATISFIABLE;
    for (int64_t remainder = 0; remainder < divisor && outcome != FXP_SATISFIED; remainder++) {
        if (z->budget <= 0) return FXP_GAVE_UP;
        search_case branch = branch_of(z, c);
        rewrite_symbol(z, &branch, index_of(z, symbol),
                       fxp_add_int(z->sym, fxp_mul_int(z->sym, symbol, divisor), remainder));
        outcome = either(outcome, z, &branch);
    }
    return outcome;
}

static uint64_t width_of(fxp_range range) { return (uint64_t)range.max - (uint64_t)range.min; }

/* Narrow ranges are split first. Unbounded ones take turns, the least advanced first. */
static uint64_t turn_of(fxp_range range) {
    if (range.min != FXP_NO_MIN && range.max != FXP_NO_MAX) return width_of(range);
    const int64_t advance = range.min > 0 ? range.min : range.max < 0 ? -range.max : 0;
    return (uint64_t)FXP_NO_MAX + (uint64_t)advance;
}

/* An unbounded range is cut at a growing distance from its end, while the numbers are modest. */
static bool cut_of(fxp_range range, int64_t *last_of_lower) {
    const int64_t far = INT64_C(1) << 24;
    if (range.min == FXP_NO_MIN && range.max >= 0)
        *last_of_lower = -1;
    else if (range.min == FXP_NO_MIN)
        *last_of_lower = range.max > -far ? range.max * 4 - 4 : range.max;
    else if (range.max == FXP_NO_MAX)
        *last_of_lower = range.min < 0 ? -1 : range.min < far ? range.min * 4 + 3 : range.max;
    else
        *last_of_lower = range.min + (int64_t)(width_of(range) / 2);
    return *last_of_lower < range.max;
}

static fxp_outcome split_narrowest_range(search *z, const search_case *c) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < z->problem->symbols.count; i++) {
        const fxp_expr *symbol = z->problem->symbols.items[i];
        bool used = false;
        for (size_t j = 0; j < c->conditions.count && !used; j++)
            used = fxp_mentions(c->conditions.items[j], symbol);
        if (!used || symbol->sort != FXP_SORT_INT || !width_of(c->ranges[i])) continue;
        if (best == SIZE_MAX || turn_of(c->ranges[i]) < turn_of(c->ranges[best])) best = i;
    }
    int64_t cut;
    if (best == SIZE_MAX || !cut_of(c->ranges[best], &cut)) return FXP_GAVE_UP;
    search_case branch = branch_of(z, c);
    branch.ranges[best].max = cut;
    const fxp_outcome lower = explore(z, &branch);
    branch = branch_of(z, c);
    branch.ranges[best].min = cut + 1;
    return either(lower, z, &branch);
}

static fxp_outcome split(search *z, const search_case *c) {
    const fxp_exprs *conditions = &c->conditions;
    for (size_t i = 0; i < conditions->count; i++) {
        if (conditions->items[i]->kind == FXP_EXPR_OR) return split_condition(z, c, i);
        alternatives found = innermost_alternatives(z->sym, conditions->items[i]);
        if (found.atom) return split_on_alternatives(z, c, found);
        if (conditions->items[i]->kind == FXP_EXPR_NONZERO) return split_condition(z, c, i);
    }
    for (size_t i = 0; i < conditions->count; i++) {
        int64_t divisor = 0;
        const fxp_expr *symbol = divided_symbol(conditions->items[i], &divisor);
        if (!symbol) continue;
        search_case whole = branch_of(z, c);
        return absorb_quotient(z, &whole, index_of(z, symbol)) ? explore(z, &whole)
                                                               : split_on_remainder(z, c, symbol, divisor);
    }
    return split_narrowest_range(z, c);
}

static fxp_outcome explore(search *z, search_case *c) {
    z->budget -= CASE_COST + (int)c->conditions.count;
    if (z->budget <= 0 || c->depth > DEEPEST_CASE) return FXP_GAVE_UP;
    load_box(z, c);
    if (!tidy(z, c)) return FXP_UNSATISFIABLE;
    if (corner_solves(z, c)) return FXP_SATISFIED;
    if (!c->conditions.count) return FXP_GAVE_UP;
    return fxp_linearly_infeasible(z->box, &c->conditions, &z->budget) ? FXP_UNSATISFIABLE : split(z, c);
}

static void search_in_scratch(fxp_sym *s, fxp_facts *box, void *state) {
    search *z = state;
    const fxp_problem *problem = z->problem;
    z->sym = s;
    z->box = box;
    z->known = FXP_NEW_ARRAY(s->ctx, fxp_known, problem->symbols.count);
    box->ranges_only = true;
    for (size_t i = 0; i < problem->symbols.count; i++)
        fxp_map_set(s->ctx, &box->known, problem->symbols.items[i], &z->known[i]);
    search_case whole = {.conditions = problem->conditions};
    memcpy(whole.ranges, problem->ranges, sizeof whole.ranges);
    whole = branch_of(z, &whole);
    z->outcome = explore(z, &whole);
}

fxp_outcome fxp_search(fxp_problem *problem) {
    fxp_sym *s = problem->sym;
    search z = {.problem = problem, .budget = FXP_PROOF_BUDGET};
    if (s->exhausted_proofs >= FXP_MAX_EXHAUSTED_PROOFS) z.budget /= 20;
    fxp_in_scratch(s, NULL, search_in_scratch, &z);
    s->exhausted_proofs += z.budget <= 0;
    return z.outcome;
}
