/* Ties that the graph states, and what in a graph makes the memory of its weights matter. */
#include "graph/note_keys.h"
#include "registry/effects.h"
#include "weights/weights.h"

const char *fxp_tie_of(const fxp_node *input) {
    const char *target = fxp_find_note(&input->notes, FXP_NOTE_TIED_TO);
    return target ? target : input->input->target;
}

void fxp_note_ties(fxp_program *program) {
    fxp_map first_targets = {0};
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        fxp_node *node = program->graph->placeholders.items[i];
        const fxp_weight *weight = node->input->weight;
        if (!weight || weight->storage || !weight->object) continue;
        fxp_map_slot *first = fxp_map_insert(program->ctx, &first_targets, weight->object);
        if (first->constant)
            fxp_set_note(program->ctx, &node->notes, FXP_NOTE_TIED_TO, first->constant);
        else
            first->constant = node->input->target;
    }
}

static bool have_one_type(fxp_context *ctx, const fxp_node *a, const fxp_node *b) {
    return a->type && b->type && a->type->kind == FXP_TYPE_TENSOR &&
           strcmp(fxp_type_text(ctx, a->type), fxp_type_text(ctx, b->type)) == 0;
}

static const char *obstacle_to_tie(fxp_context *ctx, const fxp_node *node, const fxp_node *first) {
    if (!fxp_takes_weight(node->input)) return "it takes no weight";
    if (!first) return "no weight has that target";
    if (fxp_tie_of(first) != first->input->target)
        return "that is tied to another; name the same one for all";
    if (!have_one_type(ctx, node, first)) return "they are not tensors of one type";
    const fxp_weight *a = node->input->weight, *b = first->input->weight;
    if (!a || !b || a == b) return NULL;
    if (a->pickled || b->pickled) return "one is a pickled object";
    return fxp_same_values(ctx, a, b) ? NULL : "the archive has different values for them";
}

void fxp_tie_weights(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const fxp_graph *graph = program->graph;
    fxp_map by_target = {0};
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (node->input->target) fxp_map_set(ctx, &by_target, node->input->target, node);
    }
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        const char *target = fxp_find_note(&node->notes, FXP_NOTE_TIED_TO);
        if (!target) continue;
        const fxp_node *first = fxp_map_get(&by_target, target);
        const char *obstacle = obstacle_to_tie(ctx, node, first);
        if (obstacle)
            fxp_report_node(ctx, node, FXP_ERROR, FXP_BAD_SPEC, "'%s' cannot be tied to '%s': %s", node->name,
                            target, obstacle)
                ->help = "tied_to takes the target of another weight, which is its name in the state dict";
        else if (first->input->weight)
            node->input->weight = first->input->weight;
        else
            first->input->weight = node->input->weight;
    }
}

bool fxp_may_change_weights(const fxp_program *program) {
    for (size_t i = 0; i < program->outputs.count; i++) {
        fxp_output_kind kind = program->outputs.items[i].kind;
        if (kind == FXP_OUTPUT_BUFFER_MUTATION || kind == FXP_OUTPUT_PARAMETER_MUTATION) return true;
    }
    fxp_effects effects = {0};
    FXP_EACH_NODE (node, program->graph) {
        if (node->kind != FXP_CALL) continue;
        fxp_find_effects(program->ctx, node, &effects);
        if (effects.written.count || fxp_has_trait(node->op, FXP_CHANGES_SHAPE)) return true;
    }
    return false;
}
