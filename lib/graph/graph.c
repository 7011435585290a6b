#include "graph/graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "graph/program.h"
#include "graph/source_line.h"

/* Suggestions look only this far back, so that many undefined names cost linear time. */
enum { SUGGESTION_WINDOW = 200 };

fxp_node *fxp_add_node(fxp_program *program, fxp_graph *graph, fxp_node_kind kind, const char *name,
                       fxp_place place) {
    fxp_context *ctx = program->ctx;
    if (program->node_count >= FXP_MAX_NODES)
        fxp_fatal(ctx, FXP_LIMIT, place, "the program has more than %d nodes", FXP_MAX_NODES);
    fxp_node *node = FXP_NEW(ctx, fxp_node);
    *node = (fxp_node){.kind = kind, .id = program->node_count++, .name = name, .place = place};
    FXP_PUSH(ctx, graph->nodes, node);
    if (kind == FXP_OUTPUT) {
        graph->output = node;
        return node;
    }
    if (kind == FXP_PLACEHOLDER) {
        FXP_PUSH(ctx, graph->placeholders, node);
        if (!graph->parent) {
            node->input = FXP_NEW(ctx, fxp_input_spec);
            *node->input = (fxp_input_spec){.persistent = true, .place = place};
        }
    }
    fxp_map_slot *slot = fxp_map_insert(ctx, &graph->nodes_by_name, name);
    const fxp_node *earlier = slot->value;
    slot->value = node;
    if (earlier) {
        const char *where =
            earlier->place.line ? fxp_format(ctx, ", first on line %u", earlier->place.line) : "";
        fxp_report_node(ctx, node, FXP_ERROR, FXP_DUPLICATE_NAME, "'%s' is defined twice%s", name, where)
            ->help = "give each value a name of its own";
    }
    return node;
}

fxp_arg fxp_refer(fxp_program *program, const fxp_graph *graph, const char *name, fxp_place place) {
    fxp_arg arg = {
        .kind = FXP_ARG_NODE, .column = place.column, .node = fxp_map_get(&graph->nodes_by_name, name)};
    if (arg.node) return arg;
    fxp_suggestion suggestion = {.wanted = name};
    for (size_t back = 1; back <= graph->nodes.count && back <= SUGGESTION_WINDOW; back++)
        fxp_consider(&suggestion, graph->nodes.items[graph->nodes.count - back]->name);
    fxp_error(program->ctx, FXP_UNDEFINED_NAME, place, "'%s' is not defined at this point", name)->help =
        suggestion.best ? fxp_format(program->ctx, "did you mean '%s'?", suggestion.best)
                        : "define a value before its first use";
    return arg;
}

fxp_graph *fxp_add_subgraph(fxp_program *program, fxp_graph *parent, const char *name, fxp_place place) {
    fxp_context *ctx = program->ctx;
    if (parent->depth >= FXP_MAX_NESTING)
        fxp_fatal(ctx, FXP_LIMIT, place, "subgraphs are nested more than %d deep", FXP_MAX_NESTING);
    if (fxp_map_get(&parent->subgraphs_by_name, name))
        fxp_error(ctx, FXP_DUPLICATE_NAME, place, "the subgraph '%s' is defined twice", name);
    fxp_graph *graph = FXP_NEW(ctx, fxp_graph);
    *graph = (fxp_graph){.name = name, .parent = parent, .depth = parent->depth + 1};
    graph->index = parent->subgraphs.count;
    FXP_PUSH(ctx, parent->subgraphs, graph);
    fxp_map_set(ctx, &parent->subgraphs_by_name, name, graph);
    return graph;
}

fxp_graph *fxp_next_graph(const fxp_graph *root, const fxp_graph *graph) {
    if (graph->subgraphs.count) return graph->subgraphs.items[0];
    for (; graph != root; graph = graph->parent)
        if (graph->index + 1 < graph->parent->subgraphs.count)
            return graph->parent->subgraphs.items[graph->index + 1];
    return NULL;
}

bool fxp_has_aten_stem(const char *target, const char *stems, bool in_place) {
    if (!fxp_starts_with(target, "aten.")) return false;
    const char *stem = target + strlen("aten.");
    const size_t length = strcspn(stem, ".");
    return fxp_is_listed(stem, length, stems) ||
           (in_place && length && stem[length - 1] == '_' && fxp_is_listed(stem, length - 1, stems));
}

void fxp_mark_operands(fxp_context *ctx, fxp_map *marked, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) fxp_mark_operands(ctx, marked, args[i].items, args[i].count);
        if (args[i].kind == FXP_ARG_NODE && args[i].node) fxp_map_insert(ctx, marked, args[i].node);
    }
}

const char *fxp_find_note(const fxp_notes *notes, const char *key) {
    for (size_t i = 0; i < notes->count; i++)
        if (fxp_is_text(notes->items[i].key, key)) return notes->items[i].value;
    return NULL;
}

void fxp_set_note(fxp_context *ctx, fxp_notes *notes, const char *key, const char *value) {
    fxp_note note = {fxp_name(ctx, key), fxp_name(ctx, value)};
    size_t at = 0;
    while (at < notes->count && notes->items[at].key != note.key) at++;
    /* A fresh array, because nodes with equal notes may share one. */
    fxp_note *items = FXP_NEW_ARRAY(ctx, fxp_note, notes->count + (at == notes->count));
    if (notes->count) memcpy(items, notes->items, notes->count * sizeof *items);
    items[at] = note;
    *notes = (fxp_notes){items, notes->count + (at == notes->count)};
}

const char *fxp_input_kind_name(fxp_input_kind kind) {
    static const char names[FXP_INPUT_KIND_COUNT][16] = {"user_input", "parameter",     "buffer",
                                                         "constant",   "custom_object", "token"};
    return names[kind];
}

const fxp_type *fxp_recorded_type(fxp_context *ctx, const fxp_node *node) {
    const fxp_type *type = node->type;
    if (node->annotation || (node->kind == FXP_PLACEHOLDER && node->input)) return node->annotation;
    if (!type || type->kind != FXP_TYPE_TENSOR) return type && type->kind == FXP_TYPE_SYM ? type : NULL;
    fxp_type *plain = fxp_new_type(ctx, FXP_TYPE_TENSOR);
    plain->dtype = type->dtype;
    plain->rank = type->rank;
    plain->sizes = type->sizes;
    plain->device = type->device;
    return plain;
}

fxp_diagnostic *fxp_report_node(fxp_context *ctx, const fxp_node *node, fxp_severity severity, fxp_code code,
                                const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    fxp_diagnostic *diagnostic = fxp_report(ctx, severity, code, node->place, "%s", message);
    diagnostic->node = node->name;
    diagnostic->origin = fxp_source_line_text(ctx, fxp_source_line_of(ctx, node));
    return diagnostic;
}

bool fxp_could_learn(const fxp_node *placeholder) {
    const fxp_type *type = placeholder->annotation;
    return placeholder->input->kind == FXP_INPUT_PARAMETER && type && type->kind == FXP_TYPE_TENSOR &&
           fxp_category_of(type->dtype) >= FXP_CATEGORY_FLOAT;
}
