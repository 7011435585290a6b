/* Writes an archive: PyTorch's entries or the bare weights, what is carried through, and the record. */
#include "archive/parts.h"
#include "archive/record/record.h"
#include "archive/torch_write/torch_write.h"
#include "base/output.h"

typedef struct progress {
    const fxp_write_options *options;
    uint64_t done, total;
} progress;

static void advance(void *state, size_t size) {
    progress *p = state;
    if (p->done == p->total) return;
    p->done = size < p->total - p->done ? p->done + size : p->total;
    p->options->progress(p->options->user, p->done, p->total);
}

/* Everything that can be refused before the first byte is written. */
static void judge(fxp_program *program, const fxp_write_options *options) {
    fxp_archive *archive = program->archive;
    fxp_severity severity = options->keep_unsafe ? FXP_WARNING : FXP_ERROR;
    if (archive) fxp_look_for_unsafe(program);
    size_t unsafe =
        archive ? fxp_report_unsafe(archive, severity, options->strip ? archive->example_inputs : NULL)
                : fxp_audit_text(program, severity);
    if (unsafe && !options->keep_unsafe) fxp_unwind(program->ctx, FXP_INVALID);
    if (archive) {
        if (archive->format_minor > FXP_FORMAT_MINOR)
            fxp_warning(program->ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
                        "the input has format %u.%u; whatever that adds to format %d.%d is left out",
                        (unsigned)archive->format_major, (unsigned)archive->format_minor, FXP_FORMAT_MAJOR,
                        FXP_FORMAT_MINOR)
                ->help = "use a newer fxport to keep it";
    }
    fxp_warn_of_missing_weights(program, true);
}

static void write_entries(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    const fxp_archive *archive = program->archive;
    fxp_archive_layout layout = fxp_target_layout(&options->target);
    fxp_zip_writer *writer = fxp_new_zip_writer(ctx, sink, layout == FXP_LAYOUT_FLAT ? "" : "model/");
    fxp_weight_plan plan = fxp_plan_weights(program);
    progress copied = {.options = options};
    for (size_t i = 0; i < plan.storages.count; i++) copied.total += plan.storages.items[i]->size;
    if (options->progress) fxp_observe_copies(writer, advance, &copied);

    if (layout == FXP_LAYOUT_FXPORT) {
        fxp_write_weight_list(ctx, &plan, writer);
        if (archive && archive->example_inputs && !options->strip)
            fxp_copy_entry(writer, "data/sample_inputs/model.pt", archive->example_inputs);
    } else {
        fxp_write_torch_entries(program, options, &plan, writer);
    }
    for (size_t i = 0; archive && i < archive->carried.count; i++) {
        const fxp_carried_entry *carried = &archive->carried.items[i];
        fxp_copy_entry(writer, fxp_carried_name(ctx, carried, layout), carried->entry);
    }
    /* Last, because PyTorch takes the folder of the first entry for the root, and the flat layout has none.
     */
    fxp_write_record(program, writer);
    fxp_finish_zip(writer);
    if (options->progress) advance(&copied, SIZE_MAX);
}

void fxp_write_archive(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink) {
    judge(program, options);
    write_entries(program, options, sink);
}

void fxp_write_archive_file(fxp_program *program, const fxp_write_options *options, const char *path) {
    judge(program, options);
    fxp_output *output = fxp_open_output(program->ctx, path);
    fxp_sink sink = fxp_output_sink(output);
    write_entries(program, options, &sink);
    fxp_commit_output(output);
}
