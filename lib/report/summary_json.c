/* A program's summary, as one line of JSON. */
#include "archive/archive.h"
#include "graph/dim_names.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/verdict.h"
#include "text/print/writing.h"
#include "text/text_forms.h"
#include "verify/verify.h"

static void begin_object(fxp_json_writer *json, const char *key, const char *text) {
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text_or_null(json, key, text);
}

static void put_type_members(fxp_json_writer *json, const fxp_type *type) {
    if (!type) return;
    fxp_json_put_text(json, "type", fxp_type_text(json->out->ctx, type));
    if (type->kind != FXP_TYPE_TENSOR && type->kind != FXP_TYPE_SYM) return;
    fxp_put_json_type(json, type);
    fxp_json_put_text(json, "device", type->device);
}

static void put_value_member(fxp_json_writer *json, const fxp_arg *value) {
    fxp_buffer text = {.ctx = json->out->ctx};
    fxp_put_arg(&text, value);
    fxp_json_put_text(json, "value", text.bytes);
}

static void put_inputs(fxp_json_writer *json, const fxp_graph *graph) {
    fxp_json_open(json, "inputs", '[');
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        begin_object(json, "name", node->name);
        fxp_json_put_text(json, "kind", fxp_input_kind_name(node->input->kind));
        fxp_json_put_text(json, "target", node->input->target);
        if (node->input->value)
            put_value_member(json, node->input->value);
        else
            put_type_members(json, node->type);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void put_outputs(fxp_json_writer *json, const fxp_program *program) {
    const fxp_node *output = program->graph->output;
    fxp_json_open(json, "outputs", '[');
    for (uint32_t i = 0; output && i < output->arg_count; i++) {
        const fxp_arg *arg = &output->args[i];
        const fxp_node *node = arg->kind == FXP_ARG_NODE ? arg->node : NULL;
        fxp_output_spec spec = fxp_listed_output(program, i);
        begin_object(json, "name", node ? node->name : NULL);
        fxp_json_put_text(json, "kind", fxp_output_kind_name(spec.kind));
        fxp_json_put_text(json, "target", spec.target);
        if (node) put_type_members(json, node->type);
        if (arg->kind != FXP_ARG_NODE) put_value_member(json, arg);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void put_bound(fxp_json_writer *json, const char *key, int64_t bound) {
    if (bound == FXP_NO_MIN || bound == FXP_NO_MAX)
        fxp_json_put_text_or_null(json, key, NULL);
    else
        fxp_json_put_int(json, key, bound);
}

static void put_allowed(fxp_json_writer *json, fxp_allowed allowed) {
    fxp_json_open(json, "allowed", '{');
    fxp_json_put_text(json, "text", fxp_allowed_text(json->out->ctx, allowed));
    put_bound(json, "min", allowed.range.min);
    put_bound(json, "max", allowed.range.max);
    fxp_json_put_int(json, "step", allowed.step);
    fxp_json_put_int(json, "remainder", allowed.remainder);
    fxp_json_put_bool(json, "exact", allowed.exact);
    fxp_json_close(json, '}');
}

static void put_site(fxp_json_writer *json, fxp_program *program, const fxp_dim *dim) {
    const fxp_dim_site *site = fxp_site_of(program, dim->symbol);
    if (!site) return;
    fxp_json_put_text(json, "input", site->input->name);
    if (site->axis != FXP_NO_AXIS) fxp_json_put_int(json, "axis", site->axis);
    fxp_json_put_text(json, "python", fxp_site_text(program, site));
}

static void put_dims(fxp_json_writer *json, const fxp_summary *summary) {
    fxp_json_open(json, "dims", '[');
    for (size_t i = 0; i < fxp_listed_dim_count(summary->program); i++) {
        const fxp_dim *dim = fxp_listed_dim(summary->program, i);
        if (!dim) continue;
        begin_object(json, "name", dim->symbol->name);
        fxp_json_put_text(json, "kind", fxp_dim_kind_word(dim->kind));
        put_bound(json, "min", dim->range.min);
        put_bound(json, "max", dim->range.max);
        if (dim->has_example) put_bound(json, "example", dim->example);
        put_site(json, summary->program, dim);
        if (summary->sound && dim->kind != FXP_DIM_DATA)
            put_allowed(json, fxp_allowed_sizes(summary->program, dim));
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void put_guards(fxp_json_writer *json, const fxp_program *program) {
    fxp_json_open(json, "guards", '[');
    for (size_t i = 0; i < fxp_listed_guard_count(program); i++) {
        const fxp_guard *guard = fxp_listed_guard(program, i);
        if (!guard) continue;
        begin_object(json, guard->condition ? "condition" : "code", fxp_guard_words(json->out->ctx, guard));
        fxp_json_put_text(json, "kind", fxp_guard_kind_word(guard->kind));
        fxp_json_put_text(json, "node", guard->node ? guard->node->name : NULL);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void put_totals(fxp_json_writer *json, const char *key, const fxp_totals *totals, bool in_bytes) {
    fxp_json_open(json, key, '{');
    for (size_t i = 0; i < totals->rows.count; i++) {
        const fxp_total *row = &totals->rows.items[i];
        fxp_json_put_count(json, row->name, in_bytes ? row->bytes : row->count);
    }
    fxp_json_close(json, '}');
}

static void put_weights(fxp_json_writer *json, const fxp_summary *summary) {
    fxp_json_open(json, "weights", '{');
    fxp_json_put_count(json, "count", summary->weights.count);
    fxp_json_put_count(json, "without_values", summary->weights_without_values);
    fxp_json_put_count(json, "bytes", summary->weights.bytes);
    put_totals(json, "by_dtype", &summary->by_dtype, true);
    put_totals(json, "by_module", &summary->by_module, true);
    fxp_json_close(json, '}');
}

static void put_unsafe(fxp_json_writer *json, const fxp_archive *archive) {
    fxp_json_open(json, "unsafe", '[');
    for (size_t i = 0; archive && i < archive->unsafe.count; i++) {
        begin_object(json, "entry", archive->unsafe.items[i].entry);
        fxp_json_put_text(json, "what", archive->unsafe.items[i].what);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void put_releases(fxp_json_writer *json, const fxp_summary *summary) {
    fxp_json_open(json, "releases", '[');
    for (int release = 0; summary->sound && release < FXP_RELEASE_COUNT; release++) {
        const fxp_release_fit *fit = &summary->releases[release];
        begin_object(json, "release", fxp_release_name(release));
        fxp_json_put_bool(json, "loads", summary->program->archive && !fit->obstacle);
        fxp_json_put_bool(json, "exportable", !fit->refusal);
        fxp_json_put_text(json, "refusal", fit->refusal);
        fxp_json_put_text(json, "obstacle", fit->obstacle);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

void fxp_write_summary_json(const fxp_summary *summary, const fxp_sink *sink) {
    const fxp_program *program = summary->program;
    fxp_buffer out = {.ctx = program->ctx};
    fxp_json_writer *json = &(fxp_json_writer){.out = &out};
    begin_object(json, "path", program->path);
    fxp_json_put_text(json, "kind", fxp_form_word(program->form));
    fxp_json_put_text(json, "format_version", summary->format_version);
    fxp_json_put_text(json, "schema_version", summary->schema_version);
    fxp_json_put_text(json, "torch_version", summary->torch_version);
    fxp_json_put_text(json, "digest", summary->digest);
    fxp_json_put_count(json, "nodes", program->graph->nodes.count);
    fxp_json_put_count(json, "subgraphs", summary->subgraphs);
    put_inputs(json, program->graph);
    put_outputs(json, program);
    put_dims(json, summary);
    put_guards(json, program);
    put_totals(json, "operators", &summary->operators, false);
    put_weights(json, summary);
    put_unsafe(json, program->archive);
    const fxp_needs needs = fxp_find_needs(program);
    fxp_put_needs(json, &needs);
    put_releases(json, summary);
    fxp_json_end_line(json);
    fxp_flush(&out, sink);
}
