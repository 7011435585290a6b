/* Whether each argument is of the kind that its parameter takes. */
#include <string.h>

#include "verify/verifier.h"

void fxp_fail_at_argument(fxp_call *c, const fxp_arg *arg, const char *message) {
    fxp_diagnostic *error =
        fxp_report_node(c->ctx, c->node, FXP_ERROR, FXP_BAD_ARGUMENTS, "%s: %s", c->op->name, message);
    error->help =
        c->help ? c->help : fxp_format(c->ctx, "the signature is %s%s", c->op->name, c->op->signature->text);
    if (arg && arg->column) error->place.column = arg->column;
    fxp_abandon(c);
}

/* The operators that turn a Python number into a tensor. Any other raises an error. */
static bool takes_numbers_as_tensors(const fxp_call *c) {
    static const char stems[] =
        "add sub subtract mul multiply div divide true_divide floor_divide to _to_copy copy _conj";
    return fxp_starts_with(c->op->name, "prims.") || fxp_has_aten_stem(c->op->name, stems, true);
}

static bool type_fits(const fxp_call *c, fxp_param_kind kind, const fxp_type *type) {
    const bool is_number = type->kind == FXP_TYPE_SYM;
    switch (kind) {
    case FXP_PARAM_TENSOR: return type->kind == FXP_TYPE_TENSOR || (is_number && takes_numbers_as_tensors(c));
    case FXP_PARAM_INT:
    case FXP_PARAM_BOOL: return is_number && type->value->sort != FXP_SORT_FLOAT;
    case FXP_PARAM_FLOAT:
    case FXP_PARAM_SCALAR:
    case FXP_PARAM_NUMBER: return is_number;
    case FXP_PARAM_OTHER: return type->kind == FXP_TYPE_OPAQUE;
    default: return kind == FXP_PARAM_ANY;
    }
}

static bool literal_fits(const fxp_call *c, fxp_param_kind kind, const fxp_arg *arg) {
    const bool is_integer = arg->kind == FXP_ARG_INT || arg->kind == FXP_ARG_BOOL;
    const bool is_real = is_integer || arg->kind == FXP_ARG_FLOAT,
               is_number = is_real || arg->kind == FXP_ARG_COMPLEX ||
                           /* The length of a range would be computed from its wrapped value. */
                           (arg->kind == FXP_ARG_UINT64 && !strstr(c->node->target, "range"));
    switch (kind) {
    case FXP_PARAM_TENSOR: return is_number && takes_numbers_as_tensors(c);
    case FXP_PARAM_INT:
    case FXP_PARAM_BOOL: return is_integer;
    case FXP_PARAM_FLOAT:
    case FXP_PARAM_NUMBER: return is_real;
    case FXP_PARAM_SCALAR: return is_number;
    case FXP_PARAM_STRING: return arg->kind == FXP_ARG_STRING;
    case FXP_PARAM_DTYPE: return arg->kind == FXP_ARG_DTYPE;
    case FXP_PARAM_DEVICE: return arg->kind == FXP_ARG_DEVICE || arg->kind == FXP_ARG_STRING;
    case FXP_PARAM_LAYOUT: return arg->kind == FXP_ARG_LAYOUT;
    case FXP_PARAM_MEMORY_FORMAT: return arg->kind == FXP_ARG_MEMORY_FORMAT;
    default: return kind == FXP_PARAM_ANY;
    }
}

/* NULL where the operand is in error, which is then no fault of this call's. */
static const fxp_type *operand_type(const fxp_call *c, const fxp_arg *arg) {
    return arg->node ? fxp_current_type(c->verifier, arg->node) : NULL;
}

typedef struct checker {
    fxp_call *call;
    const fxp_type *placing; /* the operand whose device the result takes */
    bool operand_in_error;
} checker;

/* An accelerator wins over the CPU, which may hold a 0-d operand or indices. */
static int placing_rank(const fxp_type *tensor) {
    return tensor->device && strcmp(tensor->device, "cpu") != 0 ? 2 : tensor->rank > 0;
}

static bool item_fits(checker *k, fxp_param_kind kind, bool optional, const fxp_arg *arg) {
    if (arg->kind != FXP_ARG_NODE)
        return (optional && arg->kind == FXP_ARG_NONE) || literal_fits(k->call, kind, arg);
    const fxp_type *type = operand_type(k->call, arg);
    k->operand_in_error |= !type;
    if (!type || (optional && type->kind == FXP_TYPE_NONE)) return true;
    if (type->kind == FXP_TYPE_TENSOR && (!k->placing || placing_rank(type) > placing_rank(k->placing)))
        k->placing = type;
    return type_fits(k->call, kind, type);
}

static const char *described(fxp_call *c, const fxp_arg *arg) {
    static const char kinds[][20] = {[FXP_ARG_NONE] = "None",
                                     [FXP_ARG_BOOL] = "a bool",
                                     [FXP_ARG_INT] = "an int",
                                     [FXP_ARG_UINT64] = "an int past int64",
                                     [FXP_ARG_FLOAT] = "a float",
                                     [FXP_ARG_COMPLEX] = "a complex number",
                                     [FXP_ARG_STRING] = "a string",
                                     [FXP_ARG_DTYPE] = "a dtype",
                                     [FXP_ARG_DEVICE] = "a device",
                                     [FXP_ARG_LAYOUT] = "a layout",
                                     [FXP_ARG_MEMORY_FORMAT] = "a memory format",
                                     [FXP_ARG_OPERATOR] = "an operator",
                                     [FXP_ARG_LIST] = "a list",
                                     [FXP_ARG_TUPLE] = "a tuple"};
    const fxp_type *type = arg->kind == FXP_ARG_NODE ? operand_type(c, arg) : NULL;
    return type ? fxp_format(c->ctx, "'%s', which is %s", arg->node->name, FXP_SHOW_TYPE(c, type))
                : kinds[arg->kind];
}

static _Noreturn void refuse(fxp_call *c, const fxp_param *param, const fxp_arg *arg, bool is_item) {
    const fxp_type *type = arg->kind == FXP_ARG_NODE ? operand_type(c, arg) : NULL;
    const bool wants_number =
        param->kind == FXP_PARAM_INT || param->kind == FXP_PARAM_FLOAT || param->kind == FXP_PARAM_NUMBER;
    if (type && type->kind == FXP_TYPE_TENSOR && !type->rank && wants_number)
        c->help = fxp_format(c->ctx, "read the number first, with aten.item(%%%s)", arg->node->name);
    else if (type && type->kind == FXP_TYPE_TUPLE)
        c->help = fxp_format(c->ctx, "pick one result, with operator.getitem(%%%s, 0)", arg->node->name);
    fxp_fail_at_argument(c, arg,
                         fxp_format(c->ctx, "'%s' takes %s, but %s %s", param->name, param->type_text,
                                    is_item ? "an item is" : "it is given", described(c, arg)));
}

static bool is_whole_result_list(const fxp_call *c, const fxp_param *param, const fxp_arg *arg) {
    const fxp_type *type =
        arg->kind == FXP_ARG_NODE && param->kind == FXP_PARAM_TENSOR ? operand_type(c, arg) : NULL;
    for (size_t i = 0; type && i < type->count; i++)
        if (type->items[i]->kind != FXP_TYPE_TENSOR) return false;
    return type && type->kind == FXP_TYPE_TUPLE;
}

static void check_argument(checker *k, const fxp_param *param, const fxp_arg *arg) {
    fxp_call *c = k->call;
    if (param->is_list && fxp_is_sequence(arg)) {
        for (size_t i = 0; i < arg->count; i++)
            if (!item_fits(k, param->kind, param->optional_items, &arg->items[i]))
                refuse(c, param, &arg->items[i], true);
    } else if (!param->is_list || param->list_length) {
        if (!item_fits(k, param->kind, param->optional, arg)) refuse(c, param, arg, false);
    } else if (arg->kind == FXP_ARG_NODE && !operand_type(c, arg)) {
        k->operand_in_error = true;
    } else if (!(param->optional && arg->kind == FXP_ARG_NONE) && !is_whole_result_list(c, param, arg)) {
        refuse(c, param, arg, false);
    }
}

void fxp_check_argument_types(fxp_call *c) {
    const fxp_signature *signature = c->op->signature;
    checker k = {.call = c};
    for (size_t i = 0; i < signature->param_count; i++)
        if (c->bound[i] != signature->params[i].default_value)
            check_argument(&k, &signature->params[i], c->bound[i]);
    if (k.operand_in_error) fxp_abandon(c);
    c->device = k.placing ? k.placing->device : NULL;
}

static void put_operands(fxp_call *c, fxp_buffer *out, const fxp_arg *arg) {
    enum { LONG_ENOUGH = 240 };
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++) put_operands(c, out, &arg->items[i]);
    const fxp_type *type = arg->kind == FXP_ARG_NODE ? operand_type(c, arg) : NULL;
    if (!type || type->kind == FXP_TYPE_GRAPH || out->length > LONG_ENOUGH) return;
    fxp_putf(out, "%s%s is ", out->length ? ", " : "here ", arg->node->name);
    fxp_put_type(out, type);
    if (out->length > LONG_ENOUGH) fxp_put(out, ", ...");
}

const char *fxp_operand_summary(fxp_call *c) {
    fxp_buffer out = {.ctx = c->ctx};
    for (size_t i = 0; i < c->node->arg_count; i++) put_operands(c, &out, &c->node->args[i]);
    return out.length ? out.bytes : NULL;
}
