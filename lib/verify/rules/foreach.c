/* The _foreach_ operators, which apply one operator to each tensor of a list, as optimizers do. */
#include "verify/rules/pointwise.h"

typedef struct operand_list {
    const fxp_arg *arg;
    fxp_tensors tensors; /* empty unless it is a list of tensors */
    bool is_list, promotes;
} operand_list;

enum { MOST_LISTS = 4 };

typedef struct lists {
    operand_list operands[MOST_LISTS];
    int count, length;
} lists;

/* With the word `coefficients`, what is not a list of tensors scales the result and has no say in its type.
 */
static lists gather_lists(fxp_call *c) {
    lists all = {.length = -1};
    const fxp_signature *signature = c->op->signature;
    for (size_t i = 0; i < signature->param_count && all.count < MOST_LISTS; i++) {
        const fxp_param *param = &signature->params[i];
        if (param->keyword_only || (param->kind != FXP_PARAM_TENSOR && param->kind != FXP_PARAM_SCALAR))
            continue;
        bool holds_tensors = param->is_list && param->kind == FXP_PARAM_TENSOR;
        operand_list operand = {.arg = c->bound[i],
                                .is_list = param->is_list,
                                .promotes = holds_tensors || !fxp_has_word(c, "coefficients")};
        if (holds_tensors) operand.tensors = fxp_tensor_list(c, param->name);
        if (param->is_list && !holds_tensors && !fxp_is_sequence(operand.arg)) fxp_decline(c);
        int length = holds_tensors    ? operand.tensors.count
                     : param->is_list ? (int)operand.arg->count
                                      : all.length;
        if (!length) fxp_fail(c, FXP_BAD_ARGUMENTS, "`%s` cannot be empty", param->name);
        if (all.length >= 0 && length != all.length)
            fxp_fail(c, FXP_BAD_ARGUMENTS, "`%s` holds %d items, and the list before it %d", param->name,
                     length, all.length);
        if (!param->is_list && param->kind == FXP_PARAM_TENSOR && operand.promotes)
            fxp_require_rank(c, fxp_tensor(c, param->name), 0, 0, "a tensor that applies to the whole list");
        all.length = length;
        all.operands[all.count++] = operand;
    }
    return all;
}

typedef const fxp_type *item_rule(fxp_call *c, const lists *all, int index);

/* An in-place variant has no result, so it checks here that each one fits its tensor. */
static const fxp_type *for_each_item(fxp_call *c, item_rule *rule) {
    lists all = gather_lists(c);
    const fxp_type **results = FXP_NEW_ARRAY(c->ctx, const fxp_type *, (size_t)all.length);
    for (int i = 0; i < all.length; i++) {
        results[i] = rule(c, &all, i);
        if (!c->op->signature->params[0].written) continue;
        const fxp_type *written = all.operands[0].tensors.items[i];
        if (!fxp_can_cast(results[i]->dtype, written->dtype))
            fxp_require_elements(c, written, results[i]->dtype, "each tensor that is written");
        fxp_require_expandable(c, results[i], written);
    }
    return c->op->signature->params[0].written ? fxp_no_result(c)
                                               : fxp_results(c, results, (size_t)all.length);
}

static const fxp_type *pointwise_item(fxp_call *c, const lists *all, int index) {
    fxp_promotion promotion = {0};
    fxp_type *result = fxp_result(c, FXP_F32, 0);
    const fxp_type *first = NULL;
    for (int i = 0; i < all->count; i++) {
        const operand_list *operand = &all->operands[i];
        if (operand->tensors.count) {
            const fxp_type *tensor = operand->tensors.items[index];
            if (!first) first = tensor;
            if (fxp_has_word(c, "same")) fxp_require_same_dtype(c, first, tensor);
            fxp_promote_tensor(c, &promotion, tensor);
            result = fxp_broadcast(c, result, tensor);
        } else if (operand->promotes) {
            fxp_promote_argument(c, &promotion,
                                 operand->is_list ? &operand->arg->items[index] : operand->arg);
        }
    }
    result->dtype = fxp_pointwise_dtype(c, fxp_promoted(c, &promotion));
    return result;
}

static const fxp_type *reduced_item(fxp_call *c, const lists *all, int index) {
    const fxp_type *self = all->operands[0].tensors.items[index];
    if (fxp_has_word(c, "nonempty"))
        fxp_require_at_least(c, fxp_numel(c->sym, self), 1, "the number of elements");
    return fxp_result(c, fxp_pointwise_dtype(c, fxp_dtype_argument(c, "dtype", self->dtype)), 0);
}

static const fxp_type *copied_item(fxp_call *c, const lists *all, int index) {
    const fxp_type *self = all->operands[0].tensors.items[index];
    if (all->count > 1) fxp_require_expandable(c, all->operands[1].tensors.items[index], self);
    return fxp_result_like(c, self->dtype, self);
}

static const fxp_type *each_pointwise(fxp_call *c) { return for_each_item(c, pointwise_item); }
static const fxp_type *each_reduced(fxp_call *c) { return for_each_item(c, reduced_item); }
static const fxp_type *each_copied(fxp_call *c) { return for_each_item(c, copied_item); }

const fxp_rule fxp_foreach_rules[] = {{"foreach_pointwise", each_pointwise},
                                      {"foreach_reduce", each_reduced},
                                      {"foreach_copy", each_copied},
                                      {0}};
