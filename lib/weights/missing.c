/* Weights that have no values. */
#include "weights/weights.h"

enum { NAMES_SHOWN = 3 };

static bool lacks_values(const fxp_node *placeholder) {
    const fxp_type *type = placeholder->annotation;
    if (!fxp_takes_weight(placeholder->input)) return false;
    if (placeholder->input->weight) return !fxp_has_values(placeholder->input->weight);
    for (int i = 0; type && i < type->rank; i++)
        if (fxp_is_int_value(type->sizes[i], 0)) return false;
    return true;
}

bool fxp_has_all_values(const fxp_program *program) {
    for (size_t i = 0; i < program->graph->placeholders.count; i++)
        if (lacks_values(program->graph->placeholders.items[i])) return false;
    return true;
}

void fxp_warn_of_missing_weights(fxp_program *program, bool exporting) {
    fxp_context *ctx = program->ctx;
    fxp_buffer names = {.ctx = ctx};
    size_t total = 0, missing = 0;
    bool zeros = false;
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        const fxp_weight *weight = node->input->weight;
        if (!fxp_takes_weight(node->input)) continue;
        total++;
        if (!lacks_values(node)) continue;
        zeros = zeros || (weight && weight->loads_as_zeros);
        if (++missing <= NAMES_SHOWN)
            fxp_putf(&names, "%s'%s'", missing > 1 ? ", " : "", node->input->target);
    }
    if (!missing) return;
    if (missing > NAMES_SHOWN) fxp_putf(&names, " and %zu more", missing - NAMES_SHOWN);
    const char *effect = exporting ? "the archive says so, and PyTorch gets meta tensors"
                         : zeros   ? "PyTorch would load their empty entries as zeros, without a word"
                                   : "the program can be examined but not run";
    fxp_warning(ctx, FXP_MISSING_WEIGHTS, FXP_NOWHERE, "%zu of %zu weights %s no values (%s): %s", missing,
                total, missing == 1 ? "has" : "have", names.bytes, effect)
        ->help = "export with --weights FILE, which may be safetensors, their index or a .pt2";
}
