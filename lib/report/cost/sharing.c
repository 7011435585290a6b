/* Whether a result really is a view. registry/effects.h says what may be shared; where the layouts leave that
 * open, a result counts as a copy. */
#include "report/cost/parts.h"
#include "verify/support/layout.h"

static const char row_major[] = "contiguous_format";

/* The verifier knows only layouts that hold on every device; an annotation has the one that was traced. */
static const fxp_type *laid_out(const fxp_cost_types *types, const fxp_node *node) {
    const fxp_type *type = types->exact[node->id], *traced = node->annotation;
    if (!type || type->kind != FXP_TYPE_TENSOR) return NULL;
    if (fxp_layout_is_known(type)) return type;
    if (traced && traced->kind == FXP_TYPE_TENSOR && fxp_layout_is_known(traced))
        return fxp_substitute_type(types->program->sym, traced, types->numbers);
    return NULL;
}

/* FXP_NEVER also where it takes special sizes. */
static fxp_truth is_in_format(fxp_cost_types *types, const fxp_node *node, const char *format) {
    const fxp_type *type = laid_out(types, node);
    if (!type)
        return node->kind == FXP_PLACEHOLDER && node->input && format == row_major ? FXP_ALWAYS
                                                                                   : FXP_UNDECIDED;
    if (type->contiguous && format == row_major) return FXP_ALWAYS;
    const fxp_expr *condition = fxp_is_in_format(types->program->sym, type, format);
    if (fxp_is_invalid(condition)) return FXP_UNDECIDED;
    fxp_map_slot *known = fxp_map_insert(types->program->ctx, &types->row_major, condition);
    if (!known->index) known->index = 1 + (size_t)fxp_proves(types->program->facts, condition);
    return known->index > 1 ? FXP_ALWAYS : FXP_NEVER;
}

/* NULL where any layout will do. */
static const char *wanted_format(fxp_context *ctx, const fxp_node *call, const char *otherwise) {
    const fxp_arg *format = fxp_argument_named(ctx, call, "memory_format");
    if (!format || format->kind != FXP_ARG_MEMORY_FORMAT) return otherwise;
    if (strcmp(format->text, row_major) == 0) return row_major;
    return strcmp(format->text, "preserve_format") == 0 ? NULL : format->text;
}

static bool is_set(fxp_context *ctx, const fxp_node *call, const char *flag) {
    const fxp_arg *arg = fxp_argument_named(ctx, call, flag);
    return arg && (arg->kind != FXP_ARG_BOOL || arg->integer);
}

static bool drops_elements(fxp_context *ctx, const fxp_node *call) {
    if (!is_set(ctx, call, "train")) return false;
    const fxp_arg *rate = fxp_argument_named(ctx, call, "p");
    return !rate ||
           (rate->kind == FXP_ARG_FLOAT ? rate->real != 0 : rate->kind != FXP_ARG_INT || rate->integer);
}

static bool cast_copies(fxp_cost_types *types, const fxp_node *call, const fxp_node *operand) {
    fxp_context *ctx = types->program->ctx;
    const fxp_type *from = types->exact[operand->id], *to = types->exact[call->id];
    if (!from || from->dtype != to->dtype || fxp_devices_differ(from->device, to->device) ||
        is_set(ctx, call, "copy"))
        return true;
    const char *format = wanted_format(ctx, call, NULL);
    return format && is_in_format(types, operand, format) != FXP_ALWAYS;
}

static bool is_view(fxp_cost_types *types, const fxp_node *call, const fxp_node *operand, size_t result) {
    fxp_context *ctx = types->program->ctx;
    const fxp_op *op = call->op;
    if (fxp_has_trait(op, FXP_CASTS)) return !cast_copies(types, call, operand);
    /* A copy is always contiguous, and a view is only if its operand is. */
    if (fxp_has_trait(op, FXP_RESHAPES))
        return is_in_format(types, operand, row_major) == FXP_ALWAYS ||
               is_in_format(types, call, row_major) == FXP_NEVER;
    if (fxp_has_trait(op, FXP_COMPACTS)) {
        const char *format = wanted_format(ctx, call, row_major);
        return !format || is_in_format(types, operand, format) == FXP_ALWAYS;
    }
    if (fxp_has_trait(op, FXP_HANDS_BACK)) return !drops_elements(ctx, call);
    if (fxp_has_trait(op, FXP_SHARES)) return true;
    return op->signature->results[result < op->signature->result_count ? result : 0].aliased;
}

const fxp_node *fxp_viewed_operand(fxp_cost_types *types, const fxp_node *call, const fxp_effects *effects,
                                   size_t result) {
    if (effects->returned) return effects->returned;
    if (!call->op || !effects->shared.count || !call->op->signature->result_count) return NULL;
    const bool one_each = types->exact[call->id]->count == effects->shared.count;
    const fxp_node *operand = effects->shared.items[one_each ? result : 0];
    return is_view(types, call, operand, result) ? operand : NULL;
}
