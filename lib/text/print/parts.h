/* What the two printers share. */
#ifndef FXP_TEXT_PRINT_PARTS_H
#define FXP_TEXT_PRINT_PARTS_H

#include "graph/program.h"

/* "name: ", in quotes where YAML needs them. */
void fxp_put_yaml_key(fxp_buffer *out, const char *key);
void fxp_put_yaml_text(fxp_buffer *out, const char *text);

/* The spec, without `---` lines. For Python form it is indented, and holds only what that form cannot say. */
void fxp_put_spec(fxp_buffer *out, const fxp_program *program, fxp_form form);

/* What follows `return`. */
void fxp_put_returned(fxp_buffer *out, const fxp_graph *graph);
/* A dotted name as it is, and any other in quotes. */
void fxp_put_target(fxp_buffer *out, const char *target);
/* Ends a line, and hands the text to the sink when there is enough of it. */
void fxp_end_line(fxp_buffer *out, const fxp_sink *sink);

#endif
