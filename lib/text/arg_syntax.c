#include "text/arg_syntax.h"

#include <limits.h>
#include <math.h>

#include "base/number_syntax.h"
#include "graph/enumerators.h"
#include "registry/registry.h"

/* One statement says no more than this of undefined names, each of which costs a search for a suggestion. */
enum { MOST_UNDEFINED_REPORTED = 8 };

static bool scan_value(fxp_arg_reader *r, fxp_arg *arg);

static uint32_t column_here(const fxp_scanner *sc) {
    return sc->line == sc->first ? fxp_scan_place(sc).column : 0;
}

bool fxp_scan_arg(fxp_arg_reader *r) {
    fxp_scan_peek(r->sc);
    fxp_arg arg = {.column = column_here(r->sc)};
    if (!scan_value(r, &arg)) return false;
    FXP_PUSH(r->sc->ctx, r->pending, arg);
    return true;
}

static bool set_text(fxp_arg *arg, fxp_arg_kind kind, const char *text) {
    arg->kind = kind;
    arg->text = text;
    return text != NULL;
}

bool fxp_scan_unquoted(fxp_arg_reader *r, const char *stop) {
    fxp_arg arg = {.column = column_here(r->sc)};
    if (!set_text(&arg, FXP_ARG_STRING, fxp_scan_until(r->sc, stop))) return false;
    FXP_PUSH(r->sc->ctx, r->pending, arg);
    return true;
}

fxp_arg *fxp_take_args(fxp_arg_reader *r, size_t count) {
    r->pending.count -= count;
    return count ? fxp_copy(r->sc->ctx, r->pending.items + r->pending.count, count, sizeof(fxp_arg)) : NULL;
}

static bool take_items(fxp_arg_reader *r, fxp_arg *arg, fxp_arg_kind kind, size_t count) {
    if (count == FXP_SCAN_FAULT) return false;
    arg->kind = kind;
    arg->items = fxp_take_args(r, count);
    arg->count = count;
    return true;
}

/* sequence = "[" values "]" | "(" values ")" */
static bool scan_sequence(fxp_arg_reader *r, fxp_arg *arg, fxp_arg_kind kind) {
    size_t count = 0;
    if (!fxp_scan_check_depth(r->sc, ++r->levels)) return false;
    while (fxp_scan_more(r->sc, kind == FXP_ARG_LIST ? ']' : ')', &count))
        if (!fxp_scan_arg(r)) return false;
    r->levels--;
    return take_items(r, arg, kind, count);
}

/* dict = "{" (key ":" value ("," key ":" value)*)? "}", which is kept as the list of its pairs */
static bool scan_dict(fxp_arg_reader *r, fxp_arg *arg) {
    fxp_scanner *sc = r->sc;
    size_t count = 0;
    if (!r->levels && r->pending.count < sizeof r->dictionaries * CHAR_BIT)
        r->dictionaries |= UINT64_C(1) << r->pending.count;
    r->levels += 2;
    if (!fxp_scan_check_depth(sc, r->levels)) return false;
    while (fxp_scan_more(sc, '}', &count)) {
        const char *word_end = fxp_name_end(sc->at, sc->end);
        if (!(word_end > sc->at ? fxp_scan_unquoted(r, word_end) : fxp_scan_arg(r))) return false;
        if (!fxp_scan_expect(sc, ':') || !fxp_scan_arg(r)) return false;
        fxp_arg pair = {.kind = FXP_ARG_TUPLE, .items = fxp_take_args(r, 2), .count = 2};
        FXP_PUSH(sc->ctx, r->pending, pair);
    }
    r->levels -= 2;
    return take_items(r, arg, FXP_ARG_LIST, count);
}

static bool scan_reference(fxp_arg_reader *r, fxp_arg *arg) {
    fxp_place place = fxp_scan_place(r->sc);
    (void)fxp_scan_char(r->sc, '%');
    const char *name = fxp_scan_name(r->sc);
    if (!name) return false;
    arg->kind = FXP_ARG_NODE;
    arg->node = fxp_map_get(&r->graph->nodes_by_name, name);
    if (!arg->node && r->undefined++ < MOST_UNDEFINED_REPORTED)
        fxp_refer(r->sc->program, r->graph, name, place);
    return true;
}

static bool set_complex(fxp_arg *arg, double real, double imaginary) {
    arg->kind = FXP_ARG_COMPLEX;
    arg->real = real;
    arg->imaginary = imaginary;
    return true;
}

/* Gives the end of: number | number "j" | "(" number number "j" ")"; NULL if there is none of them. */
static const char *read_numeric(fxp_context *ctx, const char *at, const char *end, fxp_arg *arg, bool *fits) {
    bool bracketed = fxp_span_starts(at, end, "(");
    fxp_number first = fxp_read_number(ctx, at + bracketed, end);
    if (first.kind == FXP_NUMBER_ABSENT) return NULL;
    if (bracketed) {
        fxp_number second = fxp_read_number(ctx, first.end, end);
        if (second.kind == FXP_NUMBER_ABSENT || !fxp_span_starts(second.end, end, "j)")) return NULL;
        set_complex(arg, first.real, second.real);
        return second.end + strlen("j)");
    }
    const char *stop = first.end + fxp_span_starts(first.end, end, "j");
    if (stop < end && (fxp_continues_name(*stop) || *stop == '.')) return NULL;
    if (stop > first.end) {
        set_complex(arg, 0, first.real);
    } else if (first.kind == FXP_NUMBER_FLOAT) {
        arg->kind = FXP_ARG_FLOAT;
        arg->real = first.real;
    } else if (first.kind == FXP_NUMBER_TOO_LARGE) {
        arg->kind = FXP_ARG_UINT64;
        arg->text = fxp_uint64_digits(ctx, at, end);
        *fits = arg->text != NULL;
    } else {
        arg->kind = FXP_ARG_INT;
        arg->integer = first.integer;
    }
    return stop;
}

static bool scan_real(fxp_scanner *sc, double *real) {
    fxp_scan_peek(sc);
    fxp_number number = fxp_read_number(sc->ctx, sc->at, sc->end);
    *real = number.real;
    sc->at = number.end;
    return number.kind != FXP_NUMBER_ABSENT || fxp_scan_expected(sc, "a number");
}

/* complex = "complex(" number "," number ")" */
static bool scan_complex(fxp_scanner *sc, fxp_arg *arg) {
    double real, imaginary;
    return scan_real(sc, &real) && fxp_scan_expect(sc, ',') && scan_real(sc, &imaginary) &&
           set_complex(arg, real, imaginary);
}

/* float = "float(" quote number quote ")" */
static bool scan_float(fxp_scanner *sc, fxp_arg *arg) {
    char quote = fxp_scan_peek(sc) == '"' ? '"' : '\'';
    arg->kind = FXP_ARG_FLOAT;
    return fxp_scan_expect(sc, quote) && scan_real(sc, &arg->real) && fxp_scan_expect(sc, quote);
}

/* device = "device(" "type="? string ("," "index="? integer)? ")" */
static bool scan_device(fxp_scanner *sc, fxp_arg *arg) {
    if (fxp_scan_word(sc, "type") && !fxp_scan_expect(sc, '=')) return false;
    if (!set_text(arg, FXP_ARG_DEVICE, fxp_scan_string(sc))) return false;
    if (!fxp_scan_char(sc, ',')) return true;
    if (fxp_scan_word(sc, "index") && !fxp_scan_expect(sc, '=')) return false;
    if (!fxp_is_digit(fxp_scan_peek(sc))) return fxp_scan_expected(sc, "the device's index");
    const char *index = sc->at;
    sc->at = fxp_digits_end(sc->at, sc->end);
    arg->text = fxp_name(sc->ctx, fxp_format(sc->ctx, "%s:%.*s", arg->text, (int)(sc->at - index), index));
    return true;
}

/* For names that have no shorter spelling: "layout(" string ")", and so on. */
static bool scan_layout(fxp_scanner *sc, fxp_arg *arg) {
    return set_text(arg, FXP_ARG_LAYOUT, fxp_scan_string(sc));
}

static bool scan_memory_format(fxp_scanner *sc, fxp_arg *arg) {
    return set_text(arg, FXP_ARG_MEMORY_FORMAT, fxp_scan_string(sc));
}

static bool scan_operator(fxp_scanner *sc, fxp_arg *arg) {
    const char *name = fxp_scan_string(sc);
    return name && set_text(arg, FXP_ARG_OPERATOR, fxp_canonical_target(sc->program, name, strlen(name)));
}

typedef struct constructor {
    const char *opening;
    bool (*scan)(fxp_scanner *sc, fxp_arg *arg);
} constructor;

static const constructor *find_constructor(const char *at, const char *end) {
    static const constructor constructors[] = {
        {"device(", scan_device},    {"torch.device(", scan_device}, {"complex(", scan_complex},
        {"float(", scan_float},      {"layout(", scan_layout},       {"memory_format(", scan_memory_format},
        {"operator(", scan_operator}};
    for (size_t i = 0; i < FXP_COUNT(constructors); i++)
        if (fxp_span_starts(at, end, constructors[i].opening)) return &constructors[i];
    return NULL;
}

static bool read_constant(const char *at, const char *end, fxp_arg *arg) {
    if (fxp_span_is(at, end, "True") || fxp_span_is(at, end, "False")) {
        arg->kind = FXP_ARG_BOOL;
        arg->integer = *at == 'T';
    } else if (fxp_span_is(at, end, "math.inf") || fxp_span_is(at, end, "torch.inf")) {
        arg->kind = FXP_ARG_FLOAT;
        arg->real = INFINITY;
    } else if (fxp_span_is(at, end, "math.nan") || fxp_span_is(at, end, "torch.nan")) {
        arg->kind = FXP_ARG_FLOAT;
        arg->real = NAN;
    } else {
        return fxp_span_is(at, end, "None");
    }
    return true;
}

bool fxp_starts_literal_word(const char *at, const char *end) {
    static const char numbers[][8] = {"inf", "nan", "infj", "nanj"};
    const char *word_end = fxp_dotted_name_end(at, end);
    for (size_t i = 0; i < FXP_COUNT(numbers); i++)
        if (fxp_span_is(at, word_end, numbers[i])) return true;
    return read_constant(at, word_end, &(fxp_arg){0}) || fxp_span_starts(at, word_end, "torch.") ||
           find_constructor(at, end);
}

fxp_arg_kind fxp_enumerator_kind(const char *at, const char *end) {
    for (size_t i = 0; i < FXP_ENUMERATOR_COUNT; i++)
        if (fxp_span_is(at, end, fxp_enumerators[i].name)) return fxp_enumerators[i].kind;
    return FXP_ARG_NONE;
}

/* enumerator = "torch." (dtype | layout | memory format) */
static bool read_enumerator(fxp_context *ctx, const char *at, const char *end, fxp_arg *arg) {
    if (!fxp_span_starts(at, end, "torch.")) return false;
    at += strlen("torch.");
    fxp_dtype dtype = fxp_dtype_by_name(at, (size_t)(end - at));
    if (dtype) {
        arg->kind = FXP_ARG_DTYPE;
        arg->dtype = dtype;
        return true;
    }
    fxp_arg_kind kind = fxp_enumerator_kind(at, end);
    return kind != FXP_ARG_NONE && set_text(arg, kind, fxp_intern(ctx, at, (size_t)(end - at)));
}

/* An operator is a dotted name that the registry knows, or that has a namespace and an overload. */
static bool read_operator(fxp_program *program, const char *at, const char *end, fxp_arg *arg) {
    const char *dot = fxp_span_find(at, end, ".");
    if (!dot) return false;
    const char *name = fxp_canonical_target(program, at, (size_t)(end - at));
    return (fxp_span_find(dot + 1, end, ".") || fxp_find_op(program, name)) &&
           set_text(arg, FXP_ARG_OPERATOR, name);
}

static bool report_unknown_word(fxp_scanner *sc, const char *end) {
    const char *word = fxp_intern(sc->ctx, sc->at, (size_t)(end - sc->at)), *last_dot = strrchr(word, '.');
    fxp_suggestion suggestion = {.wanted = last_dot ? last_dot + 1 : word};
    for (fxp_dtype dtype = FXP_BOOL; dtype < FXP_DTYPE_COUNT; dtype++)
        fxp_consider(&suggestion, fxp_dtype_info_of(dtype)->name);
    for (size_t i = 0; i < FXP_ENUMERATOR_COUNT; i++) fxp_consider(&suggestion, fxp_enumerators[i].name);
    return fxp_scan_fail(
        sc, suggestion.best ? fxp_format(sc->ctx, "did you mean torch.%s?", suggestion.best) : NULL,
        "'%s' is not a value that an exported graph can hold", word);
}

static bool scan_loose_text(fxp_scanner *sc, fxp_arg *arg) {
    return set_text(arg, FXP_ARG_STRING, fxp_scan_until(sc, fxp_item_end(sc->at, sc->end)));
}

/* word = constructor | "None" | "True" | "False" | enumerator | operator | name | unquoted text */
static bool scan_word(fxp_arg_reader *r, fxp_arg *arg) {
    fxp_scanner *sc = r->sc;
    const char *end = fxp_dotted_name_end(sc->at, sc->end);
    bool called = fxp_span_starts(end, sc->end, "("), dotted = fxp_span_find(sc->at, end, ".") != NULL;
    const constructor *found = called ? find_constructor(sc->at, sc->end) : NULL;
    if (found) {
        sc->at = end;
        return fxp_scan_char(sc, '(') && found->scan(sc, arg) && fxp_scan_expect(sc, ')');
    }
    if (!called &&
        (read_constant(sc->at, end, arg) || (dotted && (read_enumerator(sc->ctx, sc->at, end, arg) ||
                                                        read_operator(sc->program, sc->at, end, arg))))) {
        sc->at = end;
        return true;
    }
    if (r->words == FXP_ANYTHING_IS_TEXT && !fxp_span_starts(sc->at, end, "torch."))
        return scan_loose_text(sc, arg);
    if (called || dotted) return report_unknown_word(sc, end);
    if (r->words == FXP_WORDS_ARE_NAMES) return scan_reference(r, arg);
    const char *word = fxp_intern(sc->ctx, sc->at, (size_t)(end - sc->at));
    if (fxp_map_get(&r->graph->nodes_by_name, word))
        return fxp_scan_fail(sc, fxp_format(sc->ctx, "write %%%s", word), "the value '%s' needs a %% here",
                             word);
    sc->at = end;
    return set_text(arg, FXP_ARG_STRING, word);
}

static bool ends_item(const char *at, const char *end) {
    at = fxp_blanks_end(at, end);
    return at == end || strchr(",)]}#", *at);
}

/* value = "%" name | number | string | sequence | dict | word */
static bool scan_value(fxp_arg_reader *r, fxp_arg *arg) {
    fxp_scanner *sc = r->sc;
    char next = fxp_scan_peek(sc);
    if (next == '%') return scan_reference(r, arg);
    if (next == '"' || next == '\'') return set_text(arg, FXP_ARG_STRING, fxp_scan_string(sc));
    if (fxp_scan_char(sc, '[')) return scan_sequence(r, arg, FXP_ARG_LIST);
    if (fxp_scan_char(sc, '{')) return scan_dict(r, arg);

    const char *bound_end = r->reads_bound ? fxp_vast_bound_end(sc->ctx, sc->at, sc->end) : NULL;
    if (bound_end) {
        *arg = (fxp_arg){.kind = FXP_ARG_INT, .integer = INT64_MAX, .column = arg->column};
        sc->at = bound_end;
        return true;
    }
    bool fits = true, loose = r->words == FXP_ANYTHING_IS_TEXT;
    const char *number_end = read_numeric(sc->ctx, sc->at, sc->end, arg, &fits);
    if (number_end && (!loose || ends_item(number_end, sc->end))) {
        if (!fits) fxp_error(sc->ctx, FXP_LIMIT, fxp_scan_place(sc), "the number does not fit in 64 bits");
        sc->at = number_end;
        return fits;
    }
    *arg = (fxp_arg){.column = arg->column};
    if (fxp_scan_char(sc, '(')) return scan_sequence(r, arg, FXP_ARG_TUPLE);
    if (fxp_starts_name(next)) return scan_word(r, arg);
    return loose && next && next != '<' ? scan_loose_text(sc, arg) : fxp_scan_expected(sc, "a value");
}
