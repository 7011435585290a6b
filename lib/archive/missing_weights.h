#ifndef FXP_ARCHIVE_MISSING_WEIGHTS_H
#define FXP_ARCHIVE_MISSING_WEIGHTS_H

#include "graph/program.h"

/* Whether every input that takes a weight has its values, so that an archive would run. */
bool fxp_has_all_values(const fxp_program *program);

#endif
