/* Finds the program in a text that may also be a log, a Markdown page or a terminal's capture. */
#ifndef FXP_TEXT_DUMP_H
#define FXP_TEXT_DUMP_H

#include "graph/program.h"
#include "text/lines.h"

typedef struct fxp_dump {
    fxp_form form;
    fxp_lines front_matter; /* without its `---` lines; `first` is NULL if there is none */
    fxp_lines graph;        /* from its first line to the end of the text, without a log's prefixes */
} fxp_dump;

/* A text without a graph is a fatal `syntax`. */
fxp_dump fxp_find_dump(fxp_context *ctx, fxp_source *source);
/* Where on the line a program's first words start: "graph():", "ExportedProgram:", a module's class or its
 * forward. NULL if they do not. */
const char *fxp_program_heading(const fxp_line *line);

#endif
