/* Operators whose results have the types of their operands: most gradients, changes of layout, and
 * optimizers. */
#include "verify/support/elements.h"

/* A new tensor of each type in a list, or of the one type. */
static const fxp_type *fresh_copies(fxp_call *c, const fxp_type *type) {
    if (type->kind == FXP_TYPE_TENSOR)
        return fxp_result_like(c, fxp_dtype_argument(c, "dtype", type->dtype), type);
    fxp_type *copies = fxp_new_tuple(c->ctx, type->count);
    for (size_t i = 0; i < type->count; i++) copies->items[i] = fresh_copies(c, type->items[i]);
    return copies;
}

static const fxp_type *operand_named(fxp_call *c, const char *at, size_t length) {
    const fxp_arg *arg = fxp_argument(c, fxp_intern(c->ctx, at, length));
    if (!arg) fxp_decline(c);
    return fxp_type_of(c, arg);
}

/* The row's words are parameters. Each by itself gives a result its type, in the call's `dtype` if it has
 * one, and a~b requires two to have one shape. */
static const fxp_type *like_operands(fxp_call *c) {
    FXP_VEC(const fxp_type *) results = {0};
    for (const char *at = c->op->words; *at; at += strspn(at, " ")) {
        size_t length = strcspn(at, "~ ");
        const fxp_type *operand = operand_named(c, at, length);
        if (at[length] == ' ' || !at[length])
            FXP_PUSH(c->ctx, results, fxp_if_wanted(c, (int)results.count, fresh_copies(c, operand)));
        for (at += length; *at == '~'; at += length) {
            length = strcspn(++at, "~ ");
            fxp_require_same_shape(c, operand, operand_named(c, at, length));
        }
    }
    return c->op->signature->result_count ? fxp_leading_results(c, results.items, results.count)
                                          : fxp_no_result(c);
}

/* Each list has an item for each parameter, of its shape but for the steps. One that is not in use is empty.
 */
static const fxp_type *optimizer_step(fxp_call *c) {
    const fxp_signature *signature = c->op->signature;
    const fxp_type *parameters = fxp_type_of(c, c->bound[0]);
    fxp_type *results = fxp_new_tuple(c->ctx, signature->result_count);
    for (size_t i = 0; i < signature->param_count && signature->params[i].is_list; i++) {
        const char *name = signature->params[i].name;
        const fxp_type *list = fxp_type_of(c, c->bound[i]);
        const bool may_be_empty = fxp_lists_word("max_exp_avg_sqs momentum_buffer_list", name);
        if (list->count != parameters->count && (list->count || !may_be_empty))
            fxp_fail(c, FXP_BAD_ARGUMENTS, "`%s` holds %zu tensors, for %zu parameters", name, list->count,
                     parameters->count);
        for (size_t k = 0; k < list->count && strcmp(name, "state_steps") != 0; k++)
            fxp_require_same_shape(c, parameters->items[k], list->items[k]);
        if (i < results->count) results->items[i] = fresh_copies(c, list);
    }
    return results;
}

/* _cast_Int and its kin name the dtype as a typed storage does. */
static const fxp_type *named_cast(fxp_call *c) {
    const char *name = c->op->name + strlen("aten._cast_");
    const char *storage = fxp_format(c->ctx, "%.*sStorage", (int)strcspn(name, "."), name);
    return fxp_result_like(c, fxp_dtype_by_storage(storage), fxp_tensor(c, "self"));
}

const fxp_rule fxp_like_operands_rules[] = {
    {"like_operands", like_operands}, {"optimizer_step", optimizer_step}, {"named_cast", named_cast}, {0}};
