#include "graph/source_line.h"

#include <stdlib.h>

static bool is_pytorchs(const char *path) {
    static const char marks[][24] = {"-packages/torch/", "-packages\\torch\\", "torch/nn/modules/",
                                     "torch/_",          "torch/fx/",          "<eval_with_key>"};
    for (size_t i = 0; i < FXP_COUNT(marks); i++)
        if (strstr(path, marks[i])) return true;
    return false;
}

/* frame = `File "m.py", line 3, in f`, then mostly the code on the next line */
static fxp_source_line read_frame(fxp_context *ctx, const char *path) {
    const char *end = strstr(path, "\", line ");
    if (!end) return (fxp_source_line){0};
    const char *code = end + strcspn(end, "\n");
    code += strspn(code, "\n ");
    return (fxp_source_line){
        fxp_intern(ctx, path, (size_t)(end - path)),
        fxp_intern(ctx, code, fxp_starts_with(code, "File \"") ? 0 : strcspn(code, "\n")),
        strtol(end + strlen("\", line "), NULL, 10)};
}

fxp_source_line fxp_source_line_of(fxp_context *ctx, const fxp_node *node) {
    fxp_source_line best = {0};
    for (const char *at = fxp_find_note(&node->notes, "stack_trace");
         at && (at = strstr(at, "File \"")) != NULL;) {
        at += strlen("File \"");
        const fxp_source_line frame = read_frame(ctx, at);
        if (!frame.path) break;
        if (!best.path || is_pytorchs(best.path) || !is_pytorchs(frame.path)) best = frame;
    }
    return best;
}

const char *fxp_source_line_text(fxp_context *ctx, fxp_source_line line) {
    return line.path
               ? fxp_format(ctx, "%s:%ld%s%s", line.path, line.number, *line.code ? ": " : "", line.code)
               : NULL;
}
