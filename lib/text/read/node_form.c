/* Reads node form: what print(ep.graph) prints, with types, subgraphs and notes added. */
#include "registry/registry.h"
#include "text/read/graph_reader.h"

/* ExecuTorch's errors show the graph with this before the node at fault. */
#define POINTER "--> "

static bool sees_user_count(fxp_scanner *sc) {
    return fxp_scan_peek(sc) == '[' &&
           (fxp_span_starts(sc->at, sc->end, "[num_users=") || fxp_span_starts(sc->at, sc->end, "[#users="));
}

/* claims = (":" annotation? ("[num_users=" digits "]")?)? */
static bool scan_claims(fxp_graph_reader *r, fxp_statement *statement) {
    fxp_scanner *sc = &r->sc;
    if (!fxp_scan_char(sc, ':')) return true;
    if (!sees_user_count(sc) && !fxp_scan_annotation(r, &statement->annotation)) return false;
    if (!sees_user_count(sc)) return true;
    sc->at = fxp_span_find(sc->at, sc->end, "=") + 1;
    sc->at = fxp_digits_end(sc->at, sc->end);
    sc->depth++;
    return fxp_scan_expect(sc, ']');
}

/* target = "[" "target" "=" (string | text) "]" */
static const char *scan_target(fxp_scanner *sc) {
    if (!fxp_scan_expect(sc, '[') || !(fxp_scan_word(sc, "target") || fxp_scan_expected(sc, "'target'")) ||
        !fxp_scan_expect(sc, '='))
        return NULL;
    bool quoted = fxp_scan_peek(sc) == '"';
    const char *end = sc->at;
    while (end < sc->end && (fxp_continues_name(*end) || strchr(".:*-", *end))) end++;
    if (!quoted && end == sc->at) {
        fxp_scan_expected(sc, "the target's name");
        return NULL;
    }
    const char *target = quoted ? fxp_scan_string(sc) : fxp_scan_until(sc, end);
    return target && fxp_scan_expect(sc, ']') ? target : NULL;
}

/* placeholder = "placeholder" target? ("(default=" text)? */
static bool scan_placeholder(fxp_scanner *sc) {
    if (fxp_scan_peek(sc) == '[' && !scan_target(sc)) return false;
    if (fxp_span_starts(sc->at, sc->end, "(default=")) sc->at = sc->end;
    return true;
}

/* operation = placeholder | "get_attr" target | "call_function" target "(" arguments */
static bool scan_operation(fxp_graph_reader *r, fxp_statement *statement) {
    fxp_scanner *sc = &r->sc;
    if (fxp_scan_word(sc, "call_function")) {
        const char *written = scan_target(sc);
        if (!written) return false;
        statement->target = fxp_canonical_target(sc->program, written, strlen(written));
        return fxp_scan_expect(sc, '(') && fxp_scan_node_args(r, statement->target);
    }
    if (fxp_scan_word(sc, "placeholder")) {
        statement->kind = FXP_PLACEHOLDER;
        return scan_placeholder(sc);
    }
    if (fxp_scan_word(sc, "get_attr")) {
        statement->kind = FXP_GET_ATTR;
        statement->target = scan_target(sc);
        return statement->target != NULL;
    }
    if (fxp_scan_word(sc, "call_module[target=" FXP_GUARDS_MODULE "]")) {
        statement->name = NULL; /* ep.module() checks its inputs there, and has no result from it */
        return fxp_scan_expect(sc, '(') && fxp_scan_node_args(r, fxp_name(sc->ctx, FXP_GUARDS_MODULE));
    }
    if (fxp_span_starts_word(sc->at, sc->end, "call_module") ||
        fxp_span_starts_word(sc->at, sc->end, "call_method"))
        return fxp_scan_fail(
            sc, "print the graph of torch.export.export(model, args), which calls only operators",
            "an exported graph has no %.11s", sc->at);
    return fxp_scan_expected(sc, "placeholder, call_function or get_attr");
}

/* statement = "%" name claims "=" operation */
static void read_statement(fxp_graph_reader *r) {
    fxp_scanner *sc = &r->sc;
    fxp_statement statement = {.kind = FXP_CALL};
    bool marked = fxp_scan_char(sc, '%') || fxp_scan_expected(sc, "a node such as '%x = ...', or 'return'");
    if (marked || (fxp_starts_name(*sc->at) && fxp_span_find(sc->at, sc->end, "[target=")))
        statement.name = fxp_scan_name(sc);
    bool whole = marked && statement.name && scan_claims(r, &statement) && fxp_scan_expect(sc, '=') &&
                 scan_operation(r, &statement) && fxp_scan_expect_end(sc);
    if (!whole && fxp_span_find(sc->first->at, sc->first->end, "placeholder"))
        statement.kind = FXP_PLACEHOLDER;
    fxp_end_statement(r, &statement, whole);
}

static bool is_heading(const fxp_line *line, const char *word) {
    if (!fxp_span_starts_word(line->at, line->end, word)) return false;
    const char *next = fxp_blanks_end(line->at + strlen(word), line->end);
    return next < line->end && *next != '{' && fxp_span_find(next, line->end, "():");
}

static fxp_graph *find_subgraph(fxp_scanner *sc, const fxp_graph *parent, const char *name) {
    fxp_graph *graph = fxp_map_get(&parent->subgraphs_by_name, name);
    if (!graph)
        fxp_fatal(sc->ctx, FXP_UNDEFINED_NAME, fxp_line_place(sc->source, sc->first),
                  "the subgraph '%s' is not defined before this line", name);
    return graph;
}

/* heading = word (name ("." name)*)? "():"
 * Without its graph the lines that follow mean nothing, so a fault here ends the reading. */
static fxp_graph *read_heading(fxp_graph_reader *r, const fxp_line *line, bool defines) {
    fxp_scanner *sc = &r->sc;
    fxp_end_graph(r);
    fxp_begin_statement(r, line);
    sc->at = fxp_name_end(sc->at, sc->end);
    fxp_graph *graph = sc->program->graph;
    for (bool more = fxp_scan_peek(sc) != '('; more;) {
        const char *name = fxp_scan_name(sc);
        if (!name) fxp_unwind(sc->ctx, FXP_INVALID);
        more = fxp_scan_char(sc, '.');
        graph = defines && !more
                    ? fxp_add_subgraph(sc->program, graph, name, fxp_line_place(sc->source, line))
                    : find_subgraph(sc, graph, name);
    }
    if (!fxp_scan_expect(sc, '(') || !fxp_scan_expect(sc, ')') || !fxp_scan_expect(sc, ':') ||
        !fxp_scan_expect_end(sc))
        fxp_unwind(sc->ctx, FXP_INVALID);
    return graph;
}

static bool is_statement(const fxp_line *line) {
    return (*line->at == '%' && fxp_span_find(line->at, line->end, "[target=")) ||
           fxp_span_starts(line->at, line->end, "return (");
}

static bool is_note(const fxp_line *line) {
    return *line->at == '%' || fxp_span_starts(line->at, line->end, "graph {") ||
           fxp_span_starts(line->at, line->end, "return {");
}

/* ExecuTorch's format_delegated_graph shows what each delegate was made from, which no longer runs. */
static void skip_delegated_graph(fxp_scanner *sc, const fxp_line *first) {
    for (sc->line = first; sc->line + 1 < sc->stop && sc->line[1].indent >= first->indent;) sc->line++;
}

/* program = "graph():" statement* return ("graph" heading statement* return | "notes" heading note*)*
 * Other lines between and after those parts are taken for a log's. */
void fxp_read_node_form(fxp_graph_reader *r) {
    const fxp_line *line = r->start;
    fxp_scanner *sc = &r->sc;
    fxp_graph *noted = NULL;
    fxp_begin_statement(r, line);
    for (line += fxp_span_starts(line->at, line->end, "graph("); line < sc->stop; line++) {
        if (!fxp_has_content(line) || fxp_is_fence(line) || fxp_continues_fault(r, line)) continue;
        if (r->graph && fxp_span_starts(line->at, line->end, "backend_id:")) {
            skip_delegated_graph(sc, line);
        } else if (is_heading(line, "graph")) {
            r->graph = read_heading(r, line, true);
            noted = NULL;
        } else if (is_heading(line, "notes")) {
            noted = read_heading(r, line, false);
        } else {
            fxp_begin_statement(r, line);
            if (fxp_span_starts(sc->at, sc->end, POINTER)) sc->at += strlen(POINTER);
            if (r->graph && fxp_scan_word(sc, "return"))
                fxp_read_return(r);
            else if (r->graph)
                read_statement(r);
            else if (noted && is_note(line))
                fxp_read_note_line(r, noted);
            else if (is_statement(line))
                fxp_scan_fail(sc, "make the return the graph's last line",
                              "this line comes after the return");
        }
        line = sc->line;
    }
    fxp_end_graph(r);
}
