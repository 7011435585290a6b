/* Reads an archive, from the protobuf record where there is one. */
#include "archive/parts.h"
#include "graph/note_keys.h"
#include "proto/record.h"
#include "torch/read/torch_read.h"
#include "torch/write/torch_write.h"

void fxp_list_weights(fxp_context *ctx, fxp_archive *archive) {
    if (archive->layout == FXP_LAYOUT_FXPORT)
        fxp_read_weight_list(ctx, archive);
    else
        fxp_list_torch_weights(ctx, archive);
    fxp_settle_carried(archive);
    for (size_t i = 0; i < archive->weights.count; i++) {
        const fxp_weight *weight = archive->weights.items[i];
        const char *fault = fxp_weight_fault(ctx, weight);
        if (fault)
            fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "the weight '%s' of %s %s", weight->name,
                      archive->zip->input->name, fault);
    }
}

static void read_program(fxp_program *program) {
    fxp_archive *archive = program->archive;
    if (archive->proto_record)
        fxp_read_record(program, archive);
    else
        fxp_read_torch_record(program, archive);
    /* In a package the entries decide, since two records could claim one name. */
    if (archive->package.count
            ? strcmp(archive->model, fxp_program_name(program)) != 0
            : strcmp(archive->model, FXP_USUAL_PROGRAM_NAME) != 0 && !archive->proto_record)
        fxp_set_note(program->ctx, &program->notes, FXP_NOTE_PROGRAM_NAME, archive->model);
    fxp_list_weights(program->ctx, archive);
    fxp_bind_archive_weights(program);
    if (archive->proto_record)
        fxp_migrate_record(program);
    else
        fxp_note_ties(program);
}

void fxp_read_archive(fxp_program *program, fxp_zip *zip, const char *name) {
    program->archive = fxp_open_archive(zip, name, FXP_BAD_ARCHIVE);
    program->form = program->archive->proto_record ? FXP_FORM_FXPORT_ARCHIVE : FXP_FORM_TORCH_ARCHIVE;
    FXP_READ_WARILY(program->archive, read_program(program));
}
