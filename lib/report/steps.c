/* The program as steps that a caller can run in PyTorch: the lowered graph, with what must be checked of its
 * inputs and where its weights lie. docs/library.md describes the JSON. */
#include "archive/archive.h"
#include "encoding/json_write.h"
#include "report/report.h"
#include "text/print/writing.h"
#include "torch/write/record_writer.h"
#include "verify/verify.h"

typedef struct step_writer {
    fxp_context *ctx;
    fxp_json_writer json;
    const fxp_sink *sink;
} step_writer;

/* The values of one graph. */
typedef struct numbering {
    fxp_map numbers; /* step -> .index */
    size_t next;
} numbering;

static void put_graph(step_writer *w, const char *key, const fxp_lowered_graph *graph);
static void put_arg(step_writer *w, const numbering *values, const char *key, const fxp_arg *arg);

/* As a string, since JSON has no infinity. */
static void put_double(fxp_json_writer *json, const char *key, double value) {
    fxp_buffer *out = fxp_json_put(json, key);
    fxp_put_char(out, '"');
    fxp_put_double(out, value);
    fxp_put_char(out, '"');
}

static void put_args(step_writer *w, const numbering *values, const char *key, const fxp_arg *args,
                     size_t first, size_t end, bool by_keyword) {
    fxp_json_open(&w->json, key, by_keyword ? '{' : '[');
    for (size_t i = first; i < end; i++) put_arg(w, values, by_keyword ? args[i].keyword : NULL, &args[i]);
    fxp_json_close(&w->json, by_keyword ? '}' : ']');
}

static void put_tagged(step_writer *w, const numbering *values, const fxp_arg *arg) {
    fxp_json_writer *json = &w->json;
    switch (arg->kind) {
    case FXP_ARG_NODE: put_graph(w, "graph", fxp_step_of(arg)->graph); break;
    case FXP_ARG_INT: fxp_json_put_int(json, "int", arg->integer); break;
    case FXP_ARG_UINT64: fxp_put(fxp_json_put(json, "int"), arg->text); break;
    case FXP_ARG_FLOAT: put_double(json, "float", arg->real); break;
    case FXP_ARG_DTYPE: fxp_json_put_text(json, "dtype", fxp_dtype_info_of(arg->dtype)->name); break;
    case FXP_ARG_DEVICE: fxp_json_put_text(json, "device", arg->text); break;
    case FXP_ARG_LAYOUT: fxp_json_put_text(json, "layout", arg->text); break;
    case FXP_ARG_MEMORY_FORMAT: fxp_json_put_text(json, "memory_format", arg->text); break;
    case FXP_ARG_OPERATOR: fxp_json_put_text(json, "operator", arg->text); break;
    case FXP_ARG_TUPLE: put_args(w, values, "dictionary", arg->items, 0, arg->count, true); break;
    default:
        fxp_json_open(json, "complex", '[');
        put_double(json, NULL, arg->real);
        put_double(json, NULL, arg->imaginary);
        fxp_json_close(json, ']');
    }
}

static void put_arg(step_writer *w, const numbering *values, const char *key, const fxp_arg *arg) {
    fxp_json_writer *json = &w->json;
    if (arg->kind == FXP_ARG_NODE && !fxp_step_of(arg)->graph) {
        fxp_json_put_count(json, key, fxp_map_find(&values->numbers, arg->node)->index);
    } else if (arg->kind == FXP_ARG_NONE || arg->kind == FXP_ARG_STRING) {
        fxp_json_put_text_or_null(json, key, arg->kind == FXP_ARG_STRING ? arg->text : NULL);
    } else if (arg->kind == FXP_ARG_BOOL) {
        fxp_json_put_bool(json, key, arg->integer != 0);
    } else if (arg->kind == FXP_ARG_LIST) {
        put_args(w, values, key, arg->items, 0, arg->count, false);
    } else {
        fxp_json_open(json, key, '{');
        put_tagged(w, values, arg);
        fxp_json_close(json, '}');
    }
}

/* Writes `call`, which gives the value of `step`, and then a getitem for each of several results. */
static void put_call(step_writer *w, numbering *values, const fxp_step *call, fxp_step *step) {
    const fxp_node *node = &call->node;
    size_t positional = call->style == FXP_STYLE_SIZE ? node->arg_count : call->positional_count;
    fxp_json_open(&w->json, NULL, '[');
    fxp_json_put_text(&w->json, NULL, node->target);
    put_args(w, values, NULL, node->args, 0, positional, false);
    put_args(w, values, NULL, node->args, positional, node->arg_count, true);
    fxp_json_close(&w->json, ']');
    fxp_flush_if_large(w->json.out, w->sink);
    fxp_map_insert(w->ctx, &values->numbers, step)->index = values->next++;
    for (size_t i = 0; step->results && i < step->node.type->count; i++) {
        fxp_arg args[] = {{.kind = FXP_ARG_NODE, .node = &step->node},
                          {.kind = FXP_ARG_INT, .integer = (int64_t)i}};
        fxp_step getitem = {.node = {.target = "operator.getitem", .args = args, .arg_count = 2},
                            .style = FXP_STYLE_SIZE};
        put_call(w, values, &getitem, step->results[i]);
    }
}

static void put_graph(step_writer *w, const char *key, const fxp_lowered_graph *graph) {
    fxp_json_writer *json = &w->json;
    numbering values = {0};
    for (size_t i = 0; i < graph->inputs.count; i++)
        fxp_map_insert(w->ctx, &values.numbers, graph->inputs.items[i])->index = values.next++;
    fxp_json_open(json, key, '{');
    fxp_json_put_count(json, "inputs", graph->inputs.count);
    fxp_json_open(json, "calls", '[');
    for (size_t i = 0; i < graph->calls.count; i++)
        put_call(w, &values, graph->calls.items[i], graph->calls.items[i]);
    fxp_json_close(json, ']');
    fxp_json_open(json, "outputs", '[');
    for (size_t i = 0; i < graph->outputs.count; i++)
        put_arg(w, &values, NULL, &graph->outputs.items[i].value);
    fxp_json_close(json, ']');
    fxp_json_put_bool(json, "single", graph->single_return);
    fxp_json_close(json, '}');
}

static void put_size(step_writer *w, const char *key, const fxp_expr *size) {
    if (fxp_is_int(size))
        fxp_json_put_int(&w->json, key, size->value);
    else
        fxp_json_put_text(&w->json, key, fxp_expr_text(w->ctx, size));
}

static void put_input(step_writer *w, const fxp_node *node) {
    fxp_json_writer *json = &w->json;
    const fxp_input_spec *input = node->input;
    const fxp_type *type = input->kind == FXP_INPUT_USER ? node->type : NULL;
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text(json, "name", node->name);
    fxp_json_put_text(json, "kind", fxp_input_kind_name(input->kind));
    if (fxp_takes_weight(input)) fxp_json_put_text(json, "target", input->target);
    if (input->value) put_arg(w, &(numbering){0}, "value", input->value);
    if (type && type->kind == FXP_TYPE_SYM) put_size(w, "size", type->value);
    if (type && type->kind == FXP_TYPE_TENSOR) {
        fxp_json_open(json, "sizes", '[');
        for (int axis = 0; axis < type->rank; axis++) put_size(w, NULL, type->sizes[axis]);
        fxp_json_close(json, ']');
    }
    fxp_json_close(json, '}');
}

static void put_signature(step_writer *w, const fxp_record_writer *record) {
    fxp_json_writer *json = &w->json;
    const fxp_lowered_graph *graph = record->lowered->graph;
    fxp_json_put_text(json, "in_spec", record->forward.in.text);
    fxp_json_put_text(json, "out_spec", record->forward.out.text);
    fxp_put_parameter_names(fxp_json_put(json, "argument_names"), record->forward.names);
    fxp_json_open(json, "inputs", '[');
    for (size_t i = 0; i < graph->inputs.count; i++) put_input(w, &graph->inputs.items[i]->node);
    fxp_json_close(json, ']');
    fxp_json_open(json, "outputs", '[');
    for (size_t i = 0; i < graph->outputs.count; i++) {
        fxp_json_open(json, NULL, '{');
        fxp_json_put_text(json, "kind", fxp_output_kind_name(graph->outputs.items[i].spec.kind));
        fxp_json_put_text(json, "target", graph->outputs.items[i].spec.target);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

/* What the lowering leaves to PyTorch's own check of the inputs. */
static void put_conditions(fxp_json_writer *json, const fxp_program *program) {
    fxp_json_open(json, "ranges", '{');
    for (size_t i = 0; i < program->dims.count; i++) {
        const fxp_dim *dim = program->dims.items[i];
        fxp_json_open(json, dim->symbol->name, '[');
        fxp_json_put_int(json, NULL, dim->range.min > FXP_UNCHECKED_MINIMUM ? dim->range.min : FXP_NO_MIN);
        fxp_json_put_int(json, NULL, dim->range.max);
        fxp_json_close(json, ']');
    }
    fxp_json_close(json, '}');
    fxp_json_open(json, "guard_code", '[');
    for (size_t i = 0; i < program->guards.count; i++)
        if (!program->guards.items[i].condition) fxp_json_put_text(json, NULL, program->guards.items[i].code);
    fxp_json_close(json, ']');
}

static void put_numbers(fxp_json_writer *json, const char *key, const int64_t *numbers, int count) {
    fxp_json_open(json, key, '[');
    for (int i = 0; i < count; i++) fxp_json_put_int(json, NULL, numbers[i]);
    fxp_json_close(json, ']');
}

static void put_storage(fxp_json_writer *json, const fxp_archive *archive, const fxp_storage *storage) {
    fxp_json_put_count(json, "bytes", storage->size);
    if (!archive || !storage->entry || storage->entry->deflated) return;
    fxp_span span = fxp_entry_span(storage->entry);
    if (span.input == archive->zip->input) fxp_json_put_count(json, "position", span.offset);
}

static void put_weights(step_writer *w, const fxp_program *program, const fxp_weight_plan *plan) {
    fxp_json_writer *json = &w->json;
    fxp_map buffers = {0}, tensors = {0};
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_input_spec *input = program->graph->placeholders.items[i]->input;
        if (input->kind == FXP_INPUT_BUFFER) fxp_map_insert(w->ctx, &buffers, input->target);
    }
    fxp_json_open(json, "weights", '[');
    for (size_t i = 0; i < plan->weights.count; i++) {
        const fxp_weight *weight = plan->weights.items[i];
        const char *constant = fxp_map_find(&buffers, weight->name) ? "transient_buffer" : "constant";
        fxp_map_slot *tensor = fxp_map_insert(w->ctx, &tensors, fxp_view_key(w->ctx, weight));
        if (!tensor->index) tensor->index = tensors.count;
        fxp_json_open(json, NULL, '{');
        fxp_json_put_text(json, "name", weight->name);
        fxp_json_put_text(json, "kind",
                          weight->is_constant    ? constant
                          : weight->is_parameter ? "parameter"
                                                 : "buffer");
        fxp_json_put_count(json, "tensor", tensor->index);
        fxp_json_put_text(json, "dtype", fxp_dtype_info_of(weight->dtype)->name);
        fxp_json_put_text(json, "device", weight->device ? weight->device : "cpu");
        fxp_json_put_bool(json, "requires_grad", weight->requires_grad);
        put_numbers(json, "sizes", weight->sizes, weight->rank);
        put_numbers(json, "strides", weight->strides, weight->rank);
        fxp_json_put_int(json, "offset", weight->offset);
        if (weight->storage) put_storage(json, program->archive, weight->storage);
        fxp_json_close(json, '}');
    }
    fxp_json_close(json, ']');
}

static void refuse_pickles(fxp_context *ctx, const fxp_weights *weights) {
    for (size_t i = 0; i < weights->count; i++)
        if (weights->items[i]->pickled)
            fxp_error(ctx, FXP_UNSAFE_CONTENT, FXP_NOWHERE,
                      "'%s' is not a plain tensor, and only unpickling would give it",
                      weights->items[i]->name)
                ->help = "if you trust the archive's author, load it with PyTorch's loader";
}

/* The audit of entries is left out: the caller reads none of them, and it would read every weight. */
static fxp_weight_plan judge(fxp_program *program, const fxp_target *target) {
    fxp_context *ctx = program->ctx;
    fxp_archive *archive = program->archive;
    size_t unsafe = fxp_audit_text(program, FXP_ERROR);
    if (archive) {
        refuse_pickles(ctx, &archive->weights);
        if (!ctx->error_count) unsafe += fxp_report_unsafe(archive, FXP_ERROR, archive->example_inputs);
    }
    fxp_require_complete(program);
    if (unsafe || ctx->error_count) fxp_unwind(ctx, FXP_INVALID);
    if (archive) fxp_report_unknown_fields(ctx, archive, FXP_TO_CHECK_TARGET);
    fxp_weight_plan plan = fxp_plan_weights(program, target);
    if (!ctx->error_count) refuse_pickles(ctx, &plan.weights);
    fxp_warn_of_missing_weights(program, false);
    return plan;
}

typedef struct settled {
    fxp_weight_plan plan;
    const fxp_record_writer *record;
} settled;

static const settled *settle(fxp_program *program, const fxp_target *target) {
    const fxp_target plain = fxp_parse_target(program->ctx, "fxport");
    settled *result = FXP_NEW(program->ctx, settled);
    FXP_JUDGE(program->ctx, result->plan = judge(program, &plain);
              result->record = fxp_new_record_writer(program, target, NULL));
    return result;
}

void fxp_write_steps(fxp_program *program, const char *target_name, const fxp_sink *sink) {
    fxp_context *ctx = program->ctx;
    fxp_target target = fxp_parse_target(ctx, target_name);
    if (!target.releases) fxp_give_up(ctx, FXP_MISUSE, "steps are for a release of PyTorch");
    const settled *judged = settle(program, &target);

    fxp_buffer out = {.ctx = ctx};
    step_writer w = {ctx, {.out = &out, .compact = true}, sink};
    fxp_json_open(&w.json, NULL, '{');
    put_signature(&w, judged->record);
    put_conditions(&w.json, program);
    put_weights(&w, program, &judged->plan);
    put_graph(&w, "graph", judged->record->lowered->graph);
    fxp_json_end_line(&w.json);
    fxp_flush(&out, sink);
}
