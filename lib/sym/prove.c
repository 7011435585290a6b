/* A condition is proved by finding that its negation and the facts about its symbols have no solution. */
#include "sym/knowledge.h"

/* More facts than this are left out, which keeps each proof's cost bounded. That is sound for a proof,
 * but a solution that ignores a fact is no witness. */
enum { MOST_CONDITIONS = 256 };
/* The bounds on looking into definitions. */
enum { MOST_UNFOLDINGS = 6, LONGEST_UNFOLDED = 512 };

typedef struct framing {
    fxp_problem problem;
    bool complete;
    /* For a witness, names follow from their dims. For a proof they are symbols, free within their bounds. */
    bool over_dims;
    bool has_names;
} framing;

static bool listed(const fxp_exprs *list, const fxp_expr *e) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] == e) return true;
    return false;
}

static bool add_symbols(framing *frame, const fxp_expr *e) {
    fxp_problem *problem = &frame->problem;
    const size_t before = problem->symbols.count;
    if (e->count && fxp_term_count(e->args[0]) > MOST_CONDITIONS) return false;
    (frame->over_dims ? fxp_collect_symbols : fxp_collect_leaves)(problem->sym->ctx, e, &problem->symbols);
    if (problem->symbols.count <= FXP_SEARCH_SYMBOLS) return true;
    problem->symbols.count = before;
    return false;
}

static bool add_condition(framing *frame, const fxp_expr *condition) {
    fxp_problem *problem = &frame->problem;
    if (frame->over_dims) condition = fxp_written_out(problem->sym, condition);
    if (listed(&problem->conditions, condition)) return true;
    if (fxp_is_invalid(condition) || problem->conditions.count >= MOST_CONDITIONS ||
        !add_symbols(frame, condition))
        return false;
    FXP_PUSH(problem->sym->ctx, problem->conditions, condition);
    frame->has_names |= condition->has_names;
    return true;
}

static int64_t starting_size(const fxp_known *known, fxp_range range) {
    /* Without an example, take a small size that is not one of the special sizes 0 and 1. */
    int64_t size = known->has_example ? known->example : 2;
    return size < range.min ? range.min : size > range.max ? range.max : size;
}

/* Adds the range and the facts of each symbol, and of those that the facts mention in turn. */
static void gather_facts(fxp_facts *facts, framing *frame) {
    fxp_problem *problem = &frame->problem;
    for (size_t i = 0; i < problem->symbols.count; i++) {
        const fxp_expr *symbol = problem->symbols.items[i];
        const fxp_known *known = fxp_recall(facts, symbol);
        problem->ranges[i] = symbol->has_names ? fxp_bounds(facts, symbol) : known->range;
        problem->sizes[i] = starting_size(known, problem->ranges[i]);
        if (known->replacement) {
            frame->complete &= add_condition(frame, fxp_eq(facts->sym, symbol, known->replacement));
            continue;
        }
        for (const fxp_fact_list *fact = known->conditions; fact && frame->complete; fact = fact->next)
            frame->complete &= add_condition(frame, fact->condition);
    }
}

/* Assumes the ranges that the goal gives to symbols that a definition holds. */
static void narrow_definitions(fxp_facts *facts, const fxp_expr *goal, fxp_facts **narrowed) {
    for (size_t i = 0; goal->kind == FXP_EXPR_AND && i < goal->count; i++)
        narrow_definitions(facts, goal->args[i], narrowed);
    fxp_range range;
    const fxp_expr *symbol = fxp_as_range(facts, goal, &range);
    if (!symbol || !fxp_map_find(&facts->sym->in_definitions, symbol)) return;
    if (!*narrowed) *narrowed = fxp_facts_extend(facts);
    fxp_assume_range(*narrowed, symbol, range);
}

/* Whether a goal that narrows a dim thereby breaks a condition on a name, however far down the chain. */
static bool breaks_down_the_chain(fxp_facts *facts, const fxp_expr *goal, const fxp_exprs *conditions) {
    fxp_sym *s = facts->sym;
    fxp_facts box = {.sym = s, .ranges_only = true};
    if (fxp_may_revisit_names(s)) narrow_definitions(facts, goal, &box.outer);
    for (size_t i = 0; box.outer && i < conditions->count; i++)
        if (conditions->items[i]->has_names &&
            fxp_simplify(&box, fxp_bounding_form(s, conditions->items[i])) == s->no)
            return true;
    return false;
}

static fxp_outcome solve_framed(fxp_facts *facts, const fxp_expr *goal, framing *frame) {
    if (!add_condition(frame, goal)) return FXP_GAVE_UP;
    gather_facts(facts, frame);
    fxp_problem *problem = &frame->problem;
    if (frame->has_names && breaks_down_the_chain(facts, goal, &problem->conditions))
        return FXP_UNSATISFIABLE;
    return fxp_try_corner(problem) || fxp_sample(problem) ? FXP_SATISFIED : fxp_search(problem);
}

static fxp_outcome solve_as_written(fxp_facts *facts, const fxp_expr *goal) {
    if (facts->contradictory || goal == facts->sym->no) return FXP_UNSATISFIABLE;
    fxp_sym_storage *room = &facts->sym->own;
    room->problem_symbols.count = room->problem_conditions.count = 0;
    framing frame = {
        {.sym = facts->sym, .symbols = room->problem_symbols, .conditions = room->problem_conditions},
        .complete = true};
    room->problem_symbols = room->problem_conditions = (fxp_exprs){0}; /* in case of an unwinding */
    const fxp_outcome outcome = solve_framed(facts, goal, &frame);
    room->problem_symbols = frame.problem.symbols;
    room->problem_conditions = frame.problem.conditions;
    return outcome;
}

static bool holds_leaf(const fxp_expr *e, const fxp_expr *symbol) {
    for (size_t i = 0; i < e->count; i++)
        if (holds_leaf(e->args[i], symbol)) return true;
    return e == symbol;
}

static bool shares_a_symbol(const fxp_expr *a, const fxp_expr *b) {
    for (size_t i = 0; i < a->count; i++)
        if (shares_a_symbol(a->args[i], b)) return true;
    return a->kind == FXP_EXPR_SYMBOL && holds_leaf(b, a);
}

/* A solution may give a name a value that its definition cannot take, so the newest gives way to it. */
static bool has_no_solution(fxp_facts *facts, const fxp_expr *goal, fxp_effort effort) {
    fxp_sym *s = facts->sym;
    for (int round = 0;; round++) {
        const fxp_outcome outcome = solve_as_written(facts, goal);
        const fxp_expr *name = fxp_newest_name(goal);
        if (outcome != FXP_SATISFIED || !name || round == MOST_UNFOLDINGS)
            return outcome == FXP_UNSATISFIABLE;
        if (effort == FXP_IN_PASSING && (round || !shares_a_symbol(name->definition->value, goal)))
            return false;
        goal = fxp_replace_leaf(s, goal, name, name->definition->value);
        if (goal->weight > LONGEST_UNFOLDED) return false;
    }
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

bool fxp_proves_with(fxp_facts *facts, const fxp_expr *condition, fxp_effort effort) {
    fxp_sym *s = facts->sym;
    condition = fxp_simplify(facts, fxp_to_bool(s, condition));
    if (fxp_is_constant(condition) || fxp_is_invalid(condition)) return condition == s->yes;
    if (is_plain_bound(facts, condition)) return facts->contradictory;
    fxp_memo *memo = fxp_memo_of(facts, condition);
    if (!condition->has_names) effort = FXP_THOROUGHLY; /* it is all the same */
    if (!memo->proved && memo->searched <= effort) {
        const bool compares_totals =
            condition->kind == FXP_EXPR_ZERO && fxp_term_count(condition->args[0]) > 1;
        const fxp_expr *joined = compares_totals ? fxp_with_sums_joined(s, condition->args[0]) : NULL;
        memo->proved = (joined && fxp_simplify(facts, joined) == s->zero) ||
                       has_no_solution(facts, fxp_not(s, condition), effort);
        memo->searched = (uint8_t)(effort + 1);
    }
    return memo->proved;
}

bool fxp_proves(fxp_facts *facts, const fxp_expr *condition) {
    return fxp_proves_with(facts, condition, FXP_THOROUGHLY);
}

fxp_truth fxp_prove(fxp_facts *facts, const fxp_expr *condition) {
    if (fxp_proves(facts, condition)) return FXP_ALWAYS;
    return fxp_proves(facts, fxp_not(facts->sym, condition)) ? FXP_NEVER : FXP_UNDECIDED;
}

static bool is_listed_name(void *problem, const fxp_expr *name) {
    return ((const fxp_problem *)problem)->named[name->definition->index].valid;
}

static void list_name(void *state, const fxp_expr *name) {
    fxp_problem *problem = state;
    problem->named[name->definition->index].valid = true;
    FXP_PUSH(problem->sym->ctx, problem->names, name);
}

/* Names are only evaluated, so there is no search among them. */
static bool sample_through_names(fxp_problem *problem) {
    fxp_sym *s = problem->sym;
    if (!fxp_may_revisit_names(s)) return false;
    problem->named = FXP_NEW_ARRAY(s->ctx, fxp_value, s->names.count);
    fxp_exprs leaves = {0};
    for (size_t i = 0; i < problem->conditions.count; i++)
        fxp_collect_leaves(s->ctx, problem->conditions.items[i], &leaves);
    for (size_t i = 0; i < leaves.count; i++)
        if (leaves.items[i]->has_names)
            fxp_visit_name(s, leaves.items[i], &(fxp_name_visitor){is_listed_name, list_name, problem});
    const bool found = fxp_sample(problem);
    fxp_discard(s->ctx, problem->named, s->names.count * sizeof *problem->named);
    return found;
}

/* Whether every fact that bears on the symbols is there, and each is free to take any value that they allow.
 */
static bool is_whole(const fxp_facts *facts, const framing *frame) {
    const fxp_exprs *symbols = &frame->problem.symbols;
    for (size_t i = 0; i < symbols->count; i++)
        if (symbols->items[i]->has_names ||
            (facts->binds_wide_name && fxp_map_find(&facts->sym->in_definitions, symbols->items[i])))
            return false;
    return frame->complete;
}

bool fxp_find_witness(fxp_facts *facts, const fxp_expr *condition, fxp_point *found) {
    fxp_sym *s = facts->sym;
    framing frame = {{.sym = s}, .complete = true, .over_dims = true};
    fxp_problem *problem = &frame.problem;
    /* The symbols as the caller wrote them get sizes too, though simplifying may replace them. */
    if (facts->contradictory || !add_symbols(&frame, condition)) return false;
    const fxp_expr *goal = fxp_simplify(facts, fxp_to_bool(s, condition));
    if (goal == s->no || !add_condition(&frame, goal)) return false;
    gather_facts(facts, &frame);
    if (!is_whole(facts, &frame)) return false;
    if (!(frame.has_names ? sample_through_names(problem)
                          : fxp_sample(problem) || fxp_search(problem) == FXP_SATISFIED))
        return false;
    *found = (fxp_point){.symbols = problem->symbols};
    for (size_t i = 0; i < problem->symbols.count; i++) {
        const fxp_expr *symbol = problem->symbols.items[i], *size = fxp_int(s, problem->sizes[i]);
        fxp_map_set(s->ctx, &found->values, symbol,
                    symbol->sort == FXP_SORT_FLOAT ? fxp_to_float(s, size) : size);
    }
    return fxp_substitute(s, fxp_to_bool(s, condition), &found->values) == s->yes;
}
