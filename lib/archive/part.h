/* The archive of a part of a program. */
#ifndef FXP_ARCHIVE_PART_H
#define FXP_ARCHIVE_PART_H

#include "graph/program.h"

/* Leaves out the other weights, the example inputs and the extra files. */
void fxp_give_part_its_archive(fxp_program *part, fxp_program *whole);

#endif
