/* The entries beside the record: weights and example inputs. */
#ifndef FXP_ARCHIVE_TORCH_WRITE_PAYLOADS_H
#define FXP_ARCHIVE_TORCH_WRITE_PAYLOADS_H

#include "archive/archive.h"
#include "archive/torch_write/record_writer.h"

/* Both write either the state dict or the constants. */
void fxp_write_raw_weights(fxp_context *ctx, const fxp_weight_plan *plan, bool constants,
                           fxp_zip_writer *writer, const char *model);
void fxp_write_pickled_weights(fxp_context *ctx, const fxp_weight_plan *plan, bool constants,
                               fxp_zip_writer *writer, const char *name);

#endif
