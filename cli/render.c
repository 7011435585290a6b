/*   m.fx:14:5: error[shape-mismatch]: what was expected, and what was found
 *      14 |     %z = call_function[target=aten.linear](args = (%x, %w))
 *         |     ^
 *         = from: model.py:12: z = self.net1(x)
 *         = help: what to do */
#include "render.h"

#include <string.h>

#include "escape.h"

/* A longer line is cut to a window around the caret. Both are in bytes. */
enum { WIDEST_QUOTE = 160, BEFORE_CARET = 60 };

typedef struct palette {
    const char *bold, *mark, *gutter, *plain;
} palette;

static palette palette_for(fxp_severity severity, bool color) {
    if (!color) return (palette){"", "", "", ""};
    return (palette){"\033[1m", severity == FXP_ERROR ? "\033[1;31m" : "\033[1;33m", "\033[34m", "\033[0m"};
}

finding finding_of(const fxp_diagnostic *diagnostic, const char *input_path) {
    const char *path = fxp_diagnostic_path(diagnostic);
    return (finding){diagnostic, fxp_diagnostic_severity(diagnostic), path ? path : input_path};
}

const char *severity_name(fxp_severity severity) { return severity == FXP_ERROR ? "error" : "warning"; }

const char *shown_path(const char *path) { return strcmp(path, "-") == 0 ? "<stdin>" : path; }

/* Later lines start at `indent`, so that a block of help can be pasted. */
static void put_lines(FILE *stream, const char *text, int indent) {
    for (const char *line = text; *line;) {
        const char *end = line + strcspn(line, "\n");
        if (line != text) fprintf(stream, "\n%*s", indent, "");
        put_visible_span(stream, line, end);
        line = end + (*end == '\n');
    }
}

static const char *start_of_character(const char *line, const char *at) {
    for (int back = 0; back < 3 && at > line && (*at & 0xC0) == 0x80; back++) at--;
    return at;
}

static void put_quote(FILE *stream, const fxp_diagnostic *diagnostic, int gutter, const palette *colors) {
    const char *line = fxp_diagnostic_quoted_line(diagnostic);
    size_t column = fxp_diagnostic_column(diagnostic);
    size_t offset = strnlen(line, column ? column - 1 : strspn(line, " \t"));
    size_t length = strnlen(line, offset + WIDEST_QUOTE + 1);
    size_t skipped = length > WIDEST_QUOTE && offset > BEFORE_CARET ? offset - BEFORE_CARET : 0;
    const char *start = start_of_character(line, line + skipped);
    const char *caret = start_of_character(start, line + offset);
    const char *end = length - skipped > WIDEST_QUOTE
                          ? start_of_character(line, line + skipped + WIDEST_QUOTE)
                          : line + length;
    if (caret > end) caret = end;

    fprintf(stream, "%s%*u |%s %s", colors->gutter, gutter, (unsigned)fxp_diagnostic_line(diagnostic),
            colors->plain, skipped ? "..." : "");
    size_t cells = put_visible_span(stream, start, caret) + (skipped ? strlen("...") : 0);
    put_visible_span(stream, caret, end);
    fprintf(stream, "%s\n%s%*s |%s %*s%s^%s\n", *end ? "..." : "", colors->gutter, gutter, "", colors->plain,
            (int)cells, "", colors->mark, colors->plain);
}

static void put_note(FILE *stream, const char *label, const char *text, int gutter, const palette *colors) {
    if (!text) return;
    fprintf(stream, "%s%*s =%s %s%s:%s ", colors->gutter, gutter, "", colors->plain, colors->bold, label,
            colors->plain);
    put_lines(stream, text, gutter + (int)strlen(" = help: "));
    fputc('\n', stream);
}

void render_finding(FILE *stream, const finding *found, bool color) {
    const fxp_diagnostic *diagnostic = found->diagnostic;
    palette colors = palette_for(found->severity, color);
    unsigned line = fxp_diagnostic_line(diagnostic), column = fxp_diagnostic_column(diagnostic);
    int gutter = line < 10000 ? 5 : snprintf(NULL, 0, " %u", line);

    fputs(colors.bold, stream);
    put_visible(stream, shown_path(found->path));
    if (line) fprintf(stream, column ? ":%u:%u" : ":%u", line, column);
    fprintf(stream, ": %s%s[%s]%s%s: ", colors.mark, severity_name(found->severity),
            fxp_diagnostic_code(diagnostic), colors.plain, colors.bold);
    put_lines(stream, fxp_diagnostic_message(diagnostic), gutter + (int)strlen(" = "));
    fprintf(stream, "%s\n", colors.plain);

    if (fxp_diagnostic_quoted_line(diagnostic))
        put_quote(stream, diagnostic, gutter, &colors);
    else
        put_note(stream, "node", fxp_diagnostic_node(diagnostic), gutter, &colors);
    put_note(stream, "from", fxp_diagnostic_origin(diagnostic), gutter, &colors);
    put_note(stream, "help", fxp_diagnostic_help(diagnostic), gutter, &colors);
}
