/* Types at given sizes. The guards are tested, and then the rules run again on the numbers, so that
 * sizes 0 and 1 broadcast and squeeze as they do in PyTorch. */
#include "verify/verifier.h"

static bool check_range(fxp_context *ctx, const fxp_dim *dim, int64_t size) {
    fxp_range range = dim->range;
    if (dim->kind == FXP_DIM_AUTO && range.min == 2) range.min = 0; /* only an assumption of tracing */
    if (size >= range.min && size <= range.max) return true;
    fxp_error(ctx, FXP_CONSTRAINT_VIOLATION, dim->place, "%s=%lld is outside its range: %s must be %s",
              dim->symbol->name, (long long)size, dim->symbol->name,
              fxp_allowed_text(ctx, (fxp_allowed){dim->range, .step = 1}));
    return false;
}

static bool check_guards(fxp_verifier *v, const fxp_guard *guards, size_t count) {
    bool met = true;
    for (size_t i = 0; i < count; i++) {
        const fxp_guard *guard = &guards[i];
        if (!guard->condition || guard->on_data) continue;
        const fxp_expr *condition = fxp_substitute(v->sym, guard->condition, &v->bindings);
        if (condition != v->sym->no && !fxp_is_invalid(condition)) continue;
        met = false;
        const char *text = fxp_expr_text(v->ctx, guard->condition);
        if (guard->node)
            fxp_report_node(v->ctx, guard->node, FXP_ERROR, FXP_CONSTRAINT_VIOLATION,
                            "these sizes break the guard %s (%s)", text, guard->reason);
        else
            fxp_error(v->ctx, FXP_CONSTRAINT_VIOLATION, guard->place, "these sizes break the guard %s", text);
    }
    return met;
}

/* A later assertion may have fixed a size that was unknown when its node was met. */
static const fxp_type *final_type(fxp_verifier *v, const fxp_type *type) {
    if (!type || !v->data_dims.count) return type;
    fxp_type *final = fxp_copy(v->ctx, type, 1, sizeof *type);
    final->sizes = FXP_NEW_ARRAY(v->ctx, const fxp_expr *, (size_t)type->rank);
    for (int i = 0; i < type->rank; i++) final->sizes[i] = fxp_simplify(v->facts, type->sizes[i]);
    if (type->value && type->value->sort == FXP_SORT_INT) final->value = fxp_simplify(v->facts, type->value);
    return fxp_substitute_type(v->sym, final, &v->renames);
}

static void walk(fxp_verifier *v) {
    fxp_assume_inputs(v);
    if (!v->ctx->error_count) fxp_walk_graph(v, v->program->graph, NULL);
}

/* The program's warnings have been given already. */
static bool walks_soundly(fxp_verifier *v) {
    fxp_aside found;
    FXP_ASIDE(v->ctx, &found, walk(v));
    return fxp_adopt(v->ctx, &found, FXP_ERROR);
}

const fxp_type *const *fxp_types_at(fxp_program *program, const fxp_dim_size *sizes, size_t count) {
    fxp_context *ctx = program->ctx;
    const fxp_type **types = FXP_NEW_ARRAY(ctx, const fxp_type *, program->node_count);
    if (!count && !program->data_dims.count) {
        FXP_EACH_NODE (node, program->graph) types[node->id] = node->type;
        return types;
    }
    bool in_range = true;
    fxp_verifier *v = fxp_new_verifier(program);
    v->at_sizes = true;
    if (!fxp_bind_sizes(program, sizes, count, &v->bindings)) return NULL;
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        const fxp_expr *number = fxp_map_get(&v->bindings, dim->symbol);
        if (number) in_range &= check_range(ctx, dim, number->value);
    }
    if (!in_range || !check_guards(v, program->guards.items, program->guards.count) ||
        !check_guards(v, program->derived_guards.items, program->derived_guards.count) || !walks_soundly(v))
        return NULL;
    for (size_t id = 0; id < program->node_count; id++) types[id] = final_type(v, v->values[id].type);
    return types;
}
