#include "text/read/headings.h"

/* Where `words` stand at the end of the line, or before a comment that ends it. */
static const char *find_last_words(const fxp_line *line, const char *words) {
    for (const char *at = line->at; (at = fxp_span_find(at, line->end, words)) != NULL; at++) {
        const char *rest = fxp_blanks_end(at + strlen(words), line->end);
        if ((rest == line->end || *rest == '#') && (at == line->at || !fxp_continues_name(at[-1]))) return at;
    }
    return NULL;
}

/* A subgraph may be named "graph", and ExecuTorch shows a delegate's under "lowered graph():". */
const char *fxp_find_node_title(const fxp_line *line) {
    const char *at = find_last_words(line, "graph():");
    if (!at || at == line->at) return at;
    const bool is_other = at[-1] == '.' || fxp_span_ends(line->at, at, "def ") ||
                          fxp_span_ends(line->at, at, "lowered ") || fxp_span_is(line->at, at, "graph ") ||
                          fxp_span_is(line->at, at, "notes ");
    return is_other ? NULL : at;
}

const char *fxp_find_program_title(const fxp_line *line) { return find_last_words(line, "ExportedProgram:"); }

const char *fxp_find_class(const fxp_line *line) {
    return fxp_span_ends(line->at, line->end, "(torch.nn.Module):")
               ? fxp_span_find(line->at, line->end, "class ")
               : NULL;
}

/* A notebook echoes the string that print_readable() returns, with \n for its line breaks, and a cache's
 * log has it as a list of strings. */
const char *fxp_find_function(const fxp_line *line) {
    const char *at = fxp_span_find(line->at, line->end, "def forward(");
    if (!at || fxp_span_ends(line->at, at, "\", \"")) return NULL;
    return !fxp_span_find(line->at, at, "\\n") && !fxp_span_find(line->at, at, ", code:") ? at : NULL;
}

const char *fxp_find_node(const fxp_line *line) {
    const char *at = fxp_span_find(line->at, line->end, "[target=");
    if (!at) at = fxp_span_find(line->at, line->end, "= placeholder");
    while (at && at > line->at && !(at[0] == '%' && fxp_starts_name(at[1]) && !fxp_continues_name(at[-1])))
        at--;
    return at && *at == '%' ? at : NULL;
}

bool fxp_releases_values(const fxp_line *line) {
    return fxp_span_ends(line->at, line->end, " = None") && fxp_span_find(line->at, line->end, "; ");
}

/* Up to 2.1 a type has no quotes. */
static bool starts_type(const char *at, const char *end) {
    at += fxp_span_starts(at, end, "\"");
    const char *name_end = fxp_name_end(at, end);
    return fxp_span_starts(at, end, "Sym(") ||
           (fxp_span_starts(name_end, end, "[") && name_end > at && fxp_is_digit(name_end[-1]));
}

bool fxp_starts_statement(const fxp_line *line) {
    const char *at = fxp_name_end(line->at, line->end), *end = line->end;
    if (at == line->at) return false;
    if (fxp_span_starts(at, end, ": ")) return starts_type(at + strlen(": "), end);
    return (fxp_span_starts(at, end, " = torch.ops.") || fxp_span_starts(at, end, " = executorch_")) &&
           fxp_span_starts(fxp_dotted_name_end(at + strlen(" = "), end), end, "(");
}

fxp_match fxp_search_lines(const fxp_line *line, const fxp_line *stop, fxp_line_search *find) {
    for (; line < stop; line++) {
        const char *at = fxp_has_content(line) ? find(line) : NULL;
        if (at) return (fxp_match){line, at};
    }
    return (fxp_match){0};
}

const fxp_line *fxp_next_content(const fxp_line *line, const fxp_line *stop) {
    while (line < stop && (!fxp_has_content(line) || fxp_is_fence(line))) line++;
    return line;
}
