/* Telling the user about guards. Each error stands at its own node; what else concerns the same dims is
 * merged.
 */
#include "graph/source_line.h"
#include "sym/scratch.h"
#include "verify/limits.h"
#include "verify/long_sizes.h"
#include "verify/python_help.h"

/* Help looks through the inputs, so past this many reports it would cost quadratic time. */
enum {
    MOST_HELPED = 200,
    MOST_INPUTS_READ = 2000000,
    MOST_EXAMINED_DIMS = 4,
    FEW_SIZES = 2,
    LONGEST_GIVEN_FORM = 16
};

typedef struct group {
    const fxp_finding *shown;
    const fxp_expr *condition; /* all of them together */
    size_t count;
    fxp_limit limit; /* of the one that is shown */
} group;

static void put_cause(fxp_buffer *out, const fxp_guard *guard) {
    if (guard->node && guard->node->target && guard->kind == FXP_GUARD_DERIVED)
        fxp_putf(out, "%s: ", guard->node->target);
    fxp_putf(out, "%s", guard->reason);
}

static const char *cause_of(fxp_context *ctx, const fxp_guard *guard) {
    fxp_buffer out = {.ctx = ctx};
    put_cause(&out, guard);
    return fxp_buffer_text(&out);
}

static fxp_diagnostic *report(fxp_verifier *v, const fxp_guard *guard, fxp_severity severity, fxp_code code,
                              const char *message) {
    if (guard->node) return fxp_report_node(v->ctx, guard->node, severity, code, "%s", message);
    return fxp_report(v->ctx, severity, code, guard->place, "%s", message);
}

typedef struct narrowing {
    const fxp_expr *symbol, *condition;
    fxp_allowed allowed;
    bool is_exact; /* the condition says no more than that */
} narrowing;

static void find_narrowing(fxp_sym *s, fxp_facts *declared, void *state) {
    narrowing *n = state;
    fxp_facts *guarded = fxp_facts_extend(declared);
    fxp_assume(guarded, n->condition);
    n->allowed = fxp_allowed_under(guarded, s, n->symbol);
    const fxp_expr *remainder = fxp_mod(s, n->symbol, fxp_int(s, n->allowed.step));
    n->is_exact = n->condition == fxp_eq(s, remainder, fxp_int(s, n->allowed.remainder)) ||
                  fxp_proves(declared, fxp_or(s, fxp_not(s, fxp_allowed_condition(s, n->symbol, n->allowed)),
                                              n->condition));
}

/* "n must be at most 512": only the ends that moved, where that says it all. NULL if it does not. */
static const char *demand_on_dim(fxp_verifier *v, const fxp_expr *symbol, const fxp_expr *condition,
                                 fxp_allowed *allowed) {
    fxp_facts *declared = v->program->declared_facts;
    narrowing found = {symbol, .condition = condition};
    fxp_in_scratch(v->sym, declared, find_narrowing, &found);
    *allowed = found.allowed;
    if (!found.is_exact) return NULL;
    fxp_allowed moved = *allowed;
    fxp_range before = fxp_bounds(declared, symbol);
    const fxp_dim *dim = fxp_find_dim(v->program, symbol);
    if (dim && fxp_wants_python_help(v->program, symbol)) before = fxp_range_before_tracing(v->program, dim);
    if (moved.step == 1 && moved.range.max > moved.range.min + 1) {
        if (moved.range.min == before.min)
            moved.range.min = FXP_NO_MIN;
        else if (moved.range.max == before.max)
            moved.range.max = FXP_NO_MAX;
    }
    return fxp_format(v->ctx, "%s must be %s", symbol->name, fxp_allowed_text(v->ctx, moved));
}

/* What a group of guards asks for. */
typedef struct demand {
    const char *text;
    fxp_allowed allowed;
    bool is_allowed_exact; /* so that a Dim can say it */
    bool fixes_dim;
} demand;

static demand demand_of(fxp_verifier *v, const group *g) {
    fxp_context *ctx = v->ctx;
    const fxp_finding *finding = g->shown;
    demand d = {.allowed = {{0, 1}, .step = 1}};
    if (finding->symbols.count == 1)
        d.text = demand_on_dim(v, finding->symbols.items[0], g->condition, &d.allowed);
    d.is_allowed_exact = d.text != NULL;
    if (finding->pinned && d.allowed.range.min != d.allowed.range.max) {
        d.allowed = fxp_allowed_under(v->facts, v->sym, finding->pinned->symbol);
        d.text =
            fxp_format(ctx, "%s must be %s", finding->pinned->symbol->name, fxp_allowed_text(ctx, d.allowed));
        d.is_allowed_exact = false;
    }
    const size_t more = g->count - 1;
    if (!d.text)
        d.text = fxp_format(ctx, "the sizes must meet %s%s", fxp_expr_text(ctx, finding->guard.condition),
                            more ? fxp_format(ctx, ", and %zu more guard%s", more, fxp_plural(more)) : "");
    d.fixes_dim = finding->pinned || d.allowed.range.min == d.allowed.range.max;
    return d;
}

/* The form that PyTorch gave it shows its cause, unless that is too long to read. */
static const fxp_expr *telling_form(const fxp_finding *finding) {
    const fxp_expr *given = finding->as_given, *simple = finding->guard.condition;
    return given->weight > LONGEST_GIVEN_FORM && simple->weight < given->weight ? simple : given;
}

/* A help may go through all the inputs, so a program with very many gets fewer. */
static bool is_past_helping(const fxp_verifier *v) {
    const size_t reported = v->ctx->diagnostics.count;
    return reported > MOST_HELPED || reported * v->program->graph->placeholders.count > MOST_INPUTS_READ;
}

static fxp_advice advice_for(fxp_verifier *v, const group *g, const demand *d) {
    fxp_program *program = v->program;
    if (is_past_helping(v) || fxp_is_invalid(g->condition)) return (fxp_advice){0};
    if (!fxp_wants_python_help(program, g->condition))
        return (fxp_advice){fxp_guard_help(program, g->condition), NULL};
    const fxp_finding *finding = g->shown;
    if (g->limit.kind == FXP_LIMIT_OF_TRACING)
        return fxp_advise_on_guard(program, telling_form(finding),
                                   d->is_allowed_exact && !d->fixes_dim ? &d->allowed : NULL);
    if (d->fixes_dim)
        return (fxp_advice){
            "a constant in this call fixes the size. If the model computes that from a size, likely with "
            "int() or len(), use the size itself; if not, export with this axis static",
            NULL};
    return (fxp_advice){d->is_allowed_exact
                            ? fxp_format(v->ctx, "the model itself takes no other sizes, so declare %s",
                                         fxp_declaration_text(program, finding->symbols.items[0], d->allowed))
                            : "the model itself takes no other sizes, so narrow the Dims until these hold; "
                              "`fxport dims` prints what it takes",
                        NULL};
}

static void report_broken(fxp_verifier *v, const group *g, const demand *d, fxp_severity severity) {
    fxp_context *ctx = v->ctx;
    const fxp_finding *finding = g->shown;
    const fxp_guard *cause = g->limit.cause;
    const bool by_tracing = g->limit.kind == FXP_LIMIT_OF_TRACING;
    const char *assumed =
        by_tracing && cause->kind == FXP_GUARD_TRACED ? fxp_expr_text(ctx, telling_form(finding)) : NULL;
    const fxp_advice advice = advice_for(v, g, d);
    v->message.length = 0;
    fxp_putf(&v->message, "%s%s (", d->text, d->fixes_dim ? ", so it is not dynamic" : "");
    if (assumed && !strstr(d->text, assumed))
        fxp_putf(&v->message, "PyTorch assumed %s while tracing", assumed);
    else
        put_cause(&v->message, cause);
    fxp_putf(&v->message, "); it fails at %s",
             by_tracing ? fxp_point_text(v, &g->limit.fails_at, g->condition) : finding->counterexample);
    fxp_diagnostic *found =
        report(v, cause, severity, d->fixes_dim ? FXP_SPECIALIZED_DIM : FXP_CONSTRAINT_VIOLATION,
               fxp_buffer_text(&v->message));
    found->help = advice.help;
    if (advice.shown_by && !found->origin)
        found->origin = fxp_source_line_text(ctx, fxp_source_line_of(ctx, advice.shown_by));
}

static void report_note(fxp_verifier *v, const fxp_guard *cause, const char *limit) {
    report(v, cause, FXP_NOTE, FXP_MODEL_LIMIT, fxp_format(v->ctx, "%s (%s)", limit, cause_of(v->ctx, cause)))
        ->gist = limit;
}

static bool is_over_auto_dims(const fxp_verifier *v, const fxp_finding *finding) {
    for (size_t i = 0; i < finding->symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(v->program, finding->symbols.items[i]);
        if (dim && dim->kind == FXP_DIM_AUTO) return !finding->breaks_promise;
    }
    return false;
}

/* Without the guards of tracing, a constant that int() left in the graph looks like the model's own. */
static bool leaves_few_sizes(const fxp_verifier *v, const demand *d) {
    const fxp_range range = d->allowed.range;
    return v->program->guards_left_out_by && d->is_allowed_exact && range.max != FXP_NO_MAX &&
           range.min != FXP_NO_MIN && (range.max - range.min) / d->allowed.step < FEW_SIZES;
}

/* A range in a spec names every size in it, and its author can state the multiple. */
static bool leaves_holes_in_spec(const fxp_verifier *v, const group *g, const demand *d) {
    return d->allowed.step > 1 && fxp_is_requirement(&g->shown->guard) &&
           !fxp_wants_python_help(v->program, g->condition);
}

static void report_group(fxp_verifier *v, const group *g) {
    const demand d = demand_of(v, g);
    const fxp_exprs *symbols = &g->shown->symbols;
    if (!is_over_auto_dims(v, g->shown) || g->limit.kind == FXP_LIMIT_OF_TRACING || d.fixes_dim ||
        leaves_few_sizes(v, &d) || leaves_holes_in_spec(v, g, &d) ||
        (symbols->count <= MOST_EXAMINED_DIMS && fxp_cuts_stated_bound(v->program, g->condition, symbols)))
        report_broken(v, g, &d, FXP_WARNING);
    else
        report_note(v, g->limit.cause, d.text);
}

static void report_undecided(fxp_verifier *v, const fxp_finding *finding) {
    const fxp_guard *guard = &finding->guard;
    const char *condition = fxp_expr_text(v->ctx, guard->condition);
    if (is_over_auto_dims(v, finding)) {
        report_note(v, guard, fxp_format(v->ctx, "the sizes must meet %s, which may always hold", condition));
        return;
    }
    report(v, guard, FXP_WARNING, FXP_CONSTRAINT_VIOLATION,
           fxp_format(v->ctx, "undecided: %s was neither proved nor refuted (%s)", condition,
                      cause_of(v->ctx, guard)))
        ->help = fxp_promise_help(v->sym, "it is stored as a guard; if it always holds,", guard->condition);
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
        ->help = v->ctx->diagnostics.count > MOST_HELPED
                     ? NULL
                     : fxp_format(v->ctx, "it is stored as a guard; to state it yourself, %s",
                                  fxp_advise_check(v, guard->condition));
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

/* Of equals, the last guard on a dim narrows it most; but tracing's first choice explains those after it. */
static void add_to_group(fxp_verifier *v, fxp_limits *limits, group *g, const fxp_finding *finding) {
    g->condition = fxp_and(v->sym, g->condition, finding->guard.condition);
    g->count++;
    const bool is_settled = g->limit.kind == FXP_LIMIT_OF_TRACING && !finding->pinned;
    if (is_settled) return;
    const fxp_limit limit = is_over_auto_dims(v, finding)
                                ? fxp_weigh_finding(limits, finding)
                                : (fxp_limit){FXP_LIMIT_OF_MODEL, .cause = &finding->guard};
    if (limit.kind < g->limit.kind && !finding->pinned) return;
    g->shown = finding;
    g->limit = limit;
}

typedef FXP_VEC(const fxp_finding *) finding_list;

static void report_limits(fxp_verifier *v, const finding_list *findings) {
    fxp_limits limits = fxp_new_limits(v->program);
    fxp_map groups = {0};
    FXP_VEC(group *) order = {0};
    for (int several = 0; several < 2; several++) {
        for (size_t i = 0; i < findings->count; i++) {
            const fxp_finding *finding = findings->items[i];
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
            add_to_group(v, &limits, g, finding);
        }
    }
    for (size_t i = 0; i < order.count; i++) report_group(v, order.items[i]);
    fxp_map_discard(v->ctx, &groups);
}

/* A guard that PyTorch has moved into a range is proved by that range, and would go untold. */
static void add_narrowed_end(fxp_verifier *v, const fxp_dim *dim, bool upper, finding_list *findings) {
    const fxp_guard *guard = fxp_guard_at_end(v->program, dim, upper);
    if (!guard || !fxp_wants_python_help(v->program, dim->symbol) ||
        !fxp_proves(v->program->declared_facts, guard->condition))
        return;
    const int64_t end = upper ? dim->range.max : dim->range.min;
    fxp_finding *finding = FXP_NEW(v->ctx, fxp_finding);
    finding->guard =
        (fxp_guard){FXP_GUARD_TRACED, (upper ? fxp_le : fxp_ge)(v->sym, dim->symbol, fxp_int(v->sym, end)),
                    .reason = FXP_TRACED_REASON, .place = guard->place};
    finding->as_given = guard->condition;
    finding->counterexample =
        fxp_format(v->ctx, "%s=%lld", dim->symbol->name, (long long)(upper ? end + 1 : end - 1));
    FXP_PUSH(v->ctx, finding->symbols, dim->symbol);
    FXP_PUSH(v->ctx, *findings, finding);
}

void fxp_report_guards(fxp_verifier *v) {
    fxp_facts *certain = NULL;
    finding_list limits = {0};
    for (size_t i = 0; i < v->program->dims.count; i++) {
        add_narrowed_end(v, v->program->dims.items[i], true, &limits);
        add_narrowed_end(v, v->program->dims.items[i], false, &limits);
    }
    for (size_t i = 0; i < v->findings.count; i++) {
        const fxp_finding *finding = &v->findings.items[i];
        const fxp_guard *guard = &finding->guard;
        if (guard->on_data) {
            if (guard->kind != FXP_GUARD_DERIVED) continue;
            if (!certain) certain = certain_facts(v);
            if (!fxp_proves(certain, guard->condition)) report_unasserted(v, guard);
        } else if (!finding->counterexample) {
            report_undecided(v, finding);
        } else if (finding->breaks_promise && guard->kind != FXP_GUARD_TRACED) {
            const group alone = {finding, guard->condition, 1, {FXP_LIMIT_OF_MODEL, .cause = guard}};
            const demand d = demand_of(v, &alone);
            report_broken(v, &alone, &d, FXP_ERROR);
        } else {
            FXP_PUSH(v->ctx, limits, finding);
        }
    }
    report_limits(v, &limits);
}
