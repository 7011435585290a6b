/* What only `check` and `export` look at: unsafe content, checksums, and weights without values. */
#include "archive/parts.h"
#include "torch/read/torch_read.h"
#include "torch/safety/unsafe.h"

typedef struct text_audit {
    fxp_context *ctx;
    fxp_severity severity;
    size_t count;
} text_audit;

static void report_in_text(void *state, const char *what) {
    text_audit *audit = state;
    audit->count++;
    fxp_report_unsafe_content(audit->ctx, audit->severity, "the program", what);
}

size_t fxp_audit_text(fxp_program *program, fxp_severity severity) {
    text_audit audit = {program->ctx, severity, 0};
    fxp_find_unsafe_text(program, false, report_in_text, &audit);
    return audit.count;
}

void fxp_look_for_unsafe(fxp_program *program) {
    if (program->archive->audited) return;
    FXP_READ_WARILY(program->archive, fxp_find_unsafe_content(program, program->archive));
    if (!program->archive->judged_apart) fxp_audit_other_programs(program);
    program->archive->audited = true;
}

static void compare_records(fxp_program *program) {
    FXP_READ_WARILY(program->archive, fxp_compare_records(program));
}

void fxp_audit_archive(fxp_program *program) {
    fxp_archive *archive = program->archive;
    fxp_look_for_unsafe(program);
    if (archive->proto_record && archive->torch_record && program->verified && !program->ctx->error_count)
        compare_records(program);
    fxp_report_unsafe(archive, FXP_ERROR, NULL);
    /* Where a package's programs are judged in turn, the first answers for all the checksums. */
    const bool checks_all =
        !archive->judged_apart || !archive->package.count || archive->model == archive->package.items[0];
    for (size_t i = 0; checks_all && i < archive->zip->count; i++) fxp_check_entry(&archive->zip->entries[i]);
    /* A weight in a nested ZIP has a checksum of its own, which is the one that export compares. */
    for (size_t i = 0; i < archive->weights.count; i++) {
        const fxp_storage *storage = archive->weights.items[i]->storage;
        if (storage && storage->entry) fxp_check_entry(storage->entry);
    }
    fxp_warn_of_missing_weights(program, false);
}
