/* Finds a weight by its name, and gives it to an input of its type. */
#include "weights/binding.h"

#include "weights/weights.h"

fxp_weight_index fxp_index_weights(fxp_context *ctx, fxp_weights weights, fxp_code code) {
    fxp_weight_index index = {.weights = weights};
    for (size_t i = 0; i < weights.count; i++) {
        fxp_weight *weight = weights.items[i];
        fxp_map_slot *slot =
            fxp_map_insert(ctx, weight->is_constant ? &index.constants : &index.state, weight->name);
        if (slot->value) fxp_fatal(ctx, code, FXP_NOWHERE, "the weight '%s' is listed twice", weight->name);
        slot->value = weight;
    }
    return index;
}

fxp_weight *fxp_find_weight(const fxp_weight_index *index, const char *name, bool constant) {
    fxp_weight *weight = fxp_map_get(constant ? &index->constants : &index->state, name);
    return weight ? weight : fxp_map_get(constant ? &index->state : &index->constants, name);
}

bool fxp_weight_fits(const fxp_weight *weight, const fxp_type *type) {
    if (weight->pickled) return true;
    if (!type || type->kind != FXP_TYPE_TENSOR || type->dtype != weight->dtype || type->rank != weight->rank)
        return false;
    for (int i = 0; i < type->rank; i++) {
        /* A weight without values only stands in for one, and may do so for a dynamic size. */
        if (!fxp_is_int(type->sizes[i]) && !weight->storage) continue;
        if (!fxp_is_int_value(type->sizes[i], weight->sizes[i])) return false;
    }
    return true;
}

void fxp_bind_weight(fxp_context *ctx, const fxp_node *node, fxp_weight *weight, const fxp_input *file) {
    if (fxp_weight_fits(weight, node->annotation)) {
        node->input->weight = weight;
        return;
    }
    bool same_dtype = node->annotation && node->annotation->dtype == weight->dtype;
    fxp_report_node(ctx, node, FXP_ERROR, FXP_BAD_WEIGHTS, "'%s' is %s in the graph, but %s in %s",
                    node->input->target,
                    node->annotation ? fxp_type_text(ctx, node->annotation) : "without a type",
                    weight->dtype ? fxp_weight_type_text(ctx, weight) : "of an unknown dtype", file->name)
        ->help =
        same_dtype ? "use the weights of the model that this graph was exported from"
                   : "fxport converts no values: export the model in the dtype of its weights, or cast them";
}

void fxp_bind_archive_weights(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const fxp_archive *archive = program->archive;
    fxp_weight_index index = fxp_index_weights(ctx, archive->weights, FXP_BAD_ARCHIVE);
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        if (!fxp_takes_weight(node->input) || !node->input->target) continue;
        fxp_weight *weight =
            fxp_find_weight(&index, node->input->target, fxp_is_kept_as_constant(node->input));
        if (weight && weight->embedded) { /* the graph describes it */
            weight->is_parameter = node->input->kind == FXP_INPUT_PARAMETER;
            weight->device = node->annotation ? node->annotation->device : NULL;
        }
        if (weight)
            fxp_bind_weight(ctx, node, weight, archive->zip->input);
        else
            fxp_report_node(ctx, node, FXP_ERROR, FXP_BAD_ARCHIVE,
                            "the archive does not list the weight '%s'", node->input->target);
    }
}
