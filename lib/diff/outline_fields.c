/* The fields of an item: arguments by parameter, returned values, and what is known of an input. */
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "diff/outliner.h"
#include "registry/registry.h"
#include "text/text_forms.h"
#include "weights/weights.h"

static void put_reference(fxp_outliner *o, const fxp_node *node) {
    if (node && node->kind == FXP_GET_ATTR && node->subgraph) {
        FXP_PUSH(o->ctx, o->subgraphs, node->subgraph);
        fxp_put_char(&o->scratch, '@');
        return;
    }
    fxp_referent referent =
        node && o->referents[node->id].path ? o->referents[node->id] : (fxp_referent){FXP_NO_ITEM, ""};
    FXP_PUSH(o->ctx, o->operands, referent.item);
    fxp_put_char(&o->scratch, '%');
    fxp_put(&o->scratch, referent.path);
}

/* Writes a value as the parameter receives it, so that 1 and 1.0 are one float, and (2,) and [2] one list. */
static void put_value(fxp_outliner *o, const fxp_arg *arg, fxp_param_kind receiver) {
    fxp_buffer *out = &o->scratch;
    bool integral = arg->kind == FXP_ARG_INT || arg->kind == FXP_ARG_BOOL;
    if (arg->kind == FXP_ARG_NODE) {
        put_reference(o, arg->node);
    } else if (fxp_is_sequence(arg)) {
        fxp_put_char(out, '[');
        for (size_t i = 0; i < arg->count; i++) {
            put_value(o, &arg->items[i], receiver);
            fxp_put_char(out, ',');
        }
        fxp_put_char(out, ']');
    } else if (integral && receiver == FXP_PARAM_FLOAT) {
        fxp_put_double(out, (double)arg->integer);
    } else if (integral && (receiver == FXP_PARAM_INT || receiver == FXP_PARAM_BOOL)) {
        fxp_put_int(out, arg->integer);
    } else if (arg->kind == FXP_ARG_STRING || arg->kind == FXP_ARG_DEVICE) {
        fxp_put_quoted(out, arg->text);
    } else {
        fxp_put_arg(out, arg);
    }
}

/* One number may stand for all of an int[2]. */
static void put_argument(fxp_outliner *o, const fxp_arg *arg, const fxp_param *param) {
    const fxp_arg *only = fxp_is_sequence(arg) && arg->count == 1 ? arg->items : arg;
    if (!param || !param->list_length || only->kind != FXP_ARG_INT) {
        put_value(o, arg, param ? param->kind : FXP_PARAM_ANY);
        return;
    }
    fxp_put_char(&o->scratch, '[');
    for (int i = 0; i < param->list_length; i++) {
        put_value(o, only, param->kind);
        fxp_put_char(&o->scratch, ',');
    }
    fxp_put_char(&o->scratch, ']');
}

static void add_argument(fxp_outliner *o, const char *name, const fxp_arg *arg, const fxp_param *param) {
    fxp_field field = {.name = name, .arg = arg, .first_operand = (uint32_t)o->operands.count};
    fxp_fresh_scratch(o);
    put_argument(o, arg, param);
    field.text = fxp_scratch_text(o);
    field.operand_count = (uint32_t)o->operands.count - field.first_operand;
    FXP_PUSH(o->ctx, o->fields, field);
}

static void add_property(fxp_outliner *o, const char *name, const char *text, const char *shown) {
    FXP_PUSH(o->ctx, o->fields, (fxp_field){.name = name, .text = text, .shown = shown ? shown : text});
}

static int by_keyword(const void *left, const void *right) {
    const fxp_arg *a = *(const fxp_arg *const *)left, *b = *(const fxp_arg *const *)right;
    int order = strcmp(a->keyword ? a->keyword : "", b->keyword ? b->keyword : "");
    return order ? order : (a > b) - (a < b);
}

static void add_unbound_arguments(fxp_outliner *o, const fxp_node *call) {
    const fxp_arg **args = FXP_NEW_ARRAY(o->ctx, const fxp_arg *, call->arg_count);
    for (uint32_t i = 0; i < call->arg_count; i++) args[i] = &call->args[i];
    qsort((void *)args, call->arg_count, sizeof(const fxp_arg *), by_keyword);
    for (uint32_t i = 0; i < call->arg_count; i++)
        add_argument(o, args[i]->keyword ? args[i]->keyword : fxp_format(o->ctx, "argument %u", i), args[i],
                     NULL);
}

void fxp_outline_arguments(fxp_outliner *o, const fxp_node *call) {
    const fxp_signature *signature = call->op ? call->op->signature : NULL;
    const fxp_arg **bound = FXP_NEW_ARRAY(o->ctx, const fxp_arg *, signature ? signature->param_count : 0);
    fxp_binding_fault fault;
    if (!signature || signature->variadic || !fxp_bind(o->ctx, signature, call, bound, &fault)) {
        add_unbound_arguments(o, call);
        return;
    }
    for (size_t i = 0; i < signature->param_count; i++)
        if (bound[i]) add_argument(o, signature->params[i].name, bound[i], &signature->params[i]);
}

static void add_output_kind(fxp_outliner *o, const fxp_output_spec *spec, uint32_t position) {
    const char *kind = fxp_output_kind_name(spec->kind), *target = spec->target ? spec->target : "";
    bool names_input =
        spec->kind == FXP_OUTPUT_USER_INPUT_MUTATION || spec->kind == FXP_OUTPUT_GRADIENT_TO_USER_INPUT;
    const fxp_map_slot *input = names_input && spec->target ? fxp_map_find(&o->user_inputs, target) : NULL;
    const char *shown = fxp_format(o->ctx, "%s %s", kind, target);
    add_property(o, fxp_format(o->ctx, "kind of value %u", position),
                 input ? fxp_format(o->ctx, "%s %zu", kind, input->index) : shown, shown);
}

void fxp_outline_returned(fxp_outliner *o, const fxp_graph *graph) {
    const fxp_program *program = o->program;
    for (uint32_t i = 0; i < graph->output->arg_count; i++) {
        add_argument(o, fxp_format(o->ctx, "value %u", i), &graph->output->args[i], NULL);
        if (!graph->parent && i < program->outputs.count && program->outputs.items[i].kind != FXP_OUTPUT_USER)
            add_output_kind(o, &program->outputs.items[i], i);
    }
}

static void add_to_checksum(void *state, const void *bytes, size_t size) {
    uLong *checksum = state;
    *checksum = crc32_z(*checksum, bytes, size);
}

static const char *describe_values(fxp_context *ctx, const fxp_weight *weight) {
    if (!weight || !weight->storage || (!weight->pickled && !fxp_weight_bytes(weight))) return "none";
    const fxp_storage *storage = weight->storage;
    bool as_stored = storage->entry && !weight->conjugated && !weight->negated;
    uLong checksum = as_stored ? storage->entry->crc : 0;
    if (!as_stored) {
        fxp_weight whole = fxp_whole_storage(ctx, weight);
        fxp_stream_weight(ctx, &whole, add_to_checksum, &checksum);
    }
    fxp_buffer out = {.ctx = ctx};
    fxp_putf(&out, "crc32 %08lx", checksum);
    if (weight->pickled) return out.bytes;

    const int64_t *dense = fxp_dense_strides(ctx, weight->sizes, weight->rank);
    bool is_whole = !weight->offset && storage->size == fxp_weight_bytes(weight);
    for (int i = 0; i < weight->rank; i++)
        is_whole &= weight->sizes[i] == 1 || weight->strides[i] == dense[i];
    if (is_whole) return out.bytes;
    fxp_putf(&out, " at offset %lld, strides", (long long)weight->offset);
    for (int i = 0; i < weight->rank; i++) fxp_putf(&out, " %lld", (long long)weight->strides[i]);
    return out.bytes;
}

/* What tied weights have in common: their storage or, without values, the target that they are tied to. */
static const void *tie_of(const fxp_node *node) {
    const fxp_weight *weight = node->input->weight;
    if (!node->input->target) return NULL;
    if (weight && !weight->pickled && !fxp_weight_bytes(weight)) return NULL;
    return weight && weight->storage ? (const void *)weight->storage : fxp_tie_of(node);
}

void fxp_outline_ties(fxp_outliner *o) {
    const fxp_graph *graph = o->program->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = graph->placeholders.items[i];
        const char *target = node->input->target;
        fxp_map_slot *owner = tie_of(node) ? fxp_map_insert(o->ctx, &o->owners, tie_of(node)) : NULL;
        if (owner && (!owner->constant || strcmp(target, owner->constant) < 0)) owner->constant = target;
    }
}

void fxp_outline_input(fxp_outliner *o, const fxp_node *placeholder) {
    const fxp_input_spec *input = placeholder->input;
    const fxp_type *type = placeholder->type;
    if (input->value) add_argument(o, "value", input->value, NULL);
    if (type && type->kind != FXP_TYPE_OPAQUE && !input->value)
        add_property(o, "type", fxp_canonical_type(o, type), fxp_type_text(o->ctx, type));
    if (type && type->kind == FXP_TYPE_TENSOR)
        add_property(o, "device", type->device ? type->device : "cpu", NULL);
    if (!fxp_takes_weight(input)) return;
    bool transient = input->kind == FXP_INPUT_BUFFER && !input->persistent;
    add_property(o, "kind", transient ? "non-persistent buffer" : fxp_input_kind_name(input->kind), NULL);
    add_property(o, "values", describe_values(o->ctx, input->weight), NULL);
    const char *owner = tie_of(placeholder) ? fxp_map_get(&o->owners, tie_of(placeholder)) : NULL;
    if (owner && owner != input->target) add_property(o, "shares storage with", owner, NULL);
}
