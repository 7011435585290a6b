/* A program as one web page: its data as JSON, and the viewer of lib/report/view/, which draws it. */
#include <string.h>

#include "graph/dim_names.h"
#include "graph/subgraph_calls.h"
#include "report/cost/cost.h"
#include "report/summary.h"
#include "report/verdict.h"
#include "report/view/picture.h"
#include "sym/names.h"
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
    const fxp_cost *cost; /* NULL for a faulty graph */
    fxp_map first_of_tie;
    fxp_glossary named;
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

static const char *formula(page *p, const fxp_expr *e) {
    fxp_list_names_of_size(&p->named, e);
    return fxp_expr_text(p->ctx, e);
}

static void put_amount(page *p, const char *key, const fxp_expr *amount) {
    if (amount) put_shared(p, key, formula(p, amount));
}

static void put_weight(page *p, const fxp_node *node) {
    put_shared(p, "weight", node->input->target);
    if (!node->type || node->type->kind != FXP_TYPE_TENSOR) return;
    fxp_map_slot *first = fxp_map_insert(p->ctx, &p->first_of_tie, fxp_tensor_key(p->ctx, node));
    if (first->constant) fxp_json_put_int(&p->json, "tie", ((const fxp_node *)first->constant)->id);
    if (!first->constant) first->constant = node;
    if (p->cost) put_amount(p, "bytes", fxp_bytes_of(p->cost->program->sym, node->type));
}

/* [input of a subgraph, operand, the node that names the subgraph] for each operand that is handed on. */
static void put_passes(page *p, const fxp_node *call) {
    bool opened = false;
    for (size_t i = 0; i < call->arg_count; i++) {
        const fxp_graph *graph = fxp_subgraph_argument(call, i);
        const fxp_node **operands = graph ? fxp_subgraph_operands(p->ctx, call, graph) : NULL;
        for (size_t k = 0; graph && k < graph->placeholders.count; k++) {
            if (!operands[k]) continue;
            if (!opened) fxp_json_open(&p->json, "passes", '[');
            opened = true;
            fxp_putf(fxp_json_put(&p->json, NULL), "[%u,%u,%u]", graph->placeholders.items[k]->id,
                     operands[k]->id, call->args[i].node->id);
        }
    }
    if (opened) fxp_json_close(&p->json, ']');
}

static void put_node(page *p, const fxp_node *node, fxp_map *drawn) {
    fxp_json_open(on_new_line(p), NULL, '{');
    fxp_json_put_int(&p->json, "id", node->id);
    fxp_json_put_text(&p->json, "name", node->kind == FXP_OUTPUT ? "return" : node->name);
    if (node->kind == FXP_PLACEHOLDER) {
        put_shared(p, "input", node->input ? fxp_input_kind_name(node->input->kind) : "operand");
        if (node->input && node->input->target) put_weight(p, node);
    } else {
        fxp_buffer args = {.ctx = p->ctx};
        fxp_put_call_arguments(&args, node);
        put_shared(p, "op", node->kind == FXP_OUTPUT ? NULL : node->target);
        put_spaced(p, "args", args.bytes);
        put_passes(p, node);
        if (p->cost) put_amount(p, "flops", p->cost->node_flops[node->id]);
    }
    put_shared(p, "type", node->type ? fxp_type_text(p->ctx, node->type) : NULL);
    if (node->type) fxp_list_names_of_type(&p->named, node->type);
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

/* A minimum of 2 is only an assumption of tracing. */
static void put_dim(page *p, fxp_program *program, const fxp_dim *dim) {
    const fxp_dim_site *site = fxp_site_of(program, dim->symbol);
    const char *at = fxp_dim_name(program, dim->symbol);
    const fxp_expr *sample = p->cost ? fxp_map_get(&p->cost->sample, dim->symbol) : NULL;
    fxp_json_open(&p->json, NULL, '{');
    fxp_json_put_text(&p->json, "name", dim->symbol->name);
    if (at != dim->symbol->name) put_spaced(p, "at", at);
    if (site) fxp_json_put_int(&p->json, "input", site->input->id);
    if (site) fxp_json_put_int(&p->json, "axis", site->axis);
    put_spaced(p, "range", fxp_range_words(p->ctx, dim->range));
    fxp_json_put_int(&p->json, "min", dim->kind == FXP_DIM_AUTO && dim->range.min == 2 ? 0 : dim->range.min);
    fxp_json_put_int(&p->json, "max", dim->range.max);
    if (dim->kind != FXP_DIM_DATA)
        fxp_json_put_int(&p->json, "example", sample ? sample->value : dim->example);
    fxp_json_close(&p->json, '}');
}

static void put_dims(page *p, fxp_program *program) {
    fxp_json_open(on_new_line(p), "dims", '[');
    for (size_t i = 0; i < program->dims.count; i++)
        if (program->dims.items[i]->kind != FXP_DIM_DATA) put_dim(p, program, program->dims.items[i]);
    for (size_t i = 0; i < program->data_dims.count; i++) put_dim(p, program, program->data_dims.items[i]);
    fxp_json_close(&p->json, ']');
    fxp_json_open(on_new_line(p), "guards", '[');
    for (size_t i = 0; i < fxp_listed_guard_count(program); i++) {
        const fxp_guard *guard = fxp_listed_guard(program, i);
        if (guard && guard->condition && !guard->on_data) put_spaced(p, NULL, formula(p, guard->condition));
    }
    fxp_json_close(&p->json, ']');
}

static void put_named_sizes(page *p) {
    fxp_json_open(on_new_line(p), "sizes", '[');
    for (size_t i = 0; i < p->named.names.count; i++) {
        const fxp_expr *name = p->named.names.items[i];
        fxp_json_open(on_new_line(p), NULL, '[');
        put_spaced(p, NULL, name->name);
        put_spaced(p, NULL, fxp_expr_text(p->ctx, name->definition->value));
        fxp_json_close(&p->json, ']');
    }
    fxp_json_close(&p->json, ']');
}

static void put_cost(page *p) {
    const fxp_share *total = &p->cost->total;
    fxp_json_open(on_new_line(p), "cost", '{');
    put_spaced(p, "flops", formula(p, total->flops));
    put_spaced(p, "weight_bytes", formula(p, total->weight_bytes));
    put_spaced(p, "input_bytes", formula(p, total->input_bytes));
    fxp_json_open(&p->json, "peak_bytes", '[');
    for (size_t i = 0; i < total->peak.count; i++) put_spaced(p, NULL, formula(p, total->peak.items[i]));
    fxp_json_close(&p->json, ']');
    fxp_json_open(&p->json, "uncounted", '[');
    for (size_t i = 0; i < p->cost->uncounted.rows.count; i++)
        put_spaced(p, NULL, p->cost->uncounted.rows.items[i]->name);
    fxp_json_close(&p->json, ']');
    fxp_json_close(&p->json, '}');
}

/* The picture does without a cost that is past the limits. */
static void find_cost(page *p, fxp_program *program) {
    fxp_aside found;
    FXP_ASIDE(p->ctx, &found, p->cost = fxp_find_cost(program, NULL, 0));
}

static void put_data(page *p, fxp_program *program) {
    const char *slash = strrchr(program->path, '/');
    fxp_json_open(&p->json, NULL, '{');
    fxp_json_put_text(&p->json, "title", slash ? slash + 1 : program->path);
    put_graph(p, program->graph);
    put_diagnostics(p, program);
    put_dims(p, program);
    if (p->cost) put_cost(p);
    put_named_sizes(p);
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
    p.named.sym = program->sym;
    if (!program->ctx->error_count) find_cost(&p, program);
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
