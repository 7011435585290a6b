/* One assignment of a graph as PyTorch prints it in Python. */
#include <math.h>

#include "registry/registry.h"
#include "sym/size_operators.h"
#include "text/read/graph_reader.h"

#define NOT_EXPORTED_HELP                                                                                    \
    "give print(ep) of ep = torch.export.export(model, args), which calls only operators"

static const char *accept_operator(fxp_scanner *sc, int operands) {
    fxp_scan_peek(sc);
    const fxp_size_operator *op = fxp_find_size_sign(sc->at, sc->end, operands == 1);
    if (!op || !*op->target) return NULL;
    sc->at += strlen(op->sign);
    return fxp_name(sc->ctx, op->target);
}

/* Whether `name =` is next. */
static bool sees_keyword(const fxp_scanner *sc) {
    bool quoted = fxp_span_starts(sc->at, sc->end, "\"");
    const char *end = quoted ? fxp_quoted_end(sc->at, sc->end) : fxp_name_end(sc->at, sc->end);
    return end && end > sc->at && fxp_span_starts(fxp_blanks_end(end, sc->end), sc->end, "=");
}

/* arguments = "(" (value ",")* (name "=" value ",")* ")", where the last comma may be left out */
static bool scan_arguments(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    const char *keyword = NULL;
    size_t count = 0;
    if (!fxp_scan_expect(sc, '(')) return false;
    while (fxp_scan_more(sc, ')', &count)) {
        if (sees_keyword(sc)) {
            keyword = fxp_scan_name(sc);
            if (!keyword || !fxp_scan_expect(sc, '=')) return false;
        } else if (keyword) {
            return fxp_scan_expected(sc, "a keyword, since one came before");
        }
        if (!fxp_scan_arg(&r->args)) return false;
        r->args.pending.items[r->args.pending.count - 1].keyword = keyword;
    }
    return count != FXP_SCAN_FAULT;
}

static bool is_method(const fxp_graph_reader *r, const char *end) {
    const fxp_scanner *sc = &r->sc;
    const char *head_end = fxp_name_end(sc->at, end);
    if (head_end == end || fxp_span_is(sc->at, head_end, "torch")) return false;
    return fxp_map_get(&r->graph->nodes_by_name, fxp_intern(sc->ctx, sc->at, (size_t)(head_end - sc->at))) &&
           !fxp_find_op(sc->program, fxp_canonical_target(sc->program, sc->at, (size_t)(end - sc->at)));
}

/* call = (dotted name | string) arguments */
static bool scan_call(fxp_graph_reader *r, fxp_statement *statement, const char *name_end) {
    fxp_scanner *sc = &r->sc;
    if (name_end > sc->at) {
        if (is_method(r, name_end))
            return fxp_scan_fail(sc, NOT_EXPORTED_HELP, "an exported graph calls no methods");
        statement->target = fxp_canonical_target(sc->program, sc->at, (size_t)(name_end - sc->at));
        sc->at = name_end;
    } else {
        const char *written = fxp_scan_string(sc);
        if (!written) return false;
        statement->target = fxp_canonical_target(sc->program, written, strlen(written));
    }
    return scan_arguments(r);
}

/* attribute = ("self" | "getattr(" attribute "," string ")") ("." (name | string))* */
static bool scan_attribute(fxp_scanner *sc, fxp_statement *statement) {
    size_t open = 0;
    for (; fxp_scan_word(sc, "getattr"); open++)
        if (!fxp_scan_expect(sc, '(')) return false;
    if (!fxp_scan_word(sc, "self"))
        return fxp_scan_fail(sc, NOT_EXPORTED_HELP, "an exported graph reads no attributes of values");
    fxp_buffer path = {.ctx = sc->ctx};
    for (bool dotted; (dotted = fxp_scan_char(sc, '.')) || open; open -= !dotted) {
        const char *name = dotted ? fxp_scan_name(sc) : fxp_scan_expect(sc, ',') ? fxp_scan_string(sc) : NULL;
        if (!name || (!dotted && !fxp_scan_expect(sc, ')'))) return false;
        fxp_putf(&path, "%s%s", path.length ? "." : "", name);
    }
    statement->kind = FXP_GET_ATTR;
    statement->target = fxp_name(sc->ctx, fxp_buffer_text(&path));
    return true;
}

/* The guards of ep.module() are not in its text, and their call has no result. */
static bool scan_member(fxp_graph_reader *r, fxp_statement *statement) {
    fxp_scanner *sc = &r->sc;
    if (!scan_attribute(sc, statement) || !statement->target) return false;
    if (fxp_scan_peek(sc) != '(') return true;
    statement->kind = FXP_CALL;
    if (strcmp(statement->target, FXP_GUARDS_MODULE) != 0)
        return fxp_scan_fail(sc, NOT_EXPORTED_HELP, "an exported graph calls no modules");
    statement->name = NULL;
    return scan_arguments(r);
}

static bool sees_signed_number(const fxp_scanner *sc) {
    const char *next = sc->at + 1;
    return next < sc->end && (fxp_is_digit(*next) || fxp_starts_literal_word(next, sc->end));
}

/* operation = sign value | value "[" value "]" | value operator value | value
 * For a value alone, `target` stays NULL. */
static bool scan_operation(fxp_graph_reader *r, fxp_statement *statement) {
    fxp_scanner *sc = &r->sc;
    if (!sees_signed_number(sc)) statement->target = accept_operator(sc, 1);
    if (!fxp_scan_arg(&r->args)) return false;
    if (statement->target) return true;
    if (fxp_scan_char(sc, '[')) {
        statement->target = fxp_name(sc->ctx, FXP_GETITEM);
        return fxp_scan_arg(&r->args) && fxp_scan_expect(sc, ']');
    }
    statement->target = accept_operator(sc, 2);
    if (!statement->target) return true;
    r->args.reads_bound = strcmp(statement->target, "operator.le") == 0;
    return fxp_scan_arg(&r->args);
}

/* right side = attribute | call | operation */
static bool scan_right_side(fxp_graph_reader *r, fxp_statement *statement) {
    fxp_scanner *sc = &r->sc;
    if (!fxp_scan_peek(sc)) return fxp_scan_expected(sc, "a call");
    if (fxp_span_starts(sc->at, sc->end, "self.") || fxp_span_starts(sc->at, sc->end, "getattr("))
        return scan_member(r, statement);
    const char *name_end = fxp_dotted_name_end(sc->at, sc->end);
    if (*sc->at == '"' || (name_end > sc->at && fxp_span_starts(name_end, sc->end, "(")))
        return scan_call(r, statement, name_end);
    return scan_operation(r, statement);
}

/* releases = (";" ((name "=")+ "None")?)? */
static bool scan_releases(fxp_scanner *sc) {
    if (fxp_scan_char(sc, ';') && fxp_scan_peek(sc)) {
        while (!fxp_scan_word(sc, "None")) {
            if (!fxp_starts_name(fxp_scan_peek(sc))) return fxp_scan_expected(sc, "'name = None'");
            sc->at = fxp_name_end(sc->at, sc->end);
            if (!fxp_scan_expect(sc, '=')) return false;
        }
    }
    return fxp_scan_expect_end(sc);
}

/* PyTorch gives a second name to an input that is named like a builtin of Python's: `input_1 = input`. */
static bool add_alias(fxp_graph_reader *r, const fxp_statement *statement) {
    const fxp_arg *value = &r->args.pending.items[0];
    fxp_node *input = value->kind == FXP_ARG_NODE ? value->node : NULL;
    if (value->kind == FXP_ARG_FLOAT && !isfinite(value->real)) /* an input may be named inf or nan */
        input =
            fxp_map_get(&r->graph->nodes_by_name, fxp_name(r->sc.ctx, isnan(value->real) ? "nan" : "inf"));
    if (!input || input->kind != FXP_PLACEHOLDER || statement->annotation ||
        fxp_map_get(&r->graph->nodes_by_name, statement->name))
        return false;
    fxp_map_set(r->sc.ctx, &r->graph->nodes_by_name, statement->name, input);
    return true;
}

static bool scan_left_side(fxp_graph_reader *r, fxp_statement *statement) {
    fxp_scanner *sc = &r->sc;
    if (!fxp_scan_char(sc, '%') && !fxp_starts_name(fxp_scan_peek(sc)))
        return fxp_scan_expected(sc, "a node such as 'x = ...', or 'return'");
    statement->name = fxp_scan_name(sc);
    if (!statement->name) return false;
    bool unmodelled = false;
    sc->unmodelled = &unmodelled;
    bool read = !fxp_scan_char(sc, ':') || fxp_scan_annotation(r, &statement->annotation);
    sc->unmodelled = NULL;
    return read && fxp_scan_expect(sc, '=');
}

/* statement = name (":" annotation)? "=" right side releases */
fxp_node *fxp_read_python_statement(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    fxp_statement statement = {.kind = FXP_CALL};
    bool whole = scan_left_side(r, &statement) && scan_right_side(r, &statement);
    if (whole && !statement.target) {
        if (add_alias(r, &statement)) {
            r->after_fault = !scan_releases(sc);
            return NULL;
        }
        if (!r->args.undefined) fxp_scan_expected(sc, "a call or an operator");
        whole = false;
    }
    whole = whole && scan_releases(sc);
    /* A line that assigns nothing is not the graph's, and its first word is no value. */
    if (!whole && !fxp_span_find(sc->first->at, sc->first->end, "=") &&
        !fxp_span_find(sc->first->at, sc->first->end, "\""))
        statement.name = NULL;
    return fxp_end_statement(r, &statement, whole);
}
