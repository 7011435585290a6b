/* Rewrites of tensor operators that only 2.4 and 2.6 need. */
#include <string.h>

#include "tools/lower/scope.h"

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
    return scope->all->oldest < FXP_TORCH_2_8 && node->op && node->type->kind == FXP_TYPE_NONE &&
           node->op->signature->result_count == 1 && node->op->signature->results[0].kind == FXP_PARAM_DTYPE;
}

static void detach(fxp_scope *scope, fxp_arg *value) {
    for (size_t i = 0; value->kind == FXP_ARG_LIST && i < value->count; i++) detach(scope, &value->items[i]);
    if (value->kind != FXP_ARG_NODE || value->node->type->kind != FXP_TYPE_TENSOR) return;
    fxp_step *call = fxp_add_call(scope, "aten.detach.default", value->node->type, value, 1);
    if (scope->all->oldest == FXP_TORCH_2_4) fxp_track_aliases(scope, call);
    *value = fxp_step_arg(call);
}

/* A no_grad block is its own nodes, with no gradient flowing back through its results. */
fxp_arg fxp_inline_block(fxp_scope *scope, const fxp_node *node) {
    const fxp_graph *body = node->args[BODY].node->subgraph;
    FXP_PUSH(scope->all->ctx, scope->all->result->changed, node);
    for (size_t i = 0; i < body->placeholders.count && FIRST_OPERAND + i < node->arg_count; i++) {
        const fxp_node *input = body->placeholders.items[i];
        fxp_arg operand = scope->all->stand_ins[input->id] =
            fxp_lower_value(scope, &node->args[FIRST_OPERAND + i]);
        if (operand.kind == FXP_ARG_NODE) fxp_learn_symbols(scope, fxp_step_of(&operand), input->annotation);
    }
    scope->inlining++;
    fxp_lower_nodes(scope, body);
    scope->inlining--;
    scope->at = node;
    fxp_arg written = {.kind = FXP_ARG_LIST, .items = body->output->args, .count = body->output->arg_count};
    fxp_arg results = fxp_lower_value(scope, &written);
    if (!node->args[ENABLED].integer) detach(scope, &results);
    return body->return_style == FXP_RETURN_SINGLE && results.count == 1 ? results.items[0] : results;
}

/* 2.4's attention kernel lays its result out otherwise than later ones, so a view that they allow may fail
 * there. `reshape` is the same view wherever one is possible. */
void fxp_loosen_view(fxp_scope *scope, fxp_step *call, const fxp_node *node) {
    fxp_lowering *all = scope->all;
    if (strstr(node->target, "scaled_dot_product")) all->met_attention = true;
    if (!all->met_attention || strcmp(node->target, "aten.view.default") != 0 || call->node.arg_count != 2)
        return;
    const fxp_arg *viewed = &node->args[0];
    if (viewed->kind == FXP_ARG_NODE && viewed->node->type && viewed->node->type->contiguous) return;
    call->node.target = fxp_name(all->ctx, "aten.reshape.default");
    call->node.op = fxp_find_op(all->program, call->node.target);
    call->node.args[1].keyword = call->node.op->signature->params[1].name;
}
