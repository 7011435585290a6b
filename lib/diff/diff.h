/* Two programs compared. */
#ifndef FXP_DIFF_DIFF_H
#define FXP_DIFF_DIFF_H

#include "diff/outline.h"

/* Compares each stored weight with the checksum that stands for it in an outline. */
void fxp_check_stored_weights(fxp_program *program);
/* Returns the number of changes. */
size_t fxp_write_diff(fxp_context *ctx, const fxp_outline *before, const fxp_outline *after,
                      fxp_report_format format, const fxp_sink *sink);

#endif
