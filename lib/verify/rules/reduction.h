/* The shape that is left when axes are reduced. */
#ifndef FXP_VERIFY_RULES_REDUCTION_H
#define FXP_VERIFY_RULES_REDUCTION_H

#include "verify/support/elements.h"

/* `axes` is a mask of 1 << axis. */
fxp_type *fxp_reduce_axes(fxp_call *c, fxp_dtype dtype, const fxp_type *tensor, uint64_t axes,
                          bool keep_axes);
/* Reduces the axes that the call's `dim` names, or all if it names none, as its `keepdim` says. */
fxp_type *fxp_reduce_call(fxp_call *c, fxp_dtype dtype, const fxp_type *tensor);
/* For a reduction without an identity, such as a maximum. */
void fxp_require_elements_along(fxp_call *c, const fxp_type *tensor, uint64_t axes);
/* The call's `dtype`, which may only widen that of `input`, or else the input's own. */
fxp_dtype fxp_norm_dtype(fxp_call *c, const fxp_type *input);
/* A norm whose order, the call's `ord` or `p`, is negative or infinite needs elements along its axes. */
void fxp_require_norm_defined(fxp_call *c, const fxp_type *tensor, uint64_t axes);
/* Where the operator has a second result, that is the indices, or with the word `twice` values again. */
const fxp_type *fxp_with_second_result(fxp_call *c, const fxp_type *values);
/* A 0-d tensor counts as having one axis of size 1. */
const fxp_expr *fxp_length_along(fxp_call *c, const fxp_type *tensor, int axis);

#endif
