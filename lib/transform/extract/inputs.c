/* Lists a part's inputs, and refuses a cut where separate tensors could not stand for them. */
#include "transform/extract/parts.h"

typedef struct checker {
    fxp_cut *cut;
    fxp_context *ctx;
    const fxp_graph *graph;
    const fxp_flow *flow;
    const uint32_t *last_read;
} checker;

/* What the part has of one memory. */
typedef struct memory_use {
    const fxp_node *given;
    const fxp_node *parted[2]; /* an input, and another value of the part that it may overlap in the whole */
    const fxp_node *made;      /* by the part, although an input may be a view of it */
    uint32_t taken_at;         /* an input stands for it from here on */
    uint32_t last_write;
} memory_use;

static void list_inputs(const checker *s, memory_use *uses) {
    fxp_cut *cut = s->cut;
    bool *listed = FXP_NEW_ARRAY(s->ctx, bool, cut->whole->node_count);
    uint32_t *taken_at = FXP_NEW_ARRAY(s->ctx, uint32_t, cut->whole->node_count);
    for (size_t i = 0; i < cut->inputs.count; i++) {
        listed[cut->inputs.items[i]->id] = true;
        taken_at[cut->inputs.items[i]->id] = s->flow->position[cut->inputs.items[i]->id];
    }
    for (uint32_t i = 0; i < s->graph->nodes.count; i++) {
        const fxp_node *node = s->graph->nodes.items[i];
        const fxp_node_list *operands = &s->flow->operands[node->id];
        if (cut->from_inputs && cut->role[node->id] == FXP_GIVEN) {
            listed[node->id] = true;
            FXP_PUSH(s->ctx, cut->inputs, node);
        }
        for (size_t k = 0; k < operands->count && cut->role[node->id] == FXP_KEPT; k++) {
            const fxp_node *operand = operands->items[k];
            if (cut->role[operand->id] != FXP_GIVEN || listed[operand->id]) continue;
            listed[operand->id] = true;
            taken_at[operand->id] = i;
            FXP_PUSH(s->ctx, cut->inputs, operand);
        }
    }
    for (size_t i = 0; i < cut->inputs.count; i++) {
        const fxp_node *input = cut->inputs.items[i];
        memory_use *use = &uses[s->flow->memory[input->id]];
        if (!use->given || taken_at[input->id] < use->taken_at) use->taken_at = taken_at[input->id];
        if (!use->given) use->given = input;
    }
}

static void note_parted(memory_use *use, const fxp_node *input, const fxp_node *other) {
    if (input == other || use->parted[0]) return;
    use->parted[0] = input;
    use->parted[1] = other;
}

/* Goes back from each input through all that it may be a view of. The part's own calls share as they did. */
static void find_parted(const checker *s, memory_use *uses) {
    const fxp_node **viewer = FXP_NEW_ARRAY(s->ctx, const fxp_node *, s->cut->whole->node_count);
    for (size_t i = s->graph->nodes.count; i-- > 0;) {
        const fxp_node *node = s->graph->nodes.items[i], *input = viewer[node->id];
        const fxp_role role = s->cut->role[node->id];
        const uint32_t memory = s->flow->memory[node->id];
        if (input && (role == FXP_KEPT || role == FXP_GIVEN)) note_parted(&uses[memory], input, node);
        if (input && role == FXP_KEPT) uses[memory].made = node;
        if (role == FXP_GIVEN) input = viewer[node->id] = node;
        const fxp_node_list *operands = &s->flow->operands[node->id];
        for (size_t k = 0; input && !s->flow->owns_memory[node->id] && k < operands->count; k++) {
            const uint32_t id = operands->items[k]->id;
            if (s->flow->memory[id] != memory) continue;
            if (viewer[id]) note_parted(&uses[memory], input, viewer[id]);
            viewer[id] = input;
        }
    }
    /* Weights may be tied. */
    for (size_t i = 0; i < s->graph->placeholders.count; i++) {
        const fxp_node *weight = s->graph->placeholders.items[i], *input = viewer[weight->id];
        for (size_t k = 0; input && weight->input->target && k < s->graph->placeholders.count; k++) {
            const fxp_node *other = s->graph->placeholders.items[k];
            if (other->input->target && s->flow->memory[other->id] == s->flow->memory[weight->id] &&
                (viewer[other->id] || s->cut->role[other->id] == FXP_KEPT))
                note_parted(&uses[s->flow->memory[weight->id]], input,
                            viewer[other->id] ? viewer[other->id] : other);
        }
    }
}

static void check_write(const checker *s, const fxp_node *call, const fxp_node *written, memory_use *use) {
    const uint32_t position = s->flow->position[call->id];
    const bool kept = s->cut->role[call->id] == FXP_KEPT,
               read = s->last_read[s->flow->memory[written->id]] > position;
    if (kept) use->last_write = position;
    if (!use->given || !read) return;
    if (kept && use->parted[0])
        fxp_refuse_cut(
            s->ctx, call, FXP_CUT_ELSEWHERE,
            "'%s' writes to memory that '%s' and '%s' may share, and in the part they would be apart",
            call->name, use->parted[0]->name, use->parted[1]->name);
    if (!kept && use->made && s->flow->position[use->made->id] < position)
        fxp_refuse_cut(
            s->ctx, call, FXP_CUT_ELSEWHERE,
            "'%s' is outside the part, and may change '%s', which the part makes and goes on to read",
            call->name, use->made->name);
    const uint32_t since =
        fxp_has_trait(call->op, FXP_CHANGES_SHAPE) ? s->flow->position[use->given->id] : use->taken_at;
    if (!kept && position > since)
        fxp_refuse_cut(
            s->ctx, call, FXP_CUT_ELSEWHERE,
            "'%s' is outside the part, and may change its input '%s' before the part is done with it",
            call->name, use->given->name);
}

static bool lies_as_an_input_does(const fxp_type *type) { return type->contiguous && !type->storage_offset; }

void fxp_settle_inputs(fxp_cut *cut, const uint32_t *last_read) {
    const checker *s = &(checker){cut, cut->whole->ctx, cut->whole->graph, &cut->flow, last_read};
    memory_use *uses = FXP_NEW_ARRAY(s->ctx, memory_use, cut->whole->node_count);
    list_inputs(s, uses);
    find_parted(s, uses);
    for (size_t i = 0; i < s->graph->nodes.count; i++) {
        const fxp_node *node = s->graph->nodes.items[i];
        const fxp_node_list *writes = &s->flow->writes[node->id], *operands = &s->flow->operands[node->id];
        for (size_t k = 0; k < writes->count; k++)
            check_write(s, node, writes->items[k], &uses[s->flow->memory[writes->items[k]->id]]);
        if (cut->role[node->id] != FXP_KEPT) continue;
        if (node->kind == FXP_CALL ? strcmp(node->target, "higher_order.with_effects") == 0
                                   : node->kind == FXP_PLACEHOLDER && node->input->kind == FXP_INPUT_TOKEN)
            fxp_refuse_cut(s->ctx, node, "extract from the program before run_decompositions()",
                           "'%s' passes on a token of the whole program's side effects", node->name);
        const fxp_node *given = fxp_has_trait(node->op, FXP_READS_STRIDES)
                                    ? uses[s->flow->memory[operands->items[0]->id]].given
                                    : NULL;
        if (given && given->kind != FXP_PLACEHOLDER && !s->flow->owns_memory[given->id] &&
            !lies_as_an_input_does(given->type))
            fxp_refuse_cut(s->ctx, node, "start the part at the tensor that it views",
                           "'%s' reads the memory behind '%s', which is a view", node->name, given->name);
    }
    for (size_t i = 0; i < cut->outputs.count; i++) {
        fxp_part_output *output = &cut->outputs.items[i];
        output->copied = output->as_made && uses[s->flow->memory[output->value->id]].last_write >
                                                s->flow->position[output->value->id];
    }
}
