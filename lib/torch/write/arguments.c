/* The record's Argument union. */
#include <stdlib.h>
#include <string.h>

#include "graph/enumerators.h"
#include "graph/note_keys.h"
#include "torch/write/record_writer.h"

void fxp_put_torch_target(fxp_buffer *out, const char *target) {
    bool is_python = fxp_starts_with(target, "math.") || fxp_starts_with(target, "torch.");
    fxp_put(out, fxp_starts_with(target, "operator.") ? "\"_" : is_python ? "\"" : "\"torch.ops.");
    fxp_put(out, target);
    fxp_put_char(out, '"');
}

void fxp_put_torch_device(fxp_buffer *out, const char *device) {
    if (!device) device = "cpu";
    const char *colon = strchr(device, ':');
    fxp_put(out, "{\"type\":");
    fxp_put_quoted(out, colon ? fxp_intern(out->ctx, device, (size_t)(colon - device)) : device);
    fxp_put(out, ",\"index\":");
    if (colon)
        fxp_put_int(out, strtol(colon + 1, NULL, 10));
    else
        fxp_put(out, "null");
    fxp_put_char(out, '}');
}

void fxp_put_torch_name(fxp_record_writer *w, const fxp_step *step) {
    fxp_put(&w->out, "{\"name\":\"");
    fxp_put(&w->out, step->node.name);
    fxp_put_char(&w->out, '"');
    if (step->node.type && step->node.type->kind == FXP_TYPE_OPAQUE) {
        const char *class_name = fxp_find_note(&step->node.notes, FXP_NOTE_CLASS);
        fxp_put(&w->out, ",\"class_fqn\":");
        fxp_put_quoted(&w->out, class_name ? class_name : "");
    }
    fxp_put_char(&w->out, '}');
}

static void put_symbol_name(fxp_buffer *out, const fxp_node *value) {
    fxp_put(out, "{\"as_name\":\"");
    fxp_put(out, value->name);
    fxp_put(out, "\"}");
}

void fxp_put_torch_value(fxp_record_writer *w, const fxp_step *step) {
    static const char members[][20] = {[FXP_SORT_INT] = "{\"as_sym_int\":",
                                       [FXP_SORT_FLOAT] = "{\"as_sym_float\":",
                                       [FXP_SORT_BOOL] = "{\"as_sym_bool\":"};
    const fxp_type *type = step->node.type;
    if (step->graph) {
        fxp_putf(&w->out, "{\"as_graph\":{\"name\":\"%s\",\"graph\":", step->node.name);
        fxp_put_torch_graph(w, step->graph);
        fxp_put_char(&w->out, '}');
    } else if (type->kind == FXP_TYPE_SYM) {
        fxp_put(&w->out, members[type->value->sort]);
        put_symbol_name(&w->out, &step->node);
    } else {
        fxp_put(&w->out, type->kind == FXP_TYPE_OPAQUE ? "{\"as_custom_obj\":" : "{\"as_tensor\":");
        fxp_put_torch_name(w, step);
    }
    fxp_put_char(&w->out, '}');
}

static void put_float(fxp_record_writer *w, const fxp_arg *number) {
    fxp_put_json_float(&w->out, w->release,
                       number->kind == FXP_ARG_FLOAT ? number->real : (double)number->integer);
}

static void put_items(fxp_record_writer *w, const fxp_arg *list, fxp_list_form form);

/* An item of a list in which names and literals mix. */
static void put_symbolic_item(fxp_record_writer *w, const fxp_arg *item, fxp_list_form form) {
    if (item->kind == FXP_ARG_NODE) {
        put_symbol_name(&w->out, item->node);
    } else if (form == FXP_LIST_SYM_FLOATS) {
        fxp_put(&w->out, "{\"as_float\":");
        put_float(w, item);
        fxp_put_char(&w->out, '}');
    } else {
        fxp_arg literal = {.kind = form == FXP_LIST_SYM_INTS ? FXP_ARG_INT : FXP_ARG_BOOL,
                           .integer = item->integer};
        fxp_put_torch_arg(w, &literal, NULL);
    }
}

static void put_item(fxp_record_writer *w, const fxp_arg *item, fxp_list_form form) {
    switch (form) {
    case FXP_LIST_INTS: fxp_put_int(&w->out, item->integer); break;
    case FXP_LIST_FLOATS: put_float(w, item); break;
    case FXP_LIST_BOOLS: fxp_put(&w->out, item->integer ? "true" : "false"); break;
    case FXP_LIST_STRINGS: fxp_put_quoted(&w->out, item->text); break;
    case FXP_LIST_TENSORS: fxp_putf(&w->out, "{\"name\":\"%s\"}", item->node->name); break;
    case FXP_LIST_OPTIONAL_TENSORS:
        if (item->kind == FXP_ARG_NODE)
            fxp_putf(&w->out, "{\"as_tensor\":{\"name\":\"%s\"}}", item->node->name);
        else
            fxp_put_torch_arg(w, item, NULL);
        break;
    case FXP_LIST_INT_LISTS: put_items(w, item, FXP_LIST_INTS); break;
    case FXP_LIST_FLOAT_LISTS: put_items(w, item, FXP_LIST_FLOATS); break;
    case FXP_LIST_TENSOR_LISTS: put_items(w, item, FXP_LIST_TENSORS); break;
    default: put_symbolic_item(w, item, form);
    }
}

static void put_items(fxp_record_writer *w, const fxp_arg *list, fxp_list_form form) {
    fxp_put_char(&w->out, '[');
    for (size_t i = 0; i < list->count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_item(w, &list->items[i], form);
    }
    fxp_put_char(&w->out, ']');
}

static fxp_list_form empty_form(const fxp_param *param) {
    switch (param ? param->kind : FXP_PARAM_TENSOR) {
    case FXP_PARAM_INT: return FXP_LIST_INTS;
    case FXP_PARAM_FLOAT: return FXP_LIST_FLOATS;
    case FXP_PARAM_BOOL: return FXP_LIST_BOOLS;
    case FXP_PARAM_STRING: return FXP_LIST_STRINGS;
    default: return FXP_LIST_TENSORS;
    }
}

static void put_list(fxp_record_writer *w, const fxp_arg *list, const fxp_param *param) {
    static const char members[][24] = {[FXP_LIST_TENSORS] = "as_tensors",
                                       [FXP_LIST_OPTIONAL_TENSORS] = "as_optional_tensors",
                                       [FXP_LIST_INTS] = "as_ints",
                                       [FXP_LIST_FLOATS] = "as_floats",
                                       [FXP_LIST_BOOLS] = "as_bools",
                                       [FXP_LIST_STRINGS] = "as_strings",
                                       [FXP_LIST_SYM_INTS] = "as_sym_ints",
                                       [FXP_LIST_SYM_FLOATS] = "as_sym_floats",
                                       [FXP_LIST_SYM_BOOLS] = "as_sym_bools",
                                       [FXP_LIST_INT_LISTS] = "as_int_lists",
                                       [FXP_LIST_FLOAT_LISTS] = "as_float_lists",
                                       [FXP_LIST_TENSOR_LISTS] = "as_nested_tensors"};
    fxp_list_form form = list->count ? fxp_list_form_of(list) : empty_form(param);
    fxp_put_char(&w->out, '"');
    fxp_put(&w->out, members[form]);
    fxp_put(&w->out, "\":");
    put_items(w, list, form);
}

static void put_dictionary(fxp_record_writer *w, const fxp_arg *dictionary) {
    fxp_put(&w->out, "\"as_string_to_argument\":{");
    for (size_t i = 0; i < dictionary->count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        fxp_put_quoted(&w->out, dictionary->items[i].keyword);
        fxp_put_char(&w->out, ':');
        fxp_put_torch_arg(w, &dictionary->items[i], NULL);
    }
    fxp_put_char(&w->out, '}');
}

static void put_numbered(fxp_buffer *out, const char *member, int64_t number) {
    fxp_put(out, member);
    fxp_put_int(out, number);
}

static void put_literal(fxp_record_writer *w, const fxp_arg *arg) {
    fxp_buffer *out = &w->out;
    switch (arg->kind) {
    case FXP_ARG_BOOL: fxp_put(out, arg->integer ? "\"as_bool\":true" : "\"as_bool\":false"); break;
    case FXP_ARG_INT: put_numbered(out, "\"as_int\":", arg->integer); break;
    case FXP_ARG_UINT64: fxp_putf(out, "\"as_int\":%s", arg->text); break;
    case FXP_ARG_DTYPE:
        put_numbered(out, "\"as_scalar_type\":", fxp_dtype_info_of(arg->dtype)->torch_number);
        break;
    case FXP_ARG_LAYOUT:
        put_numbered(out, "\"as_layout\":", fxp_enumerator_number(arg->kind, arg->text));
        break;
    case FXP_ARG_MEMORY_FORMAT:
        put_numbered(out, "\"as_memory_format\":", fxp_enumerator_number(arg->kind, arg->text));
        break;
    case FXP_ARG_FLOAT:
        fxp_put(out, "\"as_float\":");
        put_float(w, arg);
        break;
    case FXP_ARG_COMPLEX:
        fxp_put(out, "\"as_complex\":{\"real\":");
        fxp_put_json_float(out, w->release, arg->real);
        fxp_put(out, ",\"imag\":");
        fxp_put_json_float(out, w->release, arg->imaginary);
        fxp_put_char(out, '}');
        break;
    case FXP_ARG_STRING:
        fxp_put(out, "\"as_string\":");
        fxp_put_quoted(out, arg->text);
        break;
    case FXP_ARG_DEVICE:
        fxp_put(out, "\"as_device\":");
        fxp_put_torch_device(out, arg->text);
        break;
    case FXP_ARG_OPERATOR:
        fxp_put(out, "\"as_operator\":");
        fxp_put_torch_target(out, arg->text);
        break;
    default:
        fxp_put(out,
                !fxp_release_has(w->release, FXP_HAS_NONE_AS_TRUE) ? "\"as_none\":[]" : "\"as_none\":true");
    }
}

void fxp_put_torch_arg(fxp_record_writer *w, const fxp_arg *arg, const fxp_param *param) {
    if (arg->kind == FXP_ARG_NODE) {
        fxp_put_torch_value(w, fxp_step_of(arg));
        return;
    }
    fxp_put_char(&w->out, '{');
    if (arg->kind == FXP_ARG_LIST)
        put_list(w, arg, param);
    else if (arg->kind == FXP_ARG_TUPLE)
        put_dictionary(w, arg);
    else
        put_literal(w, arg);
    fxp_put_char(&w->out, '}');
}
