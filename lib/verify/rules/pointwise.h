/* Operators that broadcast their operands and promote them to one dtype. */
#ifndef FXP_VERIFY_RULES_POINTWISE_H
#define FXP_VERIFY_RULES_POINTWISE_H

#include "verify/support/elements.h"

/* The operands are the call's tensors, and those of its numbers that stand where a tensor could. The row's
 * words are the kernel classes, and these:
 *
 * - same: the tensors must have one dtype
 * - to_float: integers and booleans are computed as f32, unless the call has a rounding mode
 * - to_double: everything is computed as f64 or c128
 * - to_real: a complex result gives way to its real dtype
 * - to_bool: the result is b8
 * - like_self: the result is stored in the dtype of `self`
 * - own_layout: the result does not follow the strides of a permuted operand
 * - subtract: no operand may be a boolean
 * - narrow_coefficients: numbers such as `alpha` are converted to a 16-bit float, and not kept in f32 */
fxp_type *fxp_pointwise(fxp_call *c);

#endif
