/* The words by which a line starts a part of a printed graph. A log may have put anything before them. */
#ifndef FXP_TEXT_READ_HEADINGS_H
#define FXP_TEXT_READ_HEADINGS_H

#include "base/characters.h"
#include "encoding/lines.h"

/* Each gives where on the line the words start, or NULL. */
typedef const char *fxp_line_search(const fxp_line *line);

fxp_line_search fxp_find_node_title;    /* "graph():" */
fxp_line_search fxp_find_program_title; /* "ExportedProgram:" */
fxp_line_search fxp_find_class, fxp_find_function;
fxp_line_search fxp_find_node; /* a statement of node form */

/* A line of Python form that ends by dropping the values that are used no more. */
bool fxp_releases_values(const fxp_line *line);
/* It gives a name a type or calls an operator, which a model's source and a log's own lines hardly do. */
bool fxp_starts_statement(const fxp_line *line);

typedef struct fxp_match {
    const fxp_line *line; /* NULL if there is none */
    const char *at;
} fxp_match;

/* The first line that has them, and is no comment. */
fxp_match fxp_search_lines(const fxp_line *line, const fxp_line *stop, fxp_line_search *find);

static inline bool fxp_is_fence(const fxp_line *line) { return fxp_span_starts(line->at, line->end, "```"); }

/* The first line from this one on that is neither a comment nor a Markdown fence, or `stop`. */
const fxp_line *fxp_next_content(const fxp_line *line, const fxp_line *stop);

#endif
