/* New tensors, as the factory functions make them. */
#ifndef FXP_VERIFY_RULES_CREATION_H
#define FXP_VERIFY_RULES_CREATION_H

#include "verify/support/elements.h"

/* A tensor of the call's `size`, or else of the shape of `self`. Its dtype is the call's `dtype`, or else
 * that of `self`, or else `otherwise`; the operator must have a kernel for it. */
fxp_type *fxp_create(fxp_call *c, fxp_dtype otherwise);

#endif
