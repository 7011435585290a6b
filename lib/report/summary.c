#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

#include "archive/parts.h"
#include "diff/outline.h"
#include "graph/note_keys.h"
#include "torch/loads/loadable.h"
#include "torch/write/torch_write.h"

static uint64_t saturated_sum(uint64_t a, uint64_t b) { return a + b < a ? UINT64_MAX : a + b; }

void fxp_add_to_total(fxp_context *ctx, fxp_totals *totals, const char *name, uint64_t count,
                      uint64_t bytes) {
    fxp_map_slot *slot = fxp_map_insert(ctx, &totals->positions, name);
    if (!slot->index) {
        FXP_PUSH(ctx, totals->rows, (fxp_total){.name = name});
        slot->index = totals->rows.count;
    }
    fxp_total *row = &totals->rows.items[slot->index - 1];
    row->count += count;
    row->bytes = saturated_sum(row->bytes, bytes);
}

static int by_falling_count(const void *left, const void *right) {
    const fxp_total *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->name, b->name);
}

/* 0 if a size is symbolic. */
static uint64_t bytes_of(const fxp_type *tensor) {
    uint64_t bytes = fxp_dtype_info_of(tensor->dtype)->bytes;
    for (int i = 0; i < tensor->rank; i++) {
        if (!fxp_is_int(tensor->sizes[i]) || tensor->sizes[i]->value <= 0) return 0;
        if (__builtin_mul_overflow(bytes, (uint64_t)tensor->sizes[i]->value, &bytes)) bytes = UINT64_MAX;
    }
    return bytes;
}

const char *fxp_tensor_key(fxp_context *ctx, const fxp_node *input) {
    const fxp_weight *weight = input->input->weight;
    if (!weight || !weight->storage) return fxp_tie_of(input);
    const uint64_t place[] = {(uintptr_t)weight->storage, (uint64_t)weight->offset, bytes_of(input->type)};
    return fxp_intern(ctx, (const char *)place, sizeof place);
}

static void count_weights(fxp_summary *summary) {
    fxp_context *ctx = summary->program->ctx;
    const fxp_graph *graph = summary->program->graph;
    fxp_map seen = {0};
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        const fxp_input_spec *input = node->input;
        if (!input->target || !node->type || node->type->kind != FXP_TYPE_TENSOR) continue;
        uint64_t bytes = bytes_of(node->type);
        if (fxp_map_insert(ctx, &seen, fxp_tensor_key(ctx, node))->index++) continue;
        summary->weights.count++;
        summary->weights.bytes = saturated_sum(summary->weights.bytes, bytes);
        summary->weights_without_values += !input->weight || !fxp_has_values(input->weight);
        const char *dot = strrchr(input->target, '.');
        const char *module = fxp_intern(ctx, input->target, dot ? (size_t)(dot - input->target) : 0);
        fxp_add_to_total(ctx, &summary->by_dtype, fxp_dtype_text(node->type->dtype), 1, bytes);
        fxp_add_to_total(ctx, &summary->by_module, module, 1, bytes);
    }
}

static void find_versions(fxp_summary *summary) {
    fxp_context *ctx = summary->program->ctx;
    const fxp_archive *archive = summary->program->archive;
    summary->torch_version = fxp_find_note(&summary->program->notes, FXP_NOTE_TORCH_VERSION);
    if (!archive) return;
    if (!summary->torch_version) summary->torch_version = archive->torch_version;
    if (archive->proto_record)
        summary->format_version = fxp_format(ctx, "%u.%u", archive->format_major, archive->format_minor);
    if (archive->schema_major)
        summary->schema_version =
            fxp_format(ctx, "%lld.%lld", (long long)archive->schema_major, (long long)archive->schema_minor);
}

static const char *refusal_for(fxp_program *program, const fxp_target *target) {
    fxp_aside found;
    FXP_ASIDE(program->ctx, &found, fxp_check_torch_entries(program, target, fxp_lower(program, target));
              fxp_check_payload(program, target, FXP_TO_CHECK_TARGET));
    return found.error_count ? fxp_first_error(&found)->message : NULL;
}

static fxp_release_fit fit_in(fxp_program *program, fxp_release release) {
    fxp_target target = fxp_release_target(program->ctx, release);
    fxp_release_fit fit = {.refusal = refusal_for(program, &target)};
    if (program->archive) fit.obstacle = fxp_why_not_loadable(program, &target);
    return fit;
}

fxp_summary fxp_summarize(fxp_program *program, bool sound) {
    fxp_summary summary = {.program = program, .sound = sound};
    if (program->archive) fxp_look_for_unsafe(program);
    FXP_EACH_GRAPH (graph, program->graph) summary.subgraphs += graph->subgraphs.count;
    FXP_EACH_NODE (node, program->graph)
        if (node->kind == FXP_CALL && node->target)
            fxp_add_to_total(program->ctx, &summary.operators, node->target, 1, 0);
    if (summary.operators.rows.count)
        qsort(summary.operators.rows.items, summary.operators.rows.count, sizeof(fxp_total),
              by_falling_count);
    count_weights(&summary);
    if (sound) {
        for (int release = 0; release < FXP_RELEASE_COUNT; release++)
            summary.releases[release] = fit_in(program, release);
        fxp_buffer digest = {.ctx = program->ctx};
        fxp_put_digest(&digest, &fxp_outline_program(program)->digest, sizeof(fxp_digest));
        summary.digest = digest.bytes;
    }
    find_versions(&summary);
    return summary;
}

size_t fxp_listed_dim_count(const fxp_program *program) {
    return program->dims.count + program->data_dims.count;
}

const fxp_dim *fxp_listed_dim(const fxp_program *program, size_t index) {
    if (index >= program->dims.count) return program->data_dims.items[index - program->dims.count];
    return program->dims.items[index]->kind == FXP_DIM_DATA ? NULL : program->dims.items[index];
}

size_t fxp_listed_guard_count(const fxp_program *program) {
    return program->guards.count + program->derived_guards.count;
}

const fxp_guard *fxp_listed_guard(const fxp_program *program, size_t index) {
    if (index >= program->guards.count) return &program->derived_guards.items[index - program->guards.count];
    const fxp_guard *guard = &program->guards.items[index];
    return guard->condition == program->sym->yes ? NULL : guard;
}

const char *fxp_guard_words(fxp_context *ctx, const fxp_guard *guard) {
    return guard->condition ? fxp_expr_text(ctx, guard->condition) : guard->code ? guard->code : "";
}

const char *fxp_guard_kind_word(fxp_guard_kind kind) {
    static const char words[][12] = {[FXP_GUARD_PROMISED] = "promised",
                                     [FXP_GUARD_TRACED] = "traced",
                                     [FXP_GUARD_DERIVED] = "derived",
                                     [FXP_GUARD_ASSERTED] = "asserted"};
    return words[kind];
}

fxp_output_spec fxp_listed_output(const fxp_program *program, size_t index) {
    return index < program->outputs.count ? program->outputs.items[index]
                                          : (fxp_output_spec){.kind = FXP_OUTPUT_USER};
}
