/* The arithmetic of sliding windows, and im2col and col2im, which lay the windows out as columns. */
#include "verify/rules/window.h"

const fxp_expr *fxp_window_span(fxp_call *c, const fxp_window *window, int axis) {
    fxp_sym *s = c->sym;
    return fxp_add_int(s, fxp_mul(s, window->dilation[axis], fxp_add_int(s, window->kernel[axis], -1)), 1);
}

const fxp_expr *fxp_window_positions(fxp_call *c, const fxp_window *window, int axis, const fxp_expr *size) {
    fxp_sym *s = c->sym;
    const fxp_expr *stride = window->stride[axis], *padding = window->padding[axis];
    const fxp_expr *span = fxp_window_span(c, window, axis);
    const fxp_expr *slack = fxp_sub(s, fxp_mul_int(s, padding, 2), span);
    /* In ceil mode the last window may overhang, but must start before the padding on the far side. */
    if (window->ceil_mode) slack = fxp_add_int(s, fxp_min(s, fxp_add(s, slack, stride), padding), -1);
    const fxp_expr *room = fxp_add(s, size, slack);
    FXP_REQUIRE(c, fxp_ge(s, room, s->zero),
                "the kernel spans %s and must fit in spatial axis %d, of size %s with padding %s",
                FXP_SHOW(c, span), axis, FXP_SHOW(c, size), FXP_SHOW(c, padding));
    return fxp_add_int(s, fxp_floordiv(s, room, stride), 1);
}

static const unsigned column_dtypes = FXP_KERNEL_INEXACT | FXP_KERNEL_BOOL;

static fxp_window column_window(fxp_call *c) {
    fxp_window window = {.axes = 2};
    window.kernel = fxp_exact_list(c, "kernel_size", 2, 1);
    window.dilation = fxp_exact_list(c, "dilation", 2, 1);
    window.padding = fxp_exact_list(c, "padding", 2, 0);
    window.stride = fxp_exact_list(c, "stride", 2, 1);
    return window;
}

static const fxp_expr *column_count(fxp_call *c, const fxp_window *window, const fxp_expr *const *image) {
    const fxp_expr *down = fxp_window_positions(c, window, 0, image[0]);
    return fxp_mul(c->sym, down, fxp_window_positions(c, window, 1, image[1]));
}

static const fxp_type *infer_im2col(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "self", 3, 4, column_dtypes);
    fxp_window window = column_window(c);
    fxp_require_filled_axes(c, input, input->rank - 3);
    const fxp_expr *area = fxp_mul(c->sym, window.kernel[0], window.kernel[1]);
    const fxp_expr *columns = column_count(c, &window, input->sizes + input->rank - 2);
    return fxp_contiguous(
        FXP_ENDING_IN(c, input->dtype, input, 3, fxp_mul(c->sym, fxp_from_end(input, 3), area), columns));
}

static const fxp_type *infer_col2im(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "self", 2, 3, column_dtypes);
    const fxp_expr **image = fxp_exact_list(c, "output_size", 2, 0);
    fxp_window window = column_window(c);
    fxp_require_filled_axes(c, input, input->rank - 2);
    const fxp_expr *area = fxp_mul(c->sym, window.kernel[0], window.kernel[1]),
                   *rows = fxp_from_end(input, 2);
    fxp_require_multiple(c, rows, area, "the length of a column");
    fxp_require_equal(c, fxp_from_end(input, 1), column_count(c, &window, image),
                      "the numbers of columns and of windows");
    return fxp_contiguous(
        FXP_ENDING_IN(c, input->dtype, input, 2, fxp_floordiv(c->sym, rows, area), image[0], image[1]));
}

const fxp_rule fxp_window_rules[] = {{"im2col", infer_im2col}, {"col2im", infer_col2im}, {0}};
