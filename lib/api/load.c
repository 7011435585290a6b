/* Loading a program, and the checks beyond the verifier's. */
#include "api/entry.h"
#include "archive/archive.h"
#include "graph/note_keys.h"
#include "text/spec/ops_file.h"
#include "text/text_forms.h"
#include "torch/loads/loadable.h"
#include "torch/read/torch_read.h"
#include "torch/write/torch_write.h"
#include "verify/verify.h"

typedef struct load_request {
    const fxp_file *input, *spec;
} load_request;

static fxp_source *read_text_file(fxp_context *ctx, const fxp_file *file) {
    return fxp_read_source(ctx, fxp_open_public_file(ctx, file));
}

static void require_unloaded(fxp_program *program) {
    if (fxp_stage_of(program) != FXP_STAGE_NEW)
        fxp_give_up(program->ctx, FXP_MISUSE, "the program is already loaded");
}

static void add_ops(fxp_program *program, void *request) {
    require_unloaded(program);
    fxp_read_ops(program, read_text_file(program->ctx, ((const load_request *)request)->input));
}

fxp_status fxp_program_add_ops(fxp_program *program, const fxp_file *ops) {
    return fxp_enter(program, FXP_STAGE_NEW, add_ops, &(load_request){.input = ops});
}

static void load(fxp_program *program, void *request) {
    const load_request *files = request;
    fxp_context *ctx = program->ctx;
    require_unloaded(program);
    fxp_handle_of(program)->stage = FXP_STAGE_UNREADABLE;
    if (ctx->error_count) fxp_unwind(ctx, FXP_INVALID); /* faulty custom operators */

    const fxp_input *input = fxp_open_public_file(ctx, files->input);
    program->path = input->name;
    fxp_source *spec = files->spec ? read_text_file(ctx, files->spec) : NULL;
    if (fxp_is_binary_input(ctx, input)) {
        fxp_read_archive(program, input);
        if (spec) fxp_apply_spec(program, spec);
    } else {
        fxp_read_text(program, fxp_read_source(ctx, input), spec);
        if (!ctx->error_count) fxp_read_stated_guard_code(program);
    }
    fxp_verify_program(program);
    if (!ctx->error_count) fxp_tie_weights(program);
    fxp_handle_of(program)->stage = ctx->error_count ? FXP_STAGE_FAULTY : FXP_STAGE_SOUND;
}

fxp_status fxp_program_load(fxp_program *program, const fxp_file *input, const fxp_file *spec) {
    return fxp_enter(program, FXP_STAGE_NEW, load, &(load_request){input, spec});
}

static void assume_complete(fxp_program *program, void *request) {
    (void)request;
    program->guards_left_out_by = FXP_LEFT_OUT_BY_NOTHING;
    program->constants_unknown = false;
}

fxp_status fxp_program_assume_complete(fxp_program *program) {
    return fxp_enter(program, FXP_STAGE_FAULTY, assume_complete, NULL);
}

bool fxp_program_lacks_guards(const fxp_program *program) {
    return program->guards_left_out_by != FXP_LEFT_OUT_BY_NOTHING;
}

const char *fxp_program_torch_version(const fxp_program *program) {
    return fxp_find_note(&program->notes, FXP_NOTE_TORCH_VERSION);
}

typedef struct completeness_request {
    const char *target;
    bool *incomplete;
} completeness_request;

static void is_incomplete_for(fxp_program *program, void *request) {
    const completeness_request *wanted = request;
    *wanted->incomplete =
        fxp_parse_target(program->ctx, wanted->target).releases && fxp_needs_statement(program);
}

fxp_status fxp_program_is_incomplete_for(fxp_program *program, const char *target, bool *incomplete) {
    *incomplete = false;
    return fxp_enter(program, FXP_STAGE_FAULTY, is_incomplete_for,
                     &(completeness_request){target, incomplete});
}

static void audit(fxp_program *program, void *request) {
    (void)request;
    if (program->archive)
        fxp_audit_archive(program);
    else
        fxp_audit_text(program, FXP_ERROR);
}

fxp_status fxp_program_audit(fxp_program *program) {
    return fxp_enter(program, FXP_STAGE_FAULTY, audit, NULL);
}

static void check_target(fxp_program *program, void *request) {
    const char *name = *(const char **)request;
    fxp_target target = fxp_parse_target(program->ctx, name ? name : "torch");
    const fxp_lowered *lowered =
        fxp_stage_of(program) >= FXP_STAGE_FAULTY ? fxp_lower(program, &target) : NULL;
    if (fxp_stage_of(program) == FXP_STAGE_SOUND) fxp_check_torch_entries(program, &target, lowered);
    if (fxp_stage_of(program) == FXP_STAGE_SOUND)
        fxp_check_payload(program, &target, name ? FXP_TO_CHECK_TARGET : FXP_TO_CHECK);
    if (fxp_stage_of(program) != FXP_STAGE_SOUND && fxp_stage_of(program) != FXP_STAGE_NEW)
        fxp_unwind(program->ctx, FXP_INVALID);
}

fxp_status fxp_program_check_target(fxp_program *program, const char *target) {
    return fxp_enter(program, FXP_STAGE_NEW, check_target, (void *)&target);
}

typedef struct loads_request {
    const char *target, **obstacle;
} loads_request;

static void loads_in(fxp_program *program, void *request) {
    const loads_request *wanted = request;
    fxp_target target = fxp_parse_target(program->ctx, wanted->target);
    if (!target.releases)
        *wanted->obstacle = NULL;
    else
        *wanted->obstacle =
            fxp_is_from_archive(program) ? fxp_why_not_loadable(program, &target) : "it is text";
}

fxp_status fxp_program_loads_in(fxp_program *program, const char *target, const char **obstacle) {
    *obstacle = "it could not be checked";
    return fxp_enter(program, FXP_STAGE_SOUND, loads_in, &(loads_request){target, obstacle});
}

typedef struct axis_request {
    const char *value;
    int64_t axis;
} axis_request;

static void check_dynamic(fxp_program *program, void *request) {
    const axis_request *wanted = request;
    fxp_verify_dynamic(program, fxp_name(program->ctx, wanted->value), wanted->axis);
}

fxp_status fxp_program_check_dynamic(fxp_program *program, const char *value, int64_t axis) {
    return fxp_enter(program, FXP_STAGE_SOUND, check_dynamic, &(axis_request){value, axis});
}
