/* How often a higher-order call runs each of its subgraphs. Of two branches, the dearer one counts. */
#include "graph/subgraph_calls.h"
#include "report/cost/parts.h"

static bool has_rule(const fxp_node *call, const char *rules) {
    return call->op && call->op->rule && fxp_lists_word(rules, call->op->rule);
}

bool fxp_calls_subgraph(const fxp_node *call) {
    if (call->op && call->op->flops) return false; /* its own count covers them */
    for (size_t i = 0; i < call->arg_count; i++)
        if (fxp_subgraph_argument(call, i)) return true;
    return false;
}

static const fxp_expr *flops_of_graph(fxp_cost_types *types, fxp_map *known, const fxp_graph *graph) {
    fxp_sym *s = types->program->sym;
    const fxp_expr *total = fxp_map_get(known, graph);
    if (total) return total;
    total = s->zero;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->kind != FXP_CALL || !types->bounded[node->id]) continue;
        const fxp_expr *flops =
            fxp_calls_subgraph(node) ? fxp_plan_runs(types, known, node).flops : fxp_count_flops(types, node);
        if (flops) total = fxp_add(s, total, flops);
    }
    fxp_map_set(s->ctx, known, graph, total);
    return total;
}

static void choose_branch(fxp_cost_types *types, fxp_map *known, const fxp_node *call,
                          fxp_subgraph_runs *plan) {
    fxp_sym *s = types->program->sym;
    fxp_subgraph_run *branches = plan->graphs.items;
    const fxp_arg *test = fxp_argument_named(s->ctx, call, "pred");
    const fxp_type *type = test->kind == FXP_ARG_NODE ? types->exact[test->node->id] : NULL;
    const fxp_expr *first = test->kind == FXP_ARG_BOOL ? fxp_bool(s, test->integer)
                            : type                     ? type->value
                                                       : NULL;
    if (first && fxp_is_constant(first)) {
        branches[0] = branches[fxp_to_bool(s, first) == s->no];
        plan->graphs.count = 1;
        return;
    }
    fxp_exprs symbols = {0};
    if (first) fxp_collect_symbols(s->ctx, first, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(types->program, symbols.items[i]);
        if (!dim || dim->kind == FXP_DIM_DATA) first = NULL;
    }
    if (!first)
        first = fxp_ge(s, flops_of_graph(types, known, branches[0].graph),
                       flops_of_graph(types, known, branches[1].graph));
    first = fxp_to_bool(s, first);
    const fxp_truth truth = fxp_is_invalid(first) ? FXP_UNDECIDED : fxp_prove(types->facts, first);
    if (truth != FXP_UNDECIDED) first = fxp_bool(s, truth == FXP_ALWAYS);
    branches[0].times = fxp_choice(s, first, s->one, s->zero);
    branches[1].times = fxp_choice(s, first, s->zero, s->one);
}

/* NULL where only a run can tell. */
static const fxp_expr *steps_of(const fxp_cost_types *types, const fxp_node *call) {
    const fxp_arg *xs = has_rule(call, "scan") ? fxp_argument_named(types->program->ctx, call, "xs") : NULL;
    if (!xs || !fxp_is_sequence(xs) || !xs->count || xs->items[0].kind != FXP_ARG_NODE) return NULL;
    return types->bounded[xs->items[0].node->id]->sizes[0];
}

fxp_subgraph_runs fxp_plan_runs(fxp_cost_types *types, fxp_map *known, const fxp_node *call) {
    fxp_sym *s = types->program->sym;
    const bool branches = has_rule(call, "cond");
    fxp_subgraph_runs plan = {.hands_on = has_rule(call, "block"), .flops = s->zero};
    plan.loops = !plan.hands_on && !branches;
    const fxp_expr *times = plan.loops ? steps_of(types, call) : s->one;
    for (size_t i = 0; i < call->arg_count; i++)
        if (fxp_subgraph_argument(call, i))
            FXP_PUSH(s->ctx, plan.graphs,
                     (fxp_subgraph_run){fxp_subgraph_argument(call, i), times ? times : s->zero});
    if (branches && plan.graphs.count == 2) choose_branch(types, known, call, &plan);
    for (size_t i = 0; i < plan.graphs.count && plan.flops; i++) {
        const fxp_expr *once = flops_of_graph(types, known, plan.graphs.items[i].graph);
        plan.flops = !times && once != s->zero
                         ? NULL
                         : fxp_add(s, plan.flops, fxp_mul(s, once, plan.graphs.items[i].times));
    }
    return plan;
}
