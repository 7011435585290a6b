/* Which entries each layout has. */
#include "torch/write/torch_write.h"

#include <string.h>

#include "torch/loads/loadable.h"
#include "torch/read/record.h"
#include "torch/write/example_inputs.h"
#include "torch/write/payloads.h"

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

static void refuse_binary_extras(const fxp_program *program) {
    for (size_t i = 0; program->archive && i < program->archive->carried.count; i++) {
        const fxp_carried_entry *carried = &program->archive->carried.items[i];
        if (!fxp_starts_with(carried->name, "extra/") || fxp_is_utf8_entry(carried->entry)) continue;
        fxp_error(program->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "PyTorch cannot load an archive with the extra file '%s', which is not UTF-8 text",
                  carried->entry->name)
            ->help = "move it to another folder of the archive, or take it out with `zip -d`";
    }
}

/* Reports what the lowering has not seen, because it is no part of the graph. */
static fxp_examples settle_entries(const fxp_record_writer *w, bool strip) {
    fxp_examples examples = fxp_choose_examples(w, strip);
    fxp_refuse_idle_guards(w, examples.why_none);
    refuse_binary_extras(w->program);
    return examples;
}

void fxp_check_torch_entries(fxp_program *program, const fxp_target *target, const fxp_lowered *lowered) {
    if (!lowered) return;
    if (fxp_guard_without_code(program, NULL) || (program->archive && program->archive->example_inputs)) {
        (void)settle_entries(fxp_new_record_writer(program, target, lowered), false);
        return;
    }
    /* No verdict rests on the hints, or on the examples that would be made from them. */
    (void)fxp_new_sizeless_writer(program, target, lowered);
    refuse_binary_extras(program);
}

static fxp_record_writer *settle_or_refuse(fxp_program *program, const fxp_target *target,
                                           const fxp_lowered *lowered, bool strip, fxp_examples *examples) {
    fxp_record_writer **w = FXP_NEW(program->ctx, fxp_record_writer *);
    FXP_JUDGE(program->ctx, *w = fxp_new_record_writer(program, target, lowered);
              *examples = settle_entries(*w, strip));
    return *w;
}

void fxp_write_torch_entries(fxp_program *program, const fxp_target *target, const fxp_lowered *lowered,
                             bool strip, const fxp_weight_plan *plan, fxp_zip_writer *writer, bool first) {
    fxp_archive_layout layout = fxp_target_layout(target);
    const fxp_entry_names names = fxp_name_entries(program->ctx, layout, fxp_program_name(program));
    fxp_examples examples = {0};
    fxp_record_writer *w = settle_or_refuse(program, target, lowered, strip, &examples);

    if (first) add_version_marks(w, layout, writer);
    fxp_begin_entry(writer, names.record);
    fxp_write_torch_record(w, &(fxp_sink){write_piece, writer});
    fxp_end_entry(writer);
    for (int constants = 0; constants < 2; constants++) {
        /* Releases with raw weights take 2.8's pickle too. */
        if (plan->copied[constants])
            fxp_copy_entry(writer, names.pickles[constants], plan->copied[constants]);
        else if (layout == FXP_LAYOUT_RAW)
            fxp_write_raw_weights(w->ctx, plan, constants, writer, names.lists[constants]);
        else
            fxp_write_pickled_weights(w->ctx, plan, constants, writer, names.pickles[constants]);
    }
    fxp_write_examples(&examples, writer, names.example_inputs);
}
