/* What a case can ask about a call. schema/backend_generator/facts.py gives the same answers. */
#include <stdlib.h>

#include "backend/parts.h"
#include "registry/registry.h"

static const fxp_type *type_of(const fxp_arg *arg) {
    return arg->kind == FXP_ARG_NODE && arg->node ? arg->node->type : NULL;
}

/* A size that is a number counts as that literal, and a constant input as its value. */
static fxp_arg settled(const fxp_arg *arg) {
    const fxp_type *type = type_of(arg);
    const fxp_node *node = arg->kind == FXP_ARG_NODE ? arg->node : NULL;
    if (node && node->kind == FXP_PLACEHOLDER && node->input && node->input->value)
        return *node->input->value;
    if (type && type->kind == FXP_TYPE_NONE) return (fxp_arg){.kind = FXP_ARG_NONE};
    if (!type || type->kind != FXP_TYPE_SYM || !fxp_is_constant(type->value)) return *arg;
    if (type->value->kind == FXP_EXPR_FLOAT)
        return (fxp_arg){.kind = FXP_ARG_FLOAT, .real = type->value->real};
    return (fxp_arg){.kind = fxp_is_int(type->value) ? FXP_ARG_INT : FXP_ARG_BOOL,
                     .integer = type->value->value};
}

/* What the tensors and sizes in some arguments have between them. */
typedef struct contents {
    const fxp_type *first;
    unsigned dtypes;
    bool symbolic, untyped, dynamic_batch, dynamic_more, empty;
} contents;

static void add_type(contents *found, const fxp_type *type) {
    found->untyped |= !type;
    if (!type) return;
    found->symbolic |= type->kind == FXP_TYPE_SYM && !fxp_is_constant(type->value);
    for (size_t i = 0; type->kind == FXP_TYPE_TUPLE && i < type->count; i++) add_type(found, type->items[i]);
    if (type->kind != FXP_TYPE_TENSOR) return;
    if (!found->first) found->first = type;
    found->dtypes |= 1U << type->dtype;
    for (int axis = 0; axis < type->rank; axis++) {
        *(axis ? &found->dynamic_more : &found->dynamic_batch) |= !fxp_is_int(type->sizes[axis]);
        found->empty |= fxp_is_int_value(type->sizes[axis], 0);
    }
}

static void add_arguments(contents *found, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) add_arguments(found, args[i].items, args[i].count);
        if (settled(&args[i]).kind == FXP_ARG_NODE) add_type(found, type_of(&args[i]));
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* "f32+i64" */
static const char *dtypes_text(fxp_context *ctx, unsigned dtypes) {
    const char *names[FXP_DTYPE_COUNT];
    size_t count = 0;
    for (fxp_dtype dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        if (fxp_dtype_is_in(dtype, dtypes)) names[count++] = fxp_dtype_text(dtype);
    qsort((void *)names, count, sizeof *names, by_text);
    fxp_buffer text = {.ctx = ctx};
    for (size_t i = 0; i < count; i++) fxp_putf(&text, "%s%s", i ? "+" : "", names[i]);
    return fxp_buffer_text(&text);
}

static const char *class_of(double number) {
    return number == 0 ? "0" : number == 1 ? "1" : number < 0 ? "negative" : "positive";
}

static const char *literal_value(const fxp_arg *given) {
    const fxp_arg arg = settled(given);
    switch (arg.kind) {
    case FXP_ARG_NONE: return "none";
    case FXP_ARG_NODE: return NULL;
    case FXP_ARG_BOOL: return arg.integer ? "true" : "false";
    case FXP_ARG_INT: return class_of((double)arg.integer);
    case FXP_ARG_FLOAT: return class_of(arg.real);
    case FXP_ARG_UINT64: return "positive";
    case FXP_ARG_COMPLEX: return "complex";
    case FXP_ARG_DTYPE: return fxp_dtype_text(arg.dtype);
    case FXP_ARG_LIST:
    case FXP_ARG_TUPLE: break;
    default: return arg.text;
    }
    const char *shared = "none";
    for (size_t i = 0; i < arg.count; i++) {
        const char *value = literal_value(&arg.items[i]);
        if (!value || (i && strcmp(value, shared) != 0)) return value ? "mixed" : NULL;
        shared = value;
    }
    return shared;
}

static const char *kind_of(const fxp_arg *arg, const contents *found) {
    if (found->symbolic) return "symbolic";
    if (fxp_is_sequence(arg)) return "list";
    if (found->first) return "tensor";
    switch (arg->kind) {
    case FXP_ARG_NONE: return "none";
    case FXP_ARG_BOOL: return "bool";
    case FXP_ARG_INT:
    case FXP_ARG_UINT64: return "int";
    case FXP_ARG_FLOAT: return "float";
    case FXP_ARG_COMPLEX: return "complex";
    default: return "other";
    }
}

static const char *dynamic_axes(const fxp_type *tensor) {
    for (int axis = tensor ? tensor->rank : 0; axis-- > 0;)
        if (!fxp_is_int(tensor->sizes[axis])) return axis == tensor->rank - 1 ? "last" : "leading";
    return "none";
}

static const char *aspect_of(fxp_context *ctx, const fxp_arg *arg, const contents *found,
                             const char *aspect) {
    if (found->untyped) return NULL;
    if (strcmp(aspect, ".kind") == 0) return kind_of(arg, found);
    if (strcmp(aspect, ".dynamic") == 0) return dynamic_axes(found->first);
    if (strcmp(aspect, ".rank") == 0)
        return found->first ? fxp_format(ctx, "%d", found->first->rank) : "none";
    if (strcmp(aspect, ".length") == 0)
        return fxp_is_sequence(arg) ? fxp_format(ctx, "%zu", arg->count) : "none";
    return found->first ? dtypes_text(ctx, found->dtypes) : found->symbolic ? "symbolic" : literal_value(arg);
}

static const char *fact_of_all(const fxp_node *call, const char *aspect) {
    contents found = {0};
    add_arguments(&found, call->args, call->arg_count);
    if (strcmp(aspect, ".complex") == 0) {
        add_type(&found, call->type);
        return found.dtypes & FXP_KERNEL_ANY_COMPLEX ? "true" : "false";
    }
    if (strcmp(aspect, ".empty") == 0) return found.empty ? "true" : "false";
    return found.dynamic_more ? "more" : found.dynamic_batch ? "batch" : "none";
}

/* Of the first tensor that the call gives. */
static const char *fact_of_result(fxp_context *ctx, const fxp_node *call, const char *aspect) {
    contents all = {0};
    add_type(&all, call->type);
    const contents first = {all.first, all.first ? 1U << all.first->dtype : 0,
                            .untyped = !all.first && all.untyped};
    return aspect_of(ctx, &(fxp_arg){.kind = FXP_ARG_NONE}, &first, aspect);
}

/* One number may stand for a list of a fixed length, which the schema's own default spells out. */
static fxp_arg spelled_out(fxp_context *ctx, const fxp_param *param, fxp_arg arg) {
    if (!param->list_length || arg.kind != FXP_ARG_INT) return arg;
    fxp_arg list = {.kind = FXP_ARG_LIST, .count = (size_t)param->list_length};
    list.items = FXP_NEW_ARRAY(ctx, fxp_arg, list.count);
    for (size_t i = 0; i < list.count; i++) list.items[i] = arg;
    return list;
}

static bool is_about_all(const char *fact) {
    return fxp_lists_word("any.dynamic any.axis any.lone any.empty any.complex", fact);
}

bool fxp_is_fact(fxp_context *ctx, const fxp_op *op, const char *fact) {
    const char *aspect = fact + strcspn(fact, "."), *subject = fxp_intern(ctx, fact, (size_t)(aspect - fact));
    if (is_about_all(fact)) return true;
    return (!*aspect || fxp_lists_word(".kind .rank .length .dynamic", aspect)) &&
           (strcmp(subject, "result") == 0 || fxp_param_index(op->signature, subject) >= 0);
}

/* NULL if the call has no such parameter, or does not bind. */
static const fxp_arg *argument_for(fxp_context *ctx, const fxp_node *call, const char *name) {
    const fxp_signature *signature = call->op ? call->op->signature : NULL;
    const int index = signature ? fxp_param_index(signature, name) : -1;
    if (index < 0) return NULL;
    const fxp_arg **bound = FXP_NEW_ARRAY(ctx, const fxp_arg *, signature->param_count);
    if (!fxp_bind(ctx, signature, call, bound, &(fxp_binding_fault){0})) return NULL;
    const fxp_arg arg = spelled_out(ctx, &signature->params[index], settled(bound[index]));
    return fxp_copy(ctx, &arg, 1, sizeof arg);
}

/* Of the first tensor's size along `dim`. */
static const char *fact_of_axis(fxp_context *ctx, const fxp_node *call) {
    const fxp_arg *dim = argument_for(ctx, call, fxp_name(ctx, "dim"));
    contents found = {0};
    add_arguments(&found, call->args, call->arg_count);
    const int rank = found.first ? found.first->rank : 0;
    if (found.untyped) return NULL;
    if (!rank || !dim || dim->kind != FXP_ARG_INT || dim->integer < -rank || dim->integer >= rank)
        return "static";
    return fxp_is_int(found.first->sizes[(dim->integer + rank) % rank]) ? "static" : "dynamic";
}

const char *fxp_fact_at(fxp_context *ctx, const fxp_node *call, const char *fact) {
    const char *aspect = fact + strcspn(fact, "."), *subject = fxp_intern(ctx, fact, (size_t)(aspect - fact));
    if (strcmp(fact, "any.axis") == 0) return fact_of_axis(ctx, call);
    if (strcmp(fact, "any.lone") == 0)
        return !call->type                                                    ? NULL
               : call->type->kind == FXP_TYPE_TUPLE && call->type->count == 1 ? "true"
                                                                              : "false";
    if (is_about_all(fact)) return fact_of_all(call, aspect);
    if (strcmp(subject, "result") == 0) return fact_of_result(ctx, call, aspect);
    const fxp_arg *arg = argument_for(ctx, call, subject);
    if (!arg) return NULL;
    contents found = {0};
    add_arguments(&found, arg, 1);
    return aspect_of(ctx, arg, &found, aspect);
}
