/* PyTorch conjugates lazily, by a mark on a view, and cannot view such a tensor as another dtype. */
#ifndef FXP_VERIFY_SUPPORT_CONJUGATES_H
#define FXP_VERIFY_SUPPORT_CONJUGATES_H

#include "verify/rule.h"

/* Refuses `self` where the calls that made it show the mark; says nothing where they do not tell. */
void fxp_require_resolved(fxp_call *c);

#endif
