#include "graph/modules.h"

#include "graph/note_keys.h"

/* frame = key "," path "," type. The key ends in the path, so where that has commas they come in pairs. */
static bool read_frame(fxp_context *ctx, const char *at, const char *end, fxp_module_frame *frame) {
    size_t commas = 0;
    for (const char *scan = at; scan < end; scan++) commas += *scan == ',';
    const char *middle = NULL, *last = NULL;
    size_t seen = 0;
    for (const char *scan = at; scan < end; scan++) {
        if (*scan != ',') continue;
        if (++seen == commas / 2) middle = scan;
        last = scan;
    }
    if (!middle || last == middle + 1) return false;
    *frame = (fxp_module_frame){fxp_intern(ctx, at, (size_t)(middle - at)),
                                fxp_intern(ctx, middle + 1, (size_t)(last - middle - 1)),
                                fxp_intern(ctx, last + 1, (size_t)(end - last - 1))};
    return true;
}

const fxp_module_stack *fxp_module_stack_of(fxp_context *ctx, fxp_map *known, const fxp_node *node) {
    const char *text = fxp_find_note(&node->notes, FXP_NOTE_MODULE_STACK);
    /* The second is PyTorch's stand-in on the nodes that its own passes add. */
    if (!text || !*text || fxp_starts_with(text, "_empty_nn_module_stack")) return NULL;
    fxp_module_stack *stack = fxp_map_get(known, text);
    if (stack) return stack;
    stack = FXP_NEW(ctx, fxp_module_stack);
    for (const char *at = text; *at; at += *at == ';') {
        const char *end = at + strcspn(at, ";");
        fxp_module_frame frame;
        if (read_frame(ctx, at, end, &frame)) FXP_PUSH(ctx, *stack, frame);
        at = end;
    }
    fxp_map_set(ctx, known, text, stack);
    return stack;
}

bool fxp_is_within_module(const char *path, const char *module) {
    const size_t length = strlen(module);
    return strncmp(path, module, length) == 0 && (!path[length] || path[length] == '.');
}
