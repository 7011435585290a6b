/* Decides which items of two graphs are the same one, by structure and in linear time. */
#ifndef FXP_DIFF_PAIRING_H
#define FXP_DIFF_PAIRING_H

#include "diff/outline.h"

/* For each item, its partner's index in the other graph, or FXP_NO_ITEM. */
typedef struct fxp_pairing {
    uint32_t *of_old, *of_new;
} fxp_pairing;

fxp_pairing fxp_pair_items(fxp_context *ctx, const fxp_graph_outline *before, const fxp_graph_outline *after);

#endif
