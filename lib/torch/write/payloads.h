/* The entries beside the record: weights and example inputs. */
#ifndef FXP_TORCH_WRITE_PAYLOADS_H
#define FXP_TORCH_WRITE_PAYLOADS_H

#include "torch/write/record_writer.h"
#include "weights/weights.h"

/* Both write either the state dict or the constants. */
void fxp_write_raw_weights(fxp_context *ctx, const fxp_weight_plan *plan, bool constants,
                           fxp_zip_writer *writer, const char *name);
void fxp_write_pickled_weights(fxp_context *ctx, const fxp_weight_plan *plan, bool constants,
                               fxp_zip_writer *writer, const char *name);

#endif
