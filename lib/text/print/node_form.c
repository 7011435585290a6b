/* Prints front matter and node form, which together hold all that the archive's record does. */
#include "text/print/parts.h"
#include "text/read/graph_reader.h"
#include "text/text_forms.h"
#include "text/type_syntax.h"

/* A shorter note is written out each time. */
enum { SHORTEST_REPEATED_NOTE = 32 };

typedef struct printer {
    fxp_context *ctx;
    fxp_buffer out;
    const fxp_sink *sink;
} printer;

static void put_path(fxp_buffer *out, const fxp_graph *graph) {
    if (!graph->parent) return;
    put_path(out, graph->parent);
    fxp_put_char(out, graph->parent->parent ? '.' : ' ');
    fxp_put_name(out, graph->name);
}

static void put_heading(printer *p, const char *word, const fxp_graph *graph) {
    fxp_put(&p->out, word);
    put_path(&p->out, graph);
    fxp_put(&p->out, "():\n");
}

static void put_arguments(fxp_buffer *out, const fxp_node *node) {
    size_t positional = 0;
    while (positional < node->arg_count && !node->args[positional].keyword) positional++;
    fxp_put(out, "(args = ");
    fxp_put_arg(out, &(fxp_arg){.kind = FXP_ARG_TUPLE, .items = node->args, .count = positional});
    for (size_t i = positional; i < node->arg_count; i++) {
        fxp_put(out, i == positional ? ", kwargs = {" : ", ");
        fxp_put_name(out, node->args[i].keyword);
        fxp_put(out, ": ");
        fxp_put_arg(out, &node->args[i]);
    }
    fxp_put(out, positional < node->arg_count ? "})" : ")");
}

/* The types of the program's inputs are in the spec. */
static void put_statement(printer *p, const fxp_graph *graph, const fxp_node *node) {
    fxp_buffer *out = &p->out;
    bool is_placeholder = node->kind == FXP_PLACEHOLDER;
    const fxp_type *type = is_placeholder && !graph->parent ? NULL : fxp_recorded_type(p->ctx, node);
    fxp_put_char(out, '%');
    fxp_put_name(out, node->name);
    if (type) {
        fxp_put(out, " : ");
        fxp_put_full_type(out, type);
    }
    fxp_put(out, is_placeholder           ? " = placeholder"
                 : node->kind == FXP_CALL ? " = call_function"
                                          : " = get_attr");
    fxp_put(out, "[target=");
    fxp_put_target(out, is_placeholder ? node->name : node->target);
    fxp_put_char(out, ']');
    if (node->kind == FXP_CALL) put_arguments(out, node);
}

static void print_graph(printer *p, const fxp_graph *graph) {
    put_heading(p, graph->parent ? "\ngraph" : "graph", graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        fxp_put(&p->out, node->kind == FXP_OUTPUT ? "    return " : "    ");
        if (node->kind == FXP_OUTPUT)
            fxp_put_returned(&p->out, graph);
        else
            put_statement(p, graph, node);
        fxp_end_line(&p->out, p->sink);
    }
}

static bool repeats_note_of(const fxp_node *earlier, const fxp_note *note) {
    for (size_t i = 0; earlier && i < earlier->notes.count && i < FXP_REPEATABLE_NOTES; i++)
        if (earlier->notes.items[i].key == note->key) return earlier->notes.items[i].value == note->value;
    return false;
}

/* `first_holders` maps the text of a note to the first node that has it. */
static void put_notes(printer *p, const fxp_notes *notes, const fxp_map *first_holders) {
    for (size_t i = 0; i < notes->count; i++) {
        const fxp_note *note = &notes->items[i];
        const fxp_node *earlier = fxp_map_get(first_holders, note->value);
        fxp_put(&p->out, i ? ", " : " {");
        fxp_put_name(&p->out, note->key);
        fxp_put(&p->out, ": ");
        if (repeats_note_of(earlier, note)) {
            fxp_put_char(&p->out, '%');
            fxp_put_name(&p->out, earlier->name);
        } else {
            fxp_put_quoted(&p->out, note->value);
        }
    }
    fxp_put_char(&p->out, '}');
    fxp_end_line(&p->out, p->sink);
}

static bool has_notes(const fxp_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++)
        if (graph->nodes.items[i]->notes.count) return true;
    return graph->notes.count != 0;
}

static void print_notes(printer *p, const fxp_graph *graph) {
    fxp_map first_holders = {0};
    if (has_notes(graph)) put_heading(p, "\nnotes", graph);
    if (graph->notes.count) {
        fxp_put(&p->out, "    graph");
        put_notes(p, &graph->notes, &first_holders);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (!node->notes.count) continue;
        fxp_put(&p->out, node->kind == FXP_OUTPUT ? "    return" : "    %");
        if (node->kind != FXP_OUTPUT) fxp_put_name(&p->out, node->name);
        put_notes(p, &node->notes, &first_holders);
        for (size_t k = 0; k < node->notes.count; k++) {
            const char *text = node->notes.items[k].value;
            if (!fxp_map_get(&first_holders, text) && strlen(text) >= SHORTEST_REPEATED_NOTE)
                fxp_map_set(p->ctx, &first_holders, text, node);
        }
    }
}

void fxp_print_node_form(fxp_program *program, const fxp_sink *sink) {
    printer p = {program->ctx, {.ctx = program->ctx}, sink};
    fxp_put(&p.out, "---\n");
    fxp_put_spec(&p.out, program, FXP_FORM_NODE);
    fxp_put(&p.out, "---\n");
    FXP_EACH_GRAPH (graph, program->graph) print_graph(&p, graph);
    FXP_EACH_GRAPH (graph, program->graph) print_notes(&p, graph);
    fxp_flush(&p.out, sink);
}
