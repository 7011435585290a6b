/* The user's demand that an axis stays dynamic. */
#include "verify/verifier.h"

static const fxp_node *value_named(fxp_program *program, const char *name) {
    fxp_context *ctx = program->ctx;
    const fxp_graph *graph = program->graph;
    const fxp_node *node = fxp_map_get(&graph->nodes_by_name, fxp_name(ctx, name));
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

/* A guard on this dim alone, which its range does not imply. */
static const fxp_guard *guard_on(fxp_program *program, const fxp_expr *symbol) {
    const fxp_dim *dim = fxp_find_dim(program, symbol);
    fxp_facts *recorded = fxp_facts_new(program->sym);
    if (dim) fxp_assume_range(recorded, symbol, dim->range);
    for (const fxp_guard_list *on = fxp_guards_on(program, symbol); on; on = on->next) {
        const fxp_guard *guard = on->guard;
        fxp_exprs symbols = {0};
        fxp_collect_symbols(program->ctx, guard->condition, &symbols);
        if (symbols.count == 1 && !fxp_proves(recorded, guard->condition)) return guard;
    }
    return NULL;
}

static const char *blame(fxp_context *ctx, const fxp_guard *guard) {
    if (!guard) return "guards tie it to other sizes; `fxport inspect` lists them";
    const char *condition = fxp_expr_text(ctx, guard->condition);
    if (guard->kind == FXP_GUARD_PROMISED)
        return fxp_format(ctx, "the spec promises %s under `guards`", condition);
    if (guard->node) return fxp_format(ctx, "'%s' needs %s: %s", guard->node->name, condition, guard->reason);
    return fxp_format(ctx, "PyTorch assumed %s while tracing; int(), len() or an `if` on a size does that",
                      condition);
}

static bool report_if_confined(fxp_program *program, const fxp_node *node, int64_t axis, const fxp_expr *size,
                               const fxp_dim *dim) {
    fxp_context *ctx = program->ctx;
    if (!fxp_guards_on(program, dim->symbol)) return false;
    const fxp_allowed recorded = {dim->range, .step = 1};
    const fxp_allowed allowed = fxp_allowed_under(program->facts, program->sym, dim->symbol);
    const fxp_guard *guard = guard_on(program, dim->symbol);
    const bool narrower = fxp_is_narrower(allowed, recorded);
    if (!narrower && !guard) return false;
    const char *recorded_text = recorded.range.max == FXP_NO_MAX
                                    ? fxp_format(ctx, "%lld or more", (long long)recorded.range.min)
                                    : fxp_allowed_text(ctx, recorded);
    const char *really = narrower ? fxp_format(ctx, "can only be %s", fxp_allowed_text(ctx, allowed))
                                  : fxp_format(ctx, "must meet %s", fxp_expr_text(ctx, guard->condition));
    fxp_report_node(ctx, node, FXP_ERROR, FXP_CONSTRAINT_VIOLATION,
                    "axis %lld of '%s' is %s, and %s, recorded as %s, %s", (long long)axis, node->name,
                    fxp_expr_text(ctx, size), dim->symbol->name, recorded_text, really)
        ->help = blame(ctx, guard);
    return true;
}

void fxp_verify_dynamic(fxp_program *program, const char *value, int64_t axis) {
    fxp_context *ctx = program->ctx;
    const fxp_node *node = value_named(program, value);
    const fxp_expr *size = node && node->type ? size_along(ctx, node, axis) : NULL;
    if (!size) return;
    fxp_exprs symbols = {0};
    fxp_collect_symbols(ctx, size, &symbols);
    const fxp_range range = fxp_allowed_under(program->facts, program->sym, size).range;
    if (range.min == range.max) {
        const char *help =
            node->kind == FXP_PLACEHOLDER
                ? "export with this axis dynamic and an example of size 2 or more; len(), int() "
                  "and an example of size 1 each fix a dim in silence"
                : "the size is a constant in the graph; int() or len() of a size in the model does that";
        fxp_report_node(ctx, node, FXP_ERROR, FXP_SPECIALIZED_DIM,
                        "axis %lld of '%s' must be dynamic, but is always %lld", (long long)axis, node->name,
                        (long long)range.min)
            ->help = symbols.count ? blame(ctx, guard_on(program, symbols.items[0])) : help;
        return;
    }
    bool traced = false;
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols.items[i]);
        if (!dim || dim->kind == FXP_DIM_DATA) continue;
        if (report_if_confined(program, node, axis, size, dim)) return;
        traced = true;
    }
    if (traced) fxp_require_guards_known(program, node, axis);
}
