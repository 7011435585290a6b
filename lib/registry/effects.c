/* What one call may share and write. */
#include "registry/effects.h"

#include <string.h>

#include "registry/rows.h"

bool fxp_has_trait(const fxp_op *op, unsigned traits) {
    return op && !op->custom && fxp_rows[op->row].traits & traits;
}

static void push_nodes(fxp_context *ctx, fxp_operands *list, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_NODE && arg->node && arg->node->kind != FXP_GET_ATTR)
        FXP_PUSH(ctx, *list, arg->node);
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++) push_nodes(ctx, list, &arg->items[i]);
}

/* NULL for an argument that the signature leaves to the rule. */
static const fxp_param *param_of(const fxp_node *call, size_t index) {
    const fxp_signature *signature = call->op->signature;
    const char *keyword = call->args[index].keyword;
    if (keyword) index = (size_t)fxp_param_index(signature, keyword);
    return index < signature->param_count ? &signature->params[index] : NULL;
}

static bool may_be_tensor(const fxp_param *param) {
    return !param || param->kind == FXP_PARAM_TENSOR || param->kind == FXP_PARAM_ANY;
}

static bool updates_statistics(const fxp_node *call) {
    if (!fxp_has_trait(call->op, FXP_UPDATES_STATISTICS)) return false;
    for (size_t i = 0; i < call->arg_count; i++) {
        const fxp_param *param = param_of(call, i);
        if (param && fxp_lists_word("training use_input_stats", param->name))
            return call->args[i].kind != FXP_ARG_BOOL || call->args[i].integer;
    }
    return true;
}

/* Whether the signature is the whole truth about what the results share. */
static bool keeps_to_signature(const fxp_op *op) {
    if (op->custom || fxp_has_trait(op, FXP_FRESH)) return true;
    if (fxp_has_trait(op, FXP_SHARES)) return false;
    if (op->signature->results[0].written) return true;
    return op->rule && fxp_starts_with(op->name, "aten.") && !fxp_has_trait(op, FXP_COMPOSITE);
}

static bool gives_tensor(const fxp_signature *signature) {
    for (size_t i = 0; i < signature->result_count; i++)
        if (may_be_tensor(&signature->results[i])) return true;
    return false;
}

/* An operator that is passed as an argument is called, and may do anything. */
static bool is_opaque(const fxp_node *call) {
    for (size_t i = 0; call->op && i < call->arg_count; i++)
        if (call->args[i].kind == FXP_ARG_OPERATOR) return true;
    return !call->op;
}

void fxp_find_effects(fxp_context *ctx, const fxp_node *call, fxp_effects *effects) {
    effects->shared.count = effects->written.count = 0;
    effects->returned = NULL;
    effects->may_return = true;
    if (is_opaque(call)) {
        for (size_t i = 0; i < call->arg_count; i++) {
            push_nodes(ctx, &effects->shared, &call->args[i]);
            push_nodes(ctx, &effects->written, &call->args[i]);
        }
        return;
    }
    const fxp_op *op = call->op;
    const fxp_signature *signature = op->signature;
    const bool gives = gives_tensor(signature), declared = !gives || keeps_to_signature(op);
    const bool takes_any = !declared && !fxp_has_trait(op, FXP_ONE_TO_ONE),
               updates = updates_statistics(call);
    /* A view such as expand_as takes only a shape from its other operands. */
    const bool is_view = gives && signature->results[0].aliased && !fxp_has_trait(op, FXP_SHARES);
    for (size_t i = 0; i < call->arg_count; i++) {
        const fxp_param *param = param_of(call, i);
        const fxp_arg *arg = &call->args[i];
        if (!may_be_tensor(param)) continue;
        if ((takes_any && !is_view) || (!declared && param == signature->params) ||
            (gives && param && param->aliased))
            push_nodes(ctx, &effects->shared, arg);
        if (!param) continue;
        if (param->written ? !op->changes_shape : updates && fxp_starts_with(param->name, "running_"))
            push_nodes(ctx, &effects->written, arg);
        if (param->written && arg->kind == FXP_ARG_NODE && signature->result_count == 1 &&
            signature->results[0].written && (param == signature->params || param->keyword_only))
            effects->returned = arg->node;
    }
    if (fxp_has_trait(op, FXP_COMBINES) && effects->shared.count > 1) effects->shared.count = 0;
    effects->may_return = !declared && !effects->returned;
}
