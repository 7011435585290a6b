/* What the families that take tensors of indices share. */
#ifndef FXP_VERIFY_RULES_INDEXING_H
#define FXP_VERIFY_RULES_INDEXING_H

#include "verify/support/view_builder.h"

/* Requires i64, or else i32 where the operator takes that too. */
void fxp_require_index_dtype(fxp_call *c, const fxp_type *index, bool takes_i32);
/* How many elements of `mask` are not zero. */
const fxp_expr *fxp_count_of_nonzero(fxp_call *c, const fxp_type *mask);

#endif
