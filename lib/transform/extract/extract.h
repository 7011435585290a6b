/* A part of a program as a program of its own. */
#ifndef FXP_TRANSFORM_EXTRACT_EXTRACT_H
#define FXP_TRANSFORM_EXTRACT_EXTRACT_H

#include "graph/program.h"

/* Of a verified program without errors, which it leaves as it is. The part is verified, and has no archive. A
 * name that the program lacks unwinds with FXP_MISUSE, and a part that cannot stand alone with FXP_INVALID.
 */
fxp_program *fxp_extract_part(fxp_program *program, const fxp_part *wanted);

#endif
