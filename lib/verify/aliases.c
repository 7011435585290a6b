/* What a write, or a change of shape in place, does to the values that the walk has seen. */
#include <string.h>

#include "verify/verifier.h"

static fxp_value_state *state_of(fxp_verifier *v, const fxp_node *node) { return &v->values[node->id]; }

static fxp_memory *memory_of(fxp_verifier *v, const fxp_node *node) {
    fxp_value_state *value = state_of(v, node);
    if (!value->memory)
        value->memory = node->kind == FXP_PLACEHOLDER ? fxp_input_memory(&v->memories, node->input)
                                                      : fxp_new_memory(&v->memories);
    return value->memory;
}

static fxp_memory *memory_of_any(fxp_verifier *v, const fxp_operands *operands) {
    fxp_memory *memory = NULL;
    for (size_t i = 0; i < operands->count; i++) {
        const fxp_type *type = state_of(v, operands->items[i])->current;
        if (!type || type->kind != FXP_TYPE_SYM)
            memory = fxp_either_memory(&v->memories, memory, memory_of(v, operands->items[i]));
    }
    return memory;
}

static bool could_be_alike(const fxp_type *a, const fxp_type *b) {
    bool alike = a->kind == FXP_TYPE_TENSOR && b->kind == FXP_TYPE_TENSOR && a->dtype == b->dtype &&
                 a->rank == b->rank;
    for (int i = 0; alike && i < a->rank; i++)
        alike = a->sizes[i] == b->sizes[i] || !fxp_is_int(a->sizes[i]) || !fxp_is_int(b->sizes[i]);
    return alike;
}

/* PyTorch's tracer uses a tensor's latest name, so in its graphs the two were apart at the example inputs. */
static void warn_of_doubts(fxp_verifier *v, const fxp_node *node) {
    fxp_value_state *value = state_of(v, node);
    while (value->doubts_seen < v->doubts.count) {
        const fxp_doubt *doubt = &v->doubts.items[value->doubts_seen++];
        const uint32_t other = state_of(v, doubt->tensor)->object;
        if (other == value->object || !(v->values[other].borrowed || v->values[value->object].borrowed) ||
            !could_be_alike(doubt->before, value->current) ||
            !fxp_may_overlap(memory_of(v, doubt->tensor), memory_of(v, node)))
            continue;
        fxp_report_node(v->ctx, doubt->call, FXP_WARNING, FXP_UNCHECKED_OP,
                        "%s changes the shape of '%s', and fxport cannot tell whether '%s' is the same "
                        "tensor; it is taken to keep its shape",
                        doubt->call->target, doubt->tensor->name, node->name)
            ->help = "call the operator without its trailing underscore, or clone the tensor first";
    }
}

/* A write through any view makes a tensor a new value: it loses its bounds, and its identity as a source. */
const fxp_type *fxp_current_type(fxp_verifier *v, const fxp_node *node) {
    fxp_value_state *value = state_of(v, node);
    if (!value->current) return NULL;
    const fxp_type *reshaped = v->values[value->object].reshaped;
    if (reshaped && value->reshape_seen != reshaped) value->current = value->reshape_seen = reshaped;
    if (value->writes_seen != v->memories.clock && fxp_last_write(memory_of(v, node)) > value->writes_seen)
        value->current = fxp_without_values(v->ctx, value->current);
    value->writes_seen = v->memories.clock;
    warn_of_doubts(v, node);
    return value->current;
}

void fxp_note_made(fxp_verifier *v, const fxp_node *node) {
    fxp_value_state *value = state_of(v, node);
    value->current = value->type;
    value->reshape_seen = v->values[value->object].reshaped;
    value->writes_seen = v->memories.clock;
    value->doubts_seen = (uint32_t)v->doubts.count;
}

void fxp_note_same_tensor(fxp_verifier *v, const fxp_node *node, const fxp_node *as) {
    state_of(v, node)->memory = memory_of(v, as);
    state_of(v, node)->object = state_of(v, as)->object;
}

void fxp_share_operands(fxp_verifier *v, const fxp_node *call, const fxp_graph *graph) {
    fxp_find_effects(v->ctx, call, &v->effects);
    fxp_memory *memory = memory_of_any(v, &v->effects.shared);
    for (size_t i = 0; i < graph->placeholders.count; i++)
        state_of(v, graph->placeholders.items[i])->memory = memory;
}

static void note_reshape(fxp_verifier *v, const fxp_node *call, const fxp_node *tensor,
                         const fxp_type *after) {
    const fxp_type *before = state_of(v, tensor)->current;
    v->values[state_of(v, tensor)->object].reshaped = after;
    v->program->reshapes_in_place |= call->op->changes_shape ? !fxp_starts_with(call->target, "aten.detach_.")
                                                             : before && !fxp_is_same_shape(before, after);
    if (!before || fxp_is_same_shape(before, after) || !fxp_has_mark(memory_of(v, tensor), FXP_LENT)) return;
    if (v->doubts.count == FXP_MAX_DOUBTFUL_RESHAPES)
        fxp_fatal(v->ctx, FXP_LIMIT, call->place,
                  "more than %d calls change, in place, the shape of a tensor that may have another name",
                  FXP_MAX_DOUBTFUL_RESHAPES);
    FXP_PUSH(v->ctx, v->doubts, (fxp_doubt){call, tensor, before});
}

/* The node that a block returns, where the call is the block or takes one of its results. */
static const fxp_node *returned_by_block(fxp_verifier *v, const fxp_node *call) {
    const fxp_graph *block = state_of(v, call)->block;
    const fxp_arg *args = call->args;
    uint64_t index = 0;
    if (block && block->return_style != FXP_RETURN_SINGLE) return NULL;
    if (call->arg_count == 2 && args[0].kind == FXP_ARG_NODE && args[1].kind == FXP_ARG_INT &&
        fxp_is_getitem(call)) {
        block = state_of(v, args[0].node)->block;
        index = (uint64_t)args[1].integer + (block && args[1].integer < 0 ? block->output->arg_count : 0);
    }
    if (!block || index >= block->output->arg_count) return NULL;
    return block->output->args[index].kind == FXP_ARG_NODE ? block->output->args[index].node : NULL;
}

/* The operand that the result is certain to be. */
static const fxp_node *handed_back(fxp_verifier *v, const fxp_node *call, const fxp_type *result) {
    if (v->effects.returned) return v->effects.returned;
    if (v->effects.shared.count == 1 && result->contiguous &&
        strcmp(call->target, "aten.contiguous.default") == 0) {
        const fxp_type *operand = state_of(v, v->effects.shared.items[0])->current;
        if (operand && operand->contiguous) return v->effects.shared.items[0];
    }
    return returned_by_block(v, call);
}

void fxp_note_effects(fxp_verifier *v, const fxp_node *call, const fxp_type *result) {
    const fxp_effects *effects = &v->effects;
    fxp_value_state *value = state_of(v, call);
    fxp_find_effects(v->ctx, call, &v->effects);
    for (size_t i = 0; i < effects->written.count; i++) {
        fxp_memory *memory = memory_of(v, effects->written.items[i]);
        fxp_write_memory(&v->memories, memory);
        if (effects->returned && !v->without_grad) fxp_mark_memory(memory, FXP_WRITTEN_WITH_GRAD);
    }
    const fxp_node *same = effects->shared.count || value->block ? handed_back(v, call, result) : NULL;
    /* Joining all that a block takes would be safe too, but its results are known one by one. */
    if (!value->block) value->memory = memory_of_any(v, &effects->shared);
    if (same) {
        fxp_note_same_tensor(v, call, same);
    } else if (value->memory) {
        value->borrowed =
            fxp_is_getitem(call) ? state_of(v, effects->shared.items[0])->borrowed : effects->may_return;
        if (value->borrowed) fxp_mark_memory(value->memory, FXP_LENT);
    }
    /* An out= argument is resized too. */
    if (effects->returned && result->kind == FXP_TYPE_TENSOR &&
        (call->op->changes_shape || !call->op->signature->params[0].written))
        note_reshape(v, call, effects->returned, result);
}

void fxp_freeze_written_parameters(fxp_verifier *v) {
    const fxp_graph *graph = v->program->graph;
    for (size_t i = 0; v->memories.clock && i < graph->placeholders.count; i++) {
        fxp_node *node = graph->placeholders.items[i];
        if (!node->input->gradient_assumed || !fxp_has_mark(memory_of(v, node), FXP_WRITTEN_WITH_GRAD))
            continue;
        fxp_type *frozen = fxp_copy(v->ctx, node->annotation, 1, sizeof *frozen);
        frozen->requires_grad = false;
        node->annotation = frozen;
    }
}
