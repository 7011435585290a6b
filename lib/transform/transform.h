/* Changes that `export` makes to a verified program before writing it. They reach both records. */
#ifndef FXP_TRANSFORM_TRANSFORM_H
#define FXP_TRANSFORM_TRANSFORM_H

#include "graph/program.h"

/* Moves every tensor type and device argument to `device`, such as "cpu" or "cuda:1"; weights go where their
 * placeholders are. Anything but a device's name unwinds with FXP_MISUSE, and a graph that cannot run there
 * with FXP_INVALID. Says whether an input of the user's moved, which makes example inputs stale. */
bool fxp_move_to_device(fxp_program *program, const char *device);
/* Drops the notes that hold source paths and stack traces. Example inputs go with fxp_write_options.strip. */
void fxp_strip_program(fxp_program *program);
/* Rewrites the structure of the results; the graph stays as it is. */
void fxp_make_outputs_plain(fxp_program *program);

#endif
