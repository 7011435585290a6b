/* Builds the nodes of a program from PyTorch's record, restoring what it leaves out: the getitem nodes that
 * take results apart, the get_attr nodes of subgraphs, and which arguments are positional. */
#include <string.h>

#include "graph/note_keys.h"
#include "registry/registry.h"
#include "torch/python_code.h"
#include "torch/read/record.h"

typedef struct builder {
    fxp_context *ctx;
    fxp_program *program;
    fxp_torch_record *record;
    const fxp_torch_graph *from;
    fxp_graph *graph;
    fxp_notes metadata; /* of the node being built, which the nodes made for it share */
    fxp_map suffixes;   /* name -> the last number tried after it */
} builder;

static void build_graph(fxp_torch_record *record, const fxp_torch_graph *from, fxp_graph *graph);

static _Noreturn void fail(const builder *b, const char *problem) {
    fxp_fatal(b->ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s: %s", b->record->json.name, problem);
}

/* `wanted`, or else wanted_1, wanted_2, ...: a name that no value has or will have. */
static const char *free_name(builder *b, const char *wanted) {
    const char *name = wanted;
    while (fxp_map_find(&b->from->types, name) || fxp_map_find(&b->graph->nodes_by_name, name)) {
        size_t suffix = ++fxp_map_insert(b->ctx, &b->suffixes, wanted)->index;
        name = fxp_name(b->ctx, fxp_format(b->ctx, "%s_%zu", wanted, suffix));
    }
    return name;
}

static fxp_node *add_node(builder *b, fxp_node_kind kind, const char *name) {
    fxp_node *node = fxp_add_node(b->program, b->graph, kind, name, FXP_NOWHERE);
    node->notes = b->metadata;
    return node;
}

static fxp_node *add_get_attr(builder *b, const char *name) {
    fxp_graph *subgraph = fxp_map_get(&b->graph->subgraphs_by_name, name);
    if (!subgraph) {
        subgraph = fxp_add_subgraph(b->program, b->graph, name, FXP_NOWHERE);
        build_graph(b->record, fxp_map_get(&b->from->subgraphs, name), subgraph);
    }
    fxp_node *node = add_node(b, FXP_GET_ATTR, free_name(b, name));
    node->target = name;
    node->subgraph = subgraph;
    return node;
}

static fxp_arg convert(builder *b, const fxp_torch_arg *from);

static fxp_arg convert_pair(builder *b, const fxp_torch_arg *from) {
    fxp_arg pair[] = {{.kind = FXP_ARG_STRING, .text = from->key}, convert(b, from)};
    return (fxp_arg){.kind = FXP_ARG_TUPLE, .items = fxp_copy(b->ctx, pair, 2, sizeof *pair), .count = 2};
}

static fxp_arg convert(builder *b, const fxp_torch_arg *from) {
    switch (from->form) {
    case FXP_TORCH_LITERAL: return from->literal;
    case FXP_TORCH_VALUE: return fxp_refer(b->program, b->graph, from->name, FXP_NOWHERE);
    case FXP_TORCH_SUBGRAPH: return (fxp_arg){.kind = FXP_ARG_NODE, .node = add_get_attr(b, from->name)};
    case FXP_TORCH_LIST:
    case FXP_TORCH_DICTIONARY: break;
    }
    fxp_arg list = {.kind = FXP_ARG_LIST,
                    .items = FXP_NEW_ARRAY(b->ctx, fxp_arg, from->list.count),
                    .count = from->list.count};
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = (from->form == FXP_TORCH_LIST ? convert : convert_pair)(b, &from->list.items[i]);
    return list;
}

static bool names_every_input(const fxp_signature *signature, const fxp_torch_args *inputs) {
    for (size_t i = 0; signature && i < inputs->count; i++) {
        const char *key = inputs->items[i].key;
        if (i < signature->param_count && signature->params[i].name == key) continue;
        if (fxp_param_index(signature, key) < 0) return false;
    }
    return signature != NULL;
}

/* A parameter may have had another name in the release that wrote the record. */
static const fxp_signature *signature_for(fxp_program *program, const fxp_op *op,
                                          const fxp_torch_args *inputs) {
    if (names_every_input(op->signature, inputs)) return op->signature;
    for (int release = FXP_RELEASE_COUNT; release--;) {
        const fxp_signature *older = fxp_signature_in(program, op, release);
        if (names_every_input(older, inputs)) return older;
    }
    return op->signature;
}

/* Like PyTorch's loader, this goes by name and puts the inputs in the signature's order.
 * What the signature lacks stays a keyword, for the verifier to report. */
static void pass_by_signature(const fxp_signature *signature, fxp_torch_args *inputs) {
    size_t placed = 0, positional = 0;
    for (size_t p = 0; signature && p < signature->param_count && placed < inputs->count; p++) {
        const fxp_param *param = &signature->params[p];
        size_t at = placed;
        while (at < inputs->count && strcmp(inputs->items[at].key, param->name) != 0) at++;
        if (at == inputs->count) continue;
        fxp_torch_arg input = inputs->items[at];
        if (input.passing == FXP_PASSING_UNSAID)
            input.passing =
                positional == p && !param->keyword_only ? FXP_PASSED_BY_POSITION : FXP_PASSED_BY_KEYWORD;
        positional += input.passing == FXP_PASSED_BY_POSITION;
        inputs->items[at] = inputs->items[placed];
        inputs->items[placed++] = input;
    }
    for (; placed < inputs->count; placed++)
        inputs->items[placed].passing =
            *inputs->items[placed].key ? FXP_PASSED_BY_KEYWORD : FXP_PASSED_BY_POSITION;
}

static bool is_higher_order(const char *target) { return fxp_starts_with(target, "higher_order."); }

static void decide_passing(const builder *b, fxp_torch_node *from, const char *target, const fxp_op *op) {
    bool higher_order = is_higher_order(target);
    const bool by_schema = fxp_starts_with(from->target, "torch.ops.") || from->target[0] == '#' ||
                           fxp_starts_with(from->target, "executorch.exir.dialects.");
    if (!higher_order && by_schema) {
        /* Without a signature the names are all there is to keep, so every input becomes a keyword. */
        pass_by_signature(op ? signature_for(b->program, op, &from->inputs) : NULL, &from->inputs);
        return;
    }
    for (size_t i = 0; i < from->inputs.count; i++) {
        fxp_torch_arg *input = &from->inputs.items[i];
        const int index = op ? fxp_param_index(op->signature, input->key) : -1;
        bool keyword = higher_order ? input->passing != FXP_PASSED_BY_POSITION
                       : op         ? index >= 0 && op->signature->params[index].keyword_only
                                    : input->passing == FXP_PASSED_BY_KEYWORD;
        input->passing = keyword && *input->key ? FXP_PASSED_BY_KEYWORD : FXP_PASSED_BY_POSITION;
    }
}

/* Positional arguments, then keywords. Lists the dictionaries among them in `dictionaries`. */
static fxp_arg *convert_inputs(builder *b, const fxp_torch_args *inputs, fxp_buffer *dictionaries) {
    fxp_arg *args = FXP_NEW_ARRAY(b->ctx, fxp_arg, inputs->count);
    size_t count = 0;
    for (int passing = FXP_PASSED_BY_POSITION; passing <= FXP_PASSED_BY_KEYWORD; passing++) {
        for (size_t i = 0; i < inputs->count; i++) {
            const fxp_torch_arg *input = &inputs->items[i];
            if (input->passing != (fxp_passing)passing) continue;
            args[count] = convert(b, input);
            if (passing == FXP_PASSED_BY_KEYWORD) args[count].keyword = input->key;
            if (input->form == FXP_TORCH_DICTIONARY)
                fxp_putf(dictionaries, "%s%s", dictionaries->length ? "," : "",
                         passing == FXP_PASSED_BY_KEYWORD ? input->key : fxp_format(b->ctx, "%zu", count));
            count++;
        }
    }
    return args;
}

static const fxp_type *result_type(const builder *b, const fxp_torch_arg *result);

static const fxp_type *tuple_type(const builder *b, const fxp_torch_args *results) {
    if (results->count > FXP_MAX_RESULTS)
        fxp_fatal(b->ctx, FXP_LIMIT, FXP_NOWHERE, "a node has more than %d results", FXP_MAX_RESULTS);
    fxp_type *tuple = fxp_new_tuple(b->ctx, results->count);
    for (size_t i = 0; i < results->count; i++) {
        tuple->items[i] = result_type(b, &results->items[i]);
        if (!tuple->items[i]) return NULL;
    }
    return tuple;
}

/* NULL where a size could not be read. */
static const fxp_type *result_type(const builder *b, const fxp_torch_arg *result) {
    if (result->form == FXP_TORCH_LIST) return tuple_type(b, &result->list);
    if (result->form == FXP_TORCH_LITERAL && result->literal.kind == FXP_ARG_NONE)
        return fxp_new_type(b->ctx, FXP_TYPE_NONE);
    if (result->form != FXP_TORCH_VALUE) fail(b, "a node's result is neither a value nor None");
    if (result->class_name) return fxp_new_type(b->ctx, FXP_TYPE_OPAQUE);
    const fxp_map_slot *slot = fxp_map_find(&b->from->types, result->name);
    if (!slot) fail(b, fxp_format(b->ctx, "'%s' has no type", result->name));
    return slot->constant;
}

static void describe(const builder *b, fxp_node *node, const fxp_torch_arg *value) {
    node->annotation = result_type(b, value);
    if (value->form != FXP_TORCH_VALUE) return;
    const char *layout = fxp_map_get(&b->from->layouts, value->name);
    if (layout) fxp_set_note(b->ctx, &node->notes, FXP_NOTE_LAYOUT, layout);
    if (value->class_name) fxp_set_note(b->ctx, &node->notes, FXP_NOTE_CLASS, value->class_name);
}

static bool is_taken(const builder *b, const fxp_torch_arg *result) {
    if (result->form == FXP_TORCH_VALUE)
        return !fxp_looks_unused(result->name) || fxp_map_find(&b->from->used, result->name);
    for (size_t i = 0; result->form == FXP_TORCH_LIST && i < result->list.count; i++)
        if (is_taken(b, &result->list.items[i])) return true;
    return false;
}

static void add_getitems(builder *b, fxp_node *source, const fxp_torch_args *results) {
    for (size_t i = 0; i < results->count; i++) {
        const fxp_torch_arg *result = &results->items[i];
        if (!is_taken(b, result)) continue;
        bool is_list = result->form == FXP_TORCH_LIST;
        fxp_node *node =
            add_node(b, FXP_CALL, is_list ? free_name(b, fxp_name(b->ctx, "getitem")) : result->name);
        fxp_arg args[] = {{.kind = FXP_ARG_NODE, .node = source},
                          {.kind = FXP_ARG_INT, .integer = (int64_t)i}};
        node->target = fxp_name(b->ctx, FXP_GETITEM);
        node->args = fxp_copy(b->ctx, args, FXP_COUNT(args), sizeof *args);
        node->arg_count = FXP_COUNT(args);
        describe(b, node, result);
        if (is_list) add_getitems(b, node, &result->list);
    }
}

/* Older records name only values. Such a node is named after its operator: "split" for aten.split.Tensor. */
static const char *name_without_value(builder *b, const fxp_torch_node *from, const char *target) {
    if (from->name && *from->name) return free_name(b, from->name);
    const char *dot = strchr(target, '.'), *word = dot ? dot + 1 : "";
    size_t length = strspn(word, FXP_NAME_CHARACTERS);
    bool usable = length && (*word < '0' || *word > '9');
    return free_name(b, usable ? fxp_intern(b->ctx, word, length) : fxp_name(b->ctx, "call"));
}

static void build_call(builder *b, fxp_torch_node *from) {
    const char *target = fxp_map_get(&b->record->targets, from->target);
    const fxp_op *op = fxp_find_op(b->program, target);
    b->metadata = from->metadata;
    decide_passing(b, from, target, op);
    fxp_buffer dictionaries = {.ctx = b->ctx};
    fxp_arg *args = convert_inputs(b, &from->inputs, &dictionaries);

    const fxp_torch_arg *first = from->outputs.items;
    bool only = from->outputs.count == 1;
    bool is_value =
        only && first->form == FXP_TORCH_VALUE && !(from->returns_tuple && is_higher_order(target));
    fxp_node *node = add_node(b, FXP_CALL, is_value ? first->name : name_without_value(b, from, target));
    node->target = target;
    node->args = args;
    node->arg_count = (uint32_t)from->inputs.count;
    if (dictionaries.length) fxp_set_note(b->ctx, &node->notes, FXP_NOTE_DICTIONARIES, dictionaries.bytes);

    if (is_value) {
        describe(b, node, first);
    } else if (!from->outputs.count || (only && first->form == FXP_TORCH_LITERAL)) {
        /* The record writes None and an empty tuple alike, so a rule knows better. */
        if (!op || !op->rule) node->annotation = fxp_new_type(b->ctx, FXP_TYPE_NONE);
    } else {
        const fxp_torch_args *results = only && first->form == FXP_TORCH_LIST ? &first->list : &from->outputs;
        node->annotation = tuple_type(b, results);
        add_getitems(b, node, results);
    }
}

static void build_placeholder(builder *b, size_t index) {
    const fxp_torch_arg *from = &b->from->inputs.items[index];
    const fxp_torch_spec *spec = b->graph->parent ? NULL : &b->record->input_specs.items[index];
    bool is_constant = from->form == FXP_TORCH_LITERAL;
    if (is_constant ? spec && spec->kind != FXP_INPUT_USER : from->form != FXP_TORCH_VALUE)
        fail(b, fxp_format(b->ctx, "input %zu of a graph is not a value", index));
    if (spec && !is_constant && spec->name != from->name)
        fail(b, fxp_format(b->ctx, "the signature does not describe input %zu, '%s'", index, from->name));
    const char *name = is_constant ? NULL : from->name;
    if (!name && spec && spec->name && *spec->name) name = spec->name;
    if (!name) name = free_name(b, fxp_name(b->ctx, fxp_format(b->ctx, "arg%zu", index)));

    fxp_node *node = add_node(b, FXP_PLACEHOLDER, name);
    if (!is_constant) describe(b, node, from);
    if (!spec) return;
    node->input->kind = (fxp_input_kind)spec->kind;
    node->input->target = spec->target;
    node->input->persistent = spec->persistent;
    if (is_constant) node->input->value = &from->literal;
    if (is_constant || node->annotation) return;
    node->broken = true;
    fxp_report_node(b->ctx, node, FXP_ERROR, FXP_BAD_ARCHIVE, "the type of the input '%s' cannot be read",
                    name);
}

static void build_graph(fxp_torch_record *record, const fxp_torch_graph *from, fxp_graph *graph) {
    builder b = {.ctx = record->json.ctx,
                 .program = record->sizes.program,
                 .record = record,
                 .from = from,
                 .graph = graph};
    if (!graph->parent && record->input_specs.count != from->inputs.count)
        fail(&b, fxp_format(b.ctx, "the graph has %zu inputs and the signature %zu", from->inputs.count,
                            record->input_specs.count));
    if (from->returns_single && from->outputs.count != 1)
        fail(&b, "a graph's single output is not one value");
    fxp_map_expect(b.ctx, &graph->nodes_by_name, from->types.count);
    for (size_t i = 0; i < from->inputs.count; i++) build_placeholder(&b, i);
    for (size_t i = 0; i < from->nodes.count; i++) build_call(&b, &from->nodes.items[i]);
    b.metadata = (fxp_notes){0};
    fxp_arg returned = convert(&b, &(fxp_torch_arg){.form = FXP_TORCH_LIST, .list = from->outputs});
    fxp_node *output = add_node(&b, FXP_OUTPUT, fxp_name(b.ctx, "output"));
    output->args = returned.items;
    output->arg_count = (uint32_t)returned.count;
    graph->return_style = from->returns_single ? FXP_RETURN_SINGLE : FXP_RETURN_TUPLE;
}

void fxp_build_torch_graph(fxp_torch_record *record) {
    build_graph(record, &record->graph, record->sizes.program->graph);
}
