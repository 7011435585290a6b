/* PyTorch 2.4 loads only functional graphs, so `x.add_(y)` becomes `x.add(y)` and later uses of x take the
 * result. Whatever could tell the two apart is refused. */
#include <string.h>

#include "torch/lower/scope.h"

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

/* Makes `value` the new `target`, and carries that up through selects and slices. Gives the input that it
 * reaches, or NULL. */
static const fxp_step *write_back(fxp_scope *scope, fxp_step *target, fxp_step *value, bool contiguous) {
    const uint32_t last_write = fxp_last_write(target->facts->memory);
    fxp_write_memory(&scope->all->memories, target->facts->memory);
    /* A scatter keeps all strides, and other operators those of a whole contiguous tensor. */
    for (bool relaid = target->facts->viewed || !contiguous; value; relaid = false) {
        fxp_step_facts *old = target->facts, *next = fxp_facts_of(scope, value);
        *next = *old;
        next->writes_seen = scope->all->memories.clock;
        next->relaid |= relaid;
        old->successor = value;
        if (!old->viewed) return old->input;
        target = fxp_after_writes(fxp_first_operand(old->viewed));
        value = target->facts->writes_seen >= last_write ? scatter(scope, old->viewed, target, value) : NULL;
    }
    return NULL;
}

static bool can_return_write(const fxp_step *input) {
    const fxp_input_spec *spec = input ? input->node.input : NULL;
    return spec && (spec->kind == FXP_INPUT_BUFFER || spec->kind == FXP_INPUT_USER);
}

/* Such a kernel sees some of its own results. */
static bool reads_what_it_writes(fxp_scope *scope, fxp_step *target, const fxp_arg *args, size_t count) {
    for (const fxp_arg *arg = args; arg < args + count; arg++) {
        const fxp_type *type = arg->kind == FXP_ARG_NODE ? arg->node->type : NULL;
        if (type && type->kind == FXP_TYPE_TENSOR && !fxp_are_same_or_apart(scope, fxp_step_of(arg), target))
            return true;
        if (fxp_is_sequence(arg) && arg->count && reads_what_it_writes(scope, target, arg->items, arg->count))
            return true;
    }
    return false;
}

/* These two say why the functional call cannot stand for the node, or give NULL. */
static const char *rewrite_write(fxp_scope *scope, const fxp_node *node, fxp_step *call, fxp_step *target) {
    if (node->casts_result) return "would give another dtype";
    if (!fxp_is_one_to_one(scope, target)) return "would not reach every element that may share the memory";
    if (reads_what_it_writes(scope, target, call->node.args + 1, call->node.arg_count - 1))
        return "would not read what it has just written";
    const fxp_step *input =
        write_back(scope, target, call, node->type->contiguous || call->node.type->contiguous);
    const bool misses_input = fxp_has_mark(call->facts->memory, FXP_HOLDS_INPUT) && !can_return_write(input);
    return misses_input ? "would leave an input unchanged" : NULL;
}

/* unsqueeze_ and the like write no data, and their twins are views. */
static const char *rewrite_reshape(fxp_scope *scope, fxp_step *call, fxp_step *target) {
    fxp_step_facts *facts = fxp_tracked(scope, target);
    const bool lent = fxp_has_mark(facts->memory, FXP_LENT);
    /* Any other tensor in such memory may be this one, and so must not be used again. */
    if (lent) fxp_write_memory(&scope->all->memories, facts->memory);
    fxp_track_aliases(scope, call);
    facts->reshaped = call;
    const bool is_input = facts->input || (lent && fxp_has_mark(facts->memory, FXP_HOLDS_INPUT));
    return is_input ? "would leave the shape of an input unchanged" : NULL;
}

fxp_step *fxp_lower_in_place(fxp_scope *scope, const fxp_node *node, const fxp_type *type) {
    FXP_PUSH(scope->all->ctx, scope->all->result->changed, node);
    fxp_need_same_kernel(scope, node);
    fxp_step *call = fxp_lower_call(scope, node, fxp_functional_twin(scope, node->op), type);
    fxp_step *target = fxp_first_operand(call);
    const char *fault = NULL;
    if (strcmp(call->node.target, "aten.detach.default") == 0) {
        fxp_track_aliases(scope, call);
        fxp_mark_memory(fxp_tracked(scope, call)->memory, FXP_LENT); /* detach_ hands back its operand */
    } else if (target) {
        fault = call->node.op->signature->results[0].aliased ? rewrite_reshape(scope, call, target)
                                                             : rewrite_write(scope, node, call, target);
    }
    if (fault) fxp_refuse_write(scope, fxp_format(scope->all->ctx, "%s %s", call->node.target, fault));
    return call;
}

void fxp_return_written_inputs(fxp_scope *scope) {
    for (size_t i = 0; i < scope->out->inputs.count; i++) {
        fxp_step *input = scope->out->inputs.items[i];
        if (!input->facts || !input->facts->successor || !can_return_write(input)) continue;
        bool is_buffer = input->node.input->kind == FXP_INPUT_BUFFER;
        fxp_output_spec spec = {.kind =
                                    is_buffer ? FXP_OUTPUT_BUFFER_MUTATION : FXP_OUTPUT_USER_INPUT_MUTATION,
                                .target = is_buffer ? input->node.input->target : input->node.name};
        fxp_arg value = fxp_step_arg(fxp_present_value(scope, input));
        FXP_PUSH(scope->all->ctx, scope->out->outputs, (fxp_lowered_output){value, spec});
    }
}
