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

static fxp_source *read_text_file(fxp_context *ctx, const fxp_file *file) {
    return fxp_read_source(ctx, fxp_open_public_file(ctx, file));
}

static void require_unloaded(fxp_program *program) {
    if (fxp_stage_of(program) != FXP_STAGE_NEW)
        fxp_give_up(program->ctx, FXP_MISUSE, "the program is already loaded");
}

fxp_status fxp_program_add_ops(fxp_program *program, const fxp_file *ops) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, require_unloaded(program);
                         fxp_read_ops(program, read_text_file(program->ctx, ops)));
}

fxp_status fxp_program_advise_in_python(fxp_program *program) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, require_unloaded(program); program->from_python = true);
}

static void choose_graph(fxp_program *program, const char *graph) {
    require_unloaded(program);
    fxp_handle_of(program)->choice =
        (fxp_graph_choice){graph ? fxp_name(program->ctx, graph) : NULL, .whole_package = !graph};
}

fxp_status fxp_program_choose_graph(fxp_program *program, const char *graph) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, choose_graph(program, graph));
}

const char *fxp_program_graph_name(const fxp_program *program, size_t index) {
    const fxp_graph_list *list = ((const fxp_handle *)program)->choice.list;
    if (!list || index >= list->count) return NULL;
    const char *name = fxp_graph_name(list, index);
    return name ? name : "";
}

static void verify(fxp_program *program) {
    fxp_verify_program(program);
    if (!program->ctx->error_count) fxp_tie_weights(program);
}

static void verify_other(fxp_context *ctx, const fxp_other_program *other, fxp_aside *found) {
    FXP_ASIDE(ctx, found, fxp_adopt(ctx, &other->found, FXP_NOTE); verify(other->program));
}

static void load_rest_of_package(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const fxp_other_programs *others = fxp_read_other_programs(program);
    for (size_t i = 0; i < others->count; i++) {
        fxp_aside found;
        verify_other(ctx, others->items[i], &found);
        for (size_t k = 0; k < found.diagnostics.count; k++)
            found.diagnostics.items[k]->message = fxp_format(
                ctx, "in the program '%s': %s", others->items[i]->name, found.diagnostics.items[k]->message);
        fxp_adopt(ctx, &found, FXP_NOTE);
        FXP_PUSH(ctx, fxp_handle_of(program)->package, others->items[i]->program);
    }
}

static void read_archive(fxp_program *program, const fxp_graph_choice *choice, fxp_source *spec) {
    fxp_context *ctx = program->ctx;
    const fxp_graph_list *list = choice->list;
    if (spec && choice->whole_package && list->count > 1)
        fxp_give_up(ctx, FXP_MISUSE, "a spec is for one program of a package; choose it with --graph");
    fxp_read_archive(program, list->zip->ctx == ctx ? list->zip : fxp_open_zip(ctx, list->input),
                     fxp_graph_name(list, choice->index));
    program->archive->judged_apart = choice->in_turn && !choice->wanted;
    /* Taken out of its package, it is the one program that torch.export.load looks for. */
    if (choice->wanted && list->count > 1)
        fxp_set_note(ctx, &program->notes, FXP_NOTE_PROGRAM_NAME, FXP_USUAL_PROGRAM_NAME);
    if (spec) fxp_apply_spec(program, spec);
}

static void list_graphs(fxp_program *program, const fxp_file *file) {
    fxp_context *ctx = program->ctx;
    fxp_handle *handle = fxp_handle_of(program);
    fxp_graph_choice *choice = &handle->choice;
    require_unloaded(program);
    handle->stage = FXP_STAGE_UNREADABLE;
    FXP_PUSH(ctx, handle->package, program);
    if (ctx->error_count) fxp_unwind(ctx, FXP_INVALID); /* faulty custom operators */

    const fxp_input *input = choice->list ? choice->list->input : fxp_open_public_file(ctx, file);
    program->path = input->name;
    if (!choice->list) choice->list = fxp_list_graphs(ctx, input);
}

/* A call of its own, because unwinding closes what a call has opened, and the file outlives a graph that is
 * given up: it may be lent to the next. */
static fxp_status open_input(fxp_program *program, const fxp_file *file) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, list_graphs(program, file));
}

static void load(fxp_program *program, const fxp_file *spec_file) {
    fxp_context *ctx = program->ctx;
    fxp_handle *handle = fxp_handle_of(program);
    fxp_graph_choice *choice = &handle->choice;
    fxp_source *spec = spec_file ? read_text_file(ctx, spec_file) : NULL;
    fxp_settle_choice(ctx, choice);
    if (choice->list->zip) {
        read_archive(program, choice, spec);
    } else {
        fxp_read_text(program, choice->list->dumps, choice->index, spec);
        /* The list of a lone graph is lent to no other program. */
        if (choice->list->count == 1) FXP_DISCARD_VEC(ctx, choice->list->dumps->lines);
        if (!ctx->error_count) fxp_read_stated_guard_code(program);
    }
    verify(program);
    if (choice->whole_package && program->archive) load_rest_of_package(program);
    handle->stage = ctx->error_count ? FXP_STAGE_FAULTY : FXP_STAGE_SOUND;
}

fxp_status fxp_program_load(fxp_program *program, const fxp_file *input, const fxp_file *spec) {
    const fxp_status opened = open_input(program, input);
    if (opened != FXP_OK) return opened;
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, load(program, spec));
}

static void assume_complete(fxp_program *program) {
    const fxp_handle *handle = fxp_handle_of(program);
    for (size_t i = 0; i < handle->package.count; i++) {
        handle->package.items[i]->guards_left_out_by = FXP_LEFT_OUT_BY_NOTHING;
        handle->package.items[i]->constants_unknown = false;
    }
}

fxp_status fxp_program_assume_complete(fxp_program *program) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, assume_complete(program));
}

bool fxp_program_lacks_guards(const fxp_program *program) {
    return program->guards_left_out_by != FXP_LEFT_OUT_BY_NOTHING;
}

const char *fxp_program_torch_version(const fxp_program *program) {
    return fxp_find_note(&program->notes, FXP_NOTE_TORCH_VERSION);
}

fxp_status fxp_program_is_incomplete_for(fxp_program *program, const char *target, bool *incomplete) {
    *incomplete = false;
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY,
                         *incomplete =
                             fxp_parse_target(program->ctx, target).releases && fxp_needs_statement(program));
}

static void audit(fxp_program *program) {
    if (program->archive)
        fxp_audit_archive(program);
    else
        fxp_audit_text(program, FXP_ERROR);
}

fxp_status fxp_program_audit(fxp_program *program) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, audit(program));
}

static void check_target(fxp_program *program, const char *name) {
    fxp_target target = fxp_parse_target(program->ctx, name ? name : "torch");
    target.only_judged = true;
    const fxp_lowered *lowered =
        fxp_stage_of(program) >= FXP_STAGE_FAULTY ? fxp_lower(program, &target) : NULL;
    if (fxp_stage_of(program) == FXP_STAGE_SOUND) fxp_check_torch_entries(program, &target, lowered);
    if (fxp_stage_of(program) == FXP_STAGE_SOUND)
        fxp_check_payload(program, &target, name ? FXP_TO_CHECK_TARGET : FXP_TO_CHECK);
    if (fxp_stage_of(program) != FXP_STAGE_SOUND && fxp_stage_of(program) != FXP_STAGE_NEW)
        fxp_unwind(program->ctx, FXP_INVALID);
}

fxp_status fxp_program_check_target(fxp_program *program, const char *target) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_NEW, check_target(program, target));
}

static const char *obstacle_for(fxp_program *program, fxp_target target) {
    if (!target.releases) return NULL;
    return program->archive ? fxp_why_not_loadable(program, &target) : "it is text";
}

fxp_status fxp_program_loads_in(fxp_program *program, const char *target, const char **obstacle) {
    *obstacle = "it could not be checked";
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND,
                         *obstacle = obstacle_for(program, fxp_parse_target(program->ctx, target)));
}

fxp_status fxp_program_check_dynamic(fxp_program *program, const char *value, int64_t axis) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_SOUND, fxp_verify_dynamic(program, value, axis, NULL));
}
