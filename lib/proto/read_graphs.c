/* Loads the graphs of a record, with their nodes, arguments and notes. */
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "proto/loader.h"

fxp_notes fxp_load_notes(fxp_loader *l, size_t count) {
    const Fxport__Notes *table = l->record->notes;
    if (!count) return (fxp_notes){0};
    if (count > table->n_keys - l->next_note)
        fxp_bad_record(l, "its notes reach past the end of their table");
    fxp_notes notes = {FXP_NEW_ARRAY(l->ctx, fxp_note, count), count};
    for (size_t i = 0; i < count; i++, l->next_note++) {
        notes.items[i].key = fxp_required_row(l, &l->strings, table->keys[l->next_note]);
        notes.items[i].value = fxp_required_row(l, &l->strings, table->values[l->next_note]);
    }
    return notes;
}

static double next_real(fxp_loader *l) {
    if (l->next_real == l->record->arguments->n_reals) fxp_bad_record(l, "an argument's number is missing");
    return l->record->arguments->reals[l->next_real++];
}

static fxp_node *earlier_node(fxp_loader *l, const fxp_graph *graph, int64_t back) {
    size_t count = graph ? graph->nodes.count : 0;
    if (back < 1 || (uint64_t)back > count)
        fxp_bad_record(l, "an argument is the node %" PRId64 " back, and its graph has %zu before it", back,
                       count);
    /* Each use writes the name out again. */
    (void)fxp_required_row(l, &l->strings, l->record->nodes->names[l->next_node - (size_t)back]);
    return graph->nodes.items[count - (size_t)back];
}

/* Under another spelling, a known operator would pass for a custom one and have its type trusted. */
static const char *operator_at(fxp_loader *l, int64_t reference) {
    const char *written = fxp_required_row(l, &l->strings, reference);
    fxp_map_slot *slot = fxp_map_insert(l->ctx, &l->operators, written);
    if (!slot->constant) slot->constant = fxp_canonical_target(l->program, written, strlen(written));
    return slot->constant;
}

static void load_value(fxp_loader *l, const fxp_graph *graph, fxp_arg *arg, int64_t value, int depth) {
    switch (arg->kind) {
    case FXP_ARG_NONE: break;
    case FXP_ARG_NODE: arg->node = earlier_node(l, graph, value); break;
    case FXP_ARG_BOOL: arg->integer = value != 0; break;
    case FXP_ARG_INT: arg->integer = value; break;
    case FXP_ARG_FLOAT:
    case FXP_ARG_COMPLEX:
        arg->real = next_real(l);
        if (arg->kind == FXP_ARG_COMPLEX) arg->imaginary = next_real(l);
        break;
    case FXP_ARG_OPERATOR: arg->text = operator_at(l, value); break;
    case FXP_ARG_UINT64:
        if (value >= 0) fxp_bad_record(l, "an unsigned integer would fit in a signed one");
        arg->text = fxp_name(l->ctx, fxp_format(l->ctx, "%" PRIu64, (uint64_t)value));
        break;
    case FXP_ARG_STRING:
    case FXP_ARG_DEVICE:
    case FXP_ARG_LAYOUT:
    case FXP_ARG_MEMORY_FORMAT: arg->text = fxp_required_row(l, &l->strings, value); break;
    case FXP_ARG_DTYPE:
        arg->dtype = fxp_from_wire(l->archive, FXP_WIRE_DTYPE, value);
        if (!arg->dtype) fxp_bad_record(l, "a dtype argument names no dtype");
        break;
    case FXP_ARG_LIST:
    case FXP_ARG_TUPLE:
        if (depth == FXP_MAX_NESTING) fxp_record_past_limit(l, "the nesting of lists", FXP_MAX_NESTING);
        arg->items = fxp_load_args(l, graph, (uint64_t)value, depth + 1);
        arg->count = (size_t)value;
        break;
    }
}

fxp_arg *fxp_load_args(fxp_loader *l, const fxp_graph *graph, uint64_t count, int depth) {
    const Fxport__Arguments *table = l->record->arguments;
    if (!count) return NULL;
    /* Rows are claimed before they are read, so that nested lists cannot each ask for the whole table. */
    if (count > table->n_kinds - l->claimed_args)
        fxp_bad_record(l, "its arguments reach past the end of their table");
    l->claimed_args += (size_t)count;
    fxp_arg *args = FXP_NEW_ARRAY(l->ctx, fxp_arg, (size_t)count);
    for (size_t i = 0; i < count; i++) {
        size_t at = l->next_arg++;
        args[i].kind = fxp_from_wire(l->archive, FXP_WIRE_ARG_KIND, table->kinds[at]);
        args[i].keyword = fxp_optional_row(l, &l->strings, table->keywords[at]);
        if (args[i].keyword ? depth > 0 : i > 0 && args[i - 1].keyword)
            fxp_bad_record(l, "a keyword is on a list's item, or before a positional argument");
        load_value(l, graph, &args[i], table->values[at], depth);
    }
    return args;
}

static void load_node(fxp_loader *l, fxp_graph *graph, bool is_last) {
    const Fxport__Nodes *table = l->record->nodes;
    size_t at = l->row = l->next_node;
    fxp_node_kind kind = fxp_from_wire(l->archive, FXP_WIRE_NODE_KIND, table->kinds[at]);
    uint32_t arg_count = table->argument_counts[at];
    if ((kind == FXP_OUTPUT) != is_last) fxp_bad_record(l, "a graph has one output, which is its last node");
    if (arg_count && kind != FXP_CALL && kind != FXP_OUTPUT)
        fxp_bad_record(l, "such a node takes no arguments");
    const char *name =
        is_last ? fxp_name(l->ctx, "output") : fxp_required_row(l, &l->strings, table->names[at]);
    /* What is returned has no keywords, like the items of a list. */
    fxp_arg *args = fxp_load_args(l, graph, arg_count, is_last);

    fxp_node *node = fxp_add_node(l->program, graph, kind, name, FXP_NOWHERE);
    l->next_node++;
    node->args = args;
    node->arg_count = arg_count;
    node->notes = fxp_load_notes(l, table->note_counts[at]);
    if (!is_last) node->annotation = fxp_optional_row(l, &l->types, table->types[at]);
    if (kind == FXP_CALL) node->target = operator_at(l, table->targets[at]);
    if (kind != FXP_GET_ATTR) return;
    node->target = fxp_required_row(l, &l->strings, table->targets[at]);
    node->subgraph = fxp_map_get(&graph->subgraphs_by_name, node->target);
    if (!node->subgraph) fxp_bad_record(l, "it gets an attribute that is no subgraph of its graph");
}

static fxp_graph **declare_graphs(fxp_loader *l) {
    fxp_graph **graphs = FXP_NEW_ARRAY(l->ctx, fxp_graph *, l->record->n_graphs);
    l->part = "graph";
    for (l->row = 0; l->row < l->record->n_graphs; l->row++) {
        const Fxport__Graph *row = l->record->graphs[l->row];
        if (row->parent > l->row || (l->row && !row->parent))
            fxp_bad_record(l, "its parent is no earlier graph");
        graphs[l->row] = l->row ? fxp_add_subgraph(l->program, graphs[row->parent - 1],
                                                   fxp_required_row(l, &l->strings, row->name), FXP_NOWHERE)
                                : l->program->graph;
    }
    return graphs;
}

static void load_graph(fxp_loader *l, fxp_graph *graph, const Fxport__Graph *row) {
    if (!row->node_count || row->node_count > l->record->nodes->n_kinds - l->next_node)
        fxp_bad_record(l, "it has no nodes, or they reach past the end of their table");
    graph->return_style = fxp_from_wire(l->archive, FXP_WIRE_RETURN_STYLE, row->returns);
    graph->notes = fxp_load_notes(l, row->note_count);
    l->part = "node";
    fxp_map_expect(l->ctx, &graph->nodes_by_name, row->node_count);
    for (uint32_t i = 1; i <= row->node_count; i++) load_node(l, graph, i == row->node_count);
    if (graph->return_style == FXP_RETURN_SINGLE && graph->output->arg_count != 1)
        fxp_bad_record(l, "it must return exactly one value");
}

void fxp_load_graphs(fxp_loader *l) {
    fxp_graph **graphs = declare_graphs(l);
    for (size_t i = 0; i < l->record->n_graphs; i++) {
        l->part = "graph";
        l->row = i;
        load_graph(l, graphs[i], l->record->graphs[i]);
    }
}
