#include "api/entry.h"

typedef struct guarded_call {
    fxp_program *program;
    void (*body)(fxp_program *program, void *request);
    void *request;
} guarded_call;

static void run_call(void *state) {
    const guarded_call *call = state;
    call->body(call->program, call->request);
}

fxp_status fxp_enter(fxp_program *program, fxp_stage needed,
                     void (*body)(fxp_program *program, void *request), void *request) {
    fxp_handle *handle = fxp_handle_of(program);
    fxp_context *ctx = program->ctx;
    if (handle->out_of_memory) return FXP_NO_MEMORY;
    if (handle->stage < needed) {
        if (handle->stage != FXP_STAGE_NEW && ctx->error_count) return FXP_INVALID;
        ctx->failure = "no graph is loaded";
        return FXP_MISUSE;
    }
    size_t errors = ctx->error_count, diagnostics = ctx->diagnostics.count;
    fxp_status status = fxp_protect(ctx, run_call, &(guarded_call){program, body, request});
    handle->out_of_memory = status == FXP_NO_MEMORY;
    if (ctx->diagnostics.count != diagnostics) fxp_sort_diagnostics(ctx);
    return status == FXP_OK && ctx->error_count > errors ? FXP_INVALID : status;
}

const fxp_input *fxp_open_public_file(fxp_context *ctx, const fxp_file *file) {
    if (!file->path) fxp_give_up(ctx, FXP_MISUSE, "a file needs a path, even one in memory");
    const char *path = fxp_name(ctx, file->path);
    return file->bytes ? fxp_memory_input(ctx, path, file->bytes, file->size) : fxp_open_input(ctx, path);
}

const char *fxp_version(void) { return FXP_VERSION; }

typedef struct creation {
    fxp_context *ctx;
    fxp_handle *handle;
} creation;

static void create_handle(void *state) {
    creation *made = state;
    made->handle = FXP_NEW(made->ctx, fxp_handle);
    made->handle->program = *fxp_new_program(made->ctx);
}

fxp_program *fxp_program_new(const fxp_allocator *allocator) {
    creation made = {.ctx = fxp_context_new(allocator)};
    if (made.ctx && fxp_protect(made.ctx, create_handle, &made) == FXP_OK) return &made.handle->program;
    fxp_context_free(made.ctx);
    return NULL;
}

void fxp_program_free(fxp_program *program) {
    if (program) fxp_context_free(program->ctx);
}

const char *fxp_program_failure(const fxp_program *program) {
    if (((const fxp_handle *)program)->out_of_memory) return "out of memory";
    return program->ctx->failure ? program->ctx->failure : "";
}
