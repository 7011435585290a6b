/* PyTorch 2.4 loads only functional graphs, so `x.add_(y)` becomes `x.add(y)` and later uses of x take the
 * result. That is exact unless another view of the same memory is read after the write, which is refused. */
#include <string.h>

#include "base/limits.h"
#include "tools/lower/scope.h"

#define FUNCTIONALIZE "call run_decompositions({}) on the program first, or pass --target torch-2.6"

static bool is_among(const char *words, const char *word, size_t length) {
    for (const char *at = words; *at; at += strcspn(at, " ") + 1)
        if (strncmp(at, word, length) == 0 && at[length] == ' ') return true;
    return false;
}

/* Whether the operator, whatever its overload, is one of the aten `words`, each followed by a space. */
static bool is_aten(const char *target, const char *words) {
    if (!fxp_starts_with(target, "aten.")) return false;
    target += strlen("aten.");
    return is_among(words, target, strcspn(target, "."));
}

static bool same_parameters(const fxp_signature *a, const fxp_signature *b) {
    bool same = a->param_count == b->param_count && a->result_count == 1 && b->result_count == 1;
    for (size_t i = 1; same && i < a->param_count; i++)
        same = strcmp(a->params[i].name, b->params[i].name) == 0 && a->params[i].kind == b->params[i].kind &&
               !a->params[i].written;
    return same && !a->params[0].is_list;
}

const fxp_op *fxp_functional_twin(fxp_scope *scope, const fxp_op *op) {
    fxp_context *ctx = scope->all->ctx;
    const char *overload = strrchr(op->name, '.');
    if (!overload || overload[-1] != '_' || !fxp_starts_with(op->name, "aten.")) return NULL;
    const char *const overloads[] = {overload,  ".default",       ".int",
                                     ".Tensor", ".Tensor_Scalar", ".Tensor_Tensor"};
    for (size_t i = 0; i < FXP_COUNT(overloads); i++) {
        const char *name = fxp_format(ctx, "%.*s%s", (int)(overload - op->name - 1), op->name, overloads[i]);
        const fxp_op *twin = fxp_find_op(scope->all->program, fxp_name(ctx, name));
        if (twin && fxp_target_has(scope, twin->releases) && !fxp_writes_operand(twin) &&
            same_parameters(op->signature, twin->signature) &&
            (!op->changes_shape || twin->signature->results[0].aliased))
            return twin;
    }
    return NULL;
}

static fxp_step_facts *owner_of(fxp_scope *scope, fxp_step *step) {
    return fxp_facts_of(scope, fxp_facts_of(scope, step)->owner);
}

static void share_storage(fxp_scope *scope, fxp_step *step, fxp_step *with, const fxp_step *viewed) {
    fxp_step_facts *facts = fxp_facts_of(scope, step);
    facts->owner = fxp_facts_of(scope, with)->owner;
    facts->version = owner_of(scope, with)->writes;
    facts->viewed = viewed;
    for (size_t i = 0; i < step->node.type->count; i++) share_storage(scope, step->results[i], with, viewed);
}

static void entangle(fxp_scope *scope, const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_NODE) owner_of(scope, fxp_step_of(arg))->entangled = true;
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++) entangle(scope, &arg->items[i]);
}

void fxp_track_aliases(fxp_scope *scope, fxp_step *call) {
    /* These may return an operand or a view of one, though their schemas do not say so. */
    static const char of_first[] = "dropout alpha_dropout feature_dropout feature_alpha_dropout type_as "
                                   "_unsafe_view unsafe_split unsafe_split_with_sizes unsafe_chunk lift "
                                   "conj_physical sum_to_size to_dense dequantize diff ";
    static const char of_any[] = "atleast_1d atleast_2d atleast_3d broadcast_tensors meshgrid einsum "
                                 "cartesian_prod ";
    const fxp_node *node = &call->node;
    if (!node->op || call->style == FXP_STYLE_HIGHER_ORDER || is_aten(node->target, of_any)) {
        fxp_arg results = fxp_spread(scope, call);
        entangle(scope, &results);
        for (size_t i = 0; i < node->arg_count; i++) entangle(scope, &node->args[i]);
        return;
    }
    if (!node->arg_count || node->args[0].kind != FXP_ARG_NODE) return;
    if (node->op->signature->params[0].aliased || is_aten(node->target, of_first))
        share_storage(scope, call, fxp_step_of(node->args), call);
}

fxp_step *fxp_present_value(fxp_scope *scope, fxp_step *step) {
    if (!step->facts) return step;
    fxp_step *present = step;
    while (present->facts->successor) present = present->facts->successor;
    if (present != step) step->facts->successor = present;
    if (present->facts->version != owner_of(scope, present)->writes)
        fxp_refuse(scope, FUNCTIONALIZE,
                   "PyTorch 2.4 loads no operator that writes in place, and '%s' would miss such a write to "
                   "memory that it shares",
                   step->node.name ? step->node.name : "a result");
    return present;
}

/* The tensor that `view` was taken from, with `part` in the view's place; NULL for other kinds of view. */
static fxp_step *scatter(fxp_scope *scope, const fxp_step *view, fxp_step *base, fxp_step *part) {
    fxp_context *ctx = scope->all->ctx;
    bool selects = strcmp(view->node.target, "aten.select.int") == 0;
    if (!selects && strcmp(view->node.target, "aten.slice.Tensor") != 0) return NULL;
    size_t count = view->node.arg_count + 1;
    fxp_arg *args = FXP_NEW_ARRAY(ctx, fxp_arg, count);
    args[0] = fxp_step_arg(base);
    args[1] = fxp_step_arg(part);
    for (size_t i = 2; i < count; i++) args[i] = view->node.args[i - 1];
    fxp_step *whole =
        fxp_add_call(scope, selects ? "aten.select_scatter.default" : "aten.slice_scatter.default",
                     base->node.type, args, count);
    for (size_t i = 2; i < count; i++) whole->node.args[i].keyword = args[i].keyword;
    return whole;
}

/* Makes `value` the new `target`, and carries that up through selects and slices. Says whether it got all the
 * way to the storage's owner. */
static bool write_back(fxp_scope *scope, fxp_step *target, fxp_step *value) {
    for (size_t depth = 0; depth < FXP_MAX_NESTING; depth++) {
        const fxp_step *view = fxp_facts_of(scope, target)->viewed;
        share_storage(scope, value, target, view);
        target->facts->successor = value;
        if (!view) return true;
        target = fxp_step_of(view->node.args);
        while (target->facts->successor) target = target->facts->successor;
        if (target->facts->version + 1 != owner_of(scope, target)->writes) return false;
        value = scatter(scope, view, target, value);
        if (!value) return false;
    }
    return false;
}

/* An in-place operator keeps its operand's dtype, where the functional one may promote. */
static bool keeps_dtype(const fxp_step *call) {
    fxp_dtype dtype = call->node.type->dtype;
    if (is_aten(call->node.target, "eq ne lt le gt ge logical_and logical_or logical_xor logical_not "))
        return dtype == FXP_BOOL;
    for (size_t i = 1; i < call->node.arg_count; i++) {
        const fxp_arg *arg = &call->node.args[i];
        if (arg->kind != FXP_ARG_NODE || arg->node->type->kind != FXP_TYPE_TENSOR) continue;
        bool promotes = is_among("other tensor1 tensor2 end weight exponent min max ", arg->keyword,
                                 strlen(arg->keyword));
        if (promotes && fxp_promote_types(dtype, arg->node->type->dtype) != dtype) return false;
    }
    return true;
}

static bool can_return_write(const fxp_scope *scope, const fxp_step *input) {
    if (scope->outer) return false;
    return input->node.input->kind == FXP_INPUT_BUFFER || input->node.input->kind == FXP_INPUT_USER;
}

fxp_step *fxp_lower_in_place(fxp_scope *scope, const fxp_node *node, const fxp_type *type) {
    FXP_PUSH(scope->all->ctx, scope->all->result->changed, node);
    fxp_step *call = fxp_lower_call(scope, node, fxp_functional_twin(scope, node->op), type);
    if (!call->node.arg_count || call->node.args[0].kind != FXP_ARG_NODE) return call;
    fxp_step *target = fxp_step_of(call->node.args), *owner = fxp_facts_of(scope, target)->owner;
    bool is_input = owner->node.kind == FXP_PLACEHOLDER, exact = true;
    if (call->node.op->signature->results[0].aliased) { /* detach_, unsqueeze_ and the like write no data */
        share_storage(scope, call, target, call);
        if (node->op->changes_shape && !is_aten(node->target, "detach_ ")) {
            exact = target != owner || !is_input;
            target->facts->successor = call;
        }
    } else {
        owner->facts->writes++;
        bool whole = write_back(scope, target, call);
        exact = keeps_dtype(call) && !owner->facts->entangled &&
                (!is_input || (whole && can_return_write(scope, owner)));
    }
    if (!exact)
        fxp_refuse(scope, FUNCTIONALIZE,
                   "PyTorch 2.4 loads no operator that writes in place, and %s would not do the same here",
                   call->node.target);
    return call;
}

void fxp_return_written_inputs(fxp_scope *scope) {
    for (size_t i = 0; i < scope->out->inputs.count; i++) {
        fxp_step *input = scope->out->inputs.items[i];
        if (!input->facts || !input->facts->writes || !input->facts->successor) continue;
        bool is_buffer = input->node.input->kind == FXP_INPUT_BUFFER;
        fxp_output_spec spec = {.kind =
                                    is_buffer ? FXP_OUTPUT_BUFFER_MUTATION : FXP_OUTPUT_USER_INPUT_MUTATION,
                                .target = is_buffer ? input->node.input->target : input->node.name};
        fxp_arg value = fxp_step_arg(fxp_present_value(scope, input));
        FXP_PUSH(scope->all->ctx, scope->out->outputs, (fxp_lowered_output){value, spec});
    }
}
