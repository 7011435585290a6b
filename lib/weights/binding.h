/* What the weights of a program's own archive and those of a weights file share. */
#ifndef FXP_WEIGHTS_BINDING_H
#define FXP_WEIGHTS_BINDING_H

#include "weights/weights.h"

typedef struct fxp_weight_index {
    fxp_weights weights;
    fxp_map state, constants; /* by name */
} fxp_weight_index;

/* A name that is listed twice is fatal, with `code`. */
fxp_weight_index fxp_index_weights(fxp_context *ctx, fxp_weights weights, fxp_code code);
/* Looks among the constants or the state dict first, and then in the other. */
fxp_weight *fxp_find_weight(const fxp_weight_index *index, const char *name, bool constant);
bool fxp_weight_fits(const fxp_weight *weight, const fxp_type *type);
/* Reports `bad-weights` instead if it does not fit. */
void fxp_bind_weight(fxp_context *ctx, const fxp_node *node, fxp_weight *weight, const fxp_input *file);

#endif
