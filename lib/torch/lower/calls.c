/* Calls: whether the target has the operator, and the names that its loader wants for the arguments. */
#include <string.h>

#include "graph/note_keys.h"
#include "torch/lower/scope.h"

/* What is worked out once for each operator. */
typedef struct operator_info {
    fxp_size_op size_op;
    int from;                 /* the index of the parameter of that name, or -1 */
    unsigned *param_releases; /* those whose signature has the parameter */
    size_t stable_count;      /* leading parameters that are positional, and in one order, in all of them */
    unsigned callable;        /* those that want no further argument, and give as many results */
} operator_info;

static void compare_signature(operator_info *info, const fxp_signature *newest, const fxp_signature *old,
                              fxp_release release) {
    for (size_t i = 0; i < old->param_count; i++) {
        int index = fxp_param_index(newest, old->params[i].name);
        if (index >= 0) info->param_releases[index] |= 1U << release;
        if (index < 0 && !old->params[i].default_value) info->callable &= ~(1U << release);
    }
    if (old->result_count != newest->result_count) info->callable &= ~(1U << release);
}

static size_t shared_positions(const fxp_signature *newest, const fxp_signature *old) {
    size_t count = 0;
    while (count < old->param_count && count < newest->param_count && !old->params[count].keyword_only &&
           strcmp(old->params[count].name, newest->params[count].name) == 0)
        count++;
    return count;
}

static const operator_info *info_of(fxp_scope *scope, const fxp_op *op) {
    fxp_lowering *all = scope->all;
    operator_info *info = fxp_map_get(&all->operators, op);
    if (info) return info;
    const fxp_signature *newest = op->signature;
    info = FXP_NEW(all->ctx, operator_info);
    *info = (operator_info){op->custom ? FXP_SIZE_OTHER : fxp_size_op_by_name(op->name),
                            fxp_param_index(newest, "from"),
                            FXP_NEW_ARRAY(all->ctx, unsigned, newest->param_count), newest->param_count,
                            op->custom ? FXP_ALL_RELEASES : op->releases};
    for (fxp_release release = 0; release < FXP_RELEASE_COUNT; release++) {
        const fxp_signature *old = op->custom ? newest : fxp_signature_in(all->program, op, release);
        if (!old) continue;
        compare_signature(info, newest, old, release);
        size_t shared = shared_positions(newest, old);
        if (all->releases & 1U << release && shared < info->stable_count) info->stable_count = shared;
    }
    fxp_map_set(all->ctx, &all->operators, op, info);
    return info;
}

fxp_size_op fxp_size_op_of(fxp_scope *scope, const fxp_op *op) {
    return op ? info_of(scope, op)->size_op : FXP_SIZE_OTHER;
}

bool fxp_writes_operand(const fxp_op *op) {
    for (size_t i = 0; op && i < op->signature->param_count; i++)
        if (op->signature->params[i].written) return true;
    return false;
}

unsigned fxp_target_releases(fxp_program *program, const char *target) {
    const fxp_op *op = fxp_find_op(program, target);
    if (op) return op->custom ? FXP_ALL_RELEASES : op->releases;
    if (!fxp_starts_with(target, "higher_order.")) return FXP_ALL_RELEASES;
    return fxp_releases_listing(FXP_LISTED_HIGHER_ORDER, target + strlen("higher_order."));
}

/* Only its signature would say whether a custom operator writes to an operand. One without a result must, and
 * any may in a program that PyTorch saved without making it functional. */
static bool need_unknown_operator(fxp_scope *scope, const fxp_node *node) {
    fxp_program *program = scope->all->program;
    if (fxp_starts_with(node->target, "higher_order."))
        return fxp_need(scope, fxp_target_releases(program, node->target), "%s", node->target);
    const char *dialect = fxp_find_note(&program->notes, FXP_NOTE_VERIFIERS);
    bool may_write =
        (dialect && strcmp(dialect, "TRAINING") == 0) || (node->type && node->type->kind == FXP_TYPE_NONE);
    if (fxp_target_has(scope, FXP_HAS_WRITES_IN_PLACE) || !may_write) return true;
    fxp_refuse(scope, "give its signature with --ops, or pass --target torch-2.6",
               "PyTorch 2.4 loads no operator that writes to an operand, and %s may", node->target);
    return false;
}

bool fxp_need_operator(fxp_scope *scope, const fxp_node *node) {
    const fxp_op *op = node->op;
    if ((!op || op->custom) && !fxp_is_quotable(node->target))
        return fxp_need(scope, 0, "an operator of that name");
    if (!op) return need_unknown_operator(scope, node);
    const operator_info *info = info_of(scope, op);
    if (info->size_op || fxp_is_getitem(node) || fxp_is_inlined(scope, node)) return true;
    if (!fxp_need(scope, info->callable, "%s", op->name)) return false;
    if (fxp_target_has(scope, FXP_HAS_WRITES_IN_PLACE) || !fxp_writes_operand(op) ||
        fxp_functional_twin(scope, op))
        return true;
    fxp_refuse(scope, "call run_decompositions({}) on the program first, or pass --target torch-2.6",
               "PyTorch 2.4 loads no operator that writes to an operand, and %s has no functional form",
               op->name);
    return false;
}

static bool same_literal(const fxp_arg *a, const fxp_arg *b) {
    if (!b || a->kind != b->kind) return false;
    switch (a->kind) {
    case FXP_ARG_NONE: return true;
    case FXP_ARG_BOOL:
    case FXP_ARG_INT: return a->integer == b->integer;
    case FXP_ARG_FLOAT: return a->real == b->real;
    case FXP_ARG_STRING: return strcmp(a->text, b->text) == 0;
    default: return false;
    }
}

/* A metadata check changes no value. */
bool fxp_may_omit(const fxp_op *op, const fxp_param *param, const fxp_arg *arg) {
    return same_literal(arg, param->default_value) ||
           strcmp(op->name, "aten._assert_tensor_metadata.default") == 0;
}

/* `from` cannot be a keyword in Python, so the loader wants it, and all before it, by position. */
static size_t forced_positions(fxp_scope *scope, const fxp_signature *signature, int from,
                               const fxp_arg **bound) {
    if (from < 0 || !signature->params[from].default_value) return 0;
    if (fxp_target_has(scope, FXP_HAS_FROM_ARGUMENT)) return (size_t)from + 1;
    if (!same_literal(bound[from], signature->params[from].default_value))
        fxp_need(scope, FXP_HAS_FROM_ARGUMENT, "an argument named 'from'");
    bound[from] = signature->params[from].default_value;
    return 0;
}

static void bind_by_schema(fxp_scope *scope, fxp_step *step, const fxp_node *node) {
    fxp_context *ctx = scope->all->ctx;
    const fxp_op *op = step->node.op;
    const fxp_signature *signature = op->signature;
    const operator_info *info = info_of(scope, op);
    const fxp_arg *few[16], **bound = few;
    if (signature->param_count > FXP_COUNT(few))
        bound = FXP_NEW_ARRAY(ctx, const fxp_arg *, signature->param_count);
    fxp_binding_fault fault = {0};
    if (!fxp_bind(ctx, signature, node, bound, &fault)) {
        fxp_need(scope, 0, "this call as %s: %s", op->name, fault.message);
        return;
    }
    size_t forced = forced_positions(scope, signature, info->from, bound);
    fxp_node *call = &step->node;
    call->args = FXP_NEW_ARRAY(ctx, fxp_arg, node->arg_count + forced);
    for (size_t i = 0; i < signature->param_count; i++) {
        const fxp_param *param = &signature->params[i];
        if (bound[i] == param->default_value && i >= forced) continue;
        if (!fxp_target_has(scope, info->param_releases[i])) {
            if (!fxp_may_omit(op, param, bound[i]))
                fxp_need(scope, info->param_releases[i], "the argument '%s' of %s", param->name, op->name);
            continue;
        }
        if (call->arg_count == i && i < info->stable_count && (!bound[i]->keyword || i < forced))
            step->positional_count += step->positional_count == i;
        fxp_arg *arg = &call->args[call->arg_count++];
        fxp_lower_argument(scope, bound[i], param, arg);
        arg->keyword = param->name;
    }
}

static bool is_dictionary(fxp_context *ctx, const fxp_node *node, size_t index) {
    const char *names = fxp_find_note(&node->notes, FXP_NOTE_DICTIONARIES);
    if (!names) return false;
    const char *keyword = node->args[index].keyword;
    return strstr(fxp_format(ctx, ",%s,", names),
                  keyword ? fxp_format(ctx, ",%s,", keyword) : fxp_format(ctx, ",%zu,", index)) != NULL;
}

/* Passes the arguments on as they are written, after `skipped` others. */
static void bind_as_written(fxp_scope *scope, fxp_step *step, const fxp_node *node, uint32_t skipped) {
    fxp_context *ctx = scope->all->ctx;
    step->node.arg_count = node->arg_count + skipped;
    step->node.args = FXP_NEW_ARRAY(ctx, fxp_arg, step->node.arg_count);
    step->positional_count = skipped;
    for (size_t i = 0; i < node->arg_count; i++) {
        const fxp_arg *given = &node->args[i];
        fxp_arg *arg = &step->node.args[skipped + i];
        if (is_dictionary(ctx, node, i))
            fxp_lower_dictionary(scope, given, arg);
        else
            fxp_lower_argument(scope, given, NULL, arg);
        arg->keyword = given->keyword;
        step->positional_count += !given->keyword;
        if (given->keyword && step->style == FXP_STYLE_HIGHER_ORDER && !fxp_is_usable_name(given->keyword))
            fxp_need(scope, 0, "the keyword '%s', which is no name in Python", given->keyword);
    }
}

/* The loader finds an operator's arguments by name. Without a signature the names of positional ones are
 * unknown, so the call goes through higher_order.wrap, which takes any. */
static void bind_without_signature(fxp_scope *scope, fxp_step *step, const fxp_node *node) {
    if (!node->arg_count || node->args[0].keyword) {
        bind_as_written(scope, step, node, 0);
        return;
    }
    if (!fxp_target_has(scope, FXP_HAS_UNNAMED_ARGUMENTS))
        fxp_refuse(scope, "give its signature with --ops, or pass every argument by keyword",
                   "PyTorch %s needs the names of the parameters of %s", fxp_release_name(scope->all->oldest),
                   node->target);
    step->style = FXP_STYLE_HIGHER_ORDER;
    step->node.target = fxp_name(scope->all->ctx, "higher_order.wrap");
    bind_as_written(scope, step, node, 1);
    step->node.args[0] = (fxp_arg){.kind = FXP_ARG_OPERATOR, .text = node->target};
}

static bool is_plain_result(const fxp_type *type) {
    return type->kind == FXP_TYPE_TENSOR ||
           (type->kind == FXP_TYPE_SYM && type->value->sort != FXP_SORT_BOOL);
}

static void need_result(fxp_scope *scope, const fxp_type *item) {
    if (item->kind == FXP_TYPE_NONE) {
        fxp_need(scope, FXP_HAS_NONE_AMONG_RESULTS, "None among several results");
    } else if (item->kind == FXP_TYPE_TUPLE) {
        fxp_leave_name_to_loader(scope, "getitem");
        for (size_t i = 0; i < item->count; i++)
            if (item->items[i]->kind != FXP_TYPE_TENSOR) fxp_need(scope, 0, "results that are nested so");
    } else if (!is_plain_result(item)) {
        fxp_need(scope, 0, "%s among several results", fxp_type_text(scope->all->ctx, item));
    }
}

static void note_lone_result(fxp_scope *scope, const fxp_step *step) {
    fxp_lowering *all = scope->all;
    all->result->has_lone_result = true;
    if (!fxp_target_has(scope, FXP_HAS_SINGLE_RESULT_FLAG) && all->releases & FXP_HAS_SINGLE_RESULT_FLAG)
        fxp_refuse(scope, "pass --target torch-2.6 or torch-2.8, or return a second result from the subgraph",
                   "PyTorch 2.6 and 2.8 record the one result of %s differently, so no archive serves both",
                   step->node.target);
}

static void need_results(fxp_scope *scope, const fxp_step *step) {
    const fxp_type *type = step->node.type;
    if (type->kind == FXP_TYPE_SYM && type->value->sort == FXP_SORT_FLOAT)
        fxp_need(scope, FXP_HAS_FLOATS, "a float as the result of %s", step->node.target);
    if (step->style == FXP_STYLE_HIGHER_ORDER && type->count <= 1) note_lone_result(scope, step);
    if (type->kind == FXP_TYPE_TENSOR || type->kind == FXP_TYPE_SYM) return;
    fxp_leave_name_to_loader(scope, strchr(step->node.target, '.') ? strchr(step->node.target, '.') + 1 : "");
    if (type->kind == FXP_TYPE_OPAQUE) fxp_need(scope, 0, "an object as the result of %s", step->node.target);
    if (!type->count && !fxp_returns_nothing(step))
        fxp_need(scope, FXP_HAS_CALLS_WITHOUT_RESULT, "a call of %s that gives nothing", step->node.target);
    if (type->count == 1 && type->items[0]->kind != FXP_TYPE_TENSOR) {
        bool fits = step->style == FXP_STYLE_HIGHER_ORDER && is_plain_result(type->items[0]);
        fxp_need(scope, fits ? FXP_HAS_LONE_NUMBER_RESULTS : 0, "a list of one result that is no tensor");
    }
    if (type->count == 2 && type->items[1]->kind == FXP_TYPE_NONE &&
        strcmp(step->node.target, "higher_order.with_effects") == 0)
        fxp_need(scope, FXP_HAS_EFFECTS_WITHOUT_RESULT, "an effect that has no result");
    for (size_t i = 0; i < type->count; i++) need_result(scope, type->items[i]);
}

bool fxp_returns_nothing(const fxp_step *call) {
    const fxp_op *op = call->node.op;
    return call->style == FXP_STYLE_SCHEMA && call->node.type->kind == FXP_TYPE_NONE &&
           (!op || !op->signature->result_count);
}

fxp_step *fxp_lower_call(fxp_scope *scope, const fxp_node *node, const fxp_op *op, const fxp_type *type) {
    fxp_step *step = fxp_new_step(scope, FXP_CALL, type);
    step->node.op = op;
    step->node.target = op ? op->name : node->target;
    step->node.notes = node->notes;
    if (fxp_starts_with(step->node.target, "higher_order.")) {
        step->style = FXP_STYLE_HIGHER_ORDER;
        bind_as_written(scope, step, node, 0);
    } else if (op) {
        bind_by_schema(scope, step, node);
    } else {
        bind_without_signature(scope, step, node);
    }
    need_results(scope, step);
    FXP_PUSH(scope->all->ctx, scope->out->calls, step);
    return step;
}
