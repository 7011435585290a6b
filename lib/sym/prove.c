/* A condition is proved by finding that its negation and the facts about its symbols have no solution. */
#include "sym/knowledge.h"

/* More facts than this are left out, which keeps each proof's cost bounded. That is sound for a proof,
 * but a solution that ignores a fact is no witness. */
enum { MOST_CONDITIONS = 256 };

typedef struct framing {
    fxp_problem problem;
    bool complete;
} framing;

static bool listed(const fxp_exprs *list, const fxp_expr *e) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == e) return true;
    return false;
}

static bool add_symbols(fxp_problem *problem, const fxp_expr *e) {
    const size_t before = problem->symbols.count;
    fxp_collect_symbols(problem->sym->ctx, e, &problem->symbols);
    if (problem->symbols.count <= FXP_SEARCH_SYMBOLS) return true;
    problem->symbols.count = before;
    return false;
}

static bool add_condition(fxp_problem *problem, const fxp_expr *condition) {
    if (listed(&problem->conditions, condition)) return true;
    if (fxp_is_invalid(condition) || problem->conditions.count >= MOST_CONDITIONS ||
        !add_symbols(problem, condition))
        return false;
    FXP_PUSH(problem->sym->ctx, problem->conditions, condition);
    return true;
}

static int64_t starting_size(const fxp_known *known) {
    /* Without an example, take a small size that is not one of the special sizes 0 and 1. */
    int64_t size = known->has_example ? known->example : 2;
    return size < known->range.min ? known->range.min : size > known->range.max ? known->range.max : size;
}

/* Adds the range and the facts of each symbol, and of those that the facts mention in turn. */
static void gather_facts(fxp_facts *facts, framing *frame) {
    fxp_problem *problem = &frame->problem;
    for (size_t i = 0; i < problem->symbols.count; i++) {
        const fxp_expr *symbol = problem->symbols.items[i];
        const fxp_known *known = fxp_recall(facts, symbol);
        problem->ranges[i] = known->range;
        problem->sizes[i] = starting_size(known);
        if (known->replacement) {
            frame->complete &= add_condition(problem, fxp_eq(facts->sym, symbol, known->replacement));
            continue;
        }
        for (const fxp_fact_list *fact = known->conditions; fact && frame->complete; fact = fact->next)
            frame->complete &= add_condition(problem, fact->condition);
    }
}

static fxp_outcome solve(fxp_facts *facts, const fxp_expr *goal, framing *frame) {
    if (facts->contradictory || goal == facts->sym->no) return FXP_UNSATISFIABLE;
    if (!add_condition(&frame->problem, goal)) return FXP_GAVE_UP;
    gather_facts(facts, frame);
    fxp_outcome outcome = fxp_sample(&frame->problem) ? FXP_SATISFIED : fxp_search(&frame->problem);
    return outcome == FXP_SATISFIED && !frame->complete ? FXP_GAVE_UP : outcome;
}

/* A bound on a symbol of which only a range is known. Simplifying has decided it if anything can. */
static bool is_plain_bound(const fxp_facts *facts, const fxp_expr *condition) {
    if (condition->kind != FXP_EXPR_NONNEGATIVE && condition->kind != FXP_EXPR_ZERO &&
        condition->kind != FXP_EXPR_NONZERO)
        return false;
    const fxp_expr *monomial = fxp_term_at(condition->args[0], 0).monomial;
    return fxp_term_count(condition->args[0]) == 1 && monomial->kind == FXP_EXPR_SYMBOL &&
           !fxp_is_constrained(facts, monomial);
}

bool fxp_proves(fxp_facts *facts, const fxp_expr *condition) {
    fxp_sym *s = facts->sym;
    condition = fxp_simplify(facts, fxp_to_bool(s, condition));
    if (fxp_is_constant(condition) || fxp_is_invalid(condition)) return condition == s->yes;
    if (is_plain_bound(facts, condition)) return facts->contradictory;
    fxp_memo *memo = fxp_memo_of(facts, condition);
    if (!memo->searched) {
        memo->proved = solve(facts, fxp_not(s, condition), &(framing){{.sym = s}, true}) == FXP_UNSATISFIABLE;
        memo->searched = true;
    }
    return memo->proved;
}

fxp_truth fxp_prove(fxp_facts *facts, const fxp_expr *condition) {
    if (fxp_proves(facts, condition)) return FXP_ALWAYS;
    return fxp_proves(facts, fxp_not(facts->sym, condition)) ? FXP_NEVER : FXP_UNDECIDED;
}

bool fxp_find_witness(fxp_facts *facts, const fxp_expr *condition, fxp_point *found) {
    fxp_sym *s = facts->sym;
    framing frame = {{.sym = s}, true};
    fxp_problem *problem = &frame.problem;
    /* The symbols as the caller wrote them get sizes too, though simplifying may replace them. */
    if (!add_symbols(problem, condition)) return false;
    if (solve(facts, fxp_simplify(facts, fxp_to_bool(s, condition)), &frame) != FXP_SATISFIED) return false;
    *found = (fxp_point){.symbols = problem->symbols};
    for (size_t i = 0; i < problem->symbols.count; i++) {
        const fxp_expr *symbol = problem->symbols.items[i], *size = fxp_int(s, problem->sizes[i]);
        fxp_map_set(s->ctx, &found->values, symbol,
                    symbol->sort == FXP_SORT_FLOAT ? fxp_to_float(s, size) : size);
    }
    return fxp_substitute(s, fxp_to_bool(s, condition), &found->values) == s->yes;
}
