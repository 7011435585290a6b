/* Builds the items of each graph, and the digests. */
#include <stdlib.h>
#include <string.h>

#include "diff/outliner.h"
#include "registry/registry.h"

enum { LONGEST_PATH = 256 };

typedef FXP_VEC(fxp_digest) digests;

typedef struct graph_walk {
    fxp_graph_outline *outline;
    fxp_digest last_effect, last_draw;
    fxp_map twins; /* identity -> .index: how many items had it before */
    size_t positional_inputs;
    digests leaves;
} graph_walk;

static const fxp_graph_outline *outline_graph(fxp_outliner *o, const fxp_graph *graph);

static void put_counted(fxp_buffer *out, const char *text) {
    fxp_put_int(out, (int64_t)strlen(text));
    fxp_put_char(out, ':');
    fxp_put(out, text);
}

static fxp_digest scratch_digest(const fxp_outliner *o) {
    return fxp_sha256(o->scratch.bytes, o->scratch.length);
}

static int by_bytes(const void *a, const void *b) { return memcmp(a, b, sizeof(fxp_digest)); }

static fxp_digest digest_of_set(digests *members) {
    if (members->count) qsort(members->items, members->count, sizeof(fxp_digest), by_bytes);
    return fxp_sha256(members->items, members->count * sizeof(fxp_digest));
}

static const char *field_text(const fxp_item *item, const char *name) {
    for (uint32_t i = 0; i < item->field_count; i++)
        if (strcmp(item->fields[i].name, name) == 0) return item->fields[i].text;
    return NULL;
}

/* Dropout, alone or within attention or a recurrent layer, draws only in training and at a rate above 0. */
static bool drops_at_random(const fxp_item *item) {
    const char *rate = field_text(item, "dropout_p"), *training = field_text(item, "train");
    if (!rate) rate = field_text(item, strstr(item->op, "dropout") ? "p" : "dropout");
    return rate && strcmp(rate, "0.0") != 0 && !(training && strcmp(training, "0") == 0);
}

/* Whether it may draw random numbers, so that its place among the others that do matters. */
static bool may_draw(const fxp_item *item) {
    const fxp_op *op = item->node->kind == FXP_CALL ? item->node->op : NULL;
    if (!op || !op->signature) return false;
    return fxp_param_index(op->signature, "generator") >= 0 || strstr(op->name, "rand") ||
           drops_at_random(item);
}

/* Whether its place among all the other nodes matters: it may write to a tensor, or print. */
static bool has_effect(fxp_outliner *o, const fxp_item *item) {
    if (item->node->kind != FXP_CALL) return false;
    const fxp_op *op = item->node->op;
    if (!op || op->custom || op->changes_shape || strstr(op->name, "print")) return true;
    fxp_find_effects(o->ctx, item->node, &o->effects);
    if (o->effects.written.count) return true;
    for (uint32_t i = 0; i < item->subgraph_count; i++)
        if (item->subgraphs[i]->has_effects) return true;
    return false;
}

static void identify(fxp_outliner *o, graph_walk *walk, fxp_item *item) {
    fxp_buffer *out = fxp_fresh_scratch(o);
    put_counted(out, item->label);
    for (uint32_t i = 0; i < item->operand_count; i++)
        if (item->operands[i] != FXP_NO_ITEM)
            fxp_put_bytes(out, &walk->outline->items.items[item->operands[i]].identity, sizeof(fxp_digest));
    for (uint32_t i = 0; i < item->subgraph_count; i++)
        fxp_put_bytes(out, &item->subgraphs[i]->digest, sizeof(fxp_digest));
    bool draws = may_draw(item), acts = has_effect(o, item);
    if (item->node->kind == FXP_CALL) fxp_put_bytes(out, &walk->last_effect, sizeof(fxp_digest));
    if (draws) fxp_put_bytes(out, &walk->last_draw, sizeof(fxp_digest));
    item->identity = scratch_digest(o);

    /* Two clones of one tensor are two tensors. */
    const char *key = fxp_intern(o->ctx, (const char *)item->identity.bytes, sizeof(fxp_digest));
    size_t earlier = fxp_map_insert(o->ctx, &walk->twins, key)->index++;
    if (earlier) {
        fxp_putf(out, "twin %zu", earlier);
        item->identity = scratch_digest(o);
    }
    if (acts) walk->last_effect = item->identity;
    if (draws) walk->last_draw = item->identity;
    walk->outline->has_effects |= acts || draws;
}

static const char *input_key(fxp_outliner *o, graph_walk *walk, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    if (input && input->target) return fxp_format(o->ctx, "weight %s", input->target);
    if (input) fxp_map_insert(o->ctx, &o->user_inputs, node->name)->index = walk->positional_inputs;
    return fxp_format(o->ctx, "input %zu", walk->positional_inputs++);
}

/* Moves the parts that were gathered into the item, since outlining a subgraph gathers others. */
static void take_parts(fxp_outliner *o, fxp_item *item) {
    fxp_buffer *label = fxp_fresh_scratch(o);
    put_counted(label, item->op);
    for (size_t i = 0; i < o->fields.count; i++) {
        put_counted(label, o->fields.items[i].name);
        put_counted(label, o->fields.items[i].text);
    }
    item->label = fxp_scratch_text(o);
    item->field_count = (uint32_t)o->fields.count;
    item->operand_count = (uint32_t)o->operands.count;
    item->subgraph_count = (uint32_t)o->subgraphs.count;
    item->fields = fxp_copy(o->ctx, o->fields.items, o->fields.count, sizeof(fxp_field));
    item->operands = fxp_copy(o->ctx, o->operands.items, o->operands.count, sizeof(uint32_t));
    o->fields.count = o->operands.count = o->subgraphs.count = 0;
    if (!item->subgraph_count) return;

    const fxp_graph *const *graphs = (const fxp_graph *const *)fxp_copy(
        o->ctx, (const void *)o->subgraphs.items, item->subgraph_count, sizeof(fxp_graph *));
    item->subgraphs = FXP_NEW_ARRAY(o->ctx, const fxp_graph_outline *, item->subgraph_count);
    for (uint32_t i = 0; i < item->subgraph_count; i++) item->subgraphs[i] = outline_graph(o, graphs[i]);
}

static void add_item(fxp_outliner *o, graph_walk *walk, const fxp_node *node) {
    fxp_item item = {.node = node};
    if (node->kind == FXP_PLACEHOLDER) {
        item.op = input_key(o, walk, node);
        if (node->input) fxp_outline_input(o, node);
    } else if (node->kind == FXP_OUTPUT) {
        item.op = "return";
        fxp_outline_returned(o, walk->outline->graph);
    } else {
        item.op = node->target ? node->target : "";
        item.trusted = fxp_is_getitem(node) || node->unchecked;
        fxp_outline_arguments(o, node);
    }
    take_parts(o, &item);
    identify(o, walk, &item);
    if (node->kind != FXP_OUTPUT && !(node->kind == FXP_PLACEHOLDER && node->input))
        fxp_outline_result(o, &item);

    fxp_put_bytes(fxp_fresh_scratch(o), &item.identity, sizeof(fxp_digest));
    fxp_put(&o->scratch, item.claim ? item.claim : "");
    FXP_PUSH(o->ctx, walk->leaves, scratch_digest(o));
    o->referents[node->id] = (fxp_referent){(uint32_t)walk->outline->items.count, ""};
    FXP_PUSH(o->ctx, walk->outline->items, item);
}

/* PyTorch's record has no getitem nodes, so their number and places are mere spelling. One of an unchecked
 * operator's results is an item all the same, because nothing else gives its type. */
static bool refer_to_result(fxp_outliner *o, const fxp_node *node) {
    if (!fxp_is_getitem(node)) return false;
    if (node->arg_count != 2 || node->args[0].kind != FXP_ARG_NODE || node->args[1].kind != FXP_ARG_INT)
        return false;
    const fxp_node *source = node->args[0].node;
    if (!source || !o->referents[source->id].path) return false;
    if (source->type && source->type->kind != FXP_TYPE_TUPLE) return false;
    if (strlen(o->referents[source->id].path) > LONGEST_PATH) return false;
    fxp_referent whole = o->referents[source->id];
    int64_t index = node->args[1].integer;
    if (index < 0 && source->type) index += (int64_t)source->type->count;
    o->referents[node->id] =
        (fxp_referent){whole.item, fxp_format(o->ctx, "%s[%lld]", whole.path, (long long)index)};
    return true;
}

static const fxp_graph_outline *outline_graph(fxp_outliner *o, const fxp_graph *graph) {
    graph_walk walk = {.outline = fxp_map_get(&o->graphs, graph)};
    if (walk.outline) return walk.outline;
    walk.outline = FXP_NEW(o->ctx, fxp_graph_outline);
    walk.outline->graph = graph;
    fxp_map_set(o->ctx, &o->graphs, graph, walk.outline);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        bool only_refers = (node->kind == FXP_GET_ATTR && node->subgraph) || refer_to_result(o, node);
        if (!only_refers) add_item(o, &walk, node);
    }
    walk.outline->digest = digest_of_set(&walk.leaves);
    fxp_map_discard(o->ctx, &walk.twins);
    return walk.outline;
}

static void add_clauses(fxp_outliner *o, digests *parts, const char *kind, const fxp_clauses *clauses) {
    for (size_t i = 0; i < clauses->count; i++) {
        put_counted(fxp_fresh_scratch(o), kind);
        put_counted(&o->scratch, clauses->items[i].key);
        put_counted(&o->scratch, clauses->items[i].text);
        FXP_PUSH(o->ctx, *parts, scratch_digest(o));
    }
}

const fxp_outline *fxp_outline_program(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    fxp_outliner o = {.program = program,
                      .ctx = ctx,
                      .referents = FXP_NEW_ARRAY(ctx, fxp_referent, program->node_count),
                      .scratch = {.ctx = ctx}};
    fxp_outline *outline = FXP_NEW(ctx, fxp_outline);
    fxp_outline_dims(&o, outline);
    fxp_outline_ties(&o);
    outline->top = outline_graph(&o, program->graph);
    fxp_outline_guards(&o, outline);

    digests parts = {0};
    FXP_PUSH(ctx, parts, outline->top->digest);
    add_clauses(&o, &parts, "dim", &outline->dims);
    add_clauses(&o, &parts, "guard", &outline->guards);
    outline->digest_of_graph = digest_of_set(&parts);

    fxp_outline_call(&o, outline);
    for (size_t i = 0; i < FXP_COUNT(outline->call); i++) {
        const fxp_nesting *nesting = &outline->call[i];
        if (!nesting->text || nesting->plain) continue;
        put_counted(fxp_fresh_scratch(&o), nesting->name);
        put_counted(&o.scratch, nesting->text);
        FXP_PUSH(ctx, parts, scratch_digest(&o));
    }
    outline->digest = digest_of_set(&parts);
    return outline;
}
