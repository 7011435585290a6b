#include "registry/signature.h"

#include <stdlib.h>

#include "base/cursor.h"

typedef struct parser {
    fxp_context *ctx;
    fxp_cursor in;
    const char *problem;
} parser;

typedef FXP_VEC(fxp_param) params;

static bool fail(parser *p, const char *expected) {
    p->problem = fxp_skip_space(&p->in) ? fxp_format(p->ctx, "expected %s at '%.20s'", expected, p->in.at)
                                        : fxp_format(p->ctx, "expected %s at the end", expected);
    return false;
}

static const char *read_word(parser *p) {
    fxp_skip_space(&p->in);
    const size_t length =
        strspn(p->in.at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.");
    p->in.at += length;
    return length ? fxp_intern(p->ctx, p->in.at - length, length) : NULL;
}

static fxp_param_kind kind_named(const char *name) {
    static const struct {
        char name[16];
        fxp_param_kind kind;
    } kinds[] = {{"Tensor", FXP_PARAM_TENSOR},
                 {"int", FXP_PARAM_INT},
                 {"SymInt", FXP_PARAM_INT},
                 {"float", FXP_PARAM_FLOAT},
                 {"SymFloat", FXP_PARAM_FLOAT},
                 {"bool", FXP_PARAM_BOOL},
                 {"SymBool", FXP_PARAM_BOOL},
                 {"Scalar", FXP_PARAM_SCALAR},
                 {"str", FXP_PARAM_STRING},
                 {"ScalarType", FXP_PARAM_DTYPE},
                 {"Device", FXP_PARAM_DEVICE},
                 {"Layout", FXP_PARAM_LAYOUT},
                 {"MemoryFormat", FXP_PARAM_MEMORY_FORMAT},
                 {"Number", FXP_PARAM_NUMBER},
                 {"Any", FXP_PARAM_ANY},
                 {"DeviceIndex", FXP_PARAM_INT}};
    for (size_t i = 0; i < FXP_COUNT(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0) return kinds[i].kind;
    return FXP_PARAM_OTHER;
}

/* type = word (alias | "?" | "[" digits? "]")*
 * alias = "(" ... "!"? ... ")" */
static bool parse_type(parser *p, fxp_param *param) {
    const char *start = fxp_next_token(&p->in), *base = read_word(p);
    if (!base) return fail(p, "a type");
    param->kind = kind_named(base);
    for (;;) {
        if (*p->in.at == '(') {
            const size_t length = strcspn(p->in.at, ")");
            param->aliased = true;
            param->written |= memchr(p->in.at, '!', length) != NULL;
            p->in.at += length;
            if (!fxp_accept(&p->in, ")")) return fail(p, "')'");
        } else if (*p->in.at == '?') {
            param->optional = true;
            p->in.at++;
        } else if (*p->in.at == '[') {
            char *end;
            const long length = strtol(p->in.at + 1, &end, 10);
            if (*end != ']' || length < 0 || length > 64) return fail(p, "'[]' or a short length");
            if (param->is_list) param->kind = FXP_PARAM_OTHER;
            param->optional_items = param->optional;
            param->optional = false;
            param->is_list = true;
            param->list_length = (int)length;
            p->in.at = end + 1;
        } else {
            param->type_text = fxp_intern(p->ctx, start, (size_t)(p->in.at - start));
            return true;
        }
    }
}

/* Schemas give dtypes, layouts and memory formats as the numbers of PyTorch's C++ enums. */
static fxp_arg enumerated(parser *p, fxp_param_kind kind, int64_t number) {
    static const char formats[][20] = {"contiguous_format", "preserve_format", "channels_last",
                                       "channels_last_3d"};
    if (kind == FXP_PARAM_DTYPE && number < 16)
        return (fxp_arg){.kind = FXP_ARG_DTYPE, .dtype = fxp_dtype_by_torch_number(number + 1)};
    if (kind == FXP_PARAM_LAYOUT)
        return (fxp_arg){.kind = FXP_ARG_LAYOUT, .text = fxp_name(p->ctx, "strided")};
    if (kind == FXP_PARAM_MEMORY_FORMAT)
        return (fxp_arg){.kind = FXP_ARG_MEMORY_FORMAT, .text = fxp_name(p->ctx, formats[number & 3])};
    return (fxp_arg){.kind = FXP_ARG_INT, .integer = number};
}

/* quoted = quote (character | "\\" character)* quote */
static bool parse_quoted(parser *p, const fxp_param *param, fxp_arg *value) {
    fxp_buffer text = {.ctx = p->ctx};
    for (const char quote = *p->in.at++; *p->in.at != quote; p->in.at++) {
        if (*p->in.at == '\\') p->in.at++;
        if (!*p->in.at) return fail(p, "a closing quote");
        fxp_put_char(&text, *p->in.at);
    }
    p->in.at++;
    *value = (fxp_arg){.kind = param->kind == FXP_PARAM_DEVICE ? FXP_ARG_DEVICE : FXP_ARG_STRING,
                       .text = fxp_name(p->ctx, fxp_buffer_text(&text))};
    return true;
}

/* literal = "None" | "True" | "False" | quoted | number */
static bool parse_literal(parser *p, const fxp_param *param, fxp_arg *value) {
    fxp_skip_space(&p->in);
    if (fxp_accept(&p->in, "None")) return true;
    const bool is_true = fxp_accept(&p->in, "True");
    if (is_true || fxp_accept(&p->in, "False")) {
        *value = (fxp_arg){.kind = FXP_ARG_BOOL, .integer = is_true};
        return true;
    }
    if (*p->in.at == '"' || *p->in.at == '\'') return parse_quoted(p, param, value);
    char *integer_end;
    const int64_t integer = strtoll(p->in.at, &integer_end, 10);
    if (integer_end > p->in.at && (!*integer_end || !strchr(".eE", *integer_end))) {
        *value = enumerated(p, param->kind, integer);
        p->in.at = integer_end;
        return true;
    }
    const char *start = p->in.at;
    *value = (fxp_arg){.kind = FXP_ARG_FLOAT, .real = fxp_parse_double(start, &p->in.at)};
    return p->in.at > start || fail(p, "a default value");
}

/* default = literal | "[" (literal ("," literal)*)? "]" */
static bool parse_default(parser *p, fxp_param *param) {
    fxp_arg *value = FXP_NEW(p->ctx, fxp_arg);
    param->default_value = value;
    if (!fxp_accept(&p->in, "[")) return parse_literal(p, param, value);
    FXP_VEC(fxp_arg) items = {0};
    while (!fxp_accept(&p->in, "]")) {
        if (items.count && !fxp_accept(&p->in, ",")) return fail(p, "',' or ']'");
        FXP_PUSH(p->ctx, items, (fxp_arg){0});
        if (!parse_literal(p, param, &items.items[items.count - 1])) return false;
    }
    *value = (fxp_arg){.kind = FXP_ARG_LIST, .items = items.items, .count = items.count};
    return true;
}

/* params = (param ("," param)*)? ")"
 * param = "*" | "..." | type word? ("=" default)? */
static bool parse_params(parser *p, params *list, bool *variadic, bool named) {
    bool keyword_only = false;
    for (bool first = true; !fxp_accept(&p->in, ")"); first = false) {
        if (!first && !fxp_accept(&p->in, ",")) return fail(p, "',' or ')'");
        fxp_param param = {.keyword_only = keyword_only};
        if (fxp_accept(&p->in, "*")) {
            keyword_only = true;
        } else if (fxp_accept(&p->in, "...")) {
            *variadic = true;
        } else {
            if (!parse_type(p, &param)) return false;
            param.name = read_word(p);
            if (named && !param.name) return fail(p, "a parameter's name");
            if (fxp_accept(&p->in, "=") && !parse_default(p, &param)) return false;
            FXP_PUSH(p->ctx, *list, param);
        }
    }
    return true;
}

/* signature = "(" params "->" ("(" params | type word?) */
static bool parse_whole(parser *p, params *inputs, params *results, bool *variadic) {
    bool variadic_results = false;
    if (!fxp_accept(&p->in, "(")) return fail(p, "'('");
    if (!parse_params(p, inputs, variadic, true)) return false;
    if (!fxp_accept(&p->in, "->")) return fail(p, "'->'");
    if (fxp_accept(&p->in, "(")) {
        if (!parse_params(p, results, &variadic_results, false)) return false;
    } else {
        fxp_param result = {0};
        if (!parse_type(p, &result)) return false;
        result.name = read_word(p);
        FXP_PUSH(p->ctx, *results, result);
    }
    return !fxp_skip_space(&p->in) || fail(p, "the end");
}

const fxp_signature *fxp_parse_signature(fxp_context *ctx, const char *text, const char **problem) {
    parser p = {.ctx = ctx, .in = fxp_cursor_over(text)};
    params inputs = {0}, results = {0};
    bool variadic = false;
    if (!parse_whole(&p, &inputs, &results, &variadic)) {
        *problem = p.problem;
        return NULL;
    }
    const fxp_signature signature = {text,         inputs.items,  results.items,
                                     inputs.count, results.count, variadic};
    return fxp_copy(ctx, &signature, 1, sizeof signature);
}

int fxp_param_index(const fxp_signature *signature, const char *name) {
    for (size_t i = 0; i < signature->param_count; i++)
        if (fxp_is_text(signature->params[i].name, name)) return (int)i;
    return -1;
}
