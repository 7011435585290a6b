/* The _foreach_ operators, which call another operator on each tensor of a list, as optimizers do. The row's
 * one word names that operator; without it, that of _foreach_NAME is NAME.default. */
#include <string.h>

#include "verify/support/elements.h"
#include "verify/verifier.h"

static const fxp_op *single_operator(fxp_call *c) {
    const char *name = c->op->name + strlen("aten._foreach_");
    size_t length = strcspn(name, ".");
    if (name[length - 1] == '_') length--;
    const char *target = *c->op->words ? fxp_format(c->ctx, "aten.%s", c->op->words)
                                       : fxp_format(c->ctx, "aten.%.*s.default", (int)length, name);
    const fxp_op *op = fxp_find_op(c->verifier->program, fxp_name(c->ctx, target));
    if (!op || !op->rule || op->custom) fxp_decline(c);
    return op;
}

static bool is_output(const fxp_param *param) { return param->keyword_only && param->written; }

static size_t common_length(fxp_call *c) {
    const fxp_signature *signature = c->op->signature;
    size_t length = 0;
    for (size_t i = 0; i < signature->param_count; i++) {
        const fxp_param *param = &signature->params[i];
        if (!param->is_list) continue;
        if (!fxp_is_sequence(c->bound[i])) fxp_decline(c);
        size_t count = c->bound[i]->count;
        if (!count) fxp_fail(c, FXP_BAD_ARGUMENTS, "`%s` cannot be empty", param->name);
        if (length && count != length)
            fxp_fail(c, FXP_BAD_ARGUMENTS, "`%s` holds %zu items, and the list before it %zu", param->name,
                     count, length);
        length = count;
    }
    return length;
}

/* A tensor that is not in a list is one number for all items, or as `scalars` a number for each. */
static void require_shared_tensors(fxp_call *c, size_t length) {
    const fxp_signature *signature = c->op->signature;
    for (size_t i = 0; i < signature->param_count; i++) {
        const fxp_param *param = &signature->params[i];
        if (param->is_list || param->kind != FXP_PARAM_TENSOR) continue;
        const fxp_type *tensor = fxp_tensor(c, param->name);
        int rank = strcmp(param->name, "scalars") == 0;
        fxp_require_rank(c, tensor, rank, rank, param->name);
        if (rank)
            fxp_require_equal(c, tensor->sizes[0], fxp_int(c->sym, (int64_t)length),
                              "the numbers of scalars and of tensors");
    }
}

/* Parameters correspond by name, or else by position. */
static void bind_item(fxp_call *item, const fxp_call *c, size_t index) {
    const fxp_signature *lists = c->op->signature, *single = item->op->signature;
    for (size_t i = 0; i < single->param_count; i++) item->bound[i] = single->params[i].default_value;
    for (size_t i = 0; i < lists->param_count && i < single->param_count; i++) {
        const fxp_param *param = &lists->params[i];
        int named = fxp_param_index(single, param->name);
        size_t to = named < 0 ? i : (size_t)named;
        bool packed =
            !param->is_list && param->kind == FXP_PARAM_TENSOR && single->params[to].kind != FXP_PARAM_TENSOR;
        if (!packed && !is_output(param))
            item->bound[to] = param->is_list ? &c->bound[i]->items[index] : c->bound[i];
    }
}

/* The variants that write have no result, so they check here that each one fits. */
static void require_storable(fxp_call *c, const fxp_type *result, size_t index) {
    const fxp_signature *signature = c->op->signature;
    for (size_t i = 0; i < signature->param_count; i++) {
        if (!signature->params[i].written) continue;
        const fxp_type *written = fxp_type_of(c, &c->bound[i]->items[index]);
        if (!fxp_can_cast(result->dtype, written->dtype))
            fxp_require_elements(c, written, result->dtype, "each tensor that is written");
        if (!is_output(&signature->params[i]))
            fxp_require_expandable(c, result, written);
        else if (!fxp_is_same_shape(written, result))
            fxp_decline(c); /* it would be resized, which is not tracked in lists */
    }
}

static const fxp_type *for_each(fxp_call *c) {
    size_t length = common_length(c);
    require_shared_tensors(c, length);
    fxp_call item = *c;
    item.op = single_operator(c);
    item.bound = FXP_NEW_ARRAY(c->ctx, const fxp_arg *, item.op->signature->param_count);
    const fxp_rule *rule = fxp_find_rule(item.op->rule);
    fxp_type *results = fxp_new_tuple(c->ctx, length);
    for (size_t i = 0; i < length; i++) {
        bind_item(&item, c, i);
        const fxp_type *result = rule->infer(&item);
        require_storable(c, result, i);
        /* The rule read layouts from the node's own arguments, which are the lists. */
        results->items[i] = fxp_fresh_like(c, result);
    }
    return results;
}

const fxp_rule fxp_foreach_rules[] = {{"foreach", for_each}, {0}};
