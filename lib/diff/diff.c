/* The changes between two programs, one a line or as JSON. */
#include <string.h>

#include "diff/changes.h"
#include "diff/diff.h"
#include "text/print/writing.h"
#include "weights/weights.h"

void fxp_check_stored_weights(fxp_program *program) {
    const fxp_graph *graph = program->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_weight *weight = graph->placeholders.items[i]->input->weight;
        if (weight && weight->storage && weight->storage->entry) fxp_check_entry(weight->storage->entry);
    }
}

static void put_graph_path(fxp_buffer *out, const fxp_graph *graph) {
    if (graph->parent->parent) {
        put_graph_path(out, graph->parent);
        fxp_put_char(out, '.');
    }
    fxp_put(out, graph->name);
}

/* NULL at the top. */
static const char *graph_path(fxp_context *ctx, const fxp_graph *graph) {
    fxp_buffer out = {.ctx = ctx};
    if (graph && graph->parent) put_graph_path(&out, graph);
    return out.bytes;
}

static void put_between(fxp_buffer *out, const char *before, const char *text, const char *after) {
    if (!text) return;
    fxp_put(out, before);
    fxp_put_harmless(out, text);
    fxp_put(out, after);
}

static void put_line(fxp_buffer *out, const fxp_change *change) {
    fxp_putf(out, "%c %s", !change->old_name ? '+' : !change->new_name ? '-' : '~', change->subject);
    const char *name = change->new_name ? change->new_name : change->old_name;
    if (strcmp(change->subject, "output") != 0) put_between(out, " ", name, "");
    if (change->old_name && strcmp(change->old_name, name) != 0)
        put_between(out, " (was ", change->old_name, ")");
    put_between(out, " in ", graph_path(out->ctx, change->graph), "");
    if (!change->aspect) {
        put_between(out, ": ", change->new_text ? change->new_text : change->old_text, "");
    } else {
        fxp_put(out, ": ");
        put_between(out, "", change->op, ": ");
        put_between(out, "", change->aspect, "");
        if (change->old_text || change->new_text) {
            put_between(out, " ", change->old_text ? change->old_text : "(absent)", " -> ");
            put_between(out, "", change->new_text ? change->new_text : "(absent)", "");
        } else {
            fxp_put(out, " changed");
        }
    }
    fxp_put_char(out, '\n');
}

static void put_object(fxp_json_writer *json, const fxp_change *change) {
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(json, "change",
                      !change->old_name   ? "added"
                      : !change->new_name ? "removed"
                                          : "changed");
    fxp_json_put_text(json, "subject", change->subject);
    fxp_json_put_text(json, "graph", graph_path(json->out->ctx, change->graph));
    fxp_json_put_text(json, "old_name", change->old_name);
    fxp_json_put_text(json, "new_name", change->new_name);
    fxp_json_put_text(json, "operator", change->op);
    fxp_json_put_text(json, "aspect", change->aspect);
    fxp_json_put_text(json, "old", change->old_text);
    fxp_json_put_text(json, "new", change->new_text);
    fxp_json_close(json, '}');
}

size_t fxp_write_diff(fxp_context *ctx, const fxp_outline *before, const fxp_outline *after,
                      fxp_report_format format, const fxp_sink *sink) {
    fxp_changes changes = fxp_find_changes(ctx, before, after);
    fxp_buffer out = {.ctx = ctx};
    fxp_json_writer json = {.out = &out};
    if (format == FXP_REPORT_JSON) {
        fxp_json_open(&json, NULL, '{');
        fxp_json_put_bool(&json, "equal", !changes.count);
        fxp_json_open(&json, "changes", '[');
    }
    for (size_t i = 0; i < changes.count; i++) {
        if (format == FXP_REPORT_JSON)
            put_object(&json, &changes.items[i]);
        else
            put_line(&out, &changes.items[i]);
        fxp_flush_if_large(&out, sink);
    }
    if (format == FXP_REPORT_JSON) {
        fxp_json_close(&json, ']');
        fxp_json_end_line(&json);
    }
    fxp_flush(&out, sink);
    return changes.count;
}
