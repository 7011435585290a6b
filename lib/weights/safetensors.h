/* Weights from safetensors. Damage is a fatal `bad-weights`. */
#ifndef FXP_WEIGHTS_SAFETENSORS_H
#define FXP_WEIGHTS_SAFETENSORS_H

#include "weights/weights.h"

/* A tensor of a dtype that fxport lacks is listed with FXP_NO_DTYPE, and matters only if an input wants it.
 */
fxp_weights fxp_read_safetensors(fxp_context *ctx, const fxp_input *input);
/* model.safetensors.index.json, whose shards are beside it. */
fxp_weights fxp_read_safetensors_index(fxp_context *ctx, const fxp_input *input);

#endif
