/* A kernel that slides over the last axes of a tensor, as in convolution, pooling and im2col. */
#ifndef FXP_VERIFY_RULES_WINDOW_H
#define FXP_VERIFY_RULES_WINDOW_H

#include "verify/support/kernel.h"

/* Each list has an item for each spatial axis. */
typedef struct fxp_window {
    int axes;
    const fxp_expr *const *kernel, *const *stride, *const *padding, *const *dilation;
    bool ceil_mode;
} fxp_window;

/* The row's word spatial=N. */
static inline int fxp_spatial_axes(const fxp_call *c) { return (int)fxp_word_number(c, "spatial", 2); }

/* How many elements the dilated kernel reaches over. */
const fxp_expr *fxp_window_span(fxp_call *c, const fxp_window *window, int axis);
/* In how many places the kernel fits along `size`; requires at least one. */
const fxp_expr *fxp_window_positions(fxp_call *c, const fxp_window *window, int axis, const fxp_expr *size);

#endif
