/* What the two kinds of picture share. */
#ifndef FXP_REPORT_VIEW_PICTURE_H
#define FXP_REPORT_VIEW_PICTURE_H

#include "graph/program.h"

/* For each diagnostic, in order, the node that it is about, or NULL. */
const fxp_node **fxp_diagnosed_nodes(const fxp_program *program);
/* Calls `visit` for each node that the arguments name, in order and with repeats. */
void fxp_visit_operands(const fxp_arg *args, size_t count,
                        void (*visit)(void *state, const fxp_node *operand), void *state);

void fxp_write_html(fxp_program *program, const fxp_sink *sink);
void fxp_write_dot(fxp_program *program, const fxp_sink *sink);

#endif
