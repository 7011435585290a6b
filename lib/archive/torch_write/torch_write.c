/* Which entries each layout has. */
#include "archive/torch_write/torch_write.h"

#include <string.h>

#include "archive/torch_write/payloads.h"
#include "graph/note_keys.h"

typedef struct entry_names {
    const char *record, *pickles[2], *example_inputs;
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

const char *fxp_program_name(const fxp_program *program) {
    const char *name = fxp_find_note(&program->notes, FXP_NOTE_PROGRAM_NAME);
    return name ? name : FXP_USUAL_PROGRAM_NAME;
}

static entry_names names_of(fxp_context *ctx, fxp_archive_layout layout, const char *model) {
    if (layout == FXP_LAYOUT_FLAT)
        return (entry_names){"serialized_exported_program.json",
                             {"serialized_state_dict.pt", "serialized_constants.pt"},
                             "serialized_example_inputs.pt"};
    return (entry_names){
        fxp_format(ctx, "models/%s.json", model),
        {fxp_format(ctx, "data/weights/%s.pt", model), fxp_format(ctx, "data/constants/%s.pt", model)},
        fxp_format(ctx, "data/sample_inputs/%s.pt", model)};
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
    fxp_archive_layout layout = fxp_target_layout(&options->target);
    const char *model = fxp_program_name(program);
    const entry_names names = names_of(program->ctx, layout, model);
    fxp_record_writer *w = fxp_new_record_writer(program, &options->target, options->lowered);

    add_version_marks(w, layout, writer);
    fxp_begin_entry(writer, names.record);
    fxp_write_torch_record(w, &(fxp_sink){write_piece, writer});
    fxp_end_entry(writer);
    for (int constants = 0; constants < 2; constants++) {
        /* Releases with raw weights take 2.8's pickle too. */
        if (plan->copied[constants])
            fxp_copy_entry(writer, names.pickles[constants], plan->copied[constants]);
        else if (layout == FXP_LAYOUT_RAW)
            fxp_write_raw_weights(w->ctx, plan, constants, writer, model);
        else
            fxp_write_pickled_weights(w->ctx, plan, constants, writer, names.pickles[constants]);
    }
    add_example_inputs(w, options, writer, names.example_inputs);
}
