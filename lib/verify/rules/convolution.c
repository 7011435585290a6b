/* Convolutions, plain and transposed, and their gradients. */
#include <string.h>

#include "verify/rules/window.h"

typedef struct convolution {
    const fxp_type *input, *weight;
    fxp_window window;
    const fxp_expr *groups;
    const fxp_expr *const *output_padding;
    bool transposed;
    bool same; /* padded so that the spatial sizes stay */
} convolution;

static void read_padding(fxp_call *c, convolution *conv) {
    fxp_window *window = &conv->window;
    const fxp_arg *padding = fxp_argument(c, "padding");
    bool named = padding && padding->kind == FXP_ARG_STRING;
    window->padding = fxp_per_axis(c, named ? "" : "padding", window->axes, 0);
    conv->same = named && strcmp(fxp_option(c, "padding", "valid same", ""), "same") == 0;
    for (int axis = 0; conv->same && axis < window->axes; axis++)
        if (!fxp_is_int_value(window->stride[axis], 1))
            fxp_fail(c, FXP_BAD_ARGUMENTS, "the padding 'same' needs a stride of 1");
}

/* With the word spatial=N the batch axis is optional; without it, the weight's rank gives N. */
static convolution read_convolution(fxp_call *c) {
    int axes = (int)fxp_word_number(c, "spatial", 0);
    unsigned dtypes =
        FXP_KERNEL_INTEGER | FXP_KERNEL_FLOAT | (fxp_has_word(c, "complex") ? FXP_KERNEL_ANY_COMPLEX : 0);
    convolution conv = {
        .weight = fxp_kernel_operand(c, "weight", axes ? axes + 2 : 3, axes ? axes + 2 : 5, dtypes)};
    int rank = conv.weight->rank;
    conv.input = fxp_operand_like(c, "input|self", axes ? rank - 1 : rank, rank, conv.weight);
    conv.transposed = fxp_flag(c, "transposed", fxp_has_word(c, "transposed"));
    conv.groups = fxp_argument(c, "groups") ? fxp_number(c, "groups") : c->sym->one;
    fxp_require_argument_from(c, conv.groups, 1, "groups");
    conv.window = (fxp_window){.axes = rank - 2, .kernel = conv.weight->sizes + 2};
    conv.window.stride = fxp_per_axis(c, "stride", rank - 2, 1);
    conv.window.dilation = fxp_per_axis(c, "dilation", rank - 2, 1);
    conv.output_padding = fxp_per_axis(c, "output_padding", rank - 2, 0);
    read_padding(c, &conv);
    return conv;
}

static const fxp_expr *output_channels(fxp_call *c, const convolution *conv) {
    fxp_sym *s = c->sym;
    const fxp_expr *const *weight = conv->weight->sizes;
    const fxp_expr *channels = fxp_from_end(conv->input, conv->window.axes + 1);
    fxp_require_at_least(c, weight[0], 1, "the weight's first size");
    fxp_require_multiple(c, weight[0], conv->groups, "the weight's first size");
    const fxp_expr *per_group = fxp_mul(s, weight[1], conv->groups),
                   *wanted = conv->transposed ? weight[0] : per_group;
    FXP_REQUIRE(c, fxp_eq(s, channels, wanted), "the input has %s channels, and the weight %s takes %s",
                FXP_SHOW(c, channels), FXP_SHOW_TYPE(c, conv->weight), FXP_SHOW(c, wanted));
    return conv->transposed ? per_group : weight[0];
}

/* Whether the kernel has nothing to do, in which case it checks less. */
static const fxp_expr *is_idle(fxp_call *c, const convolution *conv) {
    const fxp_expr *idle = c->sym->no;
    for (int axis = 0; axis < conv->input->rank - conv->window.axes; axis++) {
        const fxp_expr *size = conv->input->sizes[axis];
        if (!fxp_holds(c, fxp_ge(c->sym, size, c->sym->one)))
            idle = fxp_or(c->sym, idle, fxp_eq(c->sym, size, c->sym->zero));
    }
    return idle;
}

static const fxp_expr *transposed_size(fxp_call *c, const convolution *conv, int axis, const fxp_expr *size) {
    fxp_sym *s = c->sym;
    const fxp_window *window = &conv->window;
    const fxp_expr *extra = conv->output_padding[axis];
    FXP_REQUIRE(c, fxp_lt(s, extra, fxp_max(s, window->stride[axis], window->dilation[axis])),
                "the output padding, %s, must be less than the stride or the dilation", FXP_SHOW(c, extra));
    const fxp_expr *reach = fxp_add(s, fxp_mul(s, fxp_add_int(s, size, -1), window->stride[axis]),
                                    fxp_window_span(c, window, axis));
    const fxp_expr *result = fxp_sub(s, fxp_add(s, reach, extra), fxp_mul_int(s, window->padding[axis], 2));
    fxp_require_at_least(c, result, 1, "each spatial size of the result");
    return result;
}

static fxp_type *convolved(fxp_call *c, const convolution *conv) {
    fxp_sym *s = c->sym;
    const fxp_type *input = conv->input;
    int first = input->rank - conv->window.axes;
    fxp_type *result = fxp_fresh_like(c, input);
    result->sizes[first - 1] = output_channels(c, conv);
    fxp_require_filled_axes(c, conv->weight, conv->transposed ? 1 : 2);
    for (int axis = 0; axis < conv->window.axes; axis++) {
        const fxp_expr *size = input->sizes[first + axis], *filled = fxp_ge(s, size, s->one);
        if (conv->transposed)
            result->sizes[first + axis] = transposed_size(c, conv, axis, size);
        else if (!conv->same)
            result->sizes[first + axis] = fxp_window_positions(c, &conv->window, axis, size);
        if (!fxp_holds(c, filled))
            FXP_REQUIRE(c, fxp_or(s, filled, is_idle(c, conv)), "spatial axis %d of %s must not be empty",
                        axis, FXP_SHOW_TYPE(c, input));
    }
    /* Either operand, if it is channels-last, makes the result so. */
    result->contiguous = input->contiguous && conv->weight->contiguous;
    return result;
}

/* Of the integers, the transposed and dilated kernels take i64 alone. */
static void require_integer_kernel(fxp_call *c, const convolution *conv) {
    bool plain = !conv->transposed;
    for (int axis = 0; axis < conv->window.axes; axis++)
        plain &= fxp_is_int_value(conv->window.dilation[axis], 1);
    if (!plain) fxp_require_kernel_dtype(c, conv->input, FXP_KERNEL_LONG | FXP_KERNEL_FLOAT, "the input");
}

static const fxp_type *infer_convolution(fxp_call *c) {
    convolution conv = read_convolution(c);
    if (fxp_dtype_is_in(conv.input->dtype, FXP_KERNEL_INTEGER)) require_integer_kernel(c, &conv);
    fxp_type *result = convolved(c, &conv);
    const fxp_expr **channels = &result->sizes[result->rank - conv.window.axes - 1];
    fxp_require_operand_type(c, "bias", FXP_SHAPED(c, result->dtype, *channels));
    if (fxp_argument(c, "z")) fxp_require_expandable(c, fxp_tensor(c, "z"), result);
    /* PyTorch gives an input without channels a result without them. */
    if (!conv.transposed)
        *channels =
            fxp_choice(c->sym, fxp_eq(c->sym, conv.weight->sizes[1], c->sym->zero), c->sym->zero, *channels);
    return result;
}

static const fxp_type *infer_convolution_backward(fxp_call *c) {
    convolution conv = read_convolution(c);
    for (int axis = 0; !conv.transposed && axis < conv.window.axes; axis++)
        if (!fxp_is_int_value(conv.output_padding[axis], 0))
            fxp_fail(c, FXP_BAD_ARGUMENTS, "only a transposed convolution has an output padding");
    fxp_require_kernel_dtype(c, conv.input, FXP_KERNEL_FLOAT, "the input");
    const fxp_type *output = convolved(c, &conv);
    fxp_require_operand_type(c, "grad_output", output);
    return FXP_LEADING_RESULTS(c, fxp_if_wanted(c, 0, fxp_fresh_like(c, conv.input)),
                               fxp_if_wanted(c, 1, fxp_fresh_like(c, conv.weight)),
                               fxp_if_wanted(c, 2, FXP_SHAPED(c, output->dtype, output->sizes[1])));
}

/* The input is [time, batch, channels] and the weight [kernel, channels, output channels]. */
static const fxp_type *infer_conv_tbc(fxp_call *c) {
    fxp_sym *s = c->sym;
    const fxp_type *input = fxp_kernel_operand(c, "self", 3, 3, FXP_KERNEL_NUMERIC);
    const fxp_type *weight = fxp_operand_like(c, "weight", 3, 3, input);
    fxp_require_equal(c, input->sizes[2], weight->sizes[1], "the channels of the input and the weight");
    fxp_require_sizes(c, fxp_tensor(c, "bias"), FXP_SHAPED(c, input->dtype, weight->sizes[2]), "the bias");
    const fxp_expr *padded = fxp_add(s, input->sizes[0], fxp_mul_int(s, fxp_number(c, "pad"), 2));
    const fxp_expr *time = fxp_add_int(s, fxp_sub(s, padded, weight->sizes[0]), 1);
    fxp_require_at_least(c, time, 0, "the result's length");
    return fxp_contiguous(FXP_SHAPED(c, input->dtype, time, input->sizes[1], weight->sizes[2]));
}

const fxp_rule fxp_convolution_rules[] = {
    {"convolution", infer_convolution},
    {"convolution_backward", infer_convolution_backward},
    {"conv_tbc", infer_conv_tbc},
    {0},
};
