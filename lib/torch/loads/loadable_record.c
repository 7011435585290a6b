/* What each release's loader takes in PyTorch's record. It goes by the record as written, and each test lists
 * what is known to load. */
#include <string.h>

#include "graph/note_keys.h"
#include "registry/dialects.h"
#include "torch/loads/loadable.h"
#include "torch/python_code.h"
#include "torch/write/record_writer.h"

typedef struct judge {
    const fxp_torch_record *record;
    fxp_program *program;
    fxp_context *ctx;
    fxp_release release;
    bool functional;   /* its dialect allows no operator that writes to an operand */
    fxp_map judged;    /* subgraphs and metadata */
    const char *found; /* the first thing that does not load */
} judge;

static FXP_PRINTF(3, 4) void need(judge *j, unsigned releases, const char *format, ...) {
    if (j->found || releases & 1U << j->release) return;
    va_list values;
    va_start(values, format);
    j->found = fxp_vformat(j->ctx, format, values);
    va_end(values);
}

static void need_member(judge *j, const fxp_release_list *allowed, const fxp_torch_arg *arg,
                        const char *place) {
    need(j, fxp_releases_listing(allowed, arg->member), "the kind of value \"%s\" %s", arg->member, place);
}

static void need_dtype(judge *j, fxp_dtype dtype) {
    need(j, fxp_dtype_releases(dtype), "the dtype %s", fxp_dtype_info_of(dtype)->name);
}

static void judge_graph(judge *j, const fxp_torch_graph *graph);

static void judge_argument(judge *j, const fxp_torch_graph *graph, const fxp_torch_arg *arg) {
    need_member(j, FXP_LISTED_ARGUMENTS, arg, "as an argument");
    if (arg->form == FXP_TORCH_SUBGRAPH &&
        !fxp_map_insert(j->ctx, &j->judged, fxp_map_get(&graph->subgraphs, arg->name))->index++)
        judge_graph(j, fxp_map_get(&graph->subgraphs, arg->name));
    for (size_t i = 0; arg->form == FXP_TORCH_DICTIONARY && i < arg->list.count; i++)
        judge_argument(j, graph, &arg->list.items[i]);
    if (arg->form != FXP_TORCH_LITERAL) return;
    if (arg->literal.kind == FXP_ARG_DTYPE) need_dtype(j, arg->literal.dtype);
    if (arg->literal.kind == FXP_ARG_OPERATOR)
        need(j, fxp_target_releases(j->program, arg->literal.text), "%s", arg->literal.text);
}

/* The loader passes over an argument that its own signature lacks, and so would run another call. */
static void judge_binding(judge *j, const fxp_torch_node *node, const fxp_op *op) {
    const fxp_signature *signature = fxp_signature_in(j->program, op, j->release);
    size_t required = 0;
    for (size_t i = 0; signature && i < signature->param_count; i++)
        required += !signature->params[i].default_value;
    for (size_t i = 0; signature && i < node->inputs.count; i++) {
        const fxp_torch_arg *arg = &node->inputs.items[i];
        int index = fxp_param_index(signature, arg->key),
            newest = index < 0 ? fxp_param_index(op->signature, arg->key) : -1;
        if (index >= 0)
            required -= !signature->params[index].default_value;
        else if (newest < 0 ||
                 !fxp_may_omit(op, &op->signature->params[newest],
                               arg->form == FXP_TORCH_LITERAL ? &arg->literal
                                                              : &(fxp_arg){.kind = FXP_ARG_NODE}))
            need(j, 0, "the argument '%s' of %s", arg->key, op->name);
    }
    if (required) need(j, 0, "%s without all of the arguments that it has there", op->name);
}

static void judge_results(judge *j, const fxp_torch_node *node, const char *target, const fxp_op *op) {
    const fxp_torch_args *results = &node->outputs;
    bool higher_order = fxp_starts_with(target, "higher_order.");
    for (size_t i = 0; i < results->count; i++)
        need_member(j, results->count == 1 ? FXP_LISTED_ONLY_RESULTS : FXP_LISTED_SEVERAL_RESULTS,
                    &results->items[i], "as a result");
    if (!results->count ? higher_order || (op && fxp_starts_with(node->target, "torch.ops.") &&
                                           op->signature->result_count)
                        : results->count == 1 && results->items[0].form == FXP_TORCH_LIST &&
                              !results->items[0].list.count)
        need(j, 0, "a call of %s that gives nothing", target);
    if (!higher_order || results->count != 1 || results->items[0].form == FXP_TORCH_LITERAL) return;
    bool is_list = results->items[0].form == FXP_TORCH_LIST;
    if (!node->returns_single && (is_list || !node->returns_tuple))
        need(j, ~FXP_HAS_SINGLE_RESULT_FLAG, "the one result of %s as 2.6 records it", target);
}

static void judge_node(judge *j, const fxp_torch_graph *graph, const fxp_torch_node *node) {
    const char *target = fxp_map_get(&j->record->targets, node->target);
    const fxp_op *op = fxp_find_op(j->program, target);
    bool by_schema = fxp_starts_with(node->target, "torch.ops.") && !fxp_starts_with(target, "higher_order.");
    bool is_operator = op || by_schema || fxp_starts_with(target, "higher_order.");
    if (fxp_is_dialect_target(node->target)) need(j, 0, "ExecuTorch's name for %s", target);
    need(j, is_operator ? fxp_target_releases(j->program, target) : 0, "%s", target);
    if (op && !op->custom && by_schema) judge_binding(j, node, op);
    if (j->functional && (op ? fxp_writes_operand(op) : by_schema && !node->outputs.count))
        need(j, 0, "%s, which writes to an operand, in a functional graph", target);
    for (size_t i = 0; i < node->inputs.count; i++) judge_argument(j, graph, &node->inputs.items[i]);
    judge_results(j, node, target, op);
    for (size_t i = 0; i < node->metadata.count; i++) {
        const fxp_note *note = &node->metadata.items[i];
        if (fxp_ends_with(note->key, "_stack") && !fxp_map_insert(j->ctx, &j->judged, note->value)->index++)
            need(j, fxp_note_releases(j->ctx, note), "the module names %s",
                 fxp_code_excerpt(j->ctx, note->value));
    }
}

static void judge_graph(judge *j, const fxp_torch_graph *graph) {
    for (size_t i = 0; i < graph->inputs.count; i++)
        need_member(j, FXP_LISTED_GRAPH_INPUTS, &graph->inputs.items[i], "as the input of a graph");
    for (size_t i = 0; i < graph->nodes.count && !j->found; i++) judge_node(j, graph, &graph->nodes.items[i]);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        const fxp_torch_arg *output = &graph->outputs.items[i];
        need_member(j, FXP_LISTED_GRAPH_OUTPUTS, output, "as the output of a graph");
        if (!graph->depth && strcmp(output->member, "as_sym_bool") == 0)
            need(j, 0, "a symbolic boolean as an output");
    }
}

/* The loader makes a tensor of each size, and must reason about it. 2.4 also needs each symbol's range. */
static void judge_size(judge *j, const char *text, const fxp_map *ranges) {
    for (const char *at = text; *at;) {
        size_t length = strspn(at, FXP_NAME_CHARACTERS);
        if (length && at[length] == '(')
            need(j, fxp_size_function_releases(at, length), "a tensor whose size uses %.*s", (int)length, at);
        else if (length && at == text && !at[length] && *at > '9' && !fxp_map_find(ranges, text))
            need(j, FXP_HAS_SYMBOLS_WITHOUT_RANGE, "the size %s, which has no range", text);
        at += length ? length : 1;
    }
}

/* 2.4 names a number that an operator gives after that operator, sym_size_int and then sym_size_int_1, and
 * looks for the outputs by the names in the record. */
static void judge_returned_numbers(judge *j, const fxp_torch_graph *graph) {
    fxp_map returned = {0}, counts = {0};
    for (size_t i = 0; i < graph->outputs.count; i++)
        if (strcmp(graph->outputs.items[i].member, "as_sym_int") == 0 &&
            graph->outputs.items[i].form == FXP_TORCH_VALUE)
            fxp_map_insert(j->ctx, &returned, graph->outputs.items[i].name);
    for (size_t i = 0; returned.count && i < graph->nodes.count; i++) {
        const fxp_torch_node *node = &graph->nodes.items[i];
        const fxp_torch_arg *result = node->outputs.items;
        const char *dot = fxp_starts_with(node->target, "torch.ops.")
                              ? strchr(node->target + strlen("torch.ops."), '.')
                              : NULL;
        const char *overload = dot ? strchr(dot + 1, '.') : NULL;
        size_t earlier = fxp_map_insert(j->ctx, &counts, node->target)->index++;
        if (!overload || node->outputs.count != 1 || result->form != FXP_TORCH_VALUE ||
            !fxp_map_find(&returned, result->name))
            continue;
        const char *name = fxp_format(j->ctx, "%.*s_%s%s%.0zu", (int)(overload - dot - 1), dot + 1,
                                      overload + 1, earlier ? "_" : "", earlier);
        if (strcmp(name, result->name) != 0)
            need(j, FXP_HAS_RECORDED_SIZE_NAMES, "the size '%s' as an output", result->name);
    }
}

static void judge_signatures(judge *j) {
    need(j, fxp_pytree_releases(j->program->call.root.in.root), "a torch.Size in the in_spec");
    need(j, fxp_pytree_releases(j->program->call.root.out.root), "a torch.Size in the out_spec");
    for (size_t i = 0; i < j->record->output_specs.count; i++)
        if (j->record->output_specs.items[i].kind == FXP_OUTPUT_PARAMETER_MUTATION)
            need(j, FXP_HAS_PARAMETER_MUTATION, "the mutation of a parameter");
}

const char *fxp_unloadable_in_record(const fxp_torch_record *record, fxp_release release) {
    fxp_program *program = record->sizes.program;
    const char *dialects = fxp_find_note(&program->notes, FXP_NOTE_VERIFIERS);
    judge j = {.record = record,
               .program = program,
               .ctx = program->ctx,
               .release = release,
               .functional = !fxp_release_has(release, FXP_HAS_WRITES_IN_PLACE) || !dialects ||
                             strcmp(dialects, "ATEN") == 0};
    if (record->newest_field)
        need(&j, record->newest_field_releases, "a record with the field \"%s\"", record->newest_field);
    if (record->sizes.archive->unknown_fields.count)
        need(&j, FXP_HAS_UNKNOWN_FIELDS, "%s", record->sizes.archive->unknown_fields.items[0].what);
    if (!dialects) need(&j, FXP_HAS_VERIFIERS, "a record without a dialect");
    if (dialects && fxp_is_executorch_verifier(dialects)) need(&j, 0, "ExecuTorch's dialect %s", dialects);
    judge_graph(&j, &record->graph);
    judge_signatures(&j);
    if (!fxp_release_has(release, FXP_HAS_RECORDED_SIZE_NAMES)) judge_returned_numbers(&j, &record->graph);
    for (int dtype = 0; dtype < FXP_DTYPE_COUNT; dtype++)
        if (record->has_dtype[dtype]) need_dtype(&j, (fxp_dtype)dtype);
    fxp_map ranges = {0};
    for (size_t i = 0; i < record->ranges.count; i++)
        fxp_map_insert(j.ctx, &ranges, record->ranges.items[i].key);
    for (size_t i = 0; i < record->tensor_sizes.count; i++)
        judge_size(&j, record->tensor_sizes.items[i], &ranges);
    return j.found;
}
