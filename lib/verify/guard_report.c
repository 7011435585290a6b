/* Telling the user about guards. Each error stands at its own node; warnings about the same dims are merged.
 */
#include "verify/verifier.h"

/* Help looks through the inputs, so past this many reports it would cost quadratic time. */
enum { MOST_HELPED = 200 };

typedef struct group {
    const fxp_finding *shown;
    const fxp_expr *condition; /* all of them together */
    size_t count;
} group;

static const char *cause_of(fxp_context *ctx, const fxp_guard *guard) {
    const bool has_operator = guard->node && guard->node->target && guard->kind == FXP_GUARD_DERIVED;
    return has_operator ? fxp_format(ctx, "%s: %s", guard->node->target, guard->reason) : guard->reason;
}

static fxp_diagnostic *report(fxp_verifier *v, const fxp_guard *guard, fxp_severity severity, fxp_code code,
                              const char *message) {
    if (guard->node) return fxp_report_node(v->ctx, guard->node, severity, code, "%s", message);
    return fxp_report(v->ctx, severity, code, guard->place, "%s", message);
}

static const char *help_for(fxp_verifier *v, const fxp_expr *condition) {
    return v->ctx->diagnostics.count <= MOST_HELPED && !fxp_is_invalid(condition)
               ? fxp_guard_help(v->program, condition)
               : NULL;
}

/* "n must be at most 512": only the ends that moved, where that says it all. NULL if it does not. */
static const char *demand_on_dim(fxp_verifier *v, const fxp_expr *symbol, const fxp_expr *condition,
                                 fxp_allowed *allowed) {
    fxp_sym *s = v->sym;
    fxp_facts *declared = v->program->declared_facts, *guarded = fxp_facts_extend(declared);
    fxp_assume(guarded, condition);
    *allowed = fxp_allowed_under(guarded, s, symbol);
    if (!fxp_proves(declared, fxp_or(s, fxp_not(s, fxp_allowed_condition(s, symbol, *allowed)), condition)))
        return NULL;
    fxp_allowed moved = *allowed;
    const fxp_range before = fxp_bounds(declared, symbol);
    if (moved.step == 1 && moved.range.max > moved.range.min + 1) {
        if (moved.range.min == before.min)
            moved.range.min = FXP_NO_MIN;
        else if (moved.range.max == before.max)
            moved.range.max = FXP_NO_MAX;
    }
    return fxp_format(v->ctx, "%s must be %s", symbol->name, fxp_allowed_text(v->ctx, moved));
}

/* "; s53 is axis 2 of 'x'", since the names that PyTorch makes up say nothing. */
static const char *whereabouts(fxp_verifier *v, const fxp_exprs *symbols) {
    const fxp_graph *graph = v->program->graph;
    fxp_buffer text = {.ctx = v->ctx};
    for (size_t i = 0; i < symbols->count && i < 2 && v->ctx->diagnostics.count <= MOST_HELPED; i++) {
        const char *name = symbols->items[i]->name;
        bool wanted = name[0] == 's' && name[1] >= '0' && name[1] <= '9';
        for (size_t j = 0; j < graph->placeholders.count && wanted; j++) {
            const fxp_node *input = graph->placeholders.items[j];
            for (int axis = 0; input->annotation && axis < input->annotation->rank && wanted; axis++) {
                wanted = input->annotation->sizes[axis] != symbols->items[i];
                if (!wanted)
                    fxp_putf(&text, "%s%s is axis %d of '%s'", text.length ? " and " : "; ", name, axis,
                             input->name);
            }
        }
    }
    return fxp_buffer_text(&text);
}

static void report_broken(fxp_verifier *v, const group *g, fxp_severity severity) {
    fxp_context *ctx = v->ctx;
    const fxp_finding *finding = g->shown;
    fxp_allowed allowed = {{0, 1}, .step = 1};
    const char *demand = finding->symbols.count == 1
                             ? demand_on_dim(v, finding->symbols.items[0], g->condition, &allowed)
                             : NULL;
    if (finding->pinned && allowed.range.min != allowed.range.max) {
        allowed = fxp_allowed_under(v->facts, v->sym, finding->pinned->symbol);
        demand =
            fxp_format(ctx, "%s must be %s", finding->pinned->symbol->name, fxp_allowed_text(ctx, allowed));
    }
    const char *others = "";
    if (!demand) {
        demand = fxp_format(ctx, "the sizes must meet %s", fxp_expr_text(ctx, finding->guard.condition));
        if (g->count > 1)
            others = fxp_format(ctx, ", and %zu more guard%s", g->count - 1, g->count > 2 ? "s" : "");
    }
    const bool fixed = finding->pinned || allowed.range.min == allowed.range.max;
    report(v, &finding->guard, severity, fixed ? FXP_SPECIALIZED_DIM : FXP_CONSTRAINT_VIOLATION,
           fxp_format(ctx, "%s%s%s (%s)%s; it fails at %s", demand, others,
                      fixed ? ", so it is not dynamic" : "", cause_of(ctx, &finding->guard),
                      whereabouts(v, &finding->symbols), finding->counterexample))
        ->help = help_for(v, g->condition);
}

static void report_undecided(fxp_verifier *v, const fxp_guard *guard) {
    const char *condition = fxp_expr_text(v->ctx, guard->condition);
    report(v, guard, FXP_WARNING, FXP_CONSTRAINT_VIOLATION,
           fxp_format(v->ctx, "undecided: %s was neither proved nor refuted (%s)", condition,
                      cause_of(v->ctx, guard)))
        ->help = fxp_format(
        v->ctx, "it is stored as a guard; if it always holds, write in the spec\n  guards:\n    - \"%s\"",
        condition);
}

/* What is known of data-dependent sizes without the guards that fxport derived for them. */
static fxp_facts *certain_facts(fxp_verifier *v) {
    fxp_facts *facts = fxp_facts_extend(v->program->declared_facts);
    for (size_t i = 0; i < v->data_dims.count; i++) fxp_introduce(facts, v->data_dims.items[i]->symbol);
    for (size_t i = 0; i < v->findings.count; i++)
        if (!v->findings.items[i].guard.on_data) fxp_assume(facts, v->findings.items[i].guard.condition);
    for (size_t i = 0; i < v->certainties.count; i++)
        fxp_assume(facts, fxp_substitute(v->sym, v->certainties.items[i], &v->renames));
    return facts;
}

static void report_unasserted(fxp_verifier *v, const fxp_guard *guard) {
    const fxp_dim *data = fxp_data_dim_in(v, guard->condition);
    const char *condition = fxp_expr_text(v->ctx, guard->condition);
    if (!data) return;
    report(v, guard, FXP_WARNING, FXP_DATA_DEPENDENT,
           fxp_format(v->ctx, "%s can be checked only at run time, since '%s' finds %s (%s)", condition,
                      data->source->name, data->symbol->name, cause_of(v->ctx, guard)))
        ->help =
        fxp_format(v->ctx, "it is stored as a guard; to state it yourself, add torch._check(%s) to the model",
                   condition);
}

/* Whether a guard on several dims says no more than the guards on each of them. */
static bool follows_from_each_dim(fxp_verifier *v, const fxp_finding *finding, const fxp_map *groups) {
    fxp_facts *facts = fxp_facts_extend(v->program->declared_facts);
    for (size_t i = 0; i < finding->symbols.count; i++) {
        const group *own = fxp_map_get(groups, finding->symbols.items[i]);
        if (own) fxp_assume(facts, own->condition);
    }
    return fxp_proves(facts, finding->guard.condition);
}

static const fxp_expr *key_of(fxp_verifier *v, const fxp_finding *finding) {
    const fxp_expr *sum = v->sym->zero;
    for (size_t i = 0; i < finding->symbols.count; i++) sum = fxp_add(v->sym, sum, finding->symbols.items[i]);
    return sum;
}

static void report_warnings(fxp_verifier *v, const fxp_finding *const *findings, size_t count) {
    fxp_map groups = {0};
    FXP_VEC(group *) order = {0};
    for (int several = 0; several < 2; several++) {
        for (size_t i = 0; i < count; i++) {
            const fxp_finding *finding = findings[i];
            if ((finding->symbols.count > 1) != several ||
                (several && follows_from_each_dim(v, finding, &groups)))
                continue;
            const fxp_expr *key = key_of(v, finding);
            group *g = fxp_map_get(&groups, key);
            if (!g) {
                g = fxp_copy(v->ctx, &(group){.condition = v->sym->yes}, 1, sizeof *g);
                fxp_map_set(v->ctx, &groups, key, g);
                FXP_PUSH(v->ctx, order, g);
            }
            /* The last guard on a dim is the one that narrows it most. */
            *g = (group){finding, fxp_and(v->sym, g->condition, finding->guard.condition), g->count + 1};
        }
    }
    for (size_t i = 0; i < order.count; i++) report_broken(v, order.items[i], FXP_WARNING);
}

void fxp_report_guards(fxp_verifier *v) {
    fxp_facts *certain = NULL;
    FXP_VEC(const fxp_finding *) warnings = {0};
    for (size_t i = 0; i < v->findings.count; i++) {
        const fxp_finding *finding = &v->findings.items[i];
        const fxp_guard *guard = &finding->guard;
        if (guard->on_data) {
            if (guard->kind != FXP_GUARD_DERIVED) continue;
            if (!certain) certain = certain_facts(v);
            if (!fxp_proves(certain, guard->condition)) report_unasserted(v, guard);
        } else if (!finding->counterexample) {
            report_undecided(v, guard);
        } else if (finding->breaks_promise && guard->kind != FXP_GUARD_TRACED) {
            report_broken(v, &(group){finding, guard->condition, 1}, FXP_ERROR);
        } else {
            FXP_PUSH(v->ctx, warnings, finding);
        }
    }
    report_warnings(v, warnings.items, warnings.count);
}
