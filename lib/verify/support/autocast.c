#include "verify/support/autocast.h"

#include <string.h>

#include "verify/verifier.h"

/* Operators by what autocast does to their operands, each name between spaces. The lists hold those that have
 * an autocast kernel and the composite ones that always call one; tests/torch/autocast_test.py measures them.
 */

static const char lower_everywhere[] =
    "addbmm addmm baddbmm bmm chain_matmul conv1d conv2d conv3d conv_tbc conv_transpose1d "
    "conv_transpose2d conv_transpose3d linalg_matmul linalg_multi_dot linalg_vecdot linear matmul mm "
    "prelu scaled_dot_product_attention";

static const char lower_on_cpu[] = "_addmm_activation _native_multi_head_attention mkldnn_rnn_layer";

static const char lower_on_cuda[] =
    "_convolution _convolution_mode _scaled_dot_product_flash_attention _thnn_fused_gru_cell "
    "_thnn_fused_lstm_cell addmv addr convolution cudnn_convolution cudnn_convolution_transpose einsum "
    "gru_cell lstm_cell mv rnn_relu_cell rnn_tanh_cell";

static const char full_everywhere[] =
    "binary_cross_entropy_with_logits cdist cosine_embedding_loss cross_entropy_loss "
    "hinge_embedding_loss huber_loss kl_div l1_loss linalg_matrix_sqrth margin_ranking_loss mse_loss "
    "multi_margin_loss multilabel_margin_loss nll_loss nll_loss2d nll_loss_nd poisson_nll_loss prod "
    "smooth_l1_loss soft_margin_loss triplet_margin_loss";

static const char full_on_cpu[] =
    "_grid_sampler_2d_cpu_fallback _lu_with_info adaptive_avg_pool3d adaptive_max_pool3d avg_pool3d "
    "binary_cross_entropy cholesky cholesky_inverse cholesky_solve ctc_loss "
    "fake_quantize_per_tensor_affine fft_fft fft_fft2 fft_fftn fft_hfft fft_ifft fft_ifft2 fft_ifftn "
    "fft_ihfft fft_irfft fft_irfft2 fft_irfftn fft_rfft fft_rfft2 fft_rfftn fractional_max_pool2d "
    "fractional_max_pool3d geqrf grid_sampler grid_sampler_2d grid_sampler_3d inverse linalg_cholesky "
    "linalg_cholesky_ex linalg_cond linalg_eig linalg_eigh linalg_eigvals linalg_eigvalsh "
    "linalg_householder_product linalg_inv linalg_inv_ex linalg_lstsq linalg_matrix_rank linalg_qr "
    "linalg_solve linalg_svd linalg_svdvals linalg_tensorinv linalg_tensorsolve lu_solve max_pool3d "
    "max_unpool2d max_unpool3d multilabel_margin_loss_forward nanquantile orgqr ormqr pinverse polar qr "
    "quantile reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d replication_pad3d "
    "stft svd trace triangular_solve view_as_complex";

static const char full_on_cuda[] =
    "_upsample_bicubic2d_aa _upsample_bilinear2d_aa _upsample_nearest_exact1d _upsample_nearest_exact2d "
    "_upsample_nearest_exact3d acos arccos arcsin asin cosh cosine_similarity cumprod cumsum "
    "cumulative_trapezoid dist erfinv exp expm1 frobenius_norm group_norm layer_norm linalg_matrix_norm "
    "linalg_norm linalg_vector_norm log log10 log1p log2 log_softmax logsumexp native_layer_norm norm "
    "norm_except_dim nuclear_norm pairwise_distance pdist pow reciprocal renorm rms_norm rsqrt sinh "
    "softmax softplus special_erfinv special_expm1 special_log1p special_log_softmax special_logsumexp "
    "special_softmax square sum tan trapezoid trapz upsample_bicubic2d upsample_bilinear2d "
    "upsample_linear1d upsample_nearest1d upsample_nearest2d upsample_nearest3d upsample_trilinear3d";

static const char widest_on_cpu[] = "cat index_copy stack";

static const char widest_on_cuda[] =
    "addcdiv addcmul arctan2 atan2 bilinear cross dot grid_sampler index_put inner scatter_add "
    "tensordot vdot";

static bool block_is_cuda(const fxp_call *c) { return strcmp(c->autocast_device, "cuda") == 0; }

static bool is_among(const fxp_call *c, const char *stems) {
    return fxp_has_aten_stem(c->op->name, stems, false);
}

/* Autocast leaves alone a call that writes to an operand or names its result's dtype. */
static bool is_exempt(const fxp_call *c) {
    for (size_t i = 0; i < c->op->signature->param_count; i++)
        if (c->op->signature->params[i].written) return true;
    return fxp_argument(c, "dtype|out_dtype") != NULL;
}

static bool is_eligible(const fxp_call *c, const fxp_type *tensor) {
    return tensor->kind == FXP_TYPE_TENSOR && fxp_category_of(tensor->dtype) == FXP_CATEGORY_FLOAT &&
           tensor->dtype != FXP_F64 &&
           (!tensor->device || fxp_starts_with(tensor->device, c->autocast_device));
}

static bool is_full_precision(const fxp_call *c, const fxp_arg *arg) {
    const fxp_type *type =
        arg && arg->kind == FXP_ARG_NODE && arg->node ? fxp_current_type(c->verifier, arg->node) : NULL;
    return type && is_eligible(c, type) && type->dtype == FXP_F32;
}

static fxp_dtype widest_dtype(const fxp_call *c) {
    for (size_t i = 0; i < c->op->signature->param_count; i++) {
        const fxp_arg *arg = c->bound[i];
        if (is_full_precision(c, arg)) return FXP_F32;
        for (size_t k = 0; arg && fxp_is_sequence(arg) && k < arg->count; k++)
            if (is_full_precision(c, &arg->items[k])) return FXP_F32;
    }
    return c->autocast;
}

/* `pad` picks its kernel by the mode, and by the number of padded axes. */
static bool pads_in_full_precision(fxp_call *c) {
    const char *mode = fxp_string(c, "mode", "constant");
    return strcmp(mode, "replicate") == 0 ||
           (strcmp(mode, "reflect") == 0 && fxp_number_list(c, "pad").count < 6);
}

/* FXP_NO_DTYPE where the operands stay as they are. */
static fxp_dtype kernel_dtype(fxp_call *c) {
    if (is_exempt(c)) return FXP_NO_DTYPE;
    bool cuda = block_is_cuda(c);
    if (is_among(c, lower_everywhere) || is_among(c, cuda ? lower_on_cuda : lower_on_cpu)) return c->autocast;
    if (is_among(c, full_everywhere) || is_among(c, cuda ? full_on_cuda : full_on_cpu)) return FXP_F32;
    if (is_among(c, cuda ? widest_on_cuda : widest_on_cpu)) return widest_dtype(c);
    if (!cuda && is_among(c, "pad") && pads_in_full_precision(c)) return FXP_F32;
    return FXP_NO_DTYPE;
}

static const fxp_type *cast(fxp_call *c, const fxp_type *tensor, fxp_dtype dtype) {
    if (dtype == FXP_NO_DTYPE || dtype == tensor->dtype) return tensor;
    fxp_type *copy = fxp_result_like(c, dtype, tensor);
    copy->device = tensor->device;
    copy->contiguous = tensor->contiguous;
    return copy;
}

const fxp_type *fxp_autocast_operand(fxp_call *c, const fxp_type *tensor) {
    return c->autocast && is_eligible(c, tensor) ? cast(c, tensor, kernel_dtype(c)) : tensor;
}

const fxp_type *fxp_autocast_factor(fxp_call *c, const fxp_type *tensor) {
    /* An operator that autocast knows runs with autocast turned off. */
    if (!c->autocast || !is_eligible(c, tensor) || kernel_dtype(c) != FXP_NO_DTYPE) return tensor;
    return cast(c, tensor, c->autocast);
}
