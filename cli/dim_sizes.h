/* The values of --dim. */
#ifndef CLI_DIM_SIZES_H
#define CLI_DIM_SIZES_H

#include "program.h"

typedef fxp_status sized_report(fxp_program *program, const fxp_dim_size *dims, size_t count,
                                const arguments *given);

/* Loads the operand, and reports on it at those sizes. */
exit_code report_at_sizes(const arguments *given, sized_report *report);

#endif
