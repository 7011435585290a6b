/* Whose limit a guard is. PyTorch records the needs of the model's operators and the choices that tracing
 * made in one list, and narrows the ranges by both. A second walk, without that list and with the ranges
 * opened, finds the first kind alone. */
#include "verify/limits.h"

enum { LEAST_TRACED_SIZE = 2 };

struct fxp_own_limits {
    const fxp_verifier *walk;
    fxp_facts *facts; /* the ranges before tracing, and what the operators need */
    fxp_map by_symbol;
};

fxp_range fxp_opened_range(const fxp_dim *dim) {
    if (dim->kind != FXP_DIM_AUTO) return dim->range;
    return (fxp_range){dim->range.min < LEAST_TRACED_SIZE ? dim->range.min : LEAST_TRACED_SIZE, FXP_NO_MAX};
}

bool fxp_is_requirement(const fxp_guard *guard) {
    return guard->kind == FXP_GUARD_DERIVED && !guard->decides;
}

/* Whether the guard fails just past that end of the dim's range, and not at it. */
static bool gives_end(fxp_program *program, const fxp_guard *guard, const fxp_dim *dim, bool upper) {
    fxp_sym *s = program->sym;
    fxp_exprs symbols = {0};
    fxp_map others = {0};
    fxp_collect_symbols(program->ctx, guard->condition, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *other = fxp_find_dim(program, symbols.items[i]);
        if (other && other != dim)
            fxp_map_set(program->ctx, &others, other->symbol, fxp_int(s, other->range.min));
    }
    const fxp_expr *alone = fxp_substitute(s, guard->condition, &others);
    const int64_t end = upper ? dim->range.max : dim->range.min;
    return fxp_replace(s, alone, dim->symbol, fxp_int(s, end)) == s->yes &&
           fxp_replace(s, alone, dim->symbol, fxp_int(s, upper ? end + 1 : end - 1)) == s->no;
}

static bool has_end(const fxp_dim *dim, bool upper) {
    return dim->kind == FXP_DIM_AUTO &&
           (upper ? dim->range.max != FXP_NO_MAX : dim->range.min > LEAST_TRACED_SIZE);
}

const fxp_guard *fxp_guard_at_end(fxp_program *program, const fxp_dim *dim, bool upper) {
    const fxp_guard *found = NULL;
    for (const fxp_guard_list *on = has_end(dim, upper) ? fxp_guards_on(program, dim->symbol) : NULL; on;
         on = on->next)
        if (on->guard->kind == FXP_GUARD_TRACED && gives_end(program, on->guard, dim, upper))
            found = on->guard;
    return found;
}

fxp_range fxp_range_before_tracing(fxp_program *program, const fxp_dim *dim) {
    return (fxp_range){fxp_guard_at_end(program, dim, false) ? LEAST_TRACED_SIZE : dim->range.min,
                       fxp_guard_at_end(program, dim, true) ? FXP_NO_MAX : dim->range.max};
}

static fxp_facts *facts_before_tracing(fxp_program *program) {
    fxp_facts *facts = fxp_facts_new(program->sym);
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        if (dim->kind == FXP_DIM_DATA) continue;
        fxp_assume_range(facts, dim->symbol, fxp_range_before_tracing(program, dim));
        if (dim->has_example) fxp_set_example(facts, dim->symbol, dim->example);
    }
    for (size_t i = 0; i < program->guards.count; i++)
        if (program->guards.items[i].kind == FXP_GUARD_PROMISED)
            fxp_assume(facts, program->guards.items[i].condition);
    return facts;
}

static void walk_aside(fxp_verifier *v) {
    fxp_aside found;
    FXP_ASIDE(v->ctx, &found, fxp_assume_inputs(v); fxp_walk_graph(v, v->program->graph, NULL));
}

/* A fault of that walk only leaves limits unexplained, and those count as tracing's. */
static fxp_own_limits *own_limits(fxp_program *program) {
    if (program->own_limits) return program->own_limits;
    fxp_verifier *v = fxp_new_verifier(program);
    v->at_sizes = v->untraced = true;
    walk_aside(v);
    fxp_own_limits *own = program->own_limits = FXP_NEW(program->ctx, fxp_own_limits);
    own->walk = v;
    own->facts = facts_before_tracing(program);
    for (size_t i = 0; i < v->findings.count; i++) {
        const fxp_guard *guard = &v->findings.items[i].guard;
        if (!fxp_is_requirement(guard) || fxp_data_dim_in(v, guard->condition)) continue;
        fxp_assume(own->facts, guard->condition);
        fxp_index_guard(program->ctx, &own->by_symbol, guard);
    }
    return own;
}

bool fxp_binds_model(fxp_program *program, const fxp_expr *condition) {
    return fxp_proves(own_limits(program)->facts, condition);
}

const fxp_type *fxp_untraced_type(fxp_program *program, const fxp_node *node) {
    return own_limits(program)->walk->values[node->id].type;
}

/* Sizes that break the guard though none is small. One guard on several dims often excludes only a corner. */
static bool fails_at_large_sizes(fxp_limits *limits, const fxp_facts *known, const fxp_finding *finding,
                                 fxp_point *at) {
    fxp_program *program = limits->program;
    fxp_facts *large = fxp_facts_extend(known);
    for (size_t i = 0; i < finding->symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, finding->symbols.items[i]);
        if (!dim || dim->symbol->sort != FXP_SORT_INT) continue;
        const fxp_allowed allowed = fxp_allowed_at_last(limits, dim);
        int64_t least = allowed.range.min < LEAST_TRACED_SIZE ? LEAST_TRACED_SIZE : allowed.range.min;
        if (finding->symbols.count > 1 && dim->has_example && dim->example > least) least = dim->example;
        if (least > allowed.range.max) least = allowed.range.max;
        fxp_assume_range(large, dim->symbol, (fxp_range){least, FXP_NO_MAX});
    }
    const fxp_expr *condition = finding->guard.condition;
    return !fxp_proves(large, condition) && fxp_find_witness(large, fxp_not(program->sym, condition), at);
}

bool fxp_explains(fxp_program *program, const fxp_expr *cause, const fxp_expr *condition) {
    fxp_limits limits = fxp_new_limits(program);
    fxp_finding finding = {.guard.condition = condition};
    fxp_collect_symbols(program->ctx, condition, &finding.symbols);
    fxp_facts *known = fxp_facts_extend(own_limits(program)->facts);
    fxp_assume(known, cause);
    fxp_point at;
    return !fails_at_large_sizes(&limits, known, &finding, &at);
}

static const fxp_guard *own_guard_broken_at(fxp_program *program, const fxp_expr *symbol,
                                            const fxp_point *at) {
    const fxp_guard *first = NULL;
    for (const fxp_guard_list *on = fxp_map_get(&own_limits(program)->by_symbol, symbol); on; on = on->next)
        if (fxp_substitute(program->sym, on->guard->condition, &at->values) == program->sym->no)
            first = on->guard;
    return first;
}

fxp_limits fxp_new_limits(fxp_program *program) { return (fxp_limits){.program = program}; }

fxp_allowed fxp_allowed_at_last(fxp_limits *limits, const fxp_dim *dim) {
    fxp_program *program = limits->program;
    const fxp_allowed *known = fxp_map_get(&limits->allowed, dim);
    if (known) return *known;
    const fxp_allowed allowed = fxp_allowed_under(program->facts, program->sym, dim->symbol);
    fxp_map_set(program->ctx, &limits->allowed, dim, fxp_copy(program->ctx, &allowed, 1, sizeof allowed));
    return allowed;
}

fxp_limit fxp_weigh_finding(fxp_limits *limits, const fxp_finding *finding) {
    fxp_program *program = limits->program;
    fxp_limit limit = {.kind = FXP_LIMIT_OF_MODEL, .cause = &finding->guard};
    if (fxp_is_requirement(&finding->guard)) return limit;
    if (!limits->before_tracing) limits->before_tracing = facts_before_tracing(program);
    fxp_point first;
    if (!fails_at_large_sizes(limits, limits->before_tracing, finding, &first))
        limit.kind = FXP_LIMIT_FROM_BELOW;
    else if (fails_at_large_sizes(limits, own_limits(program)->facts, finding, &limit.fails_at))
        limit.kind = FXP_LIMIT_OF_TRACING;
    else
        limit.cause = own_guard_broken_at(program, finding->symbols.items[0], &first);
    if (!limit.cause) limit.cause = &finding->guard;
    return limit;
}

/* Where the guards were left out, PyTorch may still have narrowed the range by what an operator needs. */
static bool is_stated(fxp_program *program, const fxp_dim *dim, bool upper) {
    if (!has_end(dim, upper) || fxp_guard_at_end(program, dim, upper)) return false;
    if (!program->guards_left_out_by) return true;
    for (const fxp_guard_list *on = fxp_map_get(&own_limits(program)->by_symbol, dim->symbol); on;
         on = on->next)
        if (gives_end(program, on->guard, dim, upper)) return false;
    return true;
}

bool fxp_cuts_stated_bound(fxp_program *program, const fxp_expr *condition, const fxp_exprs *symbols) {
    fxp_sym *s = program->sym;
    fxp_facts *guarded = NULL;
    fxp_map greatest = {0};
    for (size_t i = 0; i < symbols->count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols->items[i]);
        if (!dim || !(has_end(dim, false) || has_end(dim, true))) continue;
        if (!guarded) fxp_assume(guarded = fxp_facts_extend(program->declared_facts), condition);
        const fxp_range left = fxp_allowed_under(guarded, s, dim->symbol).range;
        if (left.min > dim->range.min && is_stated(program, dim, false)) return true;
        if (left.max < dim->range.max && is_stated(program, dim, true)) return true;
        if (has_end(dim, true) && !fxp_guard_at_end(program, dim, true))
            fxp_map_set(program->ctx, &greatest, dim->symbol, fxp_int(s, dim->range.max));
    }
    return symbols->count > 1 && fxp_substitute(s, condition, &greatest) == s->no;
}
