/* The least and greatest element of integer tensors, tracked so that indices can be required in bounds.
 *
 * Bounds are exact: a tensor that has any element has both. So a requirement on them is one that PyTorch
 * really enforces. Fill in the dtype and sizes first. Each function leaves a result that it cannot bound
 * (another dtype, an unknown operand) as it is, and returns it. */
#ifndef FXP_VERIFY_SUPPORT_VALUE_BOUNDS_H
#define FXP_VERIFY_SUPPORT_VALUE_BOUNDS_H

#include "verify/rule.h"

fxp_type *fxp_set_bounds(fxp_type *result, const fxp_expr *least, const fxp_expr *greatest);
/* For full, zeros and their kin. */
static inline fxp_type *fxp_constant_bounds(fxp_type *result, const fxp_expr *value) {
    return fxp_set_bounds(result, value, value);
}
/* For arange: the elements are start, start + step, ... in row-major order. */
fxp_type *fxp_arange_bounds(fxp_call *c, fxp_type *result, const fxp_expr *start, const fxp_expr *step);

/* The result has every value of `source` and no other, if it has any: a transpose, flip, expand or repeat. */
fxp_type *fxp_keep_bounds(fxp_type *result, const fxp_type *source);
/* The same elements in the same order: a reshape, clone or cast. */
fxp_type *fxp_keep_values(fxp_type *result, const fxp_type *source);
/* For the elements of `source` at start, start + step, ... along one axis. */
fxp_type *fxp_slice_bounds(fxp_call *c, fxp_type *result, const fxp_type *source, int axis,
                           const fxp_expr *start, const fxp_expr *step);

/* For any pointwise operator. It knows add, sub, rsub, mul, neg, floor division, clamp, minimum and maximum
 * by the operator's name, and reads their arguments itself. */
fxp_type *fxp_pointwise_bounds(fxp_call *c, fxp_type *result);

/* The condition that some size is 0. */
const fxp_expr *fxp_is_empty(fxp_call *c, const fxp_type *tensor);
/* `excuse or condition`, without the excuse where the condition covers it, so that guards stay simple. */
const fxp_expr *fxp_unless(fxp_call *c, const fxp_expr *excuse, const fxp_expr *condition);

/* Requires each index to be below `size`, and at least 0, or at least -size if `wraps`, unless `unused`
 * (which may be NULL) holds. `what` names the size, such as "the number of rows". */
void fxp_require_indices(fxp_call *c, const fxp_type *indices, const fxp_expr *size, bool wraps,
                         const fxp_expr *unused, const char *what);

#endif
