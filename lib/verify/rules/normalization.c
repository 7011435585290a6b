/* Batch, instance, group, layer, RMS and weight normalisation, and their gradients. */
#include "verify/support/kernel.h"

static const char *const channel_parameters[] = {"weight", "bias", "running_mean", "running_var"};

/* The parameters share a dtype: that of the input, or f32 for a 16-bit input. Returns it. */
static fxp_dtype parameter_dtype(fxp_call *c, const fxp_type *input) {
    const fxp_type *first = NULL;
    for (size_t i = 0; i < FXP_COUNT(channel_parameters); i++) {
        const fxp_type *parameter = fxp_optional_tensor(c, channel_parameters[i]);
        if (!parameter) continue;
        if (parameter->dtype != fxp_accumulator_dtype(input->dtype))
            fxp_require_same_dtype(c, input, parameter);
        /* On CUDA the running statistics need not have the dtype of the weight. */
        if (first && first->dtype != parameter->dtype && !(i >= 2 && fxp_may_be_on_cuda(c)))
            fxp_require_same_dtype(c, first, parameter);
        if (!first) first = parameter;
    }
    return first ? first->dtype : input->dtype;
}

/* CUDA keeps statistics in full precision; a CPU keeps them in the parameters' dtype. */
static fxp_dtype statistics_dtype(fxp_call *c, fxp_dtype parameters) {
    return fxp_accumulator_dtype(parameters) != parameters && fxp_on_cuda(c) ? FXP_F32 : parameters;
}

static void require_one_per_channel(fxp_call *c, const fxp_expr *channels) {
    for (size_t i = 0; i < FXP_COUNT(channel_parameters); i++) {
        const fxp_type *parameter = fxp_optional_tensor(c, channel_parameters[i]);
        if (parameter)
            FXP_REQUIRE(c, fxp_eq(c->sym, fxp_numel(c->sym, parameter), channels),
                        "`%s` is %s, and needs an element for each of %s channels", channel_parameters[i],
                        FXP_SHOW_TYPE(c, parameter), FXP_SHOW(c, channels));
    }
}

static void require_running_statistics(fxp_call *c, bool training) {
    bool has_mean = fxp_argument(c, "running_mean"), has_variance = fxp_argument(c, "running_var");
    if (has_mean != has_variance || (!training && !has_mean))
        fxp_fail(c, FXP_BAD_ARGUMENTS,
                 training ? "`running_mean` and `running_var` go together"
                          : "`running_mean` and `running_var` are needed outside training");
    if (!has_mean) return;
    fxp_kernel_operand(c, "running_mean", 1, 1, FXP_KERNEL_FLOAT);
    fxp_kernel_operand(c, "running_var", 1, 1, FXP_KERNEL_FLOAT);
}

/* A gradient takes the statistics that the forward call saved. */
static void require_saved_statistics(fxp_call *c, const fxp_type *input) {
    static const char *const names[] = {"mean|save_mean", "rstd|save_invstd|save_var"};
    unsigned dtypes =
        1U << input->dtype | 1U << fxp_accumulator_dtype(input->dtype) | 1U << fxp_real_dtype(input->dtype);
    for (size_t i = 0; i < FXP_COUNT(names); i++)
        if (fxp_argument(c, names[i]))
            fxp_kernel_operand(c, names[i], 1, fxp_argument(c, "save_mean") ? 1 : FXP_MAX_RANK, dtypes);
}

static const fxp_type *channelled_input(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 2, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    require_one_per_channel(c, input->sizes[1]);
    return input;
}

/* The result is channels-last where the input is. */
static fxp_type *normalized(fxp_call *c, const fxp_type *input) {
    return fxp_dense_as(fxp_fresh_like(c, input), input);
}

/* Export records a 16-bit one as f32 on every device, though a CPU's kernel keeps its dtype. */
static const fxp_type *updated_statistic(fxp_call *c, const char *name) {
    const fxp_type *running = fxp_tensor(c, name);
    fxp_type *updated = fxp_result_like(c, statistics_dtype(c, running->dtype), running);
    if (!c->device || !fxp_dtype_is_in(updated->dtype, FXP_KERNEL_HALF)) return updated;
    return fxp_traced_as(updated, fxp_result_like(c, FXP_F32, running));
}

/* The results are the output, the saved mean and inverse deviation, a workspace with the word `reserve`, and
 * the new running statistics where the operator is functional. */
static const fxp_type *infer_batch_norm(fxp_call *c) {
    const fxp_type *input = channelled_input(c);
    bool training = fxp_flag(c, "training|use_input_stats", fxp_has_word(c, "training"));
    require_running_statistics(c, training);
    fxp_dtype parameters = parameter_dtype(c, input);
    if (c->op->signature->result_count == 1) return normalized(c, input);

    if (training) fxp_require_filled_axes(c, input, 0);
    const fxp_expr *saved_size = training || fxp_on_cuda(c) ? input->sizes[1] : c->sym->zero;
    const fxp_type *saved = FXP_SHAPED(c, statistics_dtype(c, parameters), saved_size);
    const fxp_type *results[6] = {normalized(c, input), saved, saved};
    size_t count = 3;
    if (fxp_has_word(c, "reserve")) results[count++] = fxp_unused_result(c, FXP_U8);
    if (count < c->op->signature->result_count) {
        results[count++] = updated_statistic(c, "running_mean");
        results[count++] = updated_statistic(c, "running_var");
    }
    return fxp_results(c, results, count);
}

/* torch.batch_norm passes an empty input through, having only read the first weight and bias. */
static const fxp_type *infer_public_batch_norm(fxp_call *c) {
    const fxp_type *input = fxp_tensor(c, "input");
    if (!fxp_is_int_value(fxp_numel(c->sym, input), 0)) return infer_batch_norm(c);
    for (size_t i = 0; i < 2; i++)
        if (fxp_argument(c, channel_parameters[i]))
            fxp_require_filled_axes(c, fxp_tensor(c, channel_parameters[i]), 0);
    return fxp_fresh_like(c, input);
}

static const fxp_type *infer_vendor_batch_norm_backward(fxp_call *c) {
    const fxp_type *input = channelled_input(c), *weight = fxp_tensor(c, "weight");
    fxp_require_operand_type(c, "grad_output", input);
    return FXP_RESULTS(c, fxp_fresh_like(c, input), fxp_fresh_like(c, weight), fxp_fresh_like(c, weight));
}

/* The halves of a batch norm that is synchronized between processes. To gather, each process gives a row. */
static const fxp_type *infer_batch_statistics(fxp_call *c) {
    const fxp_type *input = channelled_input(c), *means = fxp_optional_tensor(c, "mean");
    if (means) {
        fxp_require_rank(c, means, 2, 2, "the means");
        fxp_require_equal(c, means->sizes[1], input->sizes[1], "the channels of the means and of the input");
        fxp_require_same_shape(c, means, fxp_tensor(c, "invstd"));
    }
    const bool on_cuda_only = fxp_param_index(c->op->signature, "eps") >= 0;
    const fxp_dtype dtype =
        on_cuda_only ? fxp_accumulator_dtype(input->dtype) : statistics_dtype(c, parameter_dtype(c, input));
    return FXP_RESULTS(c, FXP_SHAPED(c, dtype, input->sizes[1]), FXP_SHAPED(c, dtype, input->sizes[1]));
}

static const fxp_type *infer_normalize_by_statistics(fxp_call *c) {
    const fxp_type *input = channelled_input(c), *mean = fxp_tensor(c, "mean");
    fxp_require_equal(c, fxp_numel(c->sym, mean), input->sizes[1], "the numbers of means and of channels");
    fxp_require_same_shape(c, mean, fxp_tensor(c, "invstd"));
    return fxp_fresh_like(c, input);
}

static const fxp_type *infer_instance_norm(fxp_call *c) {
    const fxp_type *result = fxp_fresh_like(c, infer_batch_norm(c));
    if (fxp_argument(c, "weight") || fxp_argument(c, "bias"))
        fxp_require_at_least(c, fxp_size_product(c, result, 0, 2), 1, "the number of instances");
    return result;
}

static const fxp_type *gradients(fxp_call *c, const fxp_type *input, const fxp_type *parameter) {
    fxp_require_operand_type(c, "grad_out", input);
    require_saved_statistics(c, input);
    const fxp_type *results[] = {fxp_fresh_like(c, input), parameter, parameter};
    for (size_t i = 0; i < c->op->signature->result_count && i < FXP_COUNT(results); i++)
        results[i] = fxp_if_wanted(c, (int)i, results[i]);
    return fxp_leading_results(c, results, FXP_COUNT(results));
}

static const fxp_type *infer_batch_norm_backward(fxp_call *c) {
    const fxp_type *input = channelled_input(c);
    require_running_statistics(c, fxp_flag(c, "train|update", true));
    return gradients(c, input, FXP_SHAPED(c, parameter_dtype(c, input), input->sizes[1]));
}

/* The native operators are told the sizes of the input, as N, C and HxW. */
static const fxp_type *group_statistics(fxp_call *c, const fxp_type *input) {
    fxp_sym *s = c->sym;
    const fxp_expr *groups = fxp_number(c, "num_groups|group"), *batch = input->sizes[0],
                   *channels = input->sizes[1];
    fxp_require_argument_from(c, groups, 1, "num_groups|group");
    if (fxp_argument(c, "HxW")) {
        batch = fxp_number(c, "N");
        channels = fxp_number(c, "C");
        fxp_require_equal(c, fxp_numel(s, input),
                          fxp_mul(s, fxp_mul(s, batch, channels), fxp_number(c, "HxW")),
                          "the input's number of elements and N * C * HxW");
    }
    for (int axis = 1; axis < input->rank; axis++)
        fxp_require_at_least(c, input->sizes[axis], 1, "each size but the batch's");
    fxp_require_multiple(c, channels, groups, "the number of channels");
    const fxp_type *parameter = FXP_SHAPED(c, parameter_dtype(c, input), channels);
    fxp_require_operand_type(c, "weight", parameter);
    fxp_require_operand_type(c, "bias", parameter);
    return FXP_SHAPED(c, parameter->dtype, batch, groups);
}

static const fxp_type *infer_group_norm(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 2, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    const fxp_type *statistics = group_statistics(c, input);
    if (!fxp_argument(c, "grad_out"))
        return FXP_LEADING_RESULTS(c, normalized(c, input), statistics, statistics);
    const fxp_expr *count = fxp_numel(c->sym, statistics);
    fxp_require_equal(c, fxp_numel(c->sym, fxp_tensor(c, "mean")), count,
                      "the numbers of means and of groups");
    fxp_require_equal(c, fxp_numel(c->sym, fxp_tensor(c, "rstd")), count,
                      "the numbers of deviations and of groups");
    return gradients(c, input, FXP_SHAPED(c, statistics->dtype, fxp_number(c, "C")));
}

/* Checks the input and the parameters against `normalized_shape`, which it returns. */
static fxp_type *normalized_shape(fxp_call *c, const fxp_type *input, fxp_dtype dtype) {
    fxp_sizes sizes = fxp_number_list(c, "normalized_shape");
    if (sizes.count == 0) fxp_fail(c, FXP_BAD_ARGUMENTS, "`normalized_shape` must not be empty");
    fxp_type *shape = fxp_result_of_sizes(c, dtype, sizes.items, sizes.count);
    fxp_require_rank(c, input, sizes.count, FXP_MAX_RANK, "the input");
    fxp_require_sizes(c, input, fxp_replace_last(c, dtype, input, sizes.count, sizes.items, sizes.count),
                      "the input");
    fxp_require_operand_type(c, "weight", shape);
    fxp_require_operand_type(c, "bias", shape);
    return shape;
}

static fxp_type *row_statistics(fxp_call *c, fxp_dtype dtype, const fxp_type *input, int normalized_axes) {
    fxp_type *statistics = fxp_result_like(c, dtype, input);
    for (int axis = input->rank - normalized_axes; axis < input->rank; axis++)
        statistics->sizes[axis] = c->sym->one;
    return statistics;
}

static const fxp_type *infer_layer_norm(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 0, FXP_MAX_RANK, FXP_KERNEL_FLOAT);
    const fxp_type *shape = normalized_shape(c, input, parameter_dtype(c, input));
    if (fxp_argument(c, "grad_out")) return gradients(c, input, shape);
    const fxp_type *output = fxp_contiguous(fxp_fresh_like(c, input));
    if (c->op->signature->result_count == 1) return output;
    const fxp_type *statistics = row_statistics(c, statistics_dtype(c, shape->dtype), input, shape->rank);
    return FXP_RESULTS(c, output, statistics, statistics);
}

/* The weight may have any dtype: it scales a result in full precision, which is then cast back. Up to
 * PyTorch 2.6 it scaled the result after that cast, and so could widen it. */
static const fxp_type *infer_rms_norm(fxp_call *c) {
    const fxp_type *input = fxp_kernel_operand(c, "input", 0, FXP_MAX_RANK, FXP_KERNEL_INEXACT);
    const fxp_type *weight = fxp_optional_tensor(c, "weight");
    const fxp_type *shape = normalized_shape(c, input, weight ? weight->dtype : input->dtype);
    if (fxp_argument(c, "grad_out")) return gradients(c, input, shape);
    const fxp_type *output = fxp_fresh_like(c, input);
    const fxp_type *widened = fxp_result_like(c, fxp_promote_types(input->dtype, shape->dtype), input);
    if (widened->dtype && fxp_has_old_meaning(c, FXP_KERNEL_RMS_NORM_EPSILON, widened)) output = widened;
    return FXP_LEADING_RESULTS(c, output,
                               row_statistics(c, fxp_accumulator_dtype(input->dtype), input, shape->rank));
}

/* The norm of each slice along `dim`, in the rank of `v`; one norm of everything where `dim` is -1. */
static fxp_type *slice_norms(fxp_call *c, const fxp_type *v) {
    fxp_dtype dtype = fxp_real_dtype(v->dtype);
    if (fxp_integer(c, "dim", 0) == -1) return fxp_result(c, dtype, 0);
    fxp_require_rank(c, v, 1, FXP_MAX_RANK, "`v`");
    fxp_type *norms = row_statistics(c, dtype, v, v->rank);
    int axis = fxp_axis(c, "dim", v->rank);
    fxp_require_at_least(c, v->sizes[axis], 1, "the number of slices");
    norms->sizes[axis] = v->sizes[axis];
    return norms;
}

static const fxp_type *infer_weight_norm(fxp_call *c) {
    const fxp_type *v = fxp_kernel_operand(c, "v|saved_v", 0, FXP_MAX_RANK, FXP_KERNEL_INEXACT);
    const fxp_type *g = fxp_operand_like(c, "g|saved_g", 0, FXP_MAX_RANK, v);
    /* The fused kernel for the first and last axes reads `g` as a flat list; elsewhere it broadcasts. */
    int64_t axis = fxp_integer(c, "dim", 0);
    const fxp_type *norms = slice_norms(c, v);
    if (axis == 0 || axis == v->rank - 1) {
        fxp_require_kernel_dtype(c, v, FXP_KERNEL_FLOAT, "`v`");
        fxp_require_equal(c, fxp_numel(c->sym, g), fxp_numel(c->sym, norms),
                          "the numbers of gains and of slices");
    } else if (c->op->signature->result_count == 1) {
        fxp_require_expandable(c, g, v);
    } else {
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`dim` must be the first or the last axis");
    }
    if (!fxp_argument(c, "grad_w"))
        return FXP_LEADING_RESULTS(c, fxp_fresh_like(c, v),
                                   fxp_result_like(c, fxp_accumulator_dtype(g->dtype), g));
    fxp_require_operand_type(c, "grad_w", v);
    return FXP_RESULTS(c, fxp_fresh_like(c, v), fxp_fresh_like(c, g));
}

const fxp_rule fxp_normalization_rules[] = {
    {"vendor_batch_norm_backward", infer_vendor_batch_norm_backward},
    {"batch_statistics", infer_batch_statistics},
    {"normalize_by_statistics", infer_normalize_by_statistics},
    {"batch_norm", infer_batch_norm},
    {"public_batch_norm", infer_public_batch_norm},
    {"batch_norm_backward", infer_batch_norm_backward},
    {"instance_norm", infer_instance_norm},
    {"group_norm", infer_group_norm},
    {"layer_norm", infer_layer_norm},
    {"rms_norm", infer_rms_norm},
    {"weight_norm", infer_weight_norm},
    {0},
};
