/* What torch.export prints when Python asks for a value that only a run can know: the graph so far, and an
 * error. */
#ifndef FXP_TEXT_READ_FAILED_EXPORT_H
#define FXP_TEXT_READ_FAILED_EXPORT_H

#include "graph/program.h"
#include "text/read/headings.h"

/* After the last statement of a graph in Python form that has no return; NULL for any other lines. */
const fxp_line *fxp_partial_graph_end(fxp_lines lines);
/* The error's line, at the expression that could not be decided. */
fxp_match fxp_find_export_failure(fxp_lines lines);
/* What was asked, by the error or else by the last statement before `end`. NULL if neither shows it. */
const fxp_question *fxp_read_export_failure(fxp_program *program, fxp_lines lines, const fxp_line *end);
/* For lines with no ATen graph to point into: if they have that error, it is a fatal `data-dependent`. */
void fxp_refuse_export_failure(fxp_context *ctx, fxp_lines lines);

#endif
