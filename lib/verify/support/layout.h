/* Strides, tracked because they decide whether a `view` is valid.
 *
 * A result's layout is unknown until its rule says otherwise, and nothing is reported about an unknown
 * layout. So a rule states a layout only where PyTorch gives it on every device. Fill in the sizes first;
 * the functions that set a layout return `result`. */
#ifndef FXP_VERIFY_SUPPORT_LAYOUT_H
#define FXP_VERIFY_SUPPORT_LAYOUT_H

#include "verify/rule.h"

static inline bool fxp_layout_is_known(const fxp_type *tensor) {
    return tensor->contiguous || tensor->strides;
}

/* For an operator that always allocates a row-major result. */
static inline fxp_type *fxp_contiguous(fxp_type *result) {
    result->contiguous = true;
    result->strides = NULL;
    return result;
}

/* For an alias of `source` with the same sizes. */
fxp_type *fxp_same_layout(fxp_type *result, const fxp_type *source);
/* For a pointwise operator, whose result follows the layout of the call's tensor arguments. */
fxp_type *fxp_pointwise_layout(fxp_call *c, fxp_type *result);
/* For clone, _to_copy, empty_like and their kin. `format` is a memory format's name; NULL preserves. */
fxp_type *fxp_layout_in_format(fxp_call *c, fxp_type *result, const fxp_type *source, const char *format);
/* Dense, with the axes in the order that the named argument lists them, outermost first. */
fxp_type *fxp_layout_in_order(fxp_call *c, fxp_type *result, const char *name);
/* The condition that tensor.is_contiguous(format) is true; NULL where an unknown layout leaves it open. */
const fxp_expr *fxp_is_in_format(fxp_sym *s, const fxp_type *tensor, const char *format);
/* One stride for each axis, kept without a copy. A NULL offset is 0. */
fxp_type *fxp_set_strides(fxp_call *c, fxp_type *result, const fxp_expr **strides, const fxp_expr *offset);

/* For a view of `source` with the same elements: requires that the strides allow it. */
fxp_type *fxp_view_layout(fxp_call *c, fxp_type *result, const fxp_type *source);
/* For a reshape, which is such a view where it can be and else a contiguous copy. */
fxp_type *fxp_reshape_layout(fxp_call *c, fxp_type *result, const fxp_type *source);

#endif
