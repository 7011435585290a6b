/* Finds the programs in a text that may also be a log, a Markdown page or a terminal's capture. */
#ifndef FXP_TEXT_READ_DUMP_H
#define FXP_TEXT_READ_DUMP_H

#include "graph/program.h"
#include "text/read/headings.h"

/* The module by which ep.module() checks its inputs. */
#define FXP_GUARDS_MODULE "_guards_fn"

/* Where one program stands among the lines of a text. */
typedef struct fxp_dump_site {
    const fxp_line *before; /* from here up to `start` may be its spec */
    fxp_match start;
    const fxp_line *stop; /* where the next program starts, or the text ends */
    const char *title;    /* that a log gives it, such as "Forward graph 0"; else NULL */
} fxp_dump_site;

/* Nothing changes it once it is made, so programs of other contexts may be read from it. */
typedef struct fxp_dumps {
    fxp_source source;
    fxp_line_list lines; /* into which the sites point */
    FXP_VEC(fxp_dump_site) sites;
} fxp_dumps;

typedef struct fxp_dump {
    fxp_form form;
    fxp_lines front_matter; /* without its `---` lines; `first` is NULL if there is none */
    fxp_lines graph;        /* from its first line up to the next program, without a log's prefixes */
} fxp_dump;

/* dump_sites.c: a copy that follows a program at once is not listed. A text without a graph is a fatal error.
 */
const fxp_dumps *fxp_find_dumps(fxp_context *ctx, fxp_source *source);

typedef enum fxp_sign {
    FXP_SIGN_NONE,
    FXP_SIGN_FRAGMENT, /* nodes or a forward without a heading or a spec, as a traceback has them too */
    FXP_SIGN_GRAPH,    /* node form without a spec */
    FXP_SIGN_PROGRAM
} fxp_sign;

/* What fxp_find_dumps would find first. */
fxp_sign fxp_look_for_dump(fxp_context *ctx, fxp_source *source);

/* dump.c */
fxp_dump fxp_open_dump(fxp_context *ctx, fxp_source *source, const fxp_dump_site *site);
/* Its `graph` alone, which reports nothing. */
fxp_lines fxp_dump_lines(fxp_context *ctx, fxp_source *source, const fxp_dump_site *site);

/* unwrap.c: the lines as they were before a mail program, an editor or a terminal wrapped them. Only a
 * terminal breaks them `within_words`. */
fxp_lines fxp_unwrap_lines(fxp_context *ctx, fxp_lines lines, fxp_form form, bool within_words);

/* not_aten.c: a graph of Dynamo's or of symbolic_trace's is a fatal error. */
void fxp_require_aten(fxp_program *program, const fxp_dump *dump);

#endif
