/* The modules and operators that a call's cost is booked to. */
#include "base/limits.h"
#include "graph/modules.h"
#include "report/cost/parts.h"

fxp_share_finder fxp_new_share_finder(fxp_cost *cost) {
    fxp_share_finder finder = {.cost = cost};
    FXP_EACH_NODE (node, cost->program->graph) {
        finder.has_stacks = fxp_module_stack_of(cost->program->ctx, &finder.stacks, node) != NULL;
        if (finder.has_stacks) break;
    }
    return finder;
}

fxp_share *fxp_share_named(fxp_cost *cost, fxp_shares *shares, const char *name) {
    fxp_context *ctx = cost->program->ctx;
    fxp_share *share = fxp_map_get(&shares->by_name, name);
    if (share) return share;
    const fxp_expr *zero = cost->program->sym->zero;
    share = FXP_NEW(ctx, fxp_share);
    *share = (fxp_share){name, .flops = zero, .weight_bytes = zero, .input_bytes = zero};
    fxp_map_set(ctx, &shares->by_name, name, share);
    FXP_PUSH(ctx, shares->rows, share);
    return share;
}

/* A container such as a ModuleList is never called, and shows only in the paths of its members. */
static void add_with_parents(fxp_cost *cost, fxp_share_list *list, const char *path, size_t length) {
    fxp_context *ctx = cost->program->ctx;
    for (size_t end = 1; end <= length && list->count < FXP_MAX_NESTING; end++) {
        if (end < length && path[end] != '.') continue;
        fxp_share *share = fxp_share_named(cost, &cost->modules, fxp_intern(ctx, path, end));
        bool listed = false;
        for (size_t i = 0; i < list->count; i++) listed |= list->items[i] == share;
        if (!listed) FXP_PUSH(ctx, *list, share);
    }
}

/* Text notes no modules, but a weight's name says where its user is. */
const fxp_share_list *fxp_module_shares(fxp_share_finder *finder, const fxp_node *call,
                                        const fxp_node *weight) {
    fxp_context *ctx = finder->cost->program->ctx;
    const fxp_module_stack *stack = fxp_module_stack_of(ctx, &finder->stacks, call);
    const char *target = weight && !finder->has_stacks ? weight->input->target : NULL;
    const char *dot = target ? strrchr(target, '.') : NULL;
    if (!stack && !dot) return NULL;
    const void *key = stack ? (const void *)stack : target;
    fxp_share_list *list = fxp_map_get(&finder->lists, key);
    if (list) return list;
    list = FXP_NEW(ctx, fxp_share_list);
    fxp_map_set(ctx, &finder->lists, key, list);
    for (size_t i = 0; stack && i < stack->count; i++)
        add_with_parents(finder->cost, list, stack->items[i].path, strlen(stack->items[i].path));
    if (!stack) add_with_parents(finder->cost, list, target, (size_t)(dot - target));
    return list;
}
