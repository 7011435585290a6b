#include "report/writing.h"

#include <math.h>
#include <string.h>

#include "text/text_forms.h"
#include "verify/verify.h"

enum { LARGE_BUFFER = 48 << 10 };

static bool has_control_character(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        if (*at < 0x20 || *at == 0x7F || (at[0] == 0xC2 && at[1] < 0xA0)) return true;
    return false;
}

void fxp_put_harmless(fxp_buffer *out, const char *text) {
    size_t length = strlen(text);
    if (has_control_character(text) || fxp_valid_utf8_length(text, length) < length)
        fxp_put_quoted(out, text);
    else
        fxp_put_bytes(out, text, length);
}

void fxp_put_column(fxp_buffer *out, const char *text, size_t width) {
    size_t end = out->length + width;
    fxp_put_harmless(out, text);
    while (out->length < end) fxp_put_char(out, ' ');
}

void fxp_put_call_arguments(fxp_buffer *out, const fxp_node *node) {
    fxp_put_char(out, '(');
    for (uint32_t i = 0; i < node->arg_count; i++) {
        if (i) fxp_put(out, ", ");
        if (node->args[i].keyword) fxp_putf(out, "%s=", node->args[i].keyword);
        fxp_put_arg(out, &node->args[i]);
    }
    fxp_put_char(out, ')');
}

const char *fxp_range_words(fxp_context *ctx, fxp_range range) {
    return fxp_allowed_text(ctx, (fxp_allowed){.range = range, .step = 1, .exact = true});
}

void fxp_put_json_member(fxp_buffer *out, const char *key, const char *text) {
    if (!text) return;
    fxp_putf(out, ", \"%s\": ", key);
    fxp_put_quoted(out, text);
}

void fxp_put_json_text(fxp_buffer *out, const char *text) {
    if (text)
        fxp_put_quoted(out, text);
    else
        fxp_put(out, "null");
}

static void put_json_value(fxp_buffer *out, const fxp_expr *value) {
    if (fxp_is_int(value))
        fxp_put_int(out, value->value);
    else if (value->kind == FXP_EXPR_BOOL)
        fxp_put(out, value->value ? "true" : "false");
    else if (value->kind == FXP_EXPR_FLOAT && isfinite(value->real))
        fxp_put_double(out, value->real);
    else
        fxp_put_quoted(out, fxp_expr_text(out->ctx, value));
}

void fxp_put_json_type(fxp_buffer *out, const fxp_type *type) {
    switch (type->kind) {
    case FXP_TYPE_NONE: fxp_put(out, "\"kind\": \"none\""); break;
    case FXP_TYPE_GRAPH: fxp_put(out, "\"kind\": \"graph\""); break;
    case FXP_TYPE_OPAQUE: fxp_put(out, "\"kind\": \"opaque\""); break;
    case FXP_TYPE_SYM:
        fxp_put(out, "\"sym\": ");
        put_json_value(out, type->value);
        break;
    case FXP_TYPE_TENSOR:
        fxp_putf(out, "\"dtype\": \"%s\", \"shape\": [", fxp_dtype_text(type->dtype));
        for (int i = 0; i < type->rank; i++) {
            if (i) fxp_put(out, ", ");
            put_json_value(out, type->sizes[i]);
        }
        fxp_put_char(out, ']');
        break;
    case FXP_TYPE_TUPLE:
        fxp_put(out, "\"items\": [");
        for (size_t i = 0; i < type->count; i++) {
            fxp_put(out, i ? ", {" : "{");
            fxp_put_json_type(out, type->items[i]);
            fxp_put_char(out, '}');
        }
        fxp_put_char(out, ']');
        break;
    }
}

void fxp_flush_if_large(fxp_buffer *out, const fxp_sink *sink) {
    if (out->length >= LARGE_BUFFER) fxp_flush(out, sink);
}
