/* The casts that torch.autocast makes before an operator runs. A graph does not show them. */
#ifndef FXP_VERIFY_SUPPORT_AUTOCAST_H
#define FXP_VERIFY_SUPPORT_AUTOCAST_H

#include "verify/rule.h"

/* An operand of `c->op` as its kernel receives it. */
const fxp_type *fxp_autocast_operand(fxp_call *c, const fxp_type *tensor);
/* An operand of a matrix product that a composite operator, such as einsum, runs for some arguments only. */
const fxp_type *fxp_autocast_factor(fxp_call *c, const fxp_type *tensor);

#endif
