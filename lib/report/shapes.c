/* The type of each top-level value. */
#include <string.h>

#include "report/glossary.h"
#include "report/report.h"
#include "sym/names.h"
#include "text/print/writing.h"
#include "verify/verify.h"

enum { WIDEST_NAME_COLUMN = 32 };

static const fxp_type *const *types_at(fxp_program *program, const fxp_dim_size *dims, size_t count) {
    const fxp_type *const *types = fxp_types_at(program, dims, count);
    if (!types) fxp_unwind(program->ctx, FXP_INVALID);
    return types;
}

static size_t name_width(const fxp_graph *graph) {
    size_t width = 0;
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        size_t length = node->kind == FXP_OUTPUT ? 0 : strlen(node->name);
        if (length > width && length <= WIDEST_NAME_COLUMN) width = length;
    }
    return width;
}

/* `json` is NULL for text. */
static void put_glossary(const fxp_glossary *g, fxp_buffer *out, fxp_json_writer *json,
                         const fxp_sink *sink) {
    if (!g->names.count) return;
    if (json)
        fxp_json_open(json, "sizes", '{');
    else
        fxp_put(out, "where\n");
    for (size_t i = 0; i < g->names.count; i++) {
        const fxp_expr *name = g->names.items[i];
        const char *value = fxp_expr_text(out->ctx, name->definition->value);
        if (json)
            fxp_json_put_text(json, name->name, value);
        else
            fxp_putf(out, "  %s = %s\n", name->name, value);
        fxp_flush_if_large(out, sink);
    }
    if (json) fxp_json_close(json, '}');
}

void fxp_write_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count, fxp_report_format format,
                      const fxp_sink *sink) {
    const fxp_type *const *types = count || program->data_dims.count ? types_at(program, dims, count) : NULL;
    const fxp_graph *graph = program->graph;
    size_t width = name_width(graph);
    fxp_buffer out = {.ctx = program->ctx};
    fxp_json_writer json = {.out = &out};
    fxp_glossary named = {.sym = program->sym};
    if (format == FXP_REPORT_JSON) {
        fxp_json_open(&json, NULL, '{');
        fxp_json_open(&json, "values", '{');
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        const fxp_type *type = types ? types[node->id] : node->type;
        if (!type || node->kind == FXP_OUTPUT) continue;
        fxp_list_names_of_type(&named, type);
        if (format == FXP_REPORT_JSON) {
            fxp_json_open(&json, node->name, '{');
            fxp_put_json_type(&json, type);
            fxp_json_close(&json, '}');
        } else {
            fxp_put_column(&out, node->name, width);
            fxp_put(&out, "  ");
            fxp_put_type(&out, type);
            fxp_put_char(&out, '\n');
        }
        fxp_flush_if_large(&out, sink);
    }
    if (format == FXP_REPORT_JSON) fxp_json_close(&json, '}');
    put_glossary(&named, &out, format == FXP_REPORT_JSON ? &json : NULL, sink);
    if (format == FXP_REPORT_JSON) fxp_json_end_line(&json);
    fxp_flush(&out, sink);
}
