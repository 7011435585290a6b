/* Reads the graphs of PyTorch's record: arguments, nodes and the types of values. */
#include <string.h>

#include "base/number_syntax.h"
#include "registry/registry.h"
#include "torch/python_code.h"
#include "torch/read/record.h"

typedef fxp_torch_arg item_reader(fxp_torch_record *record, fxp_torch_graph *graph);

static fxp_torch_arg literal(fxp_arg value) { return (fxp_torch_arg){.literal = value}; }

static fxp_torch_arg text_literal(fxp_arg_kind kind, const char *text) {
    return literal((fxp_arg){.kind = kind, .text = text});
}

bool fxp_looks_unused(const char *name) {
    size_t stem = strlen(name);
    while (stem && ((name[stem - 1] >= '0' && name[stem - 1] <= '9') || name[stem - 1] == '_')) stem--;
    return stem > strlen("_unused") && name[stem] == '_' &&
           fxp_starts_with(name + stem - strlen("_unused"), "_unused");
}

fxp_torch_arg fxp_read_torch_name(fxp_json_reader *json) {
    static const fxp_json_shape shape = {"a value", 1, {"name", "class_fqn"}};
    fxp_torch_arg arg = {.form = FXP_TORCH_VALUE};
    if (fxp_json_peek(json) == '"') {
        arg.name = fxp_json_string(json);
        return arg;
    }
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);)
        *(object.field == 0 ? &arg.name : &arg.class_name) = fxp_json_string(json);
    return arg;
}

/* Moves the items above `base` off the stack. */
static fxp_torch_args pop_args(fxp_torch_record *record, size_t base) {
    fxp_torch_args args = {.count = record->arg_stack.count - base};
    if (args.count)
        args.items =
            fxp_copy(record->json.ctx, record->arg_stack.items + base, args.count, sizeof *args.items);
    record->arg_stack.count = base;
    return args;
}

static fxp_torch_arg read_list(fxp_torch_record *record, fxp_torch_graph *graph, item_reader *read_item) {
    size_t base = record->arg_stack.count;
    for (size_t i = 0; fxp_json_item(&record->json, i); i++) {
        fxp_torch_arg item = read_item(record, graph);
        FXP_PUSH(record->json.ctx, record->arg_stack, item);
    }
    return (fxp_torch_arg){.form = FXP_TORCH_LIST, .list = pop_args(record, base)};
}

static fxp_torch_arg read_none(fxp_torch_record *record, fxp_torch_graph *graph) {
    (void)graph;
    fxp_json_skip(&record->json);
    return literal((fxp_arg){.kind = FXP_ARG_NONE});
}

static fxp_torch_arg read_value(fxp_torch_record *record, fxp_torch_graph *graph) {
    (void)graph;
    return fxp_read_torch_name(&record->json);
}

static fxp_torch_arg read_int(fxp_torch_record *record, fxp_torch_graph *graph) {
    (void)graph;
    return literal(fxp_read_torch_int(&record->json));
}

/* Only an integer that stands alone may be past the range of int64. */
static fxp_torch_arg read_scalar(fxp_torch_record *record, fxp_torch_graph *graph) {
    fxp_json_reader *json = &record->json;
    if (fxp_json_peek(json) == '-') return read_int(record, graph);
    if (record->reads_bound && fxp_vast_bound_end(json->ctx, json->at, json->end)) {
        fxp_json_skip(json);
        return literal((fxp_arg){.kind = FXP_ARG_INT, .integer = INT64_MAX});
    }
    const char *digits = fxp_uint64_digits(json->ctx, json->at, json->end);
    if (!digits) return read_int(record, graph);
    fxp_json_skip(json);
    return text_literal(FXP_ARG_UINT64, digits);
}

static fxp_torch_arg read_float(fxp_torch_record *record, fxp_torch_graph *graph) {
    (void)graph;
    return literal((fxp_arg){.kind = FXP_ARG_FLOAT, .real = fxp_json_float(&record->json)});
}

static fxp_torch_arg read_string(fxp_torch_record *record, fxp_torch_graph *graph) {
    (void)graph;
    return text_literal(FXP_ARG_STRING, fxp_json_string(&record->json));
}

/* A symbolic number or an optional tensor: a name, or a constant. */
static fxp_torch_arg read_choice(fxp_torch_record *record, fxp_torch_graph *graph) {
    static const fxp_json_shape shape = {
        "an argument", 0, {"as_name", "as_int", "as_tensor", "as_none", "as_bool", "as_float"}};
    static item_reader *const readers[] = {read_value, read_int, read_value, read_none, read_int, read_float};
    fxp_torch_arg arg = readers[fxp_json_begin_union(&record->json, &shape)](record, graph);
    fxp_json_end_union(&record->json);
    return arg;
}

static fxp_torch_arg read_complex(fxp_json_reader *json) {
    static const fxp_json_shape shape = {"a complex number", 2, {"real", "imag"}};
    fxp_arg number = {.kind = FXP_ARG_COMPLEX};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);)
        *(object.field == 0 ? &number.real : &number.imaginary) = fxp_json_float(json);
    return literal(number);
}

static fxp_torch_arg read_enumerator(fxp_json_reader *json, fxp_arg_kind kind) {
    return text_literal(kind, fxp_torch_enumerator(json, kind, fxp_json_int(json)));
}

/* Gives the target as written, and remembers its canonical spelling. */
static const char *read_target(fxp_torch_record *record) {
    fxp_program *program = record->sizes.program;
    const char *target = fxp_json_string(&record->json), *spelling = target;
    if (fxp_map_find(&record->targets, target)) return target;
    const char *danger = fxp_target_danger(program, target);
    if (danger)
        fxp_note_unsafe(record->sizes.archive, record->json.name, "calls %s, which %s",
                        fxp_code_excerpt(program->ctx, target), danger);
    if (fxp_higher_order_name(target))
        spelling = fxp_format(program->ctx, "higher_order.%s", fxp_higher_order_name(target));
    fxp_map_set(program->ctx, &record->targets, target,
                fxp_canonical_target(program, spelling, strlen(spelling)));
    return target;
}

void fxp_audit_torch_name(const fxp_torch_record *record, const char *what, const char *name) {
    if (!fxp_is_identifier(name))
        fxp_note_unsafe(record->sizes.archive, record->json.name, "has %s named %s, which " FXP_IS_SPLICED,
                        what, fxp_code_excerpt(record->json.ctx, name));
}

static fxp_torch_arg read_subgraph(fxp_torch_record *record, fxp_torch_graph *parent) {
    static const fxp_json_shape shape = {"a subgraph", 2, {"name", "graph"}};
    fxp_json_reader *json = &record->json;
    if (parent->depth >= FXP_MAX_NESTING)
        fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "subgraphs are nested more than %d deep",
                  FXP_MAX_NESTING);
    fxp_torch_graph *graph = FXP_NEW(json->ctx, fxp_torch_graph);
    graph->depth = parent->depth + 1;
    fxp_torch_arg arg = {.form = FXP_TORCH_SUBGRAPH};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field == 0)
            arg.name = fxp_json_string(json);
        else
            fxp_read_torch_graph(record, graph);
    }
    fxp_audit_torch_name(record, "a subgraph", arg.name);
    fxp_map_set(json->ctx, &parent->subgraphs, arg.name, graph);
    return arg;
}

static fxp_torch_arg read_dictionary(fxp_torch_record *record, fxp_torch_graph *graph) {
    fxp_json_reader *json = &record->json;
    if (++record->nesting > FXP_MAX_NESTING / 2 - 2)
        fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "%s: dictionaries are nested too deeply", json->name);
    size_t base = record->arg_stack.count;
    for (const char *key; (key = fxp_json_key(json, record->arg_stack.count - base)) != NULL;) {
        fxp_torch_arg item = fxp_read_torch_arg(record, graph);
        item.key = key;
        FXP_PUSH(json->ctx, record->arg_stack, item);
    }
    record->nesting--;
    return (fxp_torch_arg){.form = FXP_TORCH_DICTIONARY, .list = pop_args(record, base)};
}

static fxp_torch_arg read_values(fxp_torch_record *record, fxp_torch_graph *graph) {
    return read_list(record, graph, read_value);
}

static fxp_torch_arg read_ints(fxp_torch_record *record, fxp_torch_graph *graph) {
    return read_list(record, graph, read_int);
}

static fxp_torch_arg read_floats(fxp_torch_record *record, fxp_torch_graph *graph) {
    return read_list(record, graph, read_float);
}

/* X(enumerator, key), the commonest first. */
/* clang-format off */
#define ARGUMENT_KINDS(X) \
    X(TENSOR, "as_tensor") X(INT, "as_int") X(INTS, "as_ints") \
    X(SYM_INTS, "as_sym_ints") X(SYM_INT, "as_sym_int") X(NONE, "as_none") \
    X(FLOAT, "as_float") X(BOOL, "as_bool") X(DTYPE, "as_scalar_type") \
    X(DEVICE, "as_device") X(LAYOUT, "as_layout") X(TENSORS, "as_tensors") \
    X(MEMORY_FORMAT, "as_memory_format") X(STRING, "as_string") X(FLOATS, "as_floats") \
    X(BOOLS, "as_bools") X(STRINGS, "as_strings") X(SYM_BOOL, "as_sym_bool") \
    X(SYM_BOOLS, "as_sym_bools") X(SYM_FLOAT, "as_sym_float") X(SYM_FLOATS, "as_sym_floats") \
    X(OPTIONAL, "as_optional_tensor") X(OPTIONALS, "as_optional_tensors") X(GRAPH, "as_graph") \
    X(OBJECT, "as_custom_obj") X(OPERATOR, "as_operator") X(COMPLEX, "as_complex") \
    X(TENSOR_LISTS, "as_nested_tensors") X(INT_LISTS, "as_int_lists") X(FLOAT_LISTS, "as_float_lists") \
    X(DICTIONARY, "as_string_to_argument")
/* clang-format on */
#define ENUMERATOR(id, key) AS_##id,
#define KEY(id, key) key,

typedef enum argument_kind { ARGUMENT_KINDS(ENUMERATOR) } argument_kind;

static fxp_torch_arg read_member(fxp_torch_record *record, fxp_torch_graph *graph, argument_kind kind) {
    fxp_json_reader *json = &record->json;
    switch (kind) {
    case AS_TENSOR:
    case AS_OBJECT: return read_value(record, graph);
    case AS_NONE: return read_none(record, graph);
    case AS_INT: return read_scalar(record, graph);
    case AS_BOOL: return read_int(record, graph);
    case AS_FLOAT: return read_float(record, graph);
    case AS_COMPLEX: return read_complex(json);
    case AS_STRING: return read_string(record, graph);
    case AS_SYM_INT:
    case AS_SYM_BOOL:
    case AS_SYM_FLOAT:
    case AS_OPTIONAL: return read_choice(record, graph);
    case AS_DTYPE: return literal((fxp_arg){.kind = FXP_ARG_DTYPE, .dtype = fxp_read_torch_dtype(json)});
    case AS_DEVICE: return text_literal(FXP_ARG_DEVICE, fxp_read_torch_device(json));
    case AS_LAYOUT: return read_enumerator(json, FXP_ARG_LAYOUT);
    case AS_MEMORY_FORMAT: return read_enumerator(json, FXP_ARG_MEMORY_FORMAT);
    case AS_OPERATOR:
        return text_literal(FXP_ARG_OPERATOR, fxp_map_get(&record->targets, read_target(record)));
    case AS_GRAPH: return read_subgraph(record, graph);
    case AS_TENSORS: return read_values(record, graph);
    case AS_INTS:
    case AS_BOOLS: return read_ints(record, graph);
    case AS_FLOATS: return read_floats(record, graph);
    case AS_STRINGS: return read_list(record, graph, read_string);
    case AS_SYM_INTS:
    case AS_SYM_BOOLS:
    case AS_SYM_FLOATS:
    case AS_OPTIONALS: return read_list(record, graph, read_choice);
    case AS_TENSOR_LISTS: return read_list(record, graph, read_values);
    case AS_INT_LISTS: return read_list(record, graph, read_ints);
    case AS_FLOAT_LISTS: return read_list(record, graph, read_floats);
    case AS_DICTIONARY: break;
    }
    return read_dictionary(record, graph);
}

fxp_torch_arg fxp_read_torch_arg(fxp_torch_record *record, fxp_torch_graph *graph) {
    static const fxp_json_shape shape = {"an argument", 0, {ARGUMENT_KINDS(KEY)}};
    int kind = fxp_json_begin_union(&record->json, &shape);
    fxp_torch_arg arg = read_member(record, graph, (argument_kind)kind);
    arg.member = shape.keys[kind];
    fxp_json_end_union(&record->json);
    return arg;
}

static void mark_used(fxp_context *ctx, fxp_torch_graph *graph, const fxp_torch_arg *arg) {
    if (arg->form == FXP_TORCH_VALUE && fxp_looks_unused(arg->name))
        fxp_map_insert(ctx, &graph->used, arg->name);
    if (arg->form != FXP_TORCH_LIST && arg->form != FXP_TORCH_DICTIONARY) return;
    for (size_t i = 0; i < arg->list.count; i++) mark_used(ctx, graph, &arg->list.items[i]);
}

static fxp_torch_arg read_use(fxp_torch_record *record, fxp_torch_graph *graph) {
    fxp_torch_arg arg = fxp_read_torch_arg(record, graph);
    mark_used(record->json.ctx, graph, &arg);
    return arg;
}

static void audit_definition(const fxp_torch_record *record, const fxp_torch_arg *arg) {
    if (arg->form == FXP_TORCH_VALUE) fxp_audit_torch_name(record, "a value", arg->name);
    for (size_t i = 0; arg->form == FXP_TORCH_LIST && i < arg->list.count; i++)
        audit_definition(record, &arg->list.items[i]);
}

/* Names are audited here, because PyTorch also compiles results and subgraphs that the program leaves out. */
static fxp_torch_arg read_definition(fxp_torch_record *record, fxp_torch_graph *graph) {
    fxp_torch_arg arg = fxp_read_torch_arg(record, graph);
    audit_definition(record, &arg);
    return arg;
}

/* input = {"name": string, "arg": argument, "kind"?: int | null} */
static fxp_torch_arg read_input(fxp_torch_record *record, fxp_torch_graph *graph) {
    enum { NAME, ARG, KIND };
    static const fxp_json_shape shape = {"a node's input", 2, {"name", "arg", "kind"}};
    fxp_json_reader *json = &record->json;
    fxp_torch_arg arg = {0};
    const char *name = NULL;
    int64_t kind = 0;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        switch (object.field) {
        case NAME: name = fxp_json_string(json); break;
        case ARG: arg = read_use(record, graph); break;
        default:
            kind = fxp_json_accept_null(json) ? 0 : fxp_json_int(json);
            fxp_note_field(record, shape.keys[KIND], FXP_HAS_ARGUMENT_KINDS);
        }
    }
    if (name && *name) fxp_audit_torch_name(record, "an argument", name);
    arg.key = name;
    arg.passing = kind == FXP_PASSED_BY_POSITION || kind == FXP_PASSED_BY_KEYWORD ? (fxp_passing)kind
                                                                                  : FXP_PASSING_UNSAID;
    return arg;
}

static const char *read_metadata_value(fxp_torch_record *record, const char *key) {
    fxp_json_memo *memo = strcmp(key, "stack_trace") == 0       ? &record->traces
                          : strcmp(key, "nn_module_stack") == 0 ? &record->module_stacks
                                                                : NULL;
    if (!memo) return fxp_json_string(&record->json);
    const char *value = fxp_json_recall(&record->json, memo);
    if (value) return value;
    value = fxp_json_string(&record->json);
    fxp_json_remember(&record->json, memo, value);
    return value;
}

static fxp_notes read_metadata(fxp_torch_record *record) {
    fxp_json_reader *json = &record->json;
    record->note_stack.count = 0;
    const char *key;
    for (size_t i = 0; (key = fxp_json_key(json, i)) != NULL; i++) {
        if (i == FXP_MAX_NODE_METADATA)
            fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "%s: a node has more than %d entries of metadata",
                      json->name, FXP_MAX_NODE_METADATA);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (record->note_stack.items[earlier].key == key) fxp_json_fail(json, "metadata repeats a key");
        FXP_PUSH(json->ctx, record->note_stack, (fxp_note){key, read_metadata_value(record, key)});
    }
    size_t count = record->note_stack.count;
    return (fxp_notes){count ? fxp_copy(json->ctx, record->note_stack.items, count, sizeof(fxp_note)) : NULL,
                       count};
}

static fxp_torch_node read_node(fxp_torch_record *record, fxp_torch_graph *graph) {
    enum { TARGET, INPUTS, OUTPUTS, METADATA, SINGLE_RETURN, NAME };
    static const fxp_json_shape shape = {
        "a node", 4, {"target", "inputs", "outputs", "metadata", "is_hop_single_tensor_return", "name"}};
    fxp_json_reader *json = &record->json;
    if (++record->node_count > FXP_MAX_NODES)
        fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "the program has more than %d nodes", FXP_MAX_NODES);
    fxp_torch_node node = {0};
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        switch (object.field) {
        case TARGET: node.target = read_target(record); break;
        case INPUTS:
            record->reads_bound = node.target && strcmp(node.target, "_operator.le") == 0;
            node.inputs = read_list(record, graph, read_input).list;
            record->reads_bound = false;
            break;
        case OUTPUTS: node.outputs = read_list(record, graph, read_definition).list; break;
        case METADATA: node.metadata = read_metadata(record); break;
        case SINGLE_RETURN:
            fxp_note_field(record, shape.keys[SINGLE_RETURN], FXP_HAS_SINGLE_RESULT_FLAG);
            if (!fxp_json_accept_null(json))
                *(fxp_json_bool(json) ? &node.returns_single : &node.returns_tuple) = true;
            break;
        default:
            fxp_note_field(record, shape.keys[NAME], FXP_HAS_NODE_NAMES);
            node.name = fxp_json_accept_null(json) ? NULL : fxp_json_string(json);
        }
    }
    return node;
}

static void set_type(fxp_torch_record *record, fxp_torch_graph *graph, const char *name,
                     const fxp_type *type) {
    size_t before = graph->types.count;
    fxp_map_set(record->json.ctx, &graph->types, name, type);
    if (graph->types.count == before) fxp_json_fail(&record->json, "'%.200s' is given two types", name);
}

static void list_sizes(fxp_torch_record *record, const fxp_torch_size *sizes, int count) {
    for (int i = 0; i < count; i++)
        if (sizes[i].text && !fxp_map_insert(record->json.ctx, &record->listed_sizes, sizes[i].text)->index++)
            FXP_PUSH(record->json.ctx, record->tensor_sizes, sizes[i].text);
}

static const fxp_type *read_tensor_type(fxp_torch_record *record, fxp_torch_graph *graph, const char *name) {
    const fxp_type *type = fxp_json_recall(&record->json, &record->tensors);
    if (type) return type;
    fxp_tensor_meta meta;
    fxp_read_tensor_meta(&record->json, &meta);
    type = fxp_type_of_meta(&record->sizes, &meta);
    record->has_dtype[meta.dtype] = true;
    list_sizes(record, meta.sizes, meta.rank);
    list_sizes(record, meta.strides, meta.stride_count);
    if (meta.layout)
        fxp_map_set(record->json.ctx, &graph->layouts, name, meta.layout);
    else
        fxp_json_remember(&record->json, &record->tensors, type);
    return type;
}

static void read_tensor_types(fxp_torch_record *record, fxp_torch_graph *graph) {
    const char *name;
    fxp_map_expect(record->json.ctx, &graph->types, graph->inputs.count + graph->nodes.count);
    for (size_t i = 0; (name = fxp_json_key(&record->json, i)) != NULL; i++)
        set_type(record, graph, name, read_tensor_type(record, graph, name));
}

static void read_number_types(fxp_torch_record *record, fxp_torch_graph *graph) {
    const char *name;
    for (size_t i = 0; (name = fxp_json_key(&record->json, i)) != NULL; i++) {
        fxp_torch_size size;
        fxp_read_torch_size(&record->json, &size);
        set_type(record, graph, name, fxp_type_of_size(&record->sizes, &size));
    }
}

void fxp_read_torch_graph(fxp_torch_record *record, fxp_torch_graph *graph) {
    enum { INPUTS, OUTPUTS, NODES, TENSORS, INTS, BOOLS, SINGLE_RETURN, FLOATS };
    static const fxp_json_shape shape = {"a graph",
                                         6,
                                         {"inputs", "outputs", "nodes", "tensor_values", "sym_int_values",
                                          "sym_bool_values", "is_single_tensor_return", "sym_float_values"}};
    fxp_json_reader *json = &record->json;
    for (fxp_json_object object = {.shape = &shape}; fxp_json_field(json, &object);) {
        if (object.field == FLOATS) fxp_note_field(record, shape.keys[FLOATS], FXP_HAS_FLOATS);
        switch (object.field) {
        case INPUTS: graph->inputs = read_list(record, graph, read_definition).list; break;
        case OUTPUTS: graph->outputs = read_list(record, graph, read_use).list; break;
        case NODES:
            while (fxp_json_item(json, graph->nodes.count))
                FXP_PUSH(json->ctx, graph->nodes, read_node(record, graph));
            break;
        case TENSORS: read_tensor_types(record, graph); break;
        case SINGLE_RETURN: graph->returns_single = fxp_json_bool(json); break;
        default: read_number_types(record, graph);
        }
    }
}
