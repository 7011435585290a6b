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
    bool releases; /* the statement's `;` has come, so only names are left */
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
        else if (form == FXP_FORM_PYTHON && *at == ';')
            j->releases = true;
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

/* It starts as an assignment or a return does, or as what a break has left of one. */
static bool may_start_statement(const fxp_line *line) {
    const char *name_end = fxp_name_end(line->at, line->end);
    if (name_end == line->at) return false;
    return fxp_span_is(line->at, name_end, "return") || fxp_span_is(name_end, line->end, ":") ||
           fxp_span_starts(name_end, line->end, " = ") || fxp_span_is(name_end, line->end, " =");
}

/* A statement that is taken for the rest of a comment is lost, so doubt is settled the other way. Some
 * releases indent their comments by one column more than the statements. */
static bool continues_comment(const fxp_line *comment, const fxp_line *line) {
    if (!fxp_has_content(line) || fxp_starts_statement(line)) return false;
    const bool aligned = line->indent == comment->indent || line->indent + 1 == comment->indent;
    return !aligned || !(may_start_statement(line) || fxp_name_end(line->at, line->end) == line->end);
}

static bool only_releases(const fxp_line *line) {
    for (const char *at = line->at; at < line->end; at++)
        if (!fxp_continues_name(*at) && !fxp_is_blank(*at) && *at != '=') return false;
    return !fxp_span_starts_word(line->at, line->end, "return");
}

static bool continues_statement(const joined *j, const fxp_line *last, const fxp_line *line) {
    if (starts_part(j->first) || fxp_starts_statement(line)) return false;
    if (j->releases) return !fxp_span_ends(last->at, last->end, "None") && only_releases(line);
    return line->indent != j->first->indent || last->end[-1] == ':' || !may_start_statement(line);
}

static bool continues(const joined *j, const fxp_line *last, const fxp_line *line, fxp_form form) {
    if (line->number != last->number + 1 || starts_part(line)) return false;
    if (!fxp_has_content(j->first))
        return j->in_graph && form == FXP_FORM_PYTHON && continues_comment(j->first, line);
    if (j->quote || j->depth > 0) return true;
    if (!fxp_has_content(line)) return false;
    if (fxp_span_starts(line->at, line->end, "target=") ||
        fxp_span_starts(line->at, line->end, "persistent=") || strchr("=;{", *line->at) ||
        last->end[-1] == '=' || fxp_span_is(line->at, line->end, ":"))
        return true;
    if (!j->in_graph) return false;
    if (fxp_span_starts_word(j->first->at, j->first->end, "return"))
        return fxp_span_is(last->at, last->end, "return");
    if (form == FXP_FORM_NODE)
        return *line->at != '%' && !fxp_span_starts_word(line->at, line->end, "return");
    return continues_statement(j, last, line);
}

static void begin_line(joined *j, const fxp_line *line) {
    const bool after_return = j->first && fxp_span_starts_word(j->first->at, j->first->end, "return");
    const bool in_graph = (j->in_graph && !after_return) || *line->at == '%' || fxp_find_function(line);
    *j = (joined){.first = line, .in_graph = in_graph};
}

/* The column at which a terminal broke the lines, or 0 if they were broken between words. */
static uint32_t terminal_width(fxp_lines lines, fxp_form form) {
    uint32_t least = UINT32_MAX, most = 0;
    uint32_t widest = 0; /* of the lines of the graph that end by themselves */
    joined j = {0};
    for (const fxp_line *line = lines.first; line < lines.stop; line++) {
        if (j.first && continues(&j, line - 1, line, form)) {
            const uint32_t width = width_of(line - 1);
            least = width < least ? width : least;
            most = width > most ? width : most;
        } else {
            if (j.in_graph && width_of(line - 1) > widest) widest = width_of(line - 1);
            begin_line(&j, line);
        }
        take_in(&j, line, form);
    }
    return least >= NARROWEST_TERMINAL && most - least <= MOST_TRIMMED && widest <= most ? most : 0;
}

/* In the signature nothing else shows that a word was broken. */
static bool overflows(const fxp_line *last, const fxp_line *line, uint32_t width) {
    return width_of(last) == width && line->column == 1 && line->number == last->number + 1 &&
           fxp_span_find(last->at, last->end, " target=") && !fxp_span_find(line->at, line->end, ": ");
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
        for (line++;
             line < lines.stop && (continues(&j, line - 1, line, form) || overflows(line - 1, line, width));
             line++) {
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
