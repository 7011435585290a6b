/* A program as one web page: its data as JSON, and the viewer of lib/report/view/, which draws it. */
#include <string.h>

#include "report/verdict.h"
#include "report/view/picture.h"
#include "text/print/writing.h"
#include "viewer_assets.h"

typedef struct page {
    fxp_context *ctx;
    const fxp_sink *sink;
    fxp_buffer data, escaped;
    fxp_json_writer json; /* to `data` */
    /* Texts that many nodes share are written once, and nodes give their numbers. */
    FXP_VEC(const char *) texts;
    fxp_map text_numbers;
} page;

/* With no "<" in it, nothing in the data can end its script element or start a comment. */
static void flush_data(page *p) {
    for (const char *at = fxp_buffer_text(&p->data); *at;) {
        size_t plain = strcspn(at, "<");
        fxp_put_bytes(&p->escaped, at, plain);
        at += plain;
        for (; *at == '<'; at++) fxp_put(&p->escaped, "\\u003c");
    }
    p->data.length = 0;
    fxp_put(&p->data, "");
    fxp_flush_if_large(&p->escaped, p->sink);
}

static void put_spaced(page *p, const char *key, const char *text) {
    p->json.compact = false;
    fxp_json_put_text(&p->json, key, text);
    p->json.compact = true;
}

static fxp_json_writer *on_new_line(page *p) {
    p->json.gap = p->json.after_item ? "\n" : NULL;
    return &p->json;
}

static void put_shared(page *p, const char *key, const char *text) {
    if (!text) return;
    text = fxp_name(p->ctx, text);
    fxp_map_slot *slot = fxp_map_insert(p->ctx, &p->text_numbers, text);
    if (!slot->index) {
        FXP_PUSH(p->ctx, p->texts, text);
        slot->index = p->texts.count;
    }
    fxp_json_put_count(&p->json, key, slot->index - 1);
}

static void put_operand(void *state, const fxp_node *operand) {
    page *p = state;
    fxp_json_put_int(&p->json, NULL, operand->id);
}

static const char *innermost_frame(const char *trace) {
    const char *frame = NULL;
    for (const char *at = trace; at && (at = strstr(at, "File \"")) != NULL; at++) frame = at;
    return frame;
}

static void put_graph(page *p, const fxp_graph *graph);

static void put_node(page *p, const fxp_node *node, fxp_map *drawn) {
    fxp_json_open(on_new_line(p), NULL, '{');
    fxp_json_put_int(&p->json, "id", node->id);
    fxp_json_put_text(&p->json, "name", node->kind == FXP_OUTPUT ? "return" : node->name);
    if (node->kind == FXP_PLACEHOLDER) {
        put_shared(p, "input", node->input ? fxp_input_kind_name(node->input->kind) : "operand");
        put_shared(p, "weight", node->input ? node->input->target : NULL);
    } else {
        fxp_buffer args = {.ctx = p->ctx};
        fxp_put_call_arguments(&args, node);
        put_shared(p, "op", node->kind == FXP_OUTPUT ? NULL : node->target);
        put_spaced(p, "args", args.bytes);
    }
    put_shared(p, "type", node->type ? fxp_type_text(p->ctx, node->type) : NULL);
    put_shared(p, "modules", fxp_find_note(&node->notes, "nn_module_stack"));
    put_shared(p, "source", innermost_frame(fxp_find_note(&node->notes, "stack_trace")));
    fxp_json_open(&p->json, "operands", '[');
    fxp_visit_operands(node->args, node->arg_count, put_operand, p);
    fxp_json_close(&p->json, ']');
    if (node->kind == FXP_GET_ATTR && node->subgraph &&
        !fxp_map_insert(p->ctx, drawn, node->subgraph)->index++)
        put_graph(p, node->subgraph);
    fxp_json_close(&p->json, '}');
}

static void put_graph(page *p, const fxp_graph *graph) {
    fxp_map drawn = {0};
    fxp_json_open(graph->parent ? &p->json : on_new_line(p), "graph", '[');
    for (size_t i = 0; i < graph->nodes.count; i++) {
        put_node(p, graph->nodes.items[i], &drawn);
        flush_data(p);
    }
    fxp_json_close(&p->json, ']');
}

static void put_diagnostics(page *p, const fxp_program *program) {
    const fxp_node **diagnosed = fxp_diagnosed_nodes(program);
    fxp_json_open(on_new_line(p), "diagnostics", '[');
    for (size_t i = 0; i < p->ctx->diagnostics.count; i++) {
        const fxp_diagnostic *diagnostic = p->ctx->diagnostics.items[i];
        fxp_json_open(on_new_line(p), NULL, '{');
        fxp_json_put_text(&p->json, "severity", fxp_severity_name(diagnostic->severity));
        put_spaced(p, "code", fxp_code_name(diagnostic->code));
        put_spaced(p, "message", diagnostic->message);
        put_spaced(p, "help", diagnostic->help);
        if (diagnosed[i]) fxp_json_put_int(&p->json, "node", diagnosed[i]->id);
        fxp_json_close(&p->json, '}');
    }
    fxp_json_close(&p->json, ']');
}

static void put_dims(page *p, const fxp_program *program) {
    fxp_json_open(on_new_line(p), "dims", '[');
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        fxp_json_open(&p->json, NULL, '{');
        fxp_json_put_text(&p->json, "name", dim->symbol->name);
        put_spaced(p, "range", fxp_range_words(p->ctx, dim->range));
        fxp_json_close(&p->json, '}');
    }
    fxp_json_close(&p->json, ']');
}

static void put_data(page *p, const fxp_program *program) {
    const char *slash = strrchr(program->path, '/');
    fxp_json_open(&p->json, NULL, '{');
    fxp_json_put_text(&p->json, "title", slash ? slash + 1 : program->path);
    put_graph(p, program->graph);
    put_diagnostics(p, program);
    put_dims(p, program);
    fxp_json_open(on_new_line(p), "texts", '[');
    for (size_t i = 0; i < p->texts.count; i++) fxp_json_put_text(on_new_line(p), NULL, p->texts.items[i]);
    fxp_json_close(&p->json, ']');
    fxp_json_close(&p->json, '}');
    flush_data(p);
}

void fxp_write_html(fxp_program *program, const fxp_sink *sink) {
    page p = {
        .ctx = program->ctx, .sink = sink, .data = {.ctx = program->ctx}, .escaped = {.ctx = program->ctx}};
    p.json = (fxp_json_writer){.out = &p.data, .compact = true};
    fxp_buffer *out = &p.escaped;
    fxp_put_bytes(out, viewer_page, sizeof viewer_page);
    fxp_put(out, "<style>\n");
    fxp_put_bytes(out, viewer_style, sizeof viewer_style);
    fxp_put(out, "</style>\n<script type=\"application/json\" id=\"data\">");
    put_data(&p, program);
    fxp_put(out, "</script>\n<script>\n\"use strict\";\n");
    fxp_put_bytes(out, viewer_script, sizeof viewer_script);
    fxp_put(out, "</script>\n");
    fxp_flush(out, sink);
}
