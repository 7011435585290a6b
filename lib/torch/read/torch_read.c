#include "torch/read/torch_read.h"

#include "graph/note_keys.h"
#include "torch/read/record.h"

static void take_output_specs(fxp_program *program, const fxp_torch_record *record) {
    size_t count = record->output_specs.count;
    if (count != record->graph.outputs.count)
        fxp_fatal(program->ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE,
                  "%s: the graph has %zu outputs and the signature %zu", record->json.name,
                  record->graph.outputs.count, count);
    bool all_users = true;
    for (size_t i = 0; i < count; i++)
        all_users = all_users && record->output_specs.items[i].kind == FXP_OUTPUT_USER;
    for (size_t i = 0; i < count && !all_users; i++) {
        const fxp_torch_spec *spec = &record->output_specs.items[i];
        FXP_PUSH(program->ctx, program->outputs,
                 (fxp_output_spec){.kind = (fxp_output_kind)spec->kind, .target = spec->target});
    }
}

void fxp_read_torch_record(fxp_program *program, fxp_archive *archive) {
    fxp_torch_record *record = fxp_read_torch_json(program, archive, archive->torch_record);
    archive->schema_major = record->major;
    archive->schema_minor = record->minor;
    archive->torch_version = record->torch_version;
    /* The oldest records do not name their release, and what a call means depends on it. A schema between the
     * first two of the table is that of the release between them. */
    const int minor = fxp_minor_of(fxp_release_name(0)) + (record->major > fxp_schema_of(0).major);
    if (!record->torch_version && record->major &&
        record->major < fxp_schema_of(fxp_oldest_of(FXP_HAS_VERIFIERS)).major)
        fxp_set_note(program->ctx, &program->notes, FXP_NOTE_TORCH_VERSION,
                     fxp_format(program->ctx, "2.%d", minor));
    fxp_settle_dims(&record->sizes, record->ranges.items, record->ranges.count);
    fxp_build_torch_graph(record);
    take_output_specs(program, record);
    fxp_read_guards_code(program, record->guards_code);
    /* Without automatic dims, export refuses a guard that the ranges do not imply. */
    if (record->major > fxp_schema_of(fxp_oldest_of(FXP_HAS_AUTO_DIMS) - 1).major && !record->guards_code &&
        fxp_has_dynamic_input(program))
        program->guards_left_out_by = FXP_LEFT_OUT_BY_SAVE;
}

void fxp_read_stated_guard_code(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    size_t count = program->guards.count, kept = 0;
    fxp_map conditions = {0};
    for (size_t i = 0; i < count; i++) {
        fxp_guard guard = program->guards.items[i];
        if (!guard.condition) {
            const fxp_tree line = {.kind = FXP_TREE_STRING, .text = guard.code}, *lines[] = {&line};
            /* This adds the guard at the end, unless it always holds. */
            fxp_read_guards_code(
                program, &(fxp_tree){.kind = FXP_TREE_ARRAY, .children = {.items = lines, .count = 1}});
            if (program->guards.count == count) continue;
            guard.condition = program->guards.items[--program->guards.count].condition;
            if (guard.condition && fxp_map_find(&conditions, guard.condition)) continue;
            if (guard.condition) guard.code = NULL;
        }
        if (guard.condition) fxp_map_insert(ctx, &conditions, guard.condition);
        program->guards.items[kept++] = guard;
    }
    program->guards.count = kept;
}
