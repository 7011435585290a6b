/* The user's demand that an axis stays dynamic. */
#include "graph/dim_names.h"
#include "graph/source_line.h"
#include "verify/limits.h"
#include "verify/python_help.h"

static const fxp_node *value_named(fxp_program *program, const char *name) {
    fxp_context *ctx = program->ctx;
    const fxp_graph *graph = program->graph;
    const fxp_node *node = fxp_map_get(&graph->nodes_by_name, fxp_name(ctx, name));
    if (!node) node = fxp_input_named(program, name);
    if (node) return node;
    fxp_suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < graph->nodes.count; i++) fxp_consider(&suggestion, graph->nodes.items[i]->name);
    fxp_error(ctx, FXP_UNDEFINED_NAME, FXP_NOWHERE, "'%s' must be dynamic, but the graph has no such value",
              name)
        ->help = suggestion.best ? fxp_format(ctx, "did you mean '%s'?", suggestion.best)
                                 : "`fxport shapes` lists the values";
    return NULL;
}

static const fxp_expr *size_along(fxp_context *ctx, const fxp_node *node, int64_t axis) {
    const fxp_type *type = node->type;
    if (type->kind == FXP_TYPE_SYM && type->value->sort == FXP_SORT_INT && axis == 0) return type->value;
    if (axis >= -type->rank && axis < type->rank) return type->sizes[axis < 0 ? axis + type->rank : axis];
    fxp_report_node(ctx, node, FXP_ERROR, FXP_BAD_ARGUMENTS,
                    "axis %lld of '%s' must be dynamic, but '%s' is %s", (long long)axis, node->name,
                    node->name, fxp_type_text(ctx, type));
    return NULL;
}

/* One axis under question. */
typedef struct question {
    fxp_program *program;
    const fxp_node *node;
    int axis;
    const fxp_expr *size;
    const char *subject; /* "axis 0 of 'x'" */
} question;

/* A guard on this dim alone that does not follow from the facts. One from tracing comes first. */
static const fxp_guard *guard_on(fxp_program *program, const fxp_expr *symbol, fxp_facts *facts) {
    const fxp_guard *found = NULL;
    for (const fxp_guard_list *on = fxp_guards_on(program, symbol); on; on = on->next) {
        const fxp_guard *guard = on->guard;
        fxp_exprs symbols = {0};
        fxp_collect_symbols(program->ctx, guard->condition, &symbols);
        if (symbols.count == 1 && (!found || guard->kind == FXP_GUARD_TRACED) &&
            !fxp_proves(facts, guard->condition))
            found = guard;
    }
    return found;
}

static fxp_facts *within(fxp_program *program, const fxp_expr *symbol, fxp_range range) {
    fxp_facts *facts = fxp_facts_new(program->sym);
    fxp_assume_range(facts, symbol, range);
    return facts;
}

static fxp_advice blame(const question *q, const fxp_guard *guard) {
    fxp_program *program = q->program;
    fxp_context *ctx = program->ctx;
    if (!guard) return (fxp_advice){"guards tie it to other sizes; `fxport inspect` lists them", NULL};
    const bool in_python = fxp_wants_python_help(program, guard->condition);
    const char *condition =
        in_python ? fxp_python_text(program, guard->condition) : fxp_expr_text(ctx, guard->condition);
    if (guard->kind == FXP_GUARD_PROMISED)
        return (fxp_advice){fxp_format(ctx, "the spec promises %s under `guards`", condition), NULL};
    if (guard->node && (!in_python || fxp_is_requirement(guard)))
        return (fxp_advice){fxp_format(ctx, "'%s' needs %s: %s", guard->node->name, condition,
                                       in_python ? fxp_reword(program, guard->reason, true) : guard->reason),
                            guard->node};
    if (!in_python)
        return (fxp_advice){
            fxp_format(ctx, "PyTorch assumed %s while tracing; int(), len() or an `if` on a size does that",
                       condition),
            NULL};
    if (fxp_binds_model(program, guard->condition))
        return (fxp_advice){
            fxp_format(ctx, "the model's own operators need %s, so ask only for the sizes that it takes",
                       condition),
            NULL};
    return fxp_advise_on_guard(program, guard->condition, NULL);
}

/* A warning of the same guard may offer to narrow the dim, which is no fix for one that must be dynamic. */
static void withdraw_help(fxp_context *ctx, const char *help) {
    for (size_t i = 0; help && i < ctx->diagnostics.count; i++) {
        fxp_diagnostic *earlier = ctx->diagnostics.items[i];
        if (earlier->severity == FXP_WARNING && earlier->help && fxp_starts_with(earlier->help, help))
            earlier->help = NULL;
    }
}

static void refuse(const question *q, fxp_code code, fxp_advice advice, const char *complaint) {
    fxp_context *ctx = q->program->ctx;
    fxp_diagnostic *found = fxp_report_node(ctx, q->node, FXP_ERROR, code, "%s %s", q->subject, complaint);
    withdraw_help(ctx, advice.help);
    found->help = advice.help;
    if (advice.shown_by && fxp_source_line_of(ctx, advice.shown_by).path)
        found->origin = fxp_source_line_text(ctx, fxp_source_line_of(ctx, advice.shown_by));
}

static void refuse_fixed(const question *q, const fxp_exprs *symbols, int64_t size) {
    fxp_program *program = q->program;
    const fxp_dim *dim = symbols->count ? fxp_find_dim(program, symbols->items[0]) : NULL;
    fxp_advice advice = {
        q->node->kind == FXP_PLACEHOLDER
            ? "export with this axis dynamic and an example of size 2 or more; len(), int() "
              "and an example of size 1 each fix a dim in silence"
            : "the size is a constant in the graph; int() or len() of a size in the model does that",
        NULL};
    if (symbols->count)
        advice =
            blame(q, dim ? guard_on(program, dim->symbol, within(program, dim->symbol, dim->range)) : NULL);
    else if (fxp_is_from_pytorch(program))
        advice = fxp_advise_on_fixed_axis(program, q->node, q->axis, size);
    refuse(q, FXP_SPECIALIZED_DIM, advice,
           fxp_format(program->ctx, "must be dynamic, but is always %lld", (long long)size));
}

static const char *range_text(fxp_context *ctx, fxp_range range) {
    return range.max == FXP_NO_MAX ? fxp_format(ctx, "%lld or more", (long long)range.min)
                                   : fxp_allowed_text(ctx, (fxp_allowed){range, .step = 1});
}

/* An empty tensor is seldom wanted, and a reshape with -1 refuses it. */
static bool refuse_if_confined(const question *q, const fxp_dim *dim) {
    fxp_program *program = q->program;
    fxp_context *ctx = program->ctx;
    if (!fxp_guards_on(program, dim->symbol)) return false;
    const fxp_range wanted = {dim->range.min ? dim->range.min : 1, dim->range.max};
    const fxp_allowed allowed = fxp_allowed_under(program->facts, program->sym, dim->symbol);
    const fxp_guard *guard = guard_on(program, dim->symbol, within(program, dim->symbol, wanted));
    const bool narrower = fxp_is_narrower(allowed, (fxp_allowed){wanted, .step = 1});
    if (!narrower && !guard) return false;
    const char *really = narrower ? fxp_format(ctx, "can only be %s", fxp_allowed_text(ctx, allowed))
                                  : fxp_format(ctx, "must meet %s", fxp_expr_text(ctx, guard->condition));
    const char *recorded = range_text(ctx, dim->range), *name = dim->symbol->name;
    question about = *q;
    const bool is_the_dim = strcmp(fxp_dim_name(program, dim->symbol), q->subject) == 0;
    if (is_the_dim) about.subject = name;
    refuse(&about, FXP_CONSTRAINT_VIOLATION, blame(q, guard),
           is_the_dim ? fxp_format(ctx, "is recorded as %s, but %s", recorded, really)
                      : fxp_format(ctx, "is %s, and %s, recorded as %s, %s", fxp_expr_text(ctx, q->size),
                                   name, recorded, really));
    return true;
}

/* PyTorch records 2 as the least size of a dim that it chose, and runs 0 and 1 if the guards let it. */
static bool runs_at(fxp_program *program, const fxp_dim *dim, int64_t size) {
    fxp_aside found;
    FXP_ASIDE(program->ctx, &found, fxp_types_at(program, &(fxp_dim_size){dim->symbol->name, size}, 1));
    return !found.error_count && !found.cut_short;
}

static bool refuse_unless_over(const question *q, const fxp_exprs *symbols, fxp_range wanted) {
    fxp_program *program = q->program;
    fxp_context *ctx = program->ctx;
    const fxp_dim *dim = symbols->count == 1 ? fxp_find_dim(program, symbols->items[0]) : NULL;
    const char *complaint = fxp_format(ctx, "must take every size %s%s, but",
                                       wanted.max == FXP_NO_MAX ? "of " : "", range_text(ctx, wanted));
    const bool has_edges = dim && q->size == dim->symbol && dim->kind == FXP_DIM_AUTO && dim->range.min == 2;
    for (; has_edges && wanted.min < 2 && wanted.min <= wanted.max; wanted.min++) {
        if (runs_at(program, dim, wanted.min)) continue;
        refuse(q, FXP_CONSTRAINT_VIOLATION,
               blame(q, guard_on(program, dim->symbol, within(program, dim->symbol, wanted))),
               fxp_format(ctx, "%s fails at %lld", complaint, (long long)wanted.min));
        return true;
    }
    if (wanted.min > wanted.max) return false;
    const fxp_allowed asked = {wanted, .step = 1};
    fxp_allowed allowed = fxp_allowed_under(program->facts, program->sym, q->size);
    const bool narrower =
        allowed.range.min > wanted.min || allowed.range.max < wanted.max ||
        (allowed.step > 1 && (wanted.min < wanted.max || wanted.min % allowed.step != allowed.remainder));
    const fxp_guard *guard = NULL;
    for (size_t i = 0; i < symbols->count && !guard; i++) {
        const fxp_dim *each = fxp_find_dim(program, symbols->items[i]);
        if (!each || each->kind == FXP_DIM_DATA) continue;
        fxp_facts *facts = within(program, each->symbol, dim ? (fxp_range){0, FXP_NO_MAX} : each->range);
        fxp_assume(facts, fxp_allowed_condition(program->sym, q->size, asked));
        guard = guard_on(program, each->symbol, facts);
    }
    if (!narrower && !guard) return false;
    const bool by_range =
        !guard && dim && dim->kind != FXP_DIM_DATA && !fxp_is_constrained(program->facts, dim->symbol);
    refuse(q, FXP_CONSTRAINT_VIOLATION,
           by_range ? (fxp_advice){"that is how its dim was declared; declare a wider one", NULL}
                    : blame(q, guard),
           narrower ? fxp_format(ctx, "%s can only be %s", complaint, fxp_allowed_text(ctx, allowed))
                    : fxp_format(ctx, "%s the sizes must meet %s", complaint,
                                 fxp_expr_text(ctx, guard->condition)));
    return true;
}

void fxp_verify_dynamic(fxp_program *program, const char *value, int64_t axis, const fxp_range *wanted) {
    fxp_context *ctx = program->ctx;
    const fxp_node *node = value_named(program, value);
    const fxp_expr *size = node && node->type ? size_along(ctx, node, axis) : NULL;
    if (!size) return;
    const int counted =
        node->type->kind == FXP_TYPE_SYM ? FXP_NO_AXIS : (int)(axis < 0 ? axis + node->type->rank : axis);
    const question q = {program, node, counted, size,
                        fxp_is_from_pytorch(program)
                            ? fxp_axis_name(program, node, counted)
                            : fxp_format(ctx, "axis %lld of '%s'", (long long)axis, node->name)};
    fxp_exprs symbols = {0};
    fxp_collect_symbols(ctx, size, &symbols);
    const fxp_range range = fxp_allowed_under(program->facts, program->sym, size).range;
    if (range.min == range.max) {
        refuse_fixed(&q, &symbols, range.min);
        return;
    }
    if (wanted && refuse_unless_over(&q, &symbols, *wanted)) return;
    bool traced = false;
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols.items[i]);
        if (!dim || dim->kind == FXP_DIM_DATA) continue;
        if (!wanted && refuse_if_confined(&q, dim)) return;
        traced = true;
    }
    if (traced) fxp_require_guards_known(program, node, axis);
}
