#include "text/print/writing.h"

#include <math.h>
#include <string.h>

#include "text/text_forms.h"
#include "verify/verify.h"

enum { LARGE_BUFFER = 48 << 10 };

/* How many leading bytes a terminal shows as they are. */
static size_t harmless_length(const char *text, size_t length) {
    size_t at = 0;
    for (uint32_t code; at < length;) {
        while (at < length && text[at] >= ' ' && text[at] <= '~') at++;
        size_t step = at < length ? fxp_decode_utf8(text + at, length - at, &code) : 0;
        if (!step || fxp_is_control(code)) break;
        at += step;
    }
    return at;
}

void fxp_put_harmless(fxp_buffer *out, const char *text) {
    size_t length = strlen(text);
    (harmless_length(text, length) < length ? fxp_put_quoted : fxp_put)(out, text);
}

void fxp_put_visible(fxp_buffer *out, const char *at, const char *end, bool as_lines) {
    while (at < end) {
        size_t length = harmless_length(at, (size_t)(end - at));
        fxp_put_bytes(out, at, length);
        if ((at += length) == end) break;
        uint32_t code;
        length = fxp_decode_utf8(at, (size_t)(end - at), &code);
        if (*at == '\t' || (*at == '\n' && as_lines))
            fxp_put_char(out, *at == '\t' ? ' ' : '\n');
        else if (length > 1)
            fxp_putf(out, "\\u%04x", (unsigned)code);
        else
            fxp_putf(out, "\\x%02x", (unsigned char)*at);
        at += length ? length : 1;
    }
}

typedef struct screen {
    fxp_sink own;
    const fxp_sink *behind;
    fxp_buffer shown;
} screen;

static bool show(void *user, const void *bytes, size_t size) {
    screen *s = user;
    fxp_put_visible(&s->shown, bytes, (const char *)bytes + size, true);
    fxp_flush(&s->shown, s->behind);
    return true;
}

const fxp_sink *fxp_visible_sink(fxp_context *ctx, const fxp_sink *sink) {
    screen *s = FXP_NEW(ctx, screen);
    *s = (screen){{show, s}, sink, {.ctx = ctx}};
    return &s->own;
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

static void put_json_value(fxp_json_writer *json, const char *key, const fxp_expr *value) {
    if (fxp_is_int(value))
        fxp_json_put_int(json, key, value->value);
    else if (value->kind == FXP_EXPR_BOOL)
        fxp_json_put_bool(json, key, value->value);
    else if (value->kind == FXP_EXPR_FLOAT && isfinite(value->real))
        fxp_put_double(fxp_json_put(json, key), value->real);
    else
        fxp_json_put_text(json, key, fxp_expr_text(json->out->ctx, value));
}

void fxp_put_json_type(fxp_json_writer *json, const fxp_type *type) {
    switch (type->kind) {
    case FXP_TYPE_NONE: fxp_json_put_text(json, "kind", "none"); break;
    case FXP_TYPE_GRAPH: fxp_json_put_text(json, "kind", "graph"); break;
    case FXP_TYPE_OPAQUE: fxp_json_put_text(json, "kind", "opaque"); break;
    case FXP_TYPE_SYM: put_json_value(json, "sym", type->value); break;
    case FXP_TYPE_TENSOR:
        fxp_json_put_text(json, "dtype", fxp_dtype_text(type->dtype));
        fxp_json_open(json, "shape", '[');
        for (int i = 0; i < type->rank; i++) put_json_value(json, NULL, type->sizes[i]);
        fxp_json_close(json, ']');
        break;
    case FXP_TYPE_TUPLE:
        fxp_json_open(json, "items", '[');
        for (size_t i = 0; i < type->count; i++) {
            fxp_json_open(json, NULL, '{');
            fxp_put_json_type(json, type->items[i]);
            fxp_json_close(json, '}');
        }
        fxp_json_close(json, ']');
        break;
    }
}

void fxp_flush_if_large(fxp_buffer *out, const fxp_sink *sink) {
    if (out->length >= LARGE_BUFFER) fxp_flush(out, sink);
}
