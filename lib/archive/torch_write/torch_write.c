/* Which entries each layout has. */
#include "archive/torch_write/torch_write.h"

#include <string.h>

#include "archive/torch_write/payloads.h"

typedef struct entry_names {
    const char *record, *weights, *constants, *example_inputs;
} entry_names;

static bool write_piece(void *writer, const void *bytes, size_t size) {
    fxp_write_entry(writer, bytes, size);
    return true;
}

static void add_text(fxp_zip_writer *writer, const char *name, const char *text) {
    fxp_add_entry(writer, name, text, strlen(text));
}

static void add_version_marks(const fxp_record_writer *w, fxp_archive_layout layout, fxp_zip_writer *writer) {
    if (layout == FXP_LAYOUT_FLAT) {
        fxp_schema_version version = fxp_schema_of(w->release);
        add_text(writer, "version", fxp_format(w->ctx, "%d.%d", version.major, version.minor));
        return;
    }
    add_text(writer, "archive_format", "pt2");
    add_text(writer, "archive_version", "0");
    add_text(writer, "byteorder", "little");
    add_text(writer, ".data/version", "6\n");
}

/* Weights are no part of the graph, so the lowering has not seen what they are. */
static void refuse_unfit_weights(fxp_context *ctx, const fxp_weight_plan *plan, const fxp_target *target) {
    fxp_release release = fxp_oldest_release(target);
    for (size_t i = 0; i < plan->weights.count; i++) {
        const fxp_weight *weight = plan->weights.items[i];
        if (weight->pickled && release < FXP_TORCH_2_10)
            fxp_fatal(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                      "PyTorch %s cannot load '%s', which is a pickle of its own; pass --target torch",
                      fxp_release_name(release), weight->name);
        if (!weight->pickled && target->releases & ~fxp_dtype_releases(weight->dtype))
            fxp_fatal(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE, "PyTorch %s cannot load '%s', of dtype %s",
                      fxp_release_name(release), weight->name, fxp_dtype_info_of(weight->dtype)->name);
    }
}

static void warn_of_idle_guards(const fxp_program *program) {
    for (size_t i = 0; i < program->guards.count; i++) {
        const fxp_guard *guard = &program->guards.items[i];
        if (!guard->condition)
            fxp_warning(program->ctx, FXP_UNSERIALIZABLE, guard->place,
                        "without example inputs, PyTorch does not check the guard %s", guard->code)
                ->help = "leave out --strip to keep it in force";
    }
}

static void add_example_inputs(const fxp_record_writer *w, const fxp_write_options *options,
                               fxp_zip_writer *writer, const char *name) {
    const fxp_archive *archive = w->program->archive;
    if (options->strip) warn_of_idle_guards(w->program);
    if (options->strip)
        add_text(writer, name, "");
    else if (archive && archive->example_inputs)
        fxp_copy_entry(writer, name, archive->example_inputs);
    else
        fxp_write_made_up_inputs(w, writer, name);
}

void fxp_write_torch_entries(fxp_program *program, const fxp_write_options *options,
                             const fxp_weight_plan *plan, fxp_zip_writer *writer) {
    static const entry_names flat = {"serialized_exported_program.json", "serialized_state_dict.pt",
                                     "serialized_constants.pt", "serialized_example_inputs.pt"};
    static const entry_names nested = {"models/model.json", "data/weights/model.pt",
                                       "data/constants/model.pt", "data/sample_inputs/model.pt"};
    fxp_archive_layout layout = fxp_target_layout(&options->target);
    const entry_names *names = layout == FXP_LAYOUT_FLAT ? &flat : &nested;
    fxp_record_writer *w = fxp_new_record_writer(program, &options->target, options->lowered);
    refuse_unfit_weights(w->ctx, plan, &options->target);

    add_version_marks(w, layout, writer);
    fxp_begin_entry(writer, names->record);
    fxp_write_torch_record(w, &(fxp_sink){write_piece, writer});
    fxp_end_entry(writer);
    if (layout == FXP_LAYOUT_RAW) {
        fxp_write_raw_weights(w->ctx, plan, false, writer);
        fxp_write_raw_weights(w->ctx, plan, true, writer);
    } else {
        fxp_write_pickled_weights(w->ctx, plan, false, writer, names->weights);
        fxp_write_pickled_weights(w->ctx, plan, true, writer, names->constants);
    }
    add_example_inputs(w, options, writer, names->example_inputs);
}
