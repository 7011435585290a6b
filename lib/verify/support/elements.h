/* Requirements on element types and on the numbers that an operator is given. */
#ifndef FXP_VERIFY_SUPPORT_ELEMENTS_H
#define FXP_VERIFY_SUPPORT_ELEMENTS_H

#include "verify/support/kernel.h"

static inline bool fxp_is_exact(fxp_dtype dtype) { return fxp_category_of(dtype) <= FXP_CATEGORY_INT; }
/* What a division or a sine gives: f32 for integers and booleans. */
static inline fxp_dtype fxp_made_inexact(fxp_dtype dtype) { return fxp_is_exact(dtype) ? FXP_F32 : dtype; }

/* For a size that is literally 0. Many operators return early then, before their other checks. */
static inline bool fxp_is_plainly_empty(fxp_call *c, const fxp_type *tensor) {
    return fxp_is_int_value(fxp_numel(c->sym, tensor), 0);
}

/* That the operator has a kernel for this dtype. The row's words name the classes that it has kernels for:
 * `bool`, `int`, `wide` (u16, u32, u64), `half` (f16, bf16), `float`, `complex`, `c32`, `float8`, or `any`. A
 * class that only CUDA has is written as `cuda_half`. On CUDA, `complex` covers c32. */
void fxp_require_kernel(fxp_call *c, fxp_dtype dtype);
/* For a factory or a sum: the call's `dtype`, or else that of its `out`, or else `otherwise`. */
fxp_dtype fxp_requested_dtype(fxp_call *c, fxp_dtype otherwise);
/* `what` names the tensor, such as "the mask". */
void fxp_require_elements(fxp_call *c, const fxp_type *tensor, fxp_dtype dtype, const char *what);
/* torch.promote_types, or an error where there is no common type. */
fxp_dtype fxp_common_dtype(fxp_call *c, fxp_dtype a, fxp_dtype b);

/* For the operands of a subtraction. */
void fxp_require_not_boolean(fxp_call *c, fxp_dtype dtype);

/* The values of an integer dtype or of b8, as far as they fit in an i64. */
fxp_range fxp_integer_range(fxp_dtype dtype);
/* That a literal argument converts to `dtype` without overflow, as -1e9 does not to f16. */
void fxp_require_representable(fxp_call *c, const char *name, fxp_dtype dtype);
/* The same for a value that fills `tensor`. PyTorch lets a tensor of one element overflow to infinity. */
void fxp_require_fill_value(fxp_call *c, const char *name, const fxp_type *tensor);

/* Like FXP_REQUIRE, but a condition on literals alone fails as `bad-arguments`. */
void fxp_require_argument(fxp_call *c, const fxp_expr *condition, const char *message);
/* These pass if the argument is absent or None. `greatest` may be infinite. */
void fxp_require_between(fxp_call *c, const char *name, double least, double greatest);
void fxp_require_above_zero(fxp_call *c, const char *name);
void fxp_require_ordered(fxp_call *c, const char *lower, const char *upper);

#endif
