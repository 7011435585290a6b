#include "api/entry.h"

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

fxp_status fxp_end_call(fxp_program *program, fxp_status status) {
    fxp_handle *handle = fxp_handle_of(program);
    fxp_context *ctx = program->ctx;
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
