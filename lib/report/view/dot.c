/* A program as a Graphviz graph. */
#include "report/view/picture.h"
#include "text/print/writing.h"

typedef struct drawing {
    fxp_buffer out;
    const fxp_sink *sink;
    const fxp_diagnostic **worst; /* by node id */
    const fxp_node *user;         /* whose operands are being drawn */
    size_t clusters;
} drawing;

/* Inside a quoted label, Graphviz gives meaning to backslashes and to HTML entities. */
static void put_label_text(fxp_buffer *out, const char *text) {
    fxp_buffer harmless = {.ctx = out->ctx};
    fxp_put_harmless(&harmless, text);
    for (const char *at = fxp_buffer_text(&harmless); *at; at++) {
        if (*at == '"' || *at == '\\') fxp_put_char(out, '\\');
        fxp_put_char(out, *at);
        if (*at == '&') fxp_put(out, "amp;");
    }
}

/* An edge shows what its user takes. All results of a split on each of its edges would be quadratic. */
static const char *edge_label(fxp_context *ctx, const fxp_type *type, const fxp_node *user) {
    enum { MOST_SHOWN_RESULTS = 8 };
    if (type->count && user->kind == FXP_CALL && user->type && fxp_is_getitem(user)) type = user->type;
    return type->count > MOST_SHOWN_RESULTS ? fxp_format(ctx, "%zu results", type->count)
                                            : fxp_type_text(ctx, type);
}

static void put_edge(void *state, const fxp_node *operand) {
    drawing *d = state;
    fxp_putf(&d->out, "  n%u -> n%u", operand->id, d->user->id);
    if (operand->type && operand->type->kind != FXP_TYPE_GRAPH) {
        fxp_put(&d->out, " [label=\" ");
        put_label_text(&d->out, edge_label(d->out.ctx, operand->type, d->user));
        fxp_put(&d->out, operand->type->kind == FXP_TYPE_SYM ? "\", style=dashed]" : "\"]");
    }
    fxp_put(&d->out, ";\n");
}

static void put_node(drawing *d, const fxp_node *node) {
    fxp_buffer *out = &d->out;
    const fxp_diagnostic *worst = d->worst[node->id];
    const char *target = node->kind != FXP_PLACEHOLDER ? node->target
                         : node->input                 ? node->input->target
                                                       : NULL;
    fxp_putf(out, "  n%u [label=\"", node->id);
    put_label_text(out, node->kind == FXP_OUTPUT ? "return" : node->name);
    if (target && node->kind != FXP_OUTPUT) {
        fxp_put(out, "\\n");
        put_label_text(out, target);
    }
    if (worst) {
        fxp_putf(out, "\\n%s\", fillcolor=\"%s\", tooltip=\"", fxp_code_name(worst->code),
                 worst->severity == FXP_ERROR ? "#ffd7d5" : "#fff1c2");
        put_label_text(out, worst->message);
    }
    fxp_put(out, node->kind == FXP_CALL ? "\"];\n" : "\", shape=ellipse];\n");
    d->user = node;
    fxp_visit_operands(node->args, node->arg_count, put_edge, d);
    fxp_flush_if_large(out, d->sink);
}

static void put_graph(drawing *d, const fxp_graph *graph) {
    for (size_t i = 0; i < graph->subgraphs.count; i++) {
        fxp_putf(&d->out, "  subgraph cluster_%zu {\n  label=\"", d->clusters++);
        put_label_text(&d->out, graph->subgraphs.items[i]->name);
        fxp_put(&d->out, "\";\n");
        put_graph(d, graph->subgraphs.items[i]);
        fxp_put(&d->out, "  }\n");
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        put_node(d, node);
        if (node->kind == FXP_GET_ATTR && node->subgraph && node->subgraph->output)
            fxp_putf(&d->out, "  n%u -> n%u [style=dotted];\n", node->subgraph->output->id, node->id);
    }
}

void fxp_write_dot(fxp_program *program, const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    drawing d = {.out = {.ctx = ctx}, .sink = sink};
    d.worst = FXP_NEW_ARRAY(ctx, const fxp_diagnostic *, program->node_count);
    const fxp_node **diagnosed = fxp_diagnosed_nodes(program);
    for (size_t i = 0; i < ctx->diagnostics.count; i++) {
        const fxp_diagnostic **worst = diagnosed[i] ? &d.worst[diagnosed[i]->id] : NULL;
        if (worst && (!*worst || ctx->diagnostics.items[i]->severity > (*worst)->severity))
            *worst = ctx->diagnostics.items[i];
    }
    fxp_put(&d.out,
            "digraph program {\n"
            "  node [shape=box, style=filled, fillcolor=white, fontname=\"sans-serif\", fontsize=11];\n"
            "  edge [fontname=\"monospace\", fontsize=9];\n");
    put_graph(&d, program->graph);
    fxp_put(&d.out, "}\n");
    fxp_flush(&d.out, sink);
}
