/* What an input archive holds beside its program and weights, and an export could not keep. */
#include "archive/parts.h"
#include "encoding/zip_format.h"
#include "graph/note_keys.h"
#include "proto/record.h"
#include "torch/write/torch_write.h"

enum { MOST_FIELDS_SHOWN = 20 };

bool fxp_leaves_out(const fxp_program *program, const fxp_carried_entry *carried) {
    return fxp_is_reserved_name(program->ctx, carried->name, fxp_program_name(program)) ||
           fxp_is_reserved_name(program->ctx, carried->name, FXP_USUAL_PROGRAM_NAME);
}

/* A field means something only to a reader of a newer version, and may refer to what an export renames or
 * renumbers, so it is never passed on. */
void fxp_report_unknown_fields(fxp_context *ctx, const fxp_archive *archive, fxp_purpose purpose) {
    bool own_is_newer = archive->format_minor > FXP_FORMAT_MINOR;
    size_t shown[2] = {0};
    for (size_t i = 0; i < archive->unknown_fields.count; i++) {
        const fxp_unknown_field *field = &archive->unknown_fields.items[i];
        bool counts = !field->empty && (own_is_newer || archive->newer_schema);
        if (shown[counts]++ >= MOST_FIELDS_SHOWN) continue;
        if (counts) {
            const char *version =
                own_is_newer
                    ? fxp_format(ctx, "format %u.%u", (unsigned)archive->format_major,
                                 (unsigned)archive->format_minor)
                    : fxp_format(ctx, "schema %d.%d", (int)archive->schema_major, (int)archive->schema_minor);
            fxp_report(
                ctx, purpose == FXP_TO_CHECK ? FXP_WARNING : FXP_ERROR, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
                "%s is new in %s; fxport cannot tell what it changes, and so refuses to export the program",
                field->what, version)
                ->help = "use a newer fxport";
        } else if (purpose == FXP_TO_EXPORT) {
            fxp_warning(ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE, "%s is left out: it is %s", field->what,
                        field->empty ? "unknown and empty" : "not in the version that the archive states");
        }
    }
}

static void report_name(fxp_program *program, fxp_archive_layout layout, bool exporting) {
    const char *name = fxp_program_name(program);
    bool plain = *name && !strpbrk(name, "/\\");
    for (const char *at = name; *at; at++) plain = plain && (unsigned char)*at >= ' ';
    if (!plain && layout > FXP_LAYOUT_FLAT)
        fxp_error(program->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "the program's name '%s' cannot be that of a file", name)
            ->help = "write in the spec\n  notes: {" FXP_NOTE_PROGRAM_NAME ": " FXP_USUAL_PROGRAM_NAME "}";
    if (exporting && layout == FXP_LAYOUT_FLAT && strcmp(name, FXP_USUAL_PROGRAM_NAME) != 0)
        fxp_warning(program->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                    "programs have no name before PyTorch 2.8, so '%s' is kept only in fxport's record",
                    name);
}

static void report_entries(fxp_program *program, fxp_archive_layout layout, bool exporting) {
    fxp_context *ctx = program->ctx;
    fxp_map taken = {0};
    for (size_t i = 0; i < program->archive->carried.count; i++) {
        const fxp_carried_entry *carried = &program->archive->carried.items[i];
        if (fxp_leaves_out(program, carried)) {
            if (exporting)
                fxp_warning(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                            "the entry '%s' is left out: it is no part of the program, and a loader could "
                            "take it for one",
                            carried->entry->name);
            continue;
        }
        const char *name = fxp_carried_name(ctx, carried, layout);
        const char *key =
            fxp_written_key(ctx, layout == FXP_LAYOUT_FLAT ? name : fxp_format(ctx, "model/%s", name));
        const char *twin = fxp_map_get(&taken, key);
        if (twin)
            fxp_error(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                      "the entries '%s' and '%s' would be one, named '%s'", twin, carried->entry->name, name)
                ->help = "rename one of them; from 2.8, PyTorch ignores the case of names";
        fxp_map_set(ctx, &taken, key, carried->entry->name);
    }
}

void fxp_report_losses(fxp_program *program, const fxp_target *target, fxp_purpose purpose) {
    const bool exporting = purpose == FXP_TO_EXPORT;
    fxp_archive_layout layout = fxp_target_layout(target);
    report_name(program, layout, exporting);
    if (!program->archive) return;
    fxp_report_unknown_fields(program->ctx, program->archive, purpose);
    report_entries(program, layout, exporting);
}

void fxp_warn_of_lost_attributes(fxp_context *ctx, const fxp_weight_plan *plan) {
    const fxp_weight *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < plan->weights.count; i++) {
        const fxp_weight *weight = plan->weights.items[i];
        if (weight->has_attributes && !plan->copied[weight->is_constant] && !count++) first = weight;
    }
    if (first)
        fxp_warning(ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                    "the Python attributes of '%s'%s are left out; the graph cannot read them", first->name,
                    count > 1 ? fxp_format(ctx, " and %zu more weights", count - 1) : "");
}
