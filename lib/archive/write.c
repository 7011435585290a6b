/* Writes an archive: PyTorch's entries or the bare weights, what is carried through, and the record. */
#include "archive/parts.h"
#include "base/output.h"
#include "proto/record.h"
#include "torch/write/torch_write.h"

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
static fxp_weight_plan judge(fxp_program *program, const fxp_write_options *options) {
    fxp_archive *archive = program->archive;
    fxp_severity severity = options->keep_unsafe ? FXP_WARNING : FXP_ERROR;
    if (archive) fxp_look_for_unsafe(program);
    size_t unsafe =
        archive ? fxp_report_unsafe(archive, severity, options->strip ? archive->example_inputs : NULL)
                : fxp_audit_text(program, severity);
    if (unsafe && !options->keep_unsafe) fxp_unwind(program->ctx, FXP_INVALID);
    fxp_weight_plan plan;
    FXP_JUDGE(program->ctx, fxp_report_losses(program, &options->target, FXP_TO_EXPORT);
              plan = fxp_plan_weights(program, &options->target));
    fxp_warn_of_lost_attributes(program->ctx, &plan);
    fxp_warn_of_missing_weights(program, true);
    if (archive && archive->examples_left_behind && !options->strip)
        fxp_warning(program->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                    "the example inputs are on another device, and are left out%s",
                    options->target.releases ? "; zeros take their place where fxport can make them" : "");
    return plan;
}

void fxp_check_payload(fxp_program *program, const fxp_target *target, fxp_purpose purpose) {
    fxp_report_losses(program, target, purpose);
    (void)fxp_plan_weights(program, target);
}

static void write_entries(fxp_program *program, const fxp_write_options *options, const fxp_weight_plan *plan,
                          const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    const fxp_archive *archive = program->archive;
    fxp_archive_layout layout = fxp_target_layout(&options->target);
    fxp_zip_writer *writer = fxp_new_zip_writer(ctx, sink, layout == FXP_LAYOUT_FLAT ? "" : "model/");
    progress copied = {.options = options};
    for (size_t i = 0; i < plan->storages.count; i++) copied.total += plan->storages.items[i]->size;
    if (options->progress) fxp_observe_copies(writer, advance, &copied);

    if (layout == FXP_LAYOUT_FXPORT) {
        fxp_write_weight_list(ctx, plan, writer);
        if (archive && archive->example_inputs && !options->strip)
            fxp_copy_entry(writer, "data/sample_inputs/model.pt", archive->example_inputs);
    } else {
        fxp_write_torch_entries(program, &options->target, options->lowered, options->strip, plan, writer);
    }
    for (size_t i = 0; archive && i < archive->carried.count; i++) {
        const fxp_carried_entry *carried = &archive->carried.items[i];
        if (!fxp_leaves_out(program, carried))
            fxp_copy_entry(writer, fxp_carried_name(ctx, carried, layout), carried->entry);
    }
    /* Last, because PyTorch takes the folder of the first entry for the root, and the flat layout has none.
     */
    fxp_write_record(program, writer);
    fxp_finish_zip(writer);
    if (options->progress) advance(&copied, SIZE_MAX);
}

void fxp_write_archive(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink) {
    fxp_weight_plan plan = judge(program, options);
    write_entries(program, options, &plan, sink);
}

void fxp_write_archive_file(fxp_program *program, const fxp_write_options *options, const char *path) {
    fxp_weight_plan plan = judge(program, options);
    fxp_output *output = fxp_open_output(program->ctx, path);
    fxp_sink sink = fxp_output_sink(output);
    write_entries(program, options, &plan, &sink);
    fxp_commit_output(output);
}
