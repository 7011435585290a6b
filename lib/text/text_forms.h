/* The text forms of a program: node form with its YAML spec, and what print(ep) prints. */
#ifndef FXP_TEXT_TEXT_FORMS_H
#define FXP_TEXT_TEXT_FORMS_H

#include "text/read/dump.h"

/* Where the programs of a text stand. It unwinds with FXP_INVALID if there is none. */
const fxp_dumps *fxp_find_programs(fxp_context *ctx, fxp_source *text);
/* Tells the form of one from its content, and builds it. `spec` may be NULL. Faults are reported and
 * reading goes on, with the node marked `broken`; it unwinds with FXP_INVALID only if there is no graph. */
void fxp_read_text(fxp_program *program, const fxp_dumps *dumps, size_t index, fxp_source *spec);
/* Lays a spec over a program that came from an archive. */
void fxp_apply_spec(fxp_program *program, fxp_source *spec);

/* Both print a verified program as text that reads back. */
void fxp_print_node_form(fxp_program *program, const fxp_sink *sink);
void fxp_print_python_form(fxp_program *program, const fxp_sink *sink);
/* An argument as node form writes it, without its keyword. */
void fxp_put_arg(fxp_buffer *out, const fxp_arg *arg);

#endif
