/* Writing a program as an archive. */
#include "api/entry.h"
#include "archive/archive.h"
#include "base/output.h"
#include "report/report.h"
#include "transform/transform.h"
#include "verify/verify.h"
#include "weights/weights.h"

static void attach_weights(fxp_program *program, void *request) {
    fxp_attach_weights(program, fxp_open_public_file(program->ctx, *(const fxp_file **)request));
}

/* Some weights may be attached and others not, which must never reach an archive. */
static fxp_status after_attaching(fxp_program *program, fxp_status status) {
    if (status == FXP_INVALID && fxp_stage_of(program) == FXP_STAGE_SOUND)
        fxp_handle_of(program)->stage = FXP_STAGE_FAULTY;
    return status;
}

fxp_status fxp_program_attach_weights(fxp_program *program, const fxp_file *weights) {
    return after_attaching(program, fxp_enter(program, FXP_STAGE_SOUND, attach_weights, (void *)&weights));
}

static void attach_contents(fxp_program *program, void *request) {
    fxp_attach_contents(program, *(const fxp_contents **)request);
}

fxp_status fxp_program_attach_contents(fxp_program *program, const fxp_contents *contents) {
    return after_attaching(program, fxp_enter(program, FXP_STAGE_SOUND, attach_contents, (void *)&contents));
}

static void move(fxp_program *program, void *request) {
    fxp_archive *archive = program->archive;
    if (!fxp_move_to_device(program, *(const char **)request) || !archive || !archive->example_inputs) return;
    archive->example_inputs = NULL;
    archive->examples_left_behind = true;
}

fxp_status fxp_program_move_to(fxp_program *program, const char *device) {
    return fxp_enter(program, FXP_STAGE_SOUND, move, (void *)&device);
}

static void strip(fxp_program *program, void *request) {
    (void)request;
    fxp_strip_program(program);
    fxp_handle_of(program)->stripped = true;
}

fxp_status fxp_program_strip(fxp_program *program) {
    return fxp_enter(program, FXP_STAGE_SOUND, strip, NULL);
}

void fxp_program_on_progress(fxp_program *program,
                             void (*progress)(void *user, uint64_t done, uint64_t total), void *user) {
    fxp_handle_of(program)->progress = progress;
    fxp_handle_of(program)->progress_user = user;
}

typedef struct export_request {
    const char *target;
    unsigned flags;
    const fxp_sink *sink;
    const char *path;
} export_request;

static void export_archive(fxp_program *program, void *request) {
    const export_request *wanted = request;
    const fxp_handle *handle = fxp_handle_of(program);
    fxp_context *ctx = program->ctx;
    if (wanted->flags & ~(unsigned)FXP_EXPORT_KEEP_UNSAFE)
        fxp_give_up(ctx, FXP_MISUSE, "unknown export flags %#x", wanted->flags);
    fxp_write_options options = {.target = fxp_parse_target(ctx, wanted->target),
                                 .keep_unsafe = wanted->flags & FXP_EXPORT_KEEP_UNSAFE,
                                 .strip = handle->stripped,
                                 .progress = handle->progress,
                                 .user = handle->progress_user};
    if (wanted->path)
        fxp_spare_inputs(ctx, wanted->path, program->archive ? program->archive->zip->input : NULL);
    size_t errors = ctx->error_count;
    options.lowered = fxp_lower(program, &options.target);
    if (options.target.releases && handle->stage == FXP_STAGE_SOUND && fxp_has_all_values(program))
        fxp_require_complete(program);
    if (ctx->error_count > errors || handle->stage != FXP_STAGE_SOUND) fxp_unwind(ctx, FXP_INVALID);
    if (wanted->path)
        fxp_write_archive_file(program, &options, wanted->path);
    else
        fxp_write_archive(program, &options, wanted->sink);
}

fxp_status fxp_program_export(fxp_program *program, const char *target, unsigned flags,
                              const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_FAULTY, export_archive, &(export_request){target, flags, sink, NULL});
}

fxp_status fxp_program_export_file(fxp_program *program, const char *target, unsigned flags,
                                   const char *path) {
    return fxp_enter(program, FXP_STAGE_FAULTY, export_archive, &(export_request){target, flags, NULL, path});
}

static void write_steps(fxp_program *program, void *request) {
    const export_request *wanted = request;
    fxp_write_steps(program, wanted->target, wanted->sink);
}

fxp_status fxp_program_write_steps(fxp_program *program, const char *target, const fxp_sink *sink) {
    return fxp_enter(program, FXP_STAGE_SOUND, write_steps, &(export_request){target, 0, sink, NULL});
}
