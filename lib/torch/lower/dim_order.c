/* ExecuTorch's dim_order_ops, as the aten calls that they replaced. */
#include "torch/lower/scope.h"

/* NULL for an order that no memory format has. */
static const char *format_of(const fxp_arg *order) {
    bool plain = true, channels_last = order->count == 4 || order->count == 5;
    for (size_t i = 0; i < order->count; i++) {
        const int64_t axis = order->items[i].kind == FXP_ARG_INT ? order->items[i].integer : -1;
        plain &= axis == (int64_t)i;
        channels_last &= axis == (!i ? 0 : i + 1 < order->count ? (int64_t)i + 1 : 1);
    }
    if (plain) return "contiguous_format";
    return !channels_last ? NULL : order->count == 4 ? "channels_last" : "channels_last_3d";
}

static const char *replaced_by(const char *target) {
    static const struct {
        char edge[48], aten[28];
    } twins[] = {{"dim_order_ops._to_dim_order_copy.default", "aten._to_copy.default"},
                 {"dim_order_ops._clone_dim_order.default", "aten._to_copy.default"},
                 {"dim_order_ops._empty_dim_order.default", "aten.empty.memory_format"}};
    if (fxp_starts_with(target, "aten.")) return NULL;
    for (size_t i = 0; i < FXP_COUNT(twins); i++)
        if (strcmp(target, twins[i].edge) == 0) return twins[i].aten;
    return NULL;
}

const fxp_node *fxp_without_dim_order(fxp_scope *scope, const fxp_node *node) {
    const char *target = node->op && !node->op->custom ? replaced_by(node->target) : NULL;
    if (!target) return node;
    fxp_context *ctx = scope->all->ctx;
    fxp_node *call = fxp_copy(ctx, node, 1, sizeof *node);
    call->target = fxp_name(ctx, target);
    call->op = fxp_find_op(scope->all->program, call->target);
    call->args = fxp_copy(ctx, node->args, node->arg_count, sizeof *node->args);
    for (size_t i = 0; i < call->arg_count; i++) {
        fxp_arg *arg = &call->args[i];
        if (!arg->keyword || strcmp(arg->keyword, "dim_order") != 0) continue;
        if (fxp_is_sequence(arg)) {
            const char *format = format_of(arg);
            if (!format) return node;
            *arg = (fxp_arg){.kind = FXP_ARG_MEMORY_FORMAT, .text = fxp_name(ctx, format)};
        }
        arg->keyword = fxp_name(ctx, "memory_format");
    }
    return call;
}
