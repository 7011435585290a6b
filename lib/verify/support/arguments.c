/* A rule's view of its arguments. */
#include <stdlib.h>
#include <string.h>

#include "verify/support/autocast.h"
#include "verify/verifier.h"

bool fxp_has_word(const fxp_call *c, const char *word) {
    return *c->op->words && fxp_lists_word(c->op->words, word);
}

int64_t fxp_word_number(const fxp_call *c, const char *key, int64_t otherwise) {
    const size_t length = strlen(key);
    for (const char *at = c->op->words; (at = strstr(at, key)) != NULL; at++)
        if ((at == c->op->words || at[-1] == ' ') && at[length] == '=')
            return strtoll(at + length + 1, NULL, 10);
    return otherwise;
}

static int param_named(const fxp_call *c, const char *names) {
    const fxp_signature *signature = c->op->signature;
    for (;;) {
        for (size_t i = 0; i < signature->param_count; i++) {
            const char *candidate = signature->params[i].name, *at = names;
            while (*candidate && *candidate == *at) candidate++, at++;
            if (!*candidate && (!*at || *at == '|')) return (int)i;
        }
        names = strchr(names, '|');
        if (!names) return -1;
        names++;
    }
}

static bool is_none(const fxp_call *c, const fxp_arg *arg) {
    if (arg->kind != FXP_ARG_NODE || !arg->node) return arg->kind == FXP_ARG_NONE;
    const fxp_type *type = c->verifier->values[arg->node->id].current;
    return type && type->kind == FXP_TYPE_NONE;
}

const fxp_arg *fxp_argument(const fxp_call *c, const char *name) {
    const int index = param_named(c, name);
    return index < 0 || is_none(c, c->bound[index]) ? NULL : c->bound[index];
}

/* NULL for anything but a real number. */
static const fxp_expr *number_in(fxp_call *c, const fxp_arg *arg) {
    switch (arg->kind) {
    case FXP_ARG_INT: return fxp_int(c->sym, arg->integer);
    /* Among integers it wraps around, as it does in PyTorch. */
    case FXP_ARG_UINT64: return fxp_int(c->sym, (int64_t)strtoull(arg->text, NULL, 10));
    case FXP_ARG_BOOL: return fxp_bool(c->sym, arg->integer);
    case FXP_ARG_FLOAT: return fxp_float(c->sym, arg->real);
    case FXP_ARG_NODE: return fxp_type_of(c, arg)->value;
    default: return NULL;
    }
}

const fxp_type *fxp_type_of(fxp_call *c, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_NODE) {
        const fxp_type *type = arg->node ? fxp_current_type(c->verifier, arg->node) : NULL;
        if (!type) fxp_abandon(c);
        return c->autocast && type->kind == FXP_TYPE_TENSOR ? fxp_autocast_operand(c, type) : type;
    }
    if (fxp_is_sequence(arg)) {
        fxp_type *tuple = fxp_new_tuple(c->ctx, arg->count);
        for (size_t i = 0; i < arg->count; i++) tuple->items[i] = fxp_type_of(c, &arg->items[i]);
        return tuple;
    }
    const fxp_expr *number = number_in(c, arg);
    return number ? fxp_new_sym(c->ctx, number)
                  : fxp_new_type(c->ctx, arg->kind == FXP_ARG_NONE ? FXP_TYPE_NONE : FXP_TYPE_OPAQUE);
}

fxp_dtype fxp_number_dtype(fxp_call *c, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_COMPLEX) return FXP_C64;
    const fxp_expr *number = number_in(c, arg);
    if (!number) return FXP_NO_DTYPE;
    return number->sort == FXP_SORT_FLOAT ? FXP_F32 : number->sort == FXP_SORT_BOOL ? FXP_BOOL : FXP_I64;
}

static _Noreturn void fail_to_be(fxp_call *c, const char *name, const char *wanted) {
    fxp_fail(c, FXP_BAD_ARGUMENTS, "'%.*s' must be %s", (int)strcspn(name, "|"), name, wanted);
}

static const fxp_type *as_tensor(fxp_call *c, const fxp_arg *arg, const char *name) {
    if (!arg || is_none(c, arg)) return NULL;
    const fxp_type *type = fxp_type_of(c, arg);
    if (type->kind == FXP_TYPE_TENSOR) return type;
    const fxp_dtype dtype = fxp_number_dtype(c, arg);
    if (!dtype) fail_to_be(c, name, "a tensor");
    fxp_type *wrapped = fxp_new_tensor(c->ctx, dtype, 0);
    wrapped->contiguous = true;
    if (dtype == FXP_I64) wrapped->least = wrapped->greatest = type->value;
    return wrapped;
}

const fxp_type *fxp_optional_tensor(fxp_call *c, const char *name) {
    return as_tensor(c, fxp_argument(c, name), name);
}

const fxp_type *fxp_tensor(fxp_call *c, const char *name) {
    const fxp_type *tensor = fxp_optional_tensor(c, name);
    if (!tensor) fail_to_be(c, name, "a tensor");
    return tensor;
}

static int list_length(fxp_call *c, size_t count) {
    if (count > FXP_MAX_NODES) fxp_fail(c, FXP_LIMIT, "a list has more than %d items", FXP_MAX_NODES);
    return (int)count;
}

fxp_tensors fxp_tensor_list(fxp_call *c, const char *name) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (!arg) return (fxp_tensors){0};
    if (!fxp_is_sequence(arg)) {
        const fxp_type *results = fxp_type_of(c, arg);
        if (results->kind != FXP_TYPE_TUPLE) fail_to_be(c, name, "a list of tensors");
        return (fxp_tensors){fxp_copy(c->ctx, results->items, results->count, sizeof(const fxp_type *)),
                             (int)results->count};
    }
    fxp_tensors list = {FXP_NEW_ARRAY(c->ctx, const fxp_type *, arg->count), list_length(c, arg->count)};
    for (int i = 0; i < list.count; i++) list.items[i] = as_tensor(c, &arg->items[i], name);
    return list;
}

static const fxp_expr *as_number(fxp_call *c, const fxp_arg *arg, int param) {
    const fxp_param *taking = &c->op->signature->params[param];
    const fxp_expr *number = number_in(c, arg);
    if (!number) fail_to_be(c, taking->name, "a real number");
    return taking->kind == FXP_PARAM_INT ? fxp_to_int(c->sym, FXP_EXPR_TRUNC, number) : number;
}

const fxp_expr *fxp_optional_number(fxp_call *c, const char *name) {
    const int param = param_named(c, name);
    return param < 0 || is_none(c, c->bound[param]) ? NULL : as_number(c, c->bound[param], param);
}

const fxp_expr *fxp_number(fxp_call *c, const char *name) {
    const fxp_expr *number = fxp_optional_number(c, name);
    if (!number) fail_to_be(c, name, "a number");
    return number;
}

fxp_sizes fxp_number_list(fxp_call *c, const char *name) {
    const int param = param_named(c, name);
    if (param < 0 || is_none(c, c->bound[param])) return (fxp_sizes){0};
    const fxp_arg *arg = c->bound[param];
    const int repeats = c->op->signature->params[param].list_length;
    const int count = fxp_is_sequence(arg) ? list_length(c, arg->count) : repeats ? repeats : 1;
    fxp_sizes list = {FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)count), count};
    for (int i = 0; i < count; i++)
        list.items[i] = as_number(c, fxp_is_sequence(arg) ? &arg->items[i] : arg, param);
    return list;
}

int64_t fxp_integer(fxp_call *c, const char *name, int64_t otherwise) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (!arg || arg->kind == FXP_ARG_INT || arg->kind == FXP_ARG_BOOL) return arg ? arg->integer : otherwise;
    const char *what = fxp_format(c->ctx, "'%.*s'", (int)strcspn(name, "|"), name);
    return fxp_fix(c, fxp_to_int(c->sym, FXP_EXPR_TRUNC, fxp_number(c, name)), what);
}

bool fxp_flag(fxp_call *c, const char *name, bool otherwise) { return fxp_integer(c, name, otherwise) != 0; }

fxp_dtype fxp_dtype_argument(fxp_call *c, const char *name, fxp_dtype otherwise) {
    const fxp_arg *arg = fxp_argument(c, name);
    if (arg && arg->kind != FXP_ARG_DTYPE) fail_to_be(c, name, "a dtype");
    return arg ? arg->dtype : otherwise;
}

const char *fxp_string(fxp_call *c, const char *name, const char *otherwise) {
    const fxp_arg *arg = fxp_argument(c, name);
    const bool is_text = arg && (arg->kind == FXP_ARG_STRING || arg->kind == FXP_ARG_DEVICE ||
                                 arg->kind == FXP_ARG_LAYOUT || arg->kind == FXP_ARG_MEMORY_FORMAT);
    return is_text ? arg->text : otherwise;
}

int fxp_wrap_axis(fxp_call *c, int64_t axis, int rank) {
    const int span = rank > 0 ? rank : 1;
    if (axis < -span || axis >= span) {
        c->help = fxp_format(c->ctx, "use an axis from %d to %d", -span, span - 1);
        fxp_fail(c, FXP_BAD_ARGUMENTS, "axis %lld is out of range for rank %d", (long long)axis, rank);
    }
    return (int)(axis < 0 ? axis + span : axis);
}

int fxp_axis(fxp_call *c, const char *name, int rank) {
    return fxp_wrap_axis(c, fxp_integer(c, name, 0), rank);
}

uint64_t fxp_axis_mask(fxp_call *c, const char *name, int rank) {
    fxp_sizes axes = fxp_number_list(c, name);
    if (axes.count > 1 && !fxp_is_sequence(fxp_argument(c, name))) axes.count = 1;
    uint64_t mask = 0;
    for (int i = 0; i < axes.count; i++) {
        const int axis = fxp_wrap_axis(c, fxp_fix(c, axes.items[i], "an axis"), rank);
        if (axis >= FXP_MAX_RANK) fxp_fail(c, FXP_LIMIT, "a tensor has at most %d axes", FXP_MAX_RANK);
        if (mask >> axis & 1) fxp_fail(c, FXP_BAD_ARGUMENTS, "axis %d is given twice", axis);
        mask |= UINT64_C(1) << axis;
    }
    return mask;
}

bool fxp_on_cuda(fxp_call *c) {
    c->asked_for_device = true;
    return c->as_if_cuda || (c->device && fxp_starts_with(c->device, "cuda"));
}
