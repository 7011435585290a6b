#include "api/entry.h"

#include "graph/dim_names.h"
#include "verify/verify.h"

fxp_status fxp_begin_call(fxp_program *program, fxp_stage needed) {
    fxp_handle *handle = fxp_handle_of(program);
    fxp_context *ctx = program->ctx;
    if (handle->out_of_memory) return FXP_NO_MEMORY;
    handle->earlier_errors = ctx->error_count;
    handle->sorted = ctx->diagnostics.count;
    if (handle->stage >= needed) return FXP_OK;
    if (handle->stage != FXP_STAGE_NEW && ctx->error_count) return FXP_INVALID;
    ctx->failure = "no graph is loaded";
    return FXP_MISUSE;
}

/* The others quote the input, or speak of what it says. */
static bool speaks_of_sizes(fxp_code code) {
    return code == FXP_SHAPE_MISMATCH || code == FXP_MODEL_LIMIT ||
           (code >= FXP_CONSTRAINT_VIOLATION && code <= FXP_EDGE_SIZE);
}

static void reword_since(fxp_program *program, size_t first) {
    const fxp_diagnostics *all = &program->ctx->diagnostics;
    for (size_t i = first; program->verified && i < all->count; i++) {
        fxp_diagnostic *found = all->items[i];
        if (!speaks_of_sizes(found->code)) continue;
        found->message = fxp_reword(program, found->message, fxp_is_from_pytorch(program));
        if (found->gist) found->gist = fxp_reword(program, found->gist, fxp_is_from_pytorch(program));
    }
}

static fxp_status try_rewording(fxp_program *program) {
    fxp_status status;
    FXP_TRY(program->ctx, status, reword_since(program, fxp_handle_of(program)->sorted));
    return status;
}

fxp_status fxp_end_call(fxp_program *program, fxp_status status) {
    fxp_handle *handle = fxp_handle_of(program);
    fxp_context *ctx = program->ctx;
    if (status != FXP_NO_MEMORY && try_rewording(program) == FXP_NO_MEMORY) status = FXP_NO_MEMORY;
    handle->out_of_memory = status == FXP_NO_MEMORY;
    if (ctx->diagnostics.count != handle->sorted) fxp_sort_diagnostics(ctx);
    return status == FXP_OK && ctx->error_count > handle->earlier_errors ? FXP_INVALID : status;
}

const fxp_input *fxp_open_public_file(fxp_context *ctx, const fxp_file *file) {
    if (!file->path) fxp_give_up(ctx, FXP_MISUSE, "a file needs a path, even one in memory");
    const char *path = fxp_name(ctx, file->path);
    return file->bytes ? fxp_memory_input(ctx, path, file->bytes, file->size) : fxp_open_input(ctx, path);
}

const char *fxp_version(void) { return FXP_VERSION; }

static fxp_status create(fxp_context *ctx, fxp_handle **made) {
    fxp_status status;
    FXP_TRY(ctx, status,
            *made = fxp_copy(ctx, &(fxp_handle){.program = *fxp_new_program(ctx)}, 1, sizeof **made));
    return status;
}

fxp_program *fxp_program_new(const fxp_allocator *allocator) {
    fxp_context *ctx = fxp_context_new(allocator);
    fxp_handle *handle = NULL;
    if (ctx && create(ctx, &handle) == FXP_OK) return &handle->program;
    fxp_context_free(ctx);
    return NULL;
}

void fxp_program_free(fxp_program *program) {
    if (program) fxp_context_free(program->ctx);
}

const char *fxp_program_failure(const fxp_program *program) {
    if (((const fxp_handle *)program)->out_of_memory) return "out of memory";
    return program->ctx->failure ? program->ctx->failure : "";
}
