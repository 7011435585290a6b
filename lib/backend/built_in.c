/* The backends that are compiled in, and how their names are told from paths. */
#include "backend/parts.h"
#include "backend_files.h"
#include "base/input.h"

fxp_source *fxp_built_in_file(fxp_context *ctx, const char *name) {
    for (size_t i = 0; i < FXP_COUNT(backend_files); i++) {
        if (strcmp(backend_files[i].name, name) != 0) continue;
        return fxp_read_source(ctx,
                               fxp_memory_input(ctx, name, backend_files[i].text, backend_files[i].length));
    }
    return NULL;
}

bool fxp_is_backend_file(const char *name) {
    return strchr(name, '/') || fxp_ends_with(name, ".yaml") || fxp_ends_with(name, ".yml");
}

void fxp_require_backend_name(fxp_context *ctx, const char *name) {
    if (fxp_is_backend_file(name)) return;
    fxp_suggestion nearest = {.wanted = name};
    fxp_buffer all = {.ctx = ctx};
    for (size_t i = 0; i < FXP_COUNT(backend_files); i++) {
        const char *known = backend_files[i].name;
        if (strcmp(known, "replacements") == 0) continue;
        if (strcmp(known, name) == 0) return;
        fxp_consider(&nearest, known);
        fxp_putf(&all, "%s, ", known);
    }
    if (nearest.best)
        fxp_give_up(ctx, FXP_MISUSE, "there is no backend '%s'; did you mean '%s'?", name, nearest.best);
    fxp_give_up(ctx, FXP_MISUSE, "there is no backend '%s'; choose %sor a FILE.yaml", name,
                fxp_buffer_text(&all));
}
