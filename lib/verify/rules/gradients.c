/* Gradients that are given the sizes of their result, or that have no forward rule to share. */
#include "verify/rules/reduction.h"
#include "verify/support/view_builder.h"

static const fxp_type *unfold_backward(fxp_call *c) {
    const fxp_type *grad = fxp_tensor(c, "grad_in"), *input = fxp_sized_by(c, grad->dtype, "input_sizes");
    if (!input->rank) return input;
    const int axis = fxp_axis(c, "dim", input->rank);
    const fxp_expr *size = fxp_number(c, "size"), *step = fxp_number(c, "step");
    fxp_require_argument_from(c, step, 1, "step");
    fxp_type *windows = FXP_ENDING_IN(c, grad->dtype, input, 0, size);
    windows->sizes[axis] =
        fxp_add_int(c->sym, fxp_floordiv(c->sym, fxp_sub(c->sym, input->sizes[axis], size), step), 1);
    fxp_require_sizes(c, grad, windows, "the gradient");
    return input;
}

static const fxp_type *index_select_backward(fxp_call *c) {
    const fxp_type *grad = fxp_tensor(c, "grad"), *input = fxp_sized_by(c, grad->dtype, "self_sizes");
    fxp_type *selected = fxp_fresh_like(c, input);
    const int axis = fxp_axis(c, "dim", input->rank);
    if (input->rank) selected->sizes[axis] = fxp_numel(c->sym, fxp_tensor(c, "index"));
    fxp_require_sizes(c, grad, selected, "the gradient");
    return input;
}

/* Of max, topk and their kin, of trace and of masked_scatter. */
static const fxp_type *sized_gradient(fxp_call *c) {
    const fxp_type *grad = fxp_tensor(c, "grad|grad_output"), *indices = fxp_optional_tensor(c, "indices");
    const fxp_type *input = fxp_sized_by(c, grad->dtype, "sizes|input_size");
    if (indices) {
        fxp_axis(c, "dim", input->rank);
        fxp_require_same_shape(c, grad, indices);
    }
    return input;
}

static const fxp_type *masked_select_backward(fxp_call *c) {
    const fxp_type *mask = fxp_tensor(c, "mask");
    fxp_require_elements(c, mask, FXP_BOOL, "the mask");
    return fxp_broadcast(c, fxp_tensor(c, "input"), mask);
}

static const fxp_type *linear_backward(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "self|input", 1, FXP_MAX_RANK, FXP_KERNEL_INEXACT);
    const fxp_type *weight = fxp_operand_like(c, "weight", 2, 2, input);
    fxp_require_equal(c, fxp_from_end(input, 1), weight->sizes[1],
                      "the features of the input and the weight");
    fxp_require_operand_type(c, "grad_output", FXP_ENDING_IN(c, input->dtype, input, 1, weight->sizes[0]));
    return FXP_RESULTS(c, fxp_if_wanted(c, 0, fxp_fresh_like(c, input)), fxp_fresh_like(c, weight),
                       FXP_SHAPED(c, input->dtype, weight->sizes[0]));
}

static const fxp_type *linear_weights_backward(fxp_call *c) {
    const fxp_type *weight = fxp_kernel_operand(c, "weight", 2, 2, FXP_KERNEL_FLOAT);
    const fxp_type *input = fxp_kernel_operand(c, "input", 1, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    fxp_require_equal(c, fxp_from_end(input, 1), weight->sizes[1],
                      "the features of the input and the weight");
    if (!fxp_flag(c, "bias_defined", false)) fxp_decline(c);
    return FXP_RESULTS(c, fxp_fresh_like(c, weight), FXP_SHAPED(c, weight->dtype, weight->sizes[0]));
}

/* Two sums for the input's gradient, then the gradients of the weight and the bias. */
static const fxp_type *batch_norm_sums(fxp_call *c) {
    const fxp_type *mean = fxp_tensor(c, "mean"), *weight = fxp_optional_tensor(c, "weight"),
                   *none = fxp_no_result(c);
    fxp_require_same_shape(c, fxp_tensor(c, "grad_out"), fxp_tensor(c, "input"));
    const fxp_type *sum = fxp_flag(c, "input_g", false) ? fxp_fresh_like(c, mean) : none;
    return FXP_RESULTS(c, sum, sum,
                       weight && fxp_flag(c, "weight_g", false) ? fxp_fresh_like(c, weight) : none,
                       weight && fxp_flag(c, "bias_g", false) ? fxp_fresh_like(c, weight) : none);
}

/* These kernels find the gradient along with the loss. */
static const fxp_type *vendor_ctc_loss(fxp_call *c) {
    const fxp_type *scores = fxp_kernel_operand(c, "log_probs", 3, 3, FXP_KERNEL_FLOAT);
    return FXP_RESULTS(c, FXP_SHAPED(c, scores->dtype, scores->sizes[1]), fxp_fresh_like(c, scores));
}

static const fxp_type *tangent_zeros(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self"), *other = fxp_tensor(c, "other");
    const int64_t batches = fxp_integer(c, "self_num_batch_dims", 0);
    if (batches < 0 || batches > self->rank)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`self` does not have that many batch axes");
    return fxp_replace_last(c, other->dtype, self, self->rank - (int)batches, other->sizes, other->rank);
}

static const fxp_type *sample_weights_backward(fxp_call *c) {
    const fxp_type *grad = fxp_kernel_operand(c, "grad", 2, 2, FXP_KERNEL_FLOAT);
    const fxp_type *table = fxp_operand_like(c, "weight", 2, 2, grad);
    fxp_require_equal(c, grad->sizes[1], table->sizes[1], "the features of the gradient and the table");
    return fxp_result_like(c, grad->dtype,
                           fxp_kernel_operand(c, "indices", 1, 1, FXP_KERNEL_LONG | 1U << FXP_I32));
}

const fxp_rule fxp_gradients_rules[] = {{"linear_weights_backward", linear_weights_backward},
                                        {"batch_norm_sums", batch_norm_sums},
                                        {"vendor_ctc_loss", vendor_ctc_loss},
                                        {"tangent_zeros", tangent_zeros},
                                        {"unfold_backward", unfold_backward},
                                        {"index_select_backward", index_select_backward},
                                        {"sized_gradient", sized_gradient},
                                        {"masked_select_backward", masked_select_backward},
                                        {"linear_backward", linear_backward},
                                        {"sample_weights_backward", sample_weights_backward},
                                        {0}};
