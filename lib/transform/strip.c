/* Drops what tells where the model's source lies. */
#include <string.h>

#include "transform/transform.h"

static bool tells_source(const fxp_note *note) {
    return strcmp(note->key, "stack_trace") == 0 || strstr(note->value, "File \"") ||
           strstr(note->value, "File \\\"");
}

static void strip_notes(fxp_context *ctx, fxp_notes *notes) {
    fxp_notes kept = {FXP_NEW_ARRAY(ctx, fxp_note, notes->count), 0};
    for (size_t i = 0; i < notes->count; i++)
        if (!tells_source(&notes->items[i])) kept.items[kept.count++] = notes->items[i];
    *notes = kept;
}

void fxp_strip_program(fxp_program *program) {
    FXP_EACH_NODE (node, program->graph)
        if (node->notes.count) strip_notes(program->ctx, &node->notes);
    strip_notes(program->ctx, &program->notes);
    program->call = fxp_read_call_structure(program->ctx, &program->notes);
}
