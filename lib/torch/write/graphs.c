/* The record's graphs and their nodes. */
#include "torch/write/record_writer.h"

enum { FLUSH_BYTES = 1 << 19 };

void fxp_flush_record(fxp_record_writer *w) {
    if (w->out.length >= FLUSH_BYTES) fxp_flush(&w->out, w->sink);
}

static void put_call_inputs(fxp_record_writer *w, const fxp_step *call) {
    const fxp_node *node = &call->node;
    for (size_t i = 0; i < node->arg_count; i++) {
        const fxp_arg *arg = &node->args[i];
        bool typed_by_schema = arg->kind == FXP_ARG_LIST && !arg->count && node->op && arg->keyword;
        int index = typed_by_schema ? fxp_param_index(node->op->signature, arg->keyword) : -1;
        fxp_put(&w->out, i ? ",{\"name\":" : "{\"name\":");
        fxp_put_quoted(&w->out, arg->keyword ? arg->keyword : "");
        fxp_put(&w->out, ",\"arg\":");
        fxp_put_torch_arg(w, arg, index < 0 ? NULL : &node->op->signature->params[index]);
        /* Only a signature says which arguments must stay positional. */
        if (fxp_release_has(w->release, FXP_HAS_ARGUMENT_KINDS) &&
            (node->op || call->style != FXP_STYLE_SCHEMA))
            fxp_put(&w->out, i < call->positional_count ? ",\"kind\":1" : ",\"kind\":2");
        fxp_put_char(&w->out, '}');
    }
}

static void put_result_list(fxp_record_writer *w, const fxp_step *step) {
    fxp_put(&w->out, "{\"as_tensors\":[");
    for (size_t i = 0; i < step->node.type->count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        fxp_put_torch_name(w, step->results[i]);
    }
    fxp_put(&w->out, "]}");
}

static void put_result(fxp_record_writer *w, const fxp_step *step) {
    const fxp_type *type = step->node.type;
    if (type->kind == FXP_TYPE_TUPLE)
        put_result_list(w, step);
    else if (type->kind == FXP_TYPE_NONE)
        fxp_put_torch_arg(w, &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    else
        fxp_put_torch_value(w, step);
}

/* Whether the results stand in the record as one list. A lone result would else be taken for the call's own.
 */
static bool returns_list(const fxp_record_writer *w, const fxp_step *call) {
    const fxp_node *node = &call->node;
    if (call->style == FXP_STYLE_HIGHER_ORDER)
        return node->type->count == 1 && !fxp_release_has(w->release, FXP_HAS_SINGLE_RESULT_FLAG);
    if (node->type->count == 1) return true;
    const fxp_signature *signature = node->op ? node->op->signature : NULL;
    return signature && signature->result_count == 1 && signature->results[0].kind == FXP_PARAM_TENSOR;
}

static void put_call_outputs(fxp_record_writer *w, const fxp_step *call) {
    const fxp_type *type = call->node.type;
    if (fxp_returns_nothing(call)) return;
    if (type->kind == FXP_TYPE_TUPLE && !type->count) {
        fxp_put_torch_arg(w, &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    } else if (type->kind != FXP_TYPE_TUPLE || returns_list(w, call)) {
        put_result(w, call);
    } else {
        for (size_t i = 0; i < type->count; i++) {
            if (i) fxp_put_char(&w->out, ',');
            put_result(w, call->results[i]);
        }
    }
}

static void put_call(fxp_record_writer *w, const fxp_step *call) {
    fxp_put(&w->out, "{\"target\":");
    fxp_put_torch_target(&w->out, call->node.target);
    fxp_put(&w->out, ",\"inputs\":[");
    put_call_inputs(w, call);
    fxp_put(&w->out, "],\"outputs\":[");
    put_call_outputs(w, call);
    fxp_put(&w->out, "],\"metadata\":");
    fxp_put_torch_metadata(w, &call->node.notes);
    if (fxp_release_has(w->release, FXP_HAS_SINGLE_RESULT_FLAG) && call->style == FXP_STYLE_HIGHER_ORDER) {
        fxp_put(&w->out, ",\"is_hop_single_tensor_return\":");
        fxp_put(&w->out, call->node.type->kind == FXP_TYPE_TUPLE ? "false" : "true");
    }
    if (fxp_release_has(w->release, FXP_HAS_NODE_NAMES)) { /* 2.10 ignores it, and 2.13 keeps it */
        fxp_put(&w->out, ",\"name\":\"");
        fxp_put(&w->out, call->node.name);
        fxp_put_char(&w->out, '"');
    }
    fxp_put_char(&w->out, '}');
}

static void put_input(fxp_record_writer *w, const fxp_step *input) {
    const fxp_type *type = input->node.type;
    if (!type) {
        const fxp_arg *value = input->node.input->value;
        fxp_put_torch_arg(w, value ? value : &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    } else if (type->kind == FXP_TYPE_SYM &&
               (!fxp_release_has(w->release, FXP_HAS_SIZE_INPUTS) || type->value->sort != FXP_SORT_INT)) {
        /* The loader fails on these as inputs, but takes any input's type from the tables, by name. */
        fxp_putf(&w->out, "{\"as_tensor\":{\"name\":\"%s\"}}", input->node.name);
    } else {
        fxp_put_torch_value(w, input);
    }
}

void fxp_put_torch_graph(fxp_record_writer *w, const fxp_lowered_graph *graph) {
    fxp_put(&w->out, "{\"inputs\":[");
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_input(w, graph->inputs.items[i]);
    }
    fxp_put(&w->out, "],\"outputs\":[");
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        fxp_put_torch_arg(w, &graph->outputs.items[i].value, NULL);
    }
    fxp_put(&w->out, "],\"nodes\":[");
    for (size_t i = 0; i < graph->calls.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_call(w, graph->calls.items[i]);
        fxp_flush_record(w);
    }
    fxp_put_char(&w->out, ']');
    fxp_put_type_tables(w, graph);
    fxp_put(&w->out, graph->single_return ? ",\"is_single_tensor_return\":true}"
                                          : ",\"is_single_tensor_return\":false}");
}
