/* A text as lines, whichever program or system saved it. */
#ifndef FXP_ENCODING_LINES_H
#define FXP_ENCODING_LINES_H

#include "base/diagnostic.h"

/* Stands for each NUL and each byte that is not UTF-8, so that comments may hold them and strings may not. */
#define FXP_BAD_BYTE '\x1a'
#define FXP_BAD_BYTE_MESSAGE "this line holds bytes that are not UTF-8 text"
#define FXP_BAD_BYTE_HELP "save the file as UTF-8; on Windows, set PYTHONUTF8=1 before printing"

typedef struct fxp_line {
    const char *at, *end;    /* without the blanks at either end */
    uint32_t number, column; /* of `at` in the source */
    uint32_t indent;         /* with a tab stop every 8 columns */
} fxp_line;

typedef FXP_VEC(fxp_line) fxp_line_list;

/* The lines from `first` up to `stop`. */
typedef struct fxp_lines {
    fxp_source *source;
    const fxp_line *first, *stop;
} fxp_lines;

/* Where needed, replaces the source's text with UTF-8 that has no byte-order mark and no terminal escapes.
 * Blank lines are left out, and the others keep their numbers. `items` is never NULL. */
fxp_line_list fxp_split_lines(fxp_context *ctx, fxp_source *source);
/* Makes the line start at `at`, and measures its indent from there. */
void fxp_start_line_at(fxp_line *line, const char *at);

/* Not a comment. */
static inline bool fxp_has_content(const fxp_line *line) { return *line->at != '#'; }

static inline fxp_place fxp_line_place(fxp_source *source, const fxp_line *line) {
    return (fxp_place){source, line->number, line->column};
}

#endif
