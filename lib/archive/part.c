/* What a part of a program keeps of its archive: its own weights, and nothing else. */
#include "archive/part.h"

#include "archive/parts.h"
#include "registry/effects.h"

static bool is_left_behind(const fxp_archive *archive, const char *entry) {
    if (archive->example_inputs && strcmp(entry, archive->example_inputs->name) == 0) return true;
    for (size_t i = 0; i < archive->carried.count; i++)
        if (strcmp(entry, archive->carried.items[i].entry->name) == 0) return true;
    return false;
}

static bool has_falling_strides(const fxp_weight *weight) {
    for (int axis = 1; axis < weight->rank; axis++)
        if (weight->strides[axis] > weight->strides[axis - 1]) return false;
    return true;
}

static bool reads_strides(const fxp_program *program) {
    FXP_EACH_NODE (node, program->graph)
        if (fxp_has_trait(node->op, FXP_READS_STRIDES)) return true;
    return false;
}

/* A weight may be a slice of a storage that holds other weights too. */
static void cut_out_slices(fxp_program *part) {
    fxp_context *ctx = part->ctx;
    const fxp_graph *graph = part->graph;
    fxp_map slices = {0};
    if (fxp_may_change_weights(part) || reads_strides(part)) return;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        fxp_input_spec *input = graph->placeholders.items[i]->input;
        const fxp_weight *weight = input->weight;
        if (!weight || !weight->storage || weight->pickled || !has_falling_strides(weight) ||
            !fxp_weight_bytes(weight) || fxp_weight_bytes(weight) >= weight->storage->size)
            continue;
        fxp_map_slot *slice = fxp_map_insert(ctx, &slices, fxp_view_key(ctx, weight));
        if (!slice->value)
            slice->value = fxp_copy(ctx, &(fxp_storage){fxp_weight_bytes(weight), .view = weight}, 1,
                                    sizeof(fxp_storage));
        input->weight = fxp_copy(ctx, weight, 1, sizeof *weight);
        input->weight->storage = slice->value;
        input->weight->strides = fxp_dense_strides(ctx, weight->sizes, weight->rank);
        input->weight->offset = 0;
        input->weight->conjugated = input->weight->negated = false;
    }
}

void fxp_give_part_its_archive(fxp_program *part, fxp_program *whole) {
    fxp_context *ctx = part->ctx;
    cut_out_slices(part);
    if (!whole->archive) return;
    fxp_look_for_unsafe(whole);
    fxp_archive *archive = part->archive = fxp_copy(ctx, whole->archive, 1, sizeof *whole->archive);
    archive->unsafe.items = FXP_NEW_ARRAY(ctx, fxp_unsafe_finding, archive->unsafe.capacity);
    archive->unsafe.count = 0;
    for (size_t i = 0; i < whole->archive->unsafe.count; i++)
        if (!is_left_behind(archive, whole->archive->unsafe.items[i].entry))
            FXP_PUSH(ctx, archive->unsafe, whole->archive->unsafe.items[i]);
    archive->example_inputs = NULL;
    archive->examples_left_behind = false;
    archive->carried.count = 0;
    archive->torch_record = archive->proto_record = NULL;
    archive->weights = (fxp_weights){0};
    for (size_t i = 0; i < part->graph->placeholders.count; i++) {
        fxp_input_spec *input = part->graph->placeholders.items[i]->input;
        if (!input->weight) continue;
        /* Its pickle would bring all the others along. */
        input->weight = fxp_copy(ctx, input->weight, 1, sizeof *input->weight);
        input->weight->list = NULL;
        FXP_PUSH(ctx, archive->weights, input->weight);
    }
}
