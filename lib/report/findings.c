/*   m.fx:14:5: error[shape-mismatch]: what was expected, and what was found
 *      14 |     %z = call_function[target=aten.linear](args = (%x, %w))
 *         |     ^
 *         = from: model.py:12: z = self.net1(x)
 *         = help: what to do */
#include <stdio.h>

#include "report/verdict.h"
#include "text/print/writing.h"

/* A longer line is cut to a window around the caret. Both are in bytes. */
enum { WIDEST_QUOTE = 160, BEFORE_CARET = 60 };

typedef struct palette {
    const char *bold, *mark, *gutter, *plain;
} palette;

static palette palette_for(fxp_severity severity, bool color) {
    if (!color) return (palette){"", "", "", ""};
    const char *mark = severity == FXP_ERROR     ? "\033[1;31m"
                       : severity == FXP_WARNING ? "\033[1;33m"
                                                 : "\033[1;36m";
    return (palette){"\033[1m", mark, "\033[34m", "\033[0m"};
}

const char *fxp_shown_path(const char *path) { return strcmp(path, "-") == 0 ? "<stdin>" : path; }

const char *fxp_finding_path(const fxp_diagnostic *found, const char *input_path) {
    return fxp_shown_path(found->place.source ? found->place.source->name : input_path);
}

const char *fxp_without_leading_dot(const char *path) {
    while (path[0] == '.' && path[1] == '/') path += 1 + strspn(path + 1, "/");
    return path;
}

/* Later lines start at `indent`, so that a block of help can be pasted. */
static void put_lines(fxp_buffer *out, const char *text, int indent) {
    for (const char *line = text; *line;) {
        const char *end = line + strcspn(line, "\n");
        if (line != text) fxp_putf(out, "\n%*s", indent, "");
        fxp_put_visible(out, line, end, false);
        line = end + (*end == '\n');
    }
}

static const char *start_of_character(const char *line, const char *at) {
    for (int back = 0; back < 3 && at > line && (*at & 0xC0) == 0x80; back++) at--;
    return at;
}

/* About how many cells of a terminal well-formed text fills. */
static int cells_of(const char *at, const char *end) {
    int cells = 0;
    for (uint32_t code; at < end;) {
        at += fxp_decode_utf8(at, (size_t)(end - at), &code);
        bool wide =
            (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60) || code >= 0x1F300;
        cells += wide + (code < 0x300 || code > 0x36F);
    }
    return cells;
}

static void put_quote(fxp_buffer *out, const fxp_diagnostic *found, int gutter, const palette *colors) {
    const char *line = found->quoted_line;
    size_t column = found->place.column;
    size_t offset = strnlen(line, column ? column - 1 : strspn(line, " \t"));
    size_t length = strnlen(line, offset + WIDEST_QUOTE + 1);
    size_t skipped = length > WIDEST_QUOTE && offset > BEFORE_CARET ? offset - BEFORE_CARET : 0;
    const char *start = start_of_character(line, line + skipped);
    const char *caret = start_of_character(start, line + offset);
    const char *end = length - skipped > WIDEST_QUOTE
                          ? start_of_character(line, line + skipped + WIDEST_QUOTE)
                          : line + length;
    if (caret > end) caret = end;

    fxp_putf(out, "%s%*u |%s ", colors->gutter, gutter, (unsigned)found->place.line, colors->plain);
    size_t margin = out->length;
    if (skipped) fxp_put(out, "...");
    fxp_put_visible(out, start, caret, false);
    int cells = cells_of(out->bytes + margin, out->bytes + out->length);
    fxp_put_visible(out, caret, end, false);
    fxp_putf(out, "%s\n%s%*s |%s %*s%s^%s\n", *end ? "..." : "", colors->gutter, gutter, "", colors->plain,
             cells, "", colors->mark, colors->plain);
}

static void put_note(fxp_buffer *out, const char *label, const char *text, int gutter,
                     const palette *colors) {
    if (!text) return;
    fxp_putf(out, "%s%*s =%s %s%s:%s ", colors->gutter, gutter, "", colors->plain, colors->bold, label,
             colors->plain);
    put_lines(out, text, gutter + (int)strlen(" = help: "));
    fxp_put_char(out, '\n');
}

void fxp_put_finding(fxp_buffer *out, const fxp_diagnostic *found, const char *input_path, bool color) {
    palette colors = palette_for(found->severity, color);
    unsigned line = found->place.line, column = found->place.column;
    int gutter = line < 10000 ? 5 : snprintf(NULL, 0, " %u", line);

    fxp_put(out, colors.bold);
    fxp_put_one_line(out, fxp_finding_path(found, input_path));
    if (line) fxp_putf(out, column ? ":%u:%u" : ":%u", line, column);
    fxp_putf(out, ": %s%s[%s]%s%s: ", colors.mark, fxp_severity_name(found->severity),
             fxp_code_name(found->code), colors.plain, colors.bold);
    put_lines(out, found->message, gutter + (int)strlen(" = "));
    fxp_putf(out, "%s\n", colors.plain);

    if (found->quoted_line)
        put_quote(out, found, gutter, &colors);
    else
        put_note(out, "node", found->node, gutter, &colors);
    put_note(out, "from", found->origin, gutter, &colors);
    put_note(out, "help", found->help, gutter, &colors);
}

void fxp_put_notes(fxp_buffer *out, const fxp_verdict *verdict, bool color) {
    enum { MOST_LINES = 4 };
    const palette colors = palette_for(FXP_NOTE, color);
    size_t count = 0, shown = 0;
    for (size_t i = 0; i < verdict->findings.count; i++)
        count += verdict->findings.items[i].severity == FXP_NOTE;
    const size_t most = count > MOST_LINES ? MOST_LINES - 1 : count;
    for (size_t i = 0; shown < most; i++) {
        const fxp_diagnostic *found = &verdict->findings.items[i];
        if (found->severity != FXP_NOTE) continue;
        if (shown++) {
            fxp_putf(out, "%s%7s%s ", colors.gutter, "=", colors.plain);
        } else {
            fxp_put_one_line(out, fxp_shown_path(verdict->path));
            fxp_putf(out, ": %snote[%s]%s: ", colors.mark, fxp_code_name(found->code), colors.plain);
        }
        fxp_put_one_line(out, count > 1 && found->gist ? found->gist : found->message);
        fxp_put_char(out, '\n');
        if (count == 1) put_note(out, "from", found->origin, 5, &colors);
    }
    if (shown < count)
        fxp_putf(out, "%s%7s%s and %zu more; `fxport inspect` lists them\n", colors.gutter, "=", colors.plain,
                 count - shown);
}

const char *fxp_full_message(fxp_context *ctx, const fxp_diagnostic *found) {
    fxp_buffer out = {.ctx = ctx};
    fxp_put(&out, found->message);
    if (found->node && !found->place.line) fxp_putf(&out, "\nnode: %s", found->node);
    if (found->origin) fxp_putf(&out, "\nfrom: %s", found->origin);
    if (found->help) fxp_putf(&out, "\nhelp: %s", found->help);
    return out.bytes;
}

unsigned fxp_character_column(const fxp_diagnostic *found) {
    const char *line = found->quoted_line;
    unsigned column = found->place.column, characters = 1;
    if (!line || !column) return column;
    for (size_t i = 0; i < column - 1 && line[i]; i++) characters += (line[i] & 0xC0) != 0x80;
    return characters;
}
