/* Read access to graphs, nodes, arguments and types. */
#include "api/entry.h"
#include "report/report.h"
#include "report/summary.h"
#include "text/text_forms.h"

const char *fxp_program_kind(const fxp_program *program) {
    return fxp_stage_of(program) >= FXP_STAGE_FAULTY ? fxp_form_word(program->form) : NULL;
}

const fxp_graph *fxp_program_graph(const fxp_program *program) {
    return fxp_stage_of(program) >= FXP_STAGE_FAULTY ? program->graph : NULL;
}

size_t fxp_program_inferred_count(const fxp_program *program) { return program->inferred; }
size_t fxp_program_trusted_count(const fxp_program *program) { return program->trusted; }

static void list_sizes(fxp_program *program, fxp_handle *handle) {
    for (size_t i = 0; i < fxp_listed_dim_count(program); i++)
        if (fxp_listed_dim(program, i)) FXP_PUSH(program->ctx, handle->dims, fxp_listed_dim(program, i));
    for (size_t i = 0; i < fxp_listed_guard_count(program); i++) {
        if (!fxp_listed_guard(program, i)) continue;
        fxp_guard guard = *fxp_listed_guard(program, i);
        guard.code = fxp_guard_words(program->ctx, &guard);
        FXP_PUSH(program->ctx, handle->guards, guard);
    }
    handle->listed = true;
}

static fxp_status try_listing(fxp_program *program) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY, list_sizes(program, fxp_handle_of(program)));
}

static const fxp_handle *with_sizes_listed(fxp_program *program) {
    fxp_handle *handle = fxp_handle_of(program);
    if (!handle->listed) try_listing(program);
    return handle;
}

const fxp_dim *fxp_program_dim(fxp_program *program, size_t index) {
    const fxp_handle *handle = with_sizes_listed(program);
    return handle->listed && index < handle->dims.count ? handle->dims.items[index] : NULL;
}

const fxp_guard *fxp_program_guard(fxp_program *program, size_t index) {
    const fxp_handle *handle = with_sizes_listed(program);
    return handle->listed && index < handle->guards.count ? &handle->guards.items[index] : NULL;
}

const char *fxp_program_in_spec(const fxp_program *program) { return program->call.root.in.text; }

const char *fxp_program_out_spec(const fxp_program *program) { return program->call.root.out.text; }

const char *fxp_dim_get_name(const fxp_dim *dim) { return dim->symbol->name; }
const char *fxp_dim_get_kind(const fxp_dim *dim) { return fxp_dim_kind_word(dim->kind); }
int64_t fxp_dim_get_min(const fxp_dim *dim) { return dim->range.min; }
int64_t fxp_dim_get_max(const fxp_dim *dim) { return dim->range.max; }

const char *fxp_guard_get_kind(const fxp_guard *guard) { return fxp_guard_kind_word(guard->kind); }
const char *fxp_guard_get_text(const fxp_guard *guard) { return guard->code; }
const fxp_node *fxp_guard_get_node(const fxp_guard *guard) { return guard->node; }

size_t fxp_graph_node_count(const fxp_graph *graph) { return graph->nodes.count; }

const fxp_node *fxp_graph_node(const fxp_graph *graph, size_t index) {
    return index < graph->nodes.count ? graph->nodes.items[index] : NULL;
}

const char *fxp_node_get_kind(const fxp_node *node) {
    static const char names[][16] = {[FXP_PLACEHOLDER] = "placeholder",
                                     [FXP_CALL] = "call_function",
                                     [FXP_GET_ATTR] = "get_attr",
                                     [FXP_OUTPUT] = "output"};
    return names[node->kind];
}

const char *fxp_node_get_name(const fxp_node *node) { return node->name; }

const char *fxp_node_get_target(const fxp_node *node) {
    if (node->kind == FXP_PLACEHOLDER) return node->input ? node->input->target : NULL;
    return node->kind == FXP_OUTPUT ? NULL : node->target;
}

const char *fxp_node_get_input_kind(const fxp_node *node) {
    return node->kind == FXP_PLACEHOLDER && node->input ? fxp_input_kind_name(node->input->kind) : NULL;
}

const char *fxp_program_output_kind(const fxp_program *program, size_t index) {
    if (!program->graph || !program->graph->output || index >= program->graph->output->arg_count) return NULL;
    return fxp_output_kind_name(index < program->outputs.count ? program->outputs.items[index].kind
                                                               : FXP_OUTPUT_USER);
}

const fxp_graph *fxp_node_get_subgraph(const fxp_node *node) {
    return node->kind == FXP_GET_ATTR ? node->subgraph : NULL;
}

const fxp_type *fxp_node_get_type(const fxp_node *node) { return node->type; }
size_t fxp_node_get_arg_count(const fxp_node *node) { return node->arg_count; }

const fxp_arg *fxp_node_get_arg(const fxp_node *node, size_t index) {
    return index < node->arg_count ? &node->args[index] : NULL;
}

const char *fxp_arg_get_kind(const fxp_arg *arg) {
    static const char names[][16] = {
        [FXP_ARG_NONE] = "none",         [FXP_ARG_NODE] = "node",
        [FXP_ARG_BOOL] = "bool",         [FXP_ARG_INT] = "int",
        [FXP_ARG_FLOAT] = "float",       [FXP_ARG_COMPLEX] = "complex",
        [FXP_ARG_STRING] = "string",     [FXP_ARG_DTYPE] = "dtype",
        [FXP_ARG_DEVICE] = "device",     [FXP_ARG_LAYOUT] = "layout",
        [FXP_ARG_OPERATOR] = "operator", [FXP_ARG_MEMORY_FORMAT] = "memory_format",
        [FXP_ARG_LIST] = "list",         [FXP_ARG_TUPLE] = "tuple",
        [FXP_ARG_UINT64] = "uint64"};
    return names[arg->kind];
}

const char *fxp_arg_get_keyword(const fxp_arg *arg) { return arg->keyword; }
const fxp_node *fxp_arg_get_node(const fxp_arg *arg) { return arg->kind == FXP_ARG_NODE ? arg->node : NULL; }

int64_t fxp_arg_get_int(const fxp_arg *arg) {
    return arg->kind == FXP_ARG_INT || arg->kind == FXP_ARG_BOOL ? arg->integer : 0;
}

double fxp_arg_get_float(const fxp_arg *arg) {
    return arg->kind == FXP_ARG_FLOAT || arg->kind == FXP_ARG_COMPLEX ? arg->real : 0;
}

double fxp_arg_get_imaginary(const fxp_arg *arg) { return arg->kind == FXP_ARG_COMPLEX ? arg->imaginary : 0; }

const char *fxp_arg_get_string(const fxp_arg *arg) {
    switch (arg->kind) {
    case FXP_ARG_DTYPE: return fxp_dtype_text(arg->dtype);
    case FXP_ARG_STRING:
    case FXP_ARG_UINT64:
    case FXP_ARG_DEVICE:
    case FXP_ARG_LAYOUT:
    case FXP_ARG_MEMORY_FORMAT:
    case FXP_ARG_OPERATOR: return arg->text;
    default: return NULL;
    }
}

size_t fxp_arg_get_item_count(const fxp_arg *arg) { return fxp_is_sequence(arg) ? arg->count : 0; }

const fxp_arg *fxp_arg_get_item(const fxp_arg *arg, size_t index) {
    return index < fxp_arg_get_item_count(arg) ? &arg->items[index] : NULL;
}

const char *fxp_type_get_kind(const fxp_type *type) {
    static const char names[][8] = {
        [FXP_TYPE_NONE] = "none",   [FXP_TYPE_TENSOR] = "tensor", [FXP_TYPE_SYM] = "sym",
        [FXP_TYPE_TUPLE] = "tuple", [FXP_TYPE_GRAPH] = "graph",   [FXP_TYPE_OPAQUE] = "opaque"};
    return names[type->kind];
}

const char *fxp_type_get_dtype(const fxp_type *type) {
    return type->kind == FXP_TYPE_TENSOR ? fxp_dtype_text(type->dtype) : NULL;
}

const char *fxp_type_get_device(const fxp_type *type) { return type->device; }
size_t fxp_type_get_rank(const fxp_type *type) { return (size_t)type->rank; }

int64_t fxp_type_get_size(const fxp_type *type, size_t axis) {
    return axis < (size_t)type->rank && fxp_is_int(type->sizes[axis]) ? type->sizes[axis]->value : -1;
}

size_t fxp_type_get_item_count(const fxp_type *type) { return type->count; }

const fxp_type *fxp_type_get_item(const fxp_type *type, size_t index) {
    return index < type->count ? type->items[index] : NULL;
}

/* One of the three is given. */
static fxp_status spell(fxp_program *program, fxp_buffer *out, const fxp_arg *arg, const fxp_type *type,
                        const fxp_expr *size) {
    FXP_RETURN_STATUS_OF(program, FXP_STAGE_FAULTY,
                         arg    ? fxp_put_arg(out, arg)
                         : type ? fxp_put_type(out, type)
                                : fxp_put_expr(out, size));
}

static const char *text_of(fxp_program *program, const fxp_arg *arg, const fxp_type *type,
                           const fxp_expr *size) {
    fxp_buffer out = {.ctx = program->ctx};
    return spell(program, &out, arg, type, size) == FXP_OK ? fxp_buffer_text(&out) : NULL;
}

const char *fxp_program_arg_text(fxp_program *program, const fxp_arg *arg) {
    return text_of(program, arg, NULL, NULL);
}

const char *fxp_program_type_text(fxp_program *program, const fxp_type *type) {
    return text_of(program, NULL, type, NULL);
}

const char *fxp_program_size_text(fxp_program *program, const fxp_type *type, size_t axis) {
    return axis < (size_t)type->rank ? text_of(program, NULL, NULL, type->sizes[axis]) : NULL;
}
