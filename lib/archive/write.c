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

/* One program of the archive that is written. */
typedef struct part {
    fxp_program *program;
    const fxp_lowered *lowered;
    fxp_weight_plan plan;
    const char *name; /* in a package; else NULL */
} part;

typedef FXP_VEC(part) parts;

static void judge_companions(parts *all, const fxp_write_options *options) {
    fxp_program *first = all->items[0].program;
    fxp_context *ctx = first->ctx;
    if (fxp_target_layout(&options->target) == FXP_LAYOUT_FLAT) {
        fxp_error(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "an archive for %s holds one program, and this package has %zu", options->target.name,
                  options->companions.count + 1)
            ->help = "choose one with --graph, or pass --target torch-2.8";
        fxp_unwind(ctx, FXP_INVALID);
    }
    all->items[0].name = first->archive->model;
    for (size_t i = 0; i < options->companions.count; i++) {
        const fxp_companion *next = &options->companions.items[i];
        const fxp_weight_plan *before = &all->items[i].plan;
        fxp_archive *archive = next->program->archive;
        archive->numbers_taken = before->first_number + before->weights.count;
        archive->carried.count = archive->unsafe.count = 0; /* the first program answers for these */
        FXP_JUDGE(ctx, fxp_check_torch_entries(next->program, &options->target, next->lowered));
        const part judged = {next->program, next->lowered, judge(next->program, options), archive->model};
        FXP_PUSH(ctx, *all, judged);
    }
}

static parts judge_all(fxp_program *program, const fxp_write_options *options) {
    parts all = {0};
    FXP_PUSH(program->ctx, all, (part){program, options->lowered, judge(program, options), NULL});
    if (options->companions.count) judge_companions(&all, options);
    return all;
}

static void write_part(const part *p, const fxp_write_options *options, fxp_zip_writer *writer, bool first) {
    fxp_context *ctx = p->program->ctx;
    const fxp_archive *archive = p->program->archive;
    if (options->target.releases) {
        fxp_write_torch_entries(p->program, &options->target, p->lowered, options->strip, &p->plan, writer,
                                first);
        return;
    }
    fxp_write_weight_list(ctx, &p->plan, writer, fxp_own_entry(ctx, FXP_WEIGHT_LIST_ENTRY, p->name));
    const fxp_entry_names names =
        fxp_name_entries(ctx, FXP_LAYOUT_FXPORT, p->name ? p->name : FXP_USUAL_PROGRAM_NAME);
    if (archive && archive->example_inputs && !options->strip)
        fxp_copy_entry(writer, names.example_inputs, archive->example_inputs);
}

static void write_entries(const parts *all, const fxp_write_options *options, const fxp_sink *sink) {
    const fxp_program *program = all->items[0].program;
    fxp_context *ctx = program->ctx;
    const fxp_archive *archive = program->archive;
    fxp_archive_layout layout = fxp_target_layout(&options->target);
    fxp_zip_writer *writer = fxp_new_zip_writer(ctx, sink, layout == FXP_LAYOUT_FLAT ? "" : "model/");
    progress copied = {.options = options};
    for (const part *p = all->items; p < all->items + all->count; p++)
        for (size_t i = 0; i < p->plan.storages.count; i++) copied.total += p->plan.storages.items[i]->size;
    if (options->progress) fxp_observe_copies(writer, advance, &copied);

    for (size_t i = 0; i < all->count; i++) write_part(&all->items[i], options, writer, !i);
    for (size_t i = 0; archive && i < archive->carried.count; i++) {
        const fxp_carried_entry *carried = &archive->carried.items[i];
        if (!fxp_leaves_out(program, carried))
            fxp_copy_entry(writer, fxp_carried_name(ctx, carried, layout), carried->entry);
    }
    /* Last, because PyTorch takes the folder of the first entry for the root, and the flat layout has none.
     */
    for (const part *p = all->items; p < all->items + all->count; p++)
        fxp_write_record(p->program, writer, fxp_own_entry(ctx, FXP_RECORD_ENTRY, p->name));
    fxp_finish_zip(writer);
    if (options->progress) advance(&copied, SIZE_MAX);
}

void fxp_write_archive(fxp_program *program, const fxp_write_options *options, const fxp_sink *sink) {
    const parts all = judge_all(program, options);
    write_entries(&all, options, sink);
}

void fxp_write_archive_file(fxp_program *program, const fxp_write_options *options, const char *path) {
    const parts all = judge_all(program, options);
    fxp_output *output = fxp_open_output(program->ctx, path);
    fxp_sink sink = fxp_output_sink(output);
    write_entries(&all, options, &sink);
    fxp_commit_output(output);
}
