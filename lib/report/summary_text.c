/* A program's summary, for people. */
#include <string.h>

#include "archive/archive.h"
#include "graph/dim_names.h"
#include "report/summary.h"
#include "text/print/writing.h"
#include "text/text_forms.h"
#include "torch/loads/loadable.h"
#include "verify/verify.h"

enum { LABEL_WIDTH = 10, NAME_WIDTH = 24, MOST_MODULE_ROWS = 16, DEEPEST_MODULE = 8 };

static void put_line(fxp_buffer *out, const char *label, const char *text) {
    if (!text) return;
    fxp_put_column(out, label, LABEL_WIDTH);
    fxp_put_harmless(out, text);
    fxp_put_char(out, '\n');
}

static void begin_row(fxp_buffer *out, const char *name) {
    fxp_put(out, "  ");
    fxp_put_column(out, name, NAME_WIDTH);
    fxp_put(out, "  ");
}

/* Writes the heading before the first row, so that an empty section is left out. */
static void put_heading(fxp_buffer *out, const char **heading) {
    if (*heading) fxp_putf(out, "\n%s\n", *heading);
    *heading = NULL;
}

static void put_overview(fxp_buffer *out, const fxp_summary *summary) {
    static const char kinds[][24] = {[FXP_FORM_NODE] = "text in node form",
                                     [FXP_FORM_PYTHON] = "text in Python form",
                                     [FXP_FORM_FXPORT_ARCHIVE] = "fxport archive",
                                     [FXP_FORM_TORCH_ARCHIVE] = "PyTorch archive"};
    const fxp_program *program = summary->program;
    put_line(out, "path", program->path);
    put_line(out, "kind", kinds[program->form]);
    put_line(out, "format", summary->format_version);
    put_line(out, "schema", summary->schema_version);
    put_line(out, "torch", summary->torch_version);
    fxp_put_column(out, "nodes", LABEL_WIDTH);
    fxp_putf(out, "%zu", program->graph->nodes.count);
    if (summary->subgraphs)
        fxp_putf(out, ", and %zu in %zu subgraph%s", program->node_count - program->graph->nodes.count,
                 summary->subgraphs, fxp_plural(summary->subgraphs));
    fxp_put_char(out, '\n');
    put_line(out, "digest", summary->digest);
}

static void put_value_type(fxp_buffer *out, const fxp_type *type) {
    if (!type) {
        fxp_put(out, "unknown");
        return;
    }
    fxp_put_type(out, type);
    if (type->device && strcmp(type->device, "cpu") != 0) {
        fxp_put(out, " on ");
        fxp_put_harmless(out, type->device);
    }
}

static void put_inputs(fxp_buffer *out, const fxp_graph *graph) {
    const char *heading = "inputs";
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        if (node->input->target) continue;
        put_heading(out, &heading);
        begin_row(out, node->name);
        if (node->input->value)
            fxp_put_arg(out, node->input->value);
        else
            put_value_type(out, node->type);
        fxp_put_char(out, '\n');
    }
}

static void put_outputs(fxp_buffer *out, const fxp_program *program) {
    const fxp_node *output = program->graph->output;
    const char *heading = "outputs";
    for (uint32_t i = 0; output && i < output->arg_count; i++) {
        const fxp_arg *arg = &output->args[i];
        const fxp_node *node = arg->kind == FXP_ARG_NODE ? arg->node : NULL;
        put_heading(out, &heading);
        begin_row(out, node ? node->name : "(constant)");
        if (arg->kind == FXP_ARG_NODE)
            put_value_type(out, node ? node->type : NULL);
        else
            fxp_put_arg(out, arg);
        fxp_output_spec spec = fxp_listed_output(program, i);
        if (spec.kind != FXP_OUTPUT_USER) fxp_putf(out, ", %s", fxp_output_kind_name(spec.kind));
        if (spec.kind != FXP_OUTPUT_USER && spec.target) {
            fxp_put(out, " of ");
            fxp_put_harmless(out, spec.target);
        }
        fxp_put_char(out, '\n');
    }
}

static void put_dim(fxp_buffer *out, const fxp_summary *summary, const fxp_dim *dim) {
    const char *recorded = fxp_range_words(out->ctx, dim->range);
    if (dim->kind == FXP_DIM_DATA || !summary->sound) {
        fxp_putf(out, "%s%s", recorded, dim->kind == FXP_DIM_DATA ? ", known only at run time" : "");
        return;
    }
    fxp_allowed allowed = fxp_allowed_sizes(summary->program, dim);
    const char *really = fxp_allowed_text(out->ctx, allowed);
    fxp_put(out, really);
    if (strcmp(really, recorded) != 0) fxp_putf(out, " (recorded as %s)", recorded);
    if (!allowed.exact) fxp_put(out, ", where the guards hold");
}

static void put_dims(fxp_buffer *out, const fxp_summary *summary) {
    const char *heading = "dims";
    for (size_t i = 0; i < fxp_listed_dim_count(summary->program); i++) {
        const fxp_dim *dim = fxp_listed_dim(summary->program, i);
        if (!dim) continue;
        put_heading(out, &heading);
        begin_row(out, dim->symbol->name);
        put_dim(out, summary, dim);
        const fxp_dim_site *site = fxp_site_of(summary->program, dim->symbol);
        if (site)
            fxp_put_harmless(out, fxp_format(out->ctx, "; it is %s", fxp_site_text(summary->program, site)));
        fxp_put_char(out, '\n');
    }
}

static void put_guards(fxp_buffer *out, const fxp_program *program) {
    const char *heading = "guards";
    for (size_t i = 0; i < fxp_listed_guard_count(program); i++) {
        const fxp_guard *guard = fxp_listed_guard(program, i);
        if (!guard) continue;
        put_heading(out, &heading);
        begin_row(out, fxp_guard_words(out->ctx, guard));
        fxp_put(out, fxp_guard_kind_word(guard->kind));
        if (guard->node) {
            fxp_put(out, " at ");
            fxp_put_harmless(out, guard->node->name);
        }
        fxp_put(out, guard->condition ? "\n" : ", and not understood\n");
    }
}

static void put_operators(fxp_buffer *out, const fxp_totals *operators) {
    const char *heading = "operators";
    for (size_t i = 0; i < operators->rows.count; i++) {
        put_heading(out, &heading);
        fxp_putf(out, "  %7llu  ", (unsigned long long)operators->rows.items[i].count);
        fxp_put_harmless(out, operators->rows.items[i].name);
        fxp_put_char(out, '\n');
    }
}

/* In whole tenths, since "%f" would follow the caller's locale. */
const char *fxp_size_words(fxp_context *ctx, uint64_t bytes) {
    static const char units[][4] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024) return fxp_format(ctx, "%u B", (unsigned)bytes);
    size_t unit = 0;
    for (; bytes >= UINT64_C(1024) * 1024; bytes /= 1024) unit++;
    unsigned tenths = (unsigned)((bytes * 10 + 512) / 1024);
    return fxp_format(ctx, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
}

static void put_weight_rows(fxp_buffer *out, const char *heading, const fxp_totals *totals) {
    fxp_putf(out, "  %s\n", heading);
    for (size_t i = 0; i < totals->rows.count; i++) {
        const fxp_total *row = &totals->rows.items[i];
        fxp_putf(out, "  %12s  ", fxp_size_words(out->ctx, row->bytes));
        fxp_put_harmless(out, *row->name ? row->name : "(the root)");
        fxp_put_char(out, '\n');
    }
}

static fxp_totals modules_at_depth(fxp_context *ctx, const fxp_totals *modules, int depth) {
    fxp_totals merged = {0};
    for (size_t i = 0; i < modules->rows.count; i++) {
        const fxp_total *row = &modules->rows.items[i];
        size_t length = strcspn(row->name, ".");
        for (int level = 1; level < depth && row->name[length]; level++)
            length += 1 + strcspn(row->name + length + 1, ".");
        fxp_add_to_total(ctx, &merged, fxp_intern(ctx, row->name, length), row->count, row->bytes);
    }
    return merged;
}

/* As deep as fits on a screen. */
static fxp_totals shown_modules(fxp_context *ctx, const fxp_totals *modules) {
    fxp_totals shown = modules_at_depth(ctx, modules, 1);
    for (int depth = 2; depth <= DEEPEST_MODULE; depth++) {
        fxp_totals deeper = modules_at_depth(ctx, modules, depth);
        if (deeper.rows.count > MOST_MODULE_ROWS) break;
        shown = deeper;
    }
    return shown;
}

static void put_weights(fxp_buffer *out, const fxp_summary *summary) {
    if (!summary->weights.count) return;
    fxp_putf(out, "\nweights: %s in %llu tensor%s", fxp_size_words(out->ctx, summary->weights.bytes),
             (unsigned long long)summary->weights.count, fxp_plural(summary->weights.count));
    if (summary->weights_without_values)
        fxp_putf(out, ", %zu without values", summary->weights_without_values);
    fxp_put_char(out, '\n');
    fxp_totals modules = shown_modules(out->ctx, &summary->by_module);
    put_weight_rows(out, "by dtype", &summary->by_dtype);
    put_weight_rows(out, "by module", &modules);
}

static void put_unsafe(fxp_buffer *out, const fxp_archive *archive) {
    const char *heading = "unsafe: PyTorch's loader would run code";
    for (size_t i = 0; archive && i < archive->unsafe.count; i++) {
        put_heading(out, &heading);
        begin_row(out, archive->unsafe.items[i].entry);
        fxp_put_harmless(out, archive->unsafe.items[i].what);
        fxp_put_char(out, '\n');
    }
}

static void put_needs(fxp_buffer *out, const fxp_program *program) {
    const char *heading = "needs, in the process that loads it";
    const fxp_needs needs = fxp_find_needs(program);
    for (size_t i = 0; i < needs.count; i++) {
        put_heading(out, &heading);
        fxp_put_harmless(out, fxp_format(out->ctx, "  %s", needs.items[i]));
        fxp_put_char(out, '\n');
    }
}

static void put_releases(fxp_buffer *out, const fxp_summary *summary) {
    fxp_put(out, "\nreleases\n");
    for (int release = 0; release < FXP_RELEASE_COUNT; release++) {
        const fxp_release_fit *fit = &summary->releases[release];
        fxp_putf(out, "  torch-%-4s  ", fxp_release_name(release));
        bool loads = summary->program->archive && !fit->obstacle;
        const char *reason = fit->refusal ? fit->refusal : fit->obstacle;
        fxp_put(out, loads ? "loads it" : fit->refusal ? "cannot hold it" : "loads it after an export");
        if (!loads && reason) {
            fxp_put(out, ": ");
            fxp_put_harmless(out, reason);
        }
        fxp_put_char(out, '\n');
    }
}

void fxp_write_summary_text(const fxp_summary *summary, const fxp_sink *sink) {
    const fxp_program *program = summary->program;
    fxp_buffer out = {.ctx = program->ctx};
    put_overview(&out, summary);
    put_inputs(&out, program->graph);
    put_outputs(&out, program);
    put_dims(&out, summary);
    put_guards(&out, program);
    put_operators(&out, &summary->operators);
    put_weights(&out, summary);
    if (summary->sound) put_releases(&out, summary);
    put_needs(&out, program);
    put_unsafe(&out, program->archive);
    fxp_flush(&out, sink);
}
