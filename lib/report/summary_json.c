/* A program's summary, as one line of JSON. */
#include "archive/archive.h"
#include "report/report.h"
#include "report/summary.h"
#include "report/writing.h"
#include "text/text_forms.h"
#include "verify/verify.h"

/* A comma, unless this is the first member or item. */
static void separate(fxp_buffer *out) {
    char last = out->bytes[out->length - 1];
    if (last != '[' && last != '{') fxp_put(out, ", ");
}

static void begin_object(fxp_buffer *out, const char *key, const char *text) {
    separate(out);
    fxp_putf(out, "{\"%s\": ", key);
    fxp_put_json_text(out, text);
}

static const char *truth(bool value) { return value ? "true" : "false"; }

static void put_type_members(fxp_buffer *out, const fxp_type *type) {
    if (!type) return;
    fxp_put_json_member(out, "type", fxp_type_text(out->ctx, type));
    if (type->kind != FXP_TYPE_TENSOR && type->kind != FXP_TYPE_SYM) return;
    fxp_put(out, ", ");
    fxp_put_json_type(out, type);
    fxp_put_json_member(out, "device", type->device);
}

static void put_value_member(fxp_buffer *out, const fxp_arg *value) {
    fxp_buffer text = {.ctx = out->ctx};
    fxp_put_arg(&text, value);
    fxp_put_json_member(out, "value", text.bytes);
}

static void put_inputs(fxp_buffer *out, const fxp_graph *graph) {
    fxp_put(out, ", \"inputs\": [");
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        begin_object(out, "name", node->name);
        fxp_put_json_member(out, "kind", fxp_input_kind_name(node->input->kind));
        fxp_put_json_member(out, "target", node->input->target);
        if (node->input->value)
            put_value_member(out, node->input->value);
        else
            put_type_members(out, node->type);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

static void put_outputs(fxp_buffer *out, const fxp_program *program) {
    const fxp_node *output = program->graph->output;
    fxp_put(out, ", \"outputs\": [");
    for (uint32_t i = 0; output && i < output->arg_count; i++) {
        const fxp_arg *arg = &output->args[i];
        const fxp_node *node = arg->kind == FXP_ARG_NODE ? arg->node : NULL;
        fxp_output_spec spec = fxp_listed_output(program, i);
        begin_object(out, "name", node ? node->name : NULL);
        fxp_put_json_member(out, "kind", fxp_output_kind_name(spec.kind));
        fxp_put_json_member(out, "target", spec.target);
        if (node) put_type_members(out, node->type);
        if (arg->kind != FXP_ARG_NODE) put_value_member(out, arg);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

static void put_bound(fxp_buffer *out, const char *key, int64_t bound) {
    fxp_putf(out, ", \"%s\": ", key);
    if (bound == FXP_NO_MIN || bound == FXP_NO_MAX)
        fxp_put(out, "null");
    else
        fxp_put_int(out, bound);
}

static void put_allowed(fxp_buffer *out, fxp_allowed allowed) {
    fxp_put(out, ", \"allowed\": {\"text\": ");
    fxp_put_quoted(out, fxp_allowed_text(out->ctx, allowed));
    put_bound(out, "min", allowed.range.min);
    put_bound(out, "max", allowed.range.max);
    fxp_putf(out, ", \"step\": %lld, \"remainder\": %lld, \"exact\": %s}", (long long)allowed.step,
             (long long)allowed.remainder, truth(allowed.exact));
}

static void put_dims(fxp_buffer *out, const fxp_summary *summary) {
    static const char kinds[][12] = {
        [FXP_DIM_DECLARED] = "declared", [FXP_DIM_AUTO] = "auto", [FXP_DIM_DATA] = "data"};
    fxp_put(out, ", \"dims\": [");
    for (size_t i = 0; i < fxp_listed_dim_count(summary->program); i++) {
        const fxp_dim *dim = fxp_listed_dim(summary->program, i);
        if (!dim) continue;
        begin_object(out, "name", dim->symbol->name);
        fxp_put_json_member(out, "kind", kinds[dim->kind]);
        put_bound(out, "min", dim->range.min);
        put_bound(out, "max", dim->range.max);
        if (dim->has_example) put_bound(out, "example", dim->example);
        if (summary->sound && dim->kind != FXP_DIM_DATA)
            put_allowed(out, fxp_allowed_sizes(summary->program, dim));
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

static void put_guards(fxp_buffer *out, const fxp_program *program) {
    fxp_put(out, ", \"guards\": [");
    for (size_t i = 0; i < fxp_listed_guard_count(program); i++) {
        const fxp_guard *guard = fxp_listed_guard(program, i);
        if (!guard) continue;
        begin_object(out, guard->condition ? "condition" : "code", fxp_guard_words(out->ctx, guard));
        fxp_put_json_member(out, "kind", fxp_guard_kind_word(guard->kind));
        fxp_put_json_member(out, "node", guard->node ? guard->node->name : NULL);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

static void put_totals(fxp_buffer *out, const char *key, const fxp_totals *totals, bool in_bytes) {
    fxp_putf(out, ", \"%s\": {", key);
    for (size_t i = 0; i < totals->rows.count; i++) {
        const fxp_total *row = &totals->rows.items[i];
        separate(out);
        fxp_put_quoted(out, row->name);
        fxp_putf(out, ": %llu", (unsigned long long)(in_bytes ? row->bytes : row->count));
    }
    fxp_put_char(out, '}');
}

static void put_weights(fxp_buffer *out, const fxp_summary *summary) {
    fxp_putf(out, ", \"weights\": {\"count\": %llu, \"without_values\": %zu, \"bytes\": %llu",
             (unsigned long long)summary->weights.count, summary->weights_without_values,
             (unsigned long long)summary->weights.bytes);
    put_totals(out, "by_dtype", &summary->by_dtype, true);
    put_totals(out, "by_module", &summary->by_module, true);
    fxp_put_char(out, '}');
}

static void put_unsafe(fxp_buffer *out, const fxp_archive *archive) {
    fxp_put(out, ", \"unsafe\": [");
    for (size_t i = 0; archive && i < archive->unsafe.count; i++) {
        begin_object(out, "entry", archive->unsafe.items[i].entry);
        fxp_put_json_member(out, "what", archive->unsafe.items[i].what);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

static void put_releases(fxp_buffer *out, const fxp_summary *summary) {
    fxp_put(out, ", \"releases\": [");
    for (int release = 0; summary->sound && release < FXP_RELEASE_COUNT; release++) {
        const fxp_release_fit *fit = &summary->releases[release];
        begin_object(out, "release", fxp_release_name((fxp_release)release));
        fxp_putf(out, ", \"loads\": %s, \"exportable\": %s",
                 truth(summary->program->archive && !fit->obstacle), truth(!fit->refusal));
        fxp_put_json_member(out, "refusal", fit->refusal);
        fxp_put_json_member(out, "obstacle", fit->obstacle);
        fxp_put_char(out, '}');
    }
    fxp_put_char(out, ']');
}

void fxp_write_summary_json(const fxp_summary *summary, const fxp_sink *sink) {
    const fxp_program *program = summary->program;
    fxp_buffer out = {.ctx = program->ctx};
    fxp_put(&out, "{\"path\": ");
    fxp_put_json_text(&out, program->path);
    fxp_put_json_member(&out, "kind", fxp_form_word(program->form));
    fxp_put_json_member(&out, "format_version", summary->format_version);
    fxp_put_json_member(&out, "schema_version", summary->schema_version);
    fxp_put_json_member(&out, "torch_version", summary->torch_version);
    fxp_put_json_member(&out, "digest", summary->digest);
    fxp_putf(&out, ", \"nodes\": %zu, \"subgraphs\": %zu", program->graph->nodes.count, summary->subgraphs);
    put_inputs(&out, program->graph);
    put_outputs(&out, program);
    put_dims(&out, summary);
    put_guards(&out, program);
    put_totals(&out, "operators", &summary->operators, false);
    put_weights(&out, summary);
    put_unsafe(&out, program->archive);
    put_releases(&out, summary);
    fxp_put(&out, "}\n");
    fxp_flush(&out, sink);
}
