/* Writing a program as an archive. */
#include "api/entry.h"
#include "archive/archive.h"
#include "base/output.h"
#include "report/report.h"
#include "transform/transform.h"
#include "verify/verify.h"
#include "weights/weights.h"

static void require_one_program(fxp_program *program) {
    if (fxp_handle_of(program)->package.count > 1)
        fxp_give_up(program->ctx, FXP_MISUSE,
                    "weights are for one program of a package; choose it with --graph");
}

static fxp_status attach_weights(fxp_program *program, const fxp_file *weights) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, require_one_program(program);
                         fxp_attach_weights(program, fxp_open_public_file(program->ctx, weights)));
}

/* Some weights may be attached and others not, which must never reach an archive. */
static fxp_status after_attaching(fxp_program *program, fxp_status status) {
    if (status == FXP_INVALID && fxp_stage_of(program) == FXP_STAGE_SOUND)
        fxp_handle_of(program)->stage = FXP_STAGE_FAULTY;
    return status;
}

fxp_status fxp_program_attach_weights(fxp_program *program, const fxp_file *weights) {
    return after_attaching(program, attach_weights(program, weights));
}

static fxp_status attach_contents(fxp_program *program, const fxp_contents *contents) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, fxp_attach_contents(program, contents));
}

fxp_status fxp_program_attach_contents(fxp_program *program, const fxp_contents *contents) {
    return after_attaching(program, attach_contents(program, contents));
}

static void move(fxp_program *program, const char *device) {
    fxp_archive *archive = program->archive;
    if (!fxp_move_to_device(program, device) || !archive || !archive->example_inputs) return;
    archive->example_inputs = NULL;
    archive->examples_left_behind = true;
}

static void move_all(const fxp_handle *handle, const char *device) {
    for (size_t i = 0; i < handle->package.count; i++) move(handle->package.items[i], device);
}

fxp_status fxp_program_move_to(fxp_program *program, const char *device) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, move_all(fxp_handle_of(program), device));
}

static void strip(fxp_program *program) {
    fxp_handle *handle = fxp_handle_of(program);
    for (size_t i = 0; i < handle->package.count; i++) fxp_strip_program(handle->package.items[i]);
    handle->stripped = true;
}

fxp_status fxp_program_strip(fxp_program *program) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, strip(program));
}

static void make_plain(const fxp_handle *handle) {
    for (size_t i = 0; i < handle->package.count; i++) fxp_make_outputs_plain(handle->package.items[i]);
}

fxp_status fxp_program_make_outputs_plain(fxp_program *program) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, make_plain(fxp_handle_of(program)));
}

void fxp_program_on_progress(fxp_program *program,
                             void (*progress)(void *user, uint64_t done, uint64_t total), void *user) {
    fxp_handle_of(program)->progress = progress;
    fxp_handle_of(program)->progress_user = user;
}

static const fxp_lowered *lower_or_refuse(fxp_program *program, const fxp_target *target, bool sound) {
    const fxp_lowered *lowered = fxp_lower(program, target);
    if (!sound) fxp_unwind(program->ctx, FXP_INVALID);
    if (!target->releases) return NULL;
    const bool complete = !fxp_has_all_values(program) || fxp_require_complete(program);
    if (!complete || !lowered) fxp_unwind(program->ctx, FXP_INVALID);
    return lowered;
}

static void export_archive(fxp_program *program, const char *target, unsigned flags, const fxp_sink *sink,
                           const char *path) {
    const fxp_handle *handle = fxp_handle_of(program);
    fxp_context *ctx = program->ctx;
    if (flags & ~(unsigned)FXP_EXPORT_KEEP_UNSAFE)
        fxp_give_up(ctx, FXP_MISUSE, "unknown export flags %#x", flags);
    fxp_write_options options = {.target = fxp_parse_target(ctx, target),
                                 .keep_unsafe = flags & FXP_EXPORT_KEEP_UNSAFE,
                                 .strip = handle->stripped,
                                 .progress = handle->progress,
                                 .user = handle->progress_user};
    /* An archive may be replaced by its own export, unless that leaves some of it out. */
    const bool is_whole =
        !handle->is_part && program->archive && program->archive->package.count <= handle->package.count;
    if (path) fxp_spare_inputs(ctx, path, is_whole ? program->archive->zip->input : NULL);
    options.lowered = lower_or_refuse(program, &options.target, handle->stage == FXP_STAGE_SOUND);
    for (size_t i = 1; i < handle->package.count; i++) {
        fxp_program *other = handle->package.items[i];
        FXP_PUSH(ctx, options.companions,
                 (fxp_companion){other, lower_or_refuse(other, &options.target, true)});
    }
    if (path)
        fxp_write_archive_file(program, &options, path);
    else
        fxp_write_archive(program, &options, sink);
}

fxp_status fxp_program_export(fxp_program *program, const char *target, unsigned flags,
                              const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, export_archive(program, target, flags, sink, NULL));
}

fxp_status fxp_program_export_file(fxp_program *program, const char *target, unsigned flags,
                                   const char *path) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, export_archive(program, target, flags, NULL, path));
}

fxp_status fxp_program_write_steps(fxp_program *program, const char *target, const fxp_sink *sink) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, fxp_write_steps(program, target, sink));
}
