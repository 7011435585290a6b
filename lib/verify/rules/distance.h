/* Distances between vectors. */
#ifndef FXP_VERIFY_RULES_DISTANCE_H
#define FXP_VERIFY_RULES_DISTANCE_H

#include "verify/rules/reduction.h"

/* The broadcast shape of two tensors, in their promoted dtype. */
fxp_type *fxp_combine(fxp_call *c, const fxp_type *a, const fxp_type *b);
/* The norms of a - b along the last axis. */
fxp_type *fxp_pairwise_distance(fxp_call *c, const fxp_type *a, const fxp_type *b, bool keep_axis);

#endif
