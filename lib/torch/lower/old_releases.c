/* Rewrites of tensor operators that only 2.4 and 2.6 need. */
#include <string.h>

#include "torch/lower/scope.h"

enum { ENABLED, BODY, FIRST_OPERAND };

bool fxp_is_inlined(const fxp_scope *scope, const fxp_node *node) {
    return !fxp_target_has(scope, node->op ? node->op->releases : FXP_ALL_RELEASES) &&
           strcmp(node->target, "higher_order.wrap_with_set_grad_enabled") == 0 &&
           node->arg_count >= FIRST_OPERAND && node->args[ENABLED].kind == FXP_ARG_BOOL &&
           node->args[BODY].kind == FXP_ARG_NODE && node->args[BODY].node &&
           node->args[BODY].node->kind == FXP_GET_ATTR;
}

/* Export leaves calls such as promote_types behind. Their result is a dtype, which no node can take. */
bool fxp_is_left_out(const fxp_scope *scope, const fxp_node *node) {
    return !fxp_target_has(scope, FXP_HAS_DTYPE_RESULTS) && node->op && node->type->kind == FXP_TYPE_NONE &&
           node->op->signature->result_count == 1 && node->op->signature->results[0].kind == FXP_PARAM_DTYPE;
}

static void detach(fxp_scope *scope, fxp_arg *value) {
    for (size_t i = 0; value->kind == FXP_ARG_LIST && i < value->count; i++) detach(scope, &value->items[i]);
    if (value->kind != FXP_ARG_NODE || !value->node->type || value->node->type->kind != FXP_TYPE_TENSOR)
        return;
    fxp_step *call = fxp_add_call(scope, "aten.detach.default", value->node->type, value, 1);
    if (!fxp_target_has(scope, FXP_HAS_WRITES_IN_PLACE)) fxp_track_aliases(scope, call);
    *value = fxp_step_arg(call);
}

static bool writes_in_place(const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph)
        if (fxp_writes_operand(node->op)) return true;
    return false;
}

/* Each value of a block that is one of its inputs, as the result of x.add_(y) is x -> that input's operand.
 */
static fxp_map find_operands(fxp_scope *scope, const fxp_node *block, const fxp_graph *body) {
    fxp_lowering *all = scope->all;
    fxp_map operands = {0};
    for (size_t i = 0; i < body->placeholders.count && FIRST_OPERAND + i < block->arg_count; i++)
        fxp_map_set(all->ctx, &operands, body->placeholders.items[i], &block->args[FIRST_OPERAND + i]);
    for (size_t i = 0; i < body->nodes.count; i++) {
        const fxp_node *node = body->nodes.items[i];
        if (node->kind != FXP_CALL) continue;
        fxp_find_effects(all->ctx, node, &all->effects);
        const fxp_node *returned = all->effects.returned;
        const fxp_arg *operand = returned ? fxp_map_get(&operands, returned) : NULL;
        if (operand) fxp_map_set(all->ctx, &operands, node, operand);
    }
    return operands;
}

/* A no_grad block is its own nodes, with no gradient flowing back through its results. Autograd refuses some
 * writes, so a block that still has any works on detached views of its operands. */
fxp_arg fxp_inline_block(fxp_scope *scope, const fxp_node *node) {
    const fxp_graph *body = node->args[BODY].node->subgraph;
    /* A detached view would not follow its tensor to another shape. */
    if (scope->all->program->reshapes_in_place)
        fxp_need(scope, node->op->releases, "a no_grad block in a program that changes a shape in place");
    const bool without_grad = !node->args[ENABLED].integer;
    const bool writes =
        without_grad && fxp_target_has(scope, FXP_HAS_WRITES_IN_PLACE) && writes_in_place(body);
    const fxp_map operands = writes ? find_operands(scope, node, body) : (fxp_map){0};
    FXP_PUSH(scope->all->ctx, scope->all->result->changed, node);
    for (size_t i = 0; i < body->placeholders.count && FIRST_OPERAND + i < node->arg_count; i++) {
        const fxp_node *input = body->placeholders.items[i];
        fxp_arg operand = fxp_lower_value(scope, &node->args[FIRST_OPERAND + i]);
        if (writes) detach(scope, &operand);
        scope->all->stand_ins[input->id] = operand;
        if (operand.kind == FXP_ARG_NODE) fxp_learn_symbols(scope, fxp_step_of(&operand), input->annotation);
    }
    scope->inlining++;
    fxp_lower_nodes(scope, body);
    scope->inlining--;
    scope->at = node;
    fxp_arg written = {.kind = FXP_ARG_LIST, .items = body->output->args, .count = body->output->arg_count};
    fxp_arg results = fxp_lower_value(scope, &written);
    for (size_t i = 0; without_grad && i < results.count; i++) {
        const fxp_arg *returned = &written.items[i];
        const fxp_arg *operand =
            returned->kind == FXP_ARG_NODE ? fxp_map_get(&operands, returned->node) : NULL;
        if (operand)
            results.items[i] = fxp_lower_value(scope, operand);
        else
            detach(scope, &results.items[i]);
    }
    return body->return_style == FXP_RETURN_SINGLE && results.count == 1 ? results.items[0] : results;
}

/* 2.4's attention kernel, and a rewritten write, may lay their result out otherwise than the program expects,
 * so that a view fails. `reshape` is the same view wherever one is possible. */
void fxp_loosen_view(fxp_scope *scope, fxp_step *call, const fxp_node *node) {
    fxp_lowering *all = scope->all;
    if (strstr(node->target, "scaled_dot_product")) all->met_attention = true;
    const fxp_step *viewed = fxp_first_operand(call);
    const char *loose = fxp_reshape_for(node->target);
    if (!loose || !viewed || call->node.arg_count != 2) return;
    const fxp_type *type = node->args[0].kind == FXP_ARG_NODE ? node->args[0].node->type : NULL;
    const bool after_attention = all->met_attention && !(type && type->contiguous);
    if (!after_attention && !(viewed->facts && viewed->facts->relaid)) return;
    call->node.target = fxp_name(all->ctx, loose);
    call->node.op = fxp_find_op(all->program, call->node.target);
    call->node.args[1].keyword = call->node.op->signature->params[1].name;
}

const char *fxp_reshape_for(const char *view) {
    if (strcmp(view, "aten.view_as.default") == 0) return "aten.reshape_as.default";
    return fxp_lists_word("aten.view.default aten._unsafe_view.default", view) ? "aten.reshape.default"
                                                                               : NULL;
}
