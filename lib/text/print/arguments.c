/* Writes values as text/arg_syntax.c reads them. */
#include "text/arg_syntax.h"
#include "text/print/parts.h"
#include "text/text_forms.h"

enum { FLUSH_BYTES = 1 << 16 };

void fxp_put_bare_name(fxp_buffer *out, const char *name) {
    static const char keywords[][8] = {"self", "return", "class", "def"};
    bool plain = fxp_is_ascii_name(name, false) && !fxp_starts_literal_word(name, name + strlen(name));
    for (size_t i = 0; plain && i < FXP_COUNT(keywords); i++) plain = strcmp(name, keywords[i]) != 0;
    if (!plain) fxp_put_char(out, '%');
    fxp_put_name(out, name);
}

static void put_constructed(fxp_buffer *out, const char *constructor, const char *text) {
    fxp_putf(out, "%s(", constructor);
    fxp_put_quoted(out, text);
    fxp_put_char(out, ')');
}

static void put_enumerator(fxp_buffer *out, const char *constructor, const fxp_arg *arg) {
    if (fxp_enumerator_kind(arg->text, arg->text + strlen(arg->text)) == arg->kind)
        fxp_putf(out, "torch.%s", arg->text);
    else
        put_constructed(out, constructor, arg->text);
}

static void put_operator(fxp_buffer *out, const char *name) {
    bool has_overload = strchr(name, '.') != strrchr(name, '.') && !fxp_starts_with(name, "torch.");
    if (fxp_is_ascii_name(name, true) && (has_overload || fxp_starts_with(name, "higher_order.")))
        fxp_putf(out, "torch.ops.%s", name);
    else
        put_constructed(out, "operator", name);
}

static void put_complex(fxp_buffer *out, const fxp_arg *arg) {
    fxp_put(out, "complex(");
    fxp_put_double(out, arg->real);
    fxp_put(out, ", ");
    fxp_put_double(out, arg->imaginary);
    fxp_put_char(out, ')');
}

static void put_value(fxp_buffer *out, const fxp_arg *arg, bool bare);

static void put_sequence(fxp_buffer *out, const fxp_arg *items, size_t count, bool is_list, bool bare) {
    fxp_put_char(out, is_list ? '[' : '(');
    for (size_t i = 0; i < count; i++) {
        if (i) fxp_put(out, ", ");
        put_value(out, &items[i], bare);
    }
    fxp_put(out, is_list ? "]" : count == 1 ? ",)" : ")");
}

static void put_reference(fxp_buffer *out, const fxp_node *node, bool bare) {
    const char *name = node ? node->name : "?";
    if (!bare) fxp_put_char(out, '%');
    (bare ? fxp_put_bare_name : fxp_put_name)(out, name);
}

static void put_value(fxp_buffer *out, const fxp_arg *arg, bool bare) {
    switch (arg->kind) {
    case FXP_ARG_NONE: fxp_put(out, "None"); break;
    case FXP_ARG_NODE: put_reference(out, arg->node, bare); break;
    case FXP_ARG_BOOL: fxp_put(out, arg->integer ? "True" : "False"); break;
    case FXP_ARG_INT: fxp_put_int(out, arg->integer); break;
    case FXP_ARG_UINT64: fxp_put(out, arg->text); break;
    case FXP_ARG_FLOAT: fxp_put_double(out, arg->real); break;
    case FXP_ARG_COMPLEX: put_complex(out, arg); break;
    case FXP_ARG_STRING: fxp_put_quoted(out, arg->text); break;
    case FXP_ARG_DTYPE: fxp_putf(out, "torch.%s", fxp_dtype_info_of(arg->dtype)->name); break;
    case FXP_ARG_DEVICE: put_constructed(out, "device", arg->text); break;
    case FXP_ARG_LAYOUT: put_enumerator(out, "layout", arg); break;
    case FXP_ARG_MEMORY_FORMAT: put_enumerator(out, "memory_format", arg); break;
    case FXP_ARG_OPERATOR: put_operator(out, arg->text); break;
    case FXP_ARG_LIST:
    case FXP_ARG_TUPLE: put_sequence(out, arg->items, arg->count, arg->kind == FXP_ARG_LIST, bare); break;
    }
}

void fxp_put_arg(fxp_buffer *out, const fxp_arg *arg) { put_value(out, arg, false); }

void fxp_put_bare_arg(fxp_buffer *out, const fxp_arg *arg) { put_value(out, arg, true); }

void fxp_put_returned(fxp_buffer *out, const fxp_graph *graph) {
    const fxp_node *output = graph->output;
    if (graph->return_style == FXP_RETURN_SINGLE && output->arg_count == 1 && !fxp_is_sequence(output->args))
        put_value(out, output->args, true);
    else
        put_sequence(out, output->args, output->arg_count, graph->return_style == FXP_RETURN_LIST, true);
}

void fxp_put_target(fxp_buffer *out, const char *target) {
    (fxp_is_ascii_name(target, true) ? fxp_put : fxp_put_quoted)(out, target);
}

void fxp_end_line(fxp_buffer *out, const fxp_sink *sink) {
    fxp_put_char(out, '\n');
    if (out->length >= FLUSH_BYTES) fxp_flush(out, sink);
}
