/* Finds the program in a text that may also be a log, a Markdown page or a terminal's capture. */
#ifndef FXP_TEXT_READ_DUMP_H
#define FXP_TEXT_READ_DUMP_H

#include "encoding/lines.h"
#include "graph/program.h"

typedef struct fxp_dump {
    fxp_form form;
    fxp_lines front_matter; /* without its `---` lines; `first` is NULL if there is none */
    fxp_lines graph;        /* from its first line to the end of the text, without a log's prefixes */
} fxp_dump;

/* A text without a graph is a fatal `syntax`. */
fxp_dump fxp_find_dump(fxp_context *ctx, fxp_source *source);

typedef enum fxp_sign {
    FXP_SIGN_NONE,
    FXP_SIGN_FRAGMENT, /* nodes or a forward without a heading or a spec, as a traceback has them too */
    FXP_SIGN_GRAPH,    /* node form without a spec */
    FXP_SIGN_PROGRAM
} fxp_sign;

/* What fxp_find_dump would find. */
fxp_sign fxp_look_for_dump(fxp_context *ctx, fxp_source *source);
/* Where on the line a program's first words start: "graph():", "ExportedProgram:", a module's class or its
 * forward. NULL if they do not. */
const char *fxp_program_heading(const fxp_line *line);

#endif
