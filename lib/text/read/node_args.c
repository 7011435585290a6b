/* The arguments of a call in node form. print(ep.graph) writes strings without quotes, commas and all, so
 * the operator's signature decides where they end. */
#include "registry/registry.h"
#include "text/read/graph_reader.h"

#define KEYWORDS_OPENING "), kwargs = {"

typedef struct call {
    fxp_scanner *sc;
    fxp_arg_reader *args;
    const fxp_signature *signature; /* NULL for an unknown operator */
    size_t skipped;                 /* arguments before those that `signature` describes */
} call;

static const fxp_param *positional(const call *c, size_t index) {
    const fxp_signature *signature = c->signature;
    index -= c->skipped;
    if (!signature || index >= signature->param_count || signature->params[index].keyword_only) return NULL;
    return &signature->params[index];
}

static const fxp_param *by_keyword(const call *c, const char *keyword) {
    int index = c->signature ? fxp_param_index(c->signature, keyword) : -1;
    return index < 0 ? NULL : &c->signature->params[index];
}

static bool takes_text(const fxp_param *param) {
    return param && param->kind == FXP_PARAM_STRING && !param->is_list;
}

static bool is_delimiter(const char *at, const char *end) {
    at = fxp_blanks_end(at, end);
    return at == end || strchr(",)}#", *at);
}

/* Whether what is given for a string is text without quotes, and not some other value. */
static bool sees_unquoted(fxp_scanner *sc) {
    char next = fxp_scan_peek(sc);
    const char *at = sc->at, *end = sc->end;
    if (next == '"' || next == '\'') {
        const char *quoted_end = fxp_quoted_end(at, end);
        return (!quoted_end || !is_delimiter(quoted_end, end)) && fxp_span_find(at, end, KEYWORDS_OPENING);
    }
    if (next == '%') return !is_delimiter(fxp_name_end(at + 1, end), end) && !fxp_span_starts(at, end, "%\"");
    if (fxp_span_starts_word(at, end, "None")) return !is_delimiter(at + strlen("None"), end);
    return next && !fxp_span_starts(at, end, "[%");
}

/* Whether a value for `param` could start at `at`. */
static bool could_start(const fxp_param *param, const char *at, const char *end) {
    at = fxp_blanks_end(at, end);
    if (param->kind == FXP_PARAM_STRING || param->kind == FXP_PARAM_DEVICE) return true;
    if (at == end) return false;
    if (*at == '%' || fxp_span_starts_word(at, end, "None")) return true;
    if (param->is_list && (*at == '[' || *at == '(')) return true;
    return param->kind != FXP_PARAM_TENSOR &&
           (strchr("-0123456789", *at) || fxp_starts_literal_word(at, end));
}

/* It ends at the first comma that the next parameter's value follows, or else with the arguments. */
static const char *positional_text_end(const call *c, size_t index) {
    const char *start = c->sc->at, *last = fxp_span_find(start, c->sc->end, KEYWORDS_OPENING);
    const char *end = last ? last : c->sc->end;
    const fxp_param *next = positional(c, index + 1);
    const char *at = fxp_item_end(start, end);
    for (; at < end && (last || *at == ','); at = fxp_item_end(at + 1, end))
        if (*at == ',' &&
            (at + 1 == end || at[1] == ')' ? !index || !last : next && could_start(next, at + 1, end)))
            break;
    return at;
}

/* It ends at the first comma that a parameter's name follows, or else with the keywords. */
static const char *keyword_text_end(const call *c) {
    const char *end = c->sc->end, *at = fxp_item_end(c->sc->at, end);
    for (; at < end && *at != '}'; at = fxp_item_end(at + 1, end)) {
        if (*at != ',') continue;
        const char *name = fxp_blanks_end(at + 1, end), *name_end = fxp_name_end(name, end);
        if (name == end || strchr("}\"'", *name) || (name_end > name && fxp_span_starts(name_end, end, ":")))
            break;
    }
    return at;
}

static bool scan_value_for(const call *c, const fxp_param *param) {
    bool textual = param && (param->kind == FXP_PARAM_STRING || param->kind == FXP_PARAM_DEVICE);
    c->args->words = textual || !c->signature ? FXP_ANYTHING_IS_TEXT : FXP_WORDS_ARE_TEXT;
    return fxp_scan_arg(c->args);
}

/* "(%x, )" ends in an empty string, and "(%x,)" does not. */
static bool sees_empty_text(const call *c, size_t index) {
    return index && takes_text(positional(c, index)) &&
           fxp_span_starts(c->sc->at, c->sc->end, ", " KEYWORDS_OPENING);
}

/* A higher-order operator passes what follows an operator on to it. */
static void follow_operator(call *c, size_t count) {
    const fxp_arg *last = &c->args->pending.items[count - 1];
    if (last->kind != FXP_ARG_OPERATOR || c->skipped) return;
    const fxp_op *op = fxp_find_op(c->sc->program, last->text);
    c->signature = op ? op->signature : NULL;
    c->skipped = count;
}

/* positionals = "(" (value ("," value)* ","?)? ")" */
static bool scan_positionals(call *c) {
    size_t count = 0;
    if (!fxp_scan_expect(c->sc, '(')) return false;
    while (!sees_empty_text(c, count)) {
        if (!fxp_scan_more(c->sc, ')', &count)) return count != FXP_SCAN_FAULT;
        const fxp_param *param = positional(c, count - 1);
        bool unquoted = takes_text(param) && sees_unquoted(c->sc);
        if (!(unquoted ? fxp_scan_unquoted(c->args, positional_text_end(c, count - 1))
                       : scan_value_for(c, param)))
            return false;
        follow_operator(c, count);
    }
    c->sc->at += strlen(", ");
    return fxp_scan_unquoted(c->args, c->sc->at) && fxp_scan_expect(c->sc, ')');
}

/* With no signature to go by, words that run on past a comma can only be text. */
static bool sees_text_with_commas(const call *c) {
    return !c->signature && fxp_continues_name(fxp_scan_peek(c->sc)) &&
           keyword_text_end(c) != fxp_item_end(c->sc->at, c->sc->end);
}

/* keywords = "{" (name ":" value ("," name ":" value)* ","?)? "}" */
static bool scan_keywords(const call *c) {
    size_t count = 0;
    if (!fxp_scan_expect(c->sc, '{')) return false;
    while (fxp_scan_more(c->sc, '}', &count)) {
        const char *keyword = fxp_scan_peek(c->sc) == '\'' ? fxp_scan_string(c->sc) : fxp_scan_name(c->sc);
        if (!keyword || !fxp_scan_expect(c->sc, ':')) return false;
        const fxp_param *param = by_keyword(c, keyword);
        bool unquoted = takes_text(param) ? sees_unquoted(c->sc) : sees_text_with_commas(c);
        if (!(unquoted ? fxp_scan_unquoted(c->args, keyword_text_end(c)) : scan_value_for(c, param)))
            return false;
        c->args->pending.items[c->args->pending.count - 1].keyword = keyword;
    }
    return count != FXP_SCAN_FAULT;
}

/* arguments = ("args" "=" positionals ","?)? ("kwargs" "=" keywords ","?)? ")" */
bool fxp_scan_node_args(fxp_graph_reader *r, const char *target) {
    fxp_scanner *sc = &r->sc;
    const fxp_op *op = fxp_find_op(sc->program, target);
    call c = {sc, &r->args, op ? op->signature : NULL, 0};
    r->args.reads_bound = strcmp(target, "operator.le") == 0;
    bool any = fxp_scan_word(sc, "args");
    if (any && !(fxp_scan_expect(sc, '=') && scan_positionals(&c))) return false;
    if ((!any || fxp_scan_char(sc, ',')) && fxp_scan_word(sc, "kwargs")) {
        if (!fxp_scan_expect(sc, '=') || !scan_keywords(&c)) return false;
        (void)fxp_scan_char(sc, ',');
        any = true;
    }
    return fxp_scan_char(sc, ')') || fxp_scan_expected(sc, any ? "')'" : "'args = (...)'");
}
