/* A user's custom operators: a YAML file of signatures, with result types as expressions over the arguments.
 */
#ifndef FXP_TEXT_SPEC_OPS_FILE_H
#define FXP_TEXT_SPEC_OPS_FILE_H

#include "graph/program.h"

/* Registers the file's operators; call it before the graph is read. Faults are reported as `bad-spec`. */
void fxp_read_ops(fxp_program *program, fxp_source *file);

#endif
