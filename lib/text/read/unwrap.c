/* Joins wrapped lines again. This only guesses, so it is tried on a text that does not read as it stands. */
#include "base/text.h"
#include "text/read/dump.h"

/* A terminal breaks at a column, and the blanks on either side of the break may since have been trimmed. */
enum { NARROWEST_TERMINAL = 40, MOST_TRIMMED = 2 };

/* What is known of the line that is being put together. */
typedef struct joined {
    const fxp_line *first;
    int depth;  /* of brackets */
    char quote; /* that is open, or NUL */
    bool in_graph;
} joined;

static uint32_t width_of(const fxp_line *line) { return line->column - 1 + (uint32_t)(line->end - line->at); }

/* Node form's strings have no quotes, and so may hold a lone one. Gives where a comment after code starts. */
static const char *take_in(joined *j, const fxp_line *line, fxp_form form) {
    for (const char *at = line->at; fxp_has_content(j->first) && at < line->end; at++) {
        if (j->quote && *at == '\\')
            at++;
        else if (j->quote)
            j->quote = *at == j->quote ? '\0' : j->quote;
        else if (form == FXP_FORM_PYTHON && (*at == '"' || *at == '\''))
            j->quote = *at;
        else if (form == FXP_FORM_PYTHON && *at == '#')
            return at;
        else
            j->depth += (strchr("([{", *at) != NULL) - (strchr(")]}", *at) != NULL);
    }
    return line->end;
}

static bool starts_part(const fxp_line *line) {
    static const char headings[][24] = {"def forward(",
                                        "Graph signature:",
                                        "Graph Signature:",
                                        "Range constraints:",
                                        "Symbol to range:",
                                        "Equality constraints:",
                                        "```"};
    for (size_t i = 0; i < FXP_COUNT(headings); i++)
        if (fxp_span_starts(line->at, line->end, headings[i])) return true;
    return fxp_find_class(line) == line->at;
}

static bool continues(const joined *j, const fxp_line *last, const fxp_line *line, fxp_form form) {
    if (line->number != last->number + 1 || starts_part(line)) return false;
    if (!fxp_has_content(j->first))
        return j->in_graph && fxp_has_content(line) && line->indent < j->first->indent;
    if (j->quote || j->depth > 0) return true;
    if (!fxp_has_content(line)) return false;
    if (fxp_span_starts(line->at, line->end, "target=") ||
        fxp_span_starts(line->at, line->end, "persistent=") || strchr("=;{", *line->at) ||
        last->end[-1] == '=')
        return true;
    if (!j->in_graph) return false;
    if (fxp_span_is(last->at, last->end, "return")) return true;
    if (form == FXP_FORM_NODE)
        return *line->at != '%' && !fxp_span_starts_word(line->at, line->end, "return");
    return line->indent < j->first->indent || (last->end[-1] == ':' && !starts_part(j->first));
}

static void begin_line(joined *j, const fxp_line *line) {
    const bool after_return = j->first && fxp_span_starts_word(j->first->at, j->first->end, "return");
    const bool in_graph = (j->in_graph && !after_return) || *line->at == '%' || fxp_find_function(line);
    *j = (joined){.first = line, .in_graph = in_graph};
}

/* The column at which a terminal broke the lines, or 0 if they were broken between words. */
static uint32_t terminal_width(fxp_lines lines, fxp_form form) {
    uint32_t least = UINT32_MAX, most = 0;
    size_t breaks = 0, full = 0;
    joined j = {0};
    for (const fxp_line *line = lines.first; line < lines.stop; line++) {
        if (j.first && continues(&j, line - 1, line, form)) {
            const uint32_t width = width_of(line - 1);
            full = width > most ? 1 : full + (width == most);
            least = width < least ? width : least;
            most = width > most ? width : most;
            breaks++;
        } else {
            begin_line(&j, line);
        }
        take_in(&j, line, form);
    }
    return least >= NARROWEST_TERMINAL && most - least <= MOST_TRIMMED && full * 2 > breaks ? most : 0;
}

static fxp_lines join_lines(fxp_context *ctx, fxp_lines lines, fxp_form form, uint32_t width) {
    fxp_line *const all = FXP_NEW_ARRAY(ctx, fxp_line, (size_t)(lines.stop - lines.first));
    fxp_line *next = all;
    joined j = {0};
    for (const fxp_line *line = lines.first; line < lines.stop; next++) {
        fxp_buffer text = {.ctx = ctx};
        begin_line(&j, line);
        *next = *line;
        const char *code_end = take_in(&j, line, form);
        for (line++; line < lines.stop && continues(&j, line - 1, line, form); line++) {
            fxp_put_bytes(&text, line[-1].at, (size_t)(code_end - line[-1].at));
            if (width_of(line - 1) != width || line->column > 1) fxp_put_char(&text, ' ');
            code_end = take_in(&j, line, form);
        }
        if (!text.length) continue;
        fxp_put_bytes(&text, line[-1].at, (size_t)(line[-1].end - line[-1].at));
        next->at = text.bytes;
        next->end = text.bytes + text.length;
    }
    return (fxp_lines){lines.source, all, next};
}

fxp_lines fxp_unwrap_lines(fxp_context *ctx, fxp_lines lines, fxp_form form, bool within_words) {
    const uint32_t width = within_words ? terminal_width(lines, form) : 0;
    return within_words && !width ? lines : join_lines(ctx, lines, form, width);
}
