# The operations of matrix products, convolutions and attention, two to a multiply-add, for `fxport cost`.
# A bare name covers every overload, and the in-place variant. An operator of aten's, or one with a shape rule, that
# is not here does no such work.
#
# A count is a size expression over the call's parameters and `result`, the first of its results:
#   x[i], x[i:j], x[axes]   a tensor's size, and the product of a run or a list of them; an item of a list of numbers
#   n                       a number or a flag
#   matrices(list)          the elements of the matrices in a list of tensors
#   contraction(equation)   the multiply-adds of an einsum
#   without(x)              1; but a call that is given x has no count
# `unknown` marks such work without a count.

- flops: 2 * result[:] * self[-1]
  ops: [matmul, linalg_matmul, mm, bmm, mv, dot, vdot, inner, _int_mm, _scaled_mm, _scaled_mm_v2, _weight_int8pack_mm,
        _weight_int4pack_mm, _weight_int4pack_mm_for_cpu, _weight_int4pack_mm_with_scales_and_zeros, mkldnn_linear]
- flops: 2 * result[:] * input[-1]
  ops: [linear, _mixed_dtypes_linear, fbgemm_linear_fp16_weight, fbgemm_linear_fp16_weight_fp32_activation,
        fbgemm_linear_int8_weight, fbgemm_linear_int8_weight_fp32_activation, _wrapped_quantized_linear_prepacked]
- flops: 2 * result[:] * in_features
  ops: [_dyn_quant_matmul_4bit]
- flops: 2 * mat1[:] * mat2[-1]
  ops: [addmm, _addmm_activation]
- flops: 2 * batch1[:] * batch2[-1]
  ops: [baddbmm, addbmm]
- flops: 2 * mat[:]
  ops: [addmv]
- flops: 2 * self[-2:] * mat2[-1] * Min(self[:-2], mat2[:-2])
  ops: [_grouped_mm, _scaled_grouped_mm, _scaled_grouped_mm_v2]
- flops: 2 * result[:] * self[dims_self]
  ops: [tensordot]
- flops: 2 * result[:] * Max(x[dim], y[dim])
  ops: [linalg_vecdot]
- flops: 2 * result[:] * (weight[1:] + weight[2])
  ops: [bilinear]
- flops: 2 * contraction(equation)
  ops: [einsum]

- flops: 2 * weight[1:] * result[:]
  ops: [conv1d, conv2d, conv3d, _convolution_mode, cudnn_convolution, cudnn_convolution_relu, cudnn_convolution_add_relu,
        miopen_convolution, miopen_convolution_relu, miopen_convolution_add_relu, miopen_depthwise_convolution,
        mkldnn_convolution, _mps_convolution, _conv_depthwise2d, conv_depthwise3d, thnn_conv2d, _slow_conv2d_forward,
        slow_conv3d, slow_conv3d_forward, slow_conv_dilated2d, slow_conv_dilated3d, _nnpack_spatial_convolution]
  targets: [torchvision.deform_conv2d]
- flops: 2 * weight[1:] * input[:]
  ops: [conv_transpose1d, conv_transpose2d, conv_transpose3d]
- flops: 2 * weight[1:] * self[:]
  ops: [cudnn_convolution_transpose, miopen_convolution_transpose, _mps_convolution_transpose, slow_conv_transpose2d,
        slow_conv_transpose3d]
- flops: 2 * weight[1:] * Where(transposed, input[:], result[:])
  ops: [convolution, _convolution, convolution_overrideable]
- flops: 2 * weight[1:] * Where(transposed, input[:], grad_output[:]) * (output_mask[0] + output_mask[1])
  ops: [convolution_backward, convolution_backward_overrideable]
- flops: 2 * weight[:2] * result[:]
  ops: [conv_tbc]

# A mask saves nothing, even a causal one.
- flops: 2 * result[:-1] * key[-2] * (query[-1] + value[-1])
  ops: [scaled_dot_product_attention, _scaled_dot_product_attention_math, _scaled_dot_product_attention_math_for_mps,
        _scaled_dot_product_flash_attention, _scaled_dot_product_flash_attention_for_cpu,
        _scaled_dot_product_efficient_attention, _scaled_dot_product_cudnn_attention,
        _scaled_dot_product_fused_attention_overrideable]
  targets: [higher_order.flex_attention]
- flops: 2 * query[:-1] * key[1] * (query[-1] + value[-1]) * without(cum_seq_q)
  ops: [_flash_attention_forward]
- flops: 2 * query[:-1] * key[1] * (query[-1] + value[-1]) * without(cu_seqlens_q)
  ops: [_efficient_attention_forward]
- flops: 2 * query[:-1] * key[-2] * (3 * query[-1] + 2 * value[-1])
  ops: [_scaled_dot_product_flash_attention_backward, _scaled_dot_product_flash_attention_for_cpu_backward,
        _scaled_dot_product_efficient_attention_backward, _scaled_dot_product_cudnn_attention_backward,
        _scaled_dot_product_fused_attention_overrideable_backward]
- flops: 2 * query[:-1] * (qkv_weight[:] + proj_weight[:] + 2 * key[-2] * embed_dim)
  ops: [_native_multi_head_attention]
- flops: 2 * src[:-1] * (qkv_weight[:] + proj_weight[:] + 2 * src[-2] * embed_dim + ffn_weight_1[:] + ffn_weight_2[:])
  ops: [_transformer_encoder_layer_fwd]

- flops: 2 * input[:-1] * matrices(params)
  ops: [lstm.input, gru.input, rnn_tanh.input, rnn_relu.input, _lstm_mps]
- flops: 2 * data[:-1] * matrices(params)
  ops: [lstm.data, gru.data, rnn_tanh.data, rnn_relu.data]
- flops: 2 * input[:-1] * (w_ih[:] + w_hh[:])
  ops: [lstm_cell, gru_cell, rnn_tanh_cell, rnn_relu_cell, quantized_lstm_cell, quantized_gru_cell,
        quantized_rnn_tanh_cell, quantized_rnn_relu_cell]
- flops: 2 * input[:-1] * (weight0[:] + weight1[:])
  ops: [mkldnn_rnn_layer]

- flops: unknown
  ops: [_cdist_backward, _cdist_forward, _compute_linear_combination, _convolution_double_backward, _cslt_sparse_mm,
        _cudnn_attention_backward, _cudnn_attention_forward, _cudnn_rnn, _cudnn_rnn_backward,
        _efficient_attention_backward, _euclidean_dist, _flash_attention_backward,
        _flash_attention_forward_no_dropout_inplace, _foreach_mm, _slow_conv2d_backward, _sparse_addmm, _sparse_mm,
        _sparse_mm_reduce_impl, _sparse_mm_reduce_impl_backward, _sparse_semi_structured_addmm,
        _sparse_semi_structured_linear, _sparse_semi_structured_mm, _sparse_sparse_matmul, _trilinear,
        _triton_multi_head_attention, _triton_scaled_dot_attention, affine_grid_generator,
        affine_grid_generator_backward, cdist, chain_matmul, conv_tbc_backward, corrcoef, cov, hspmm,
        linalg_matrix_exp, linalg_matrix_power, linalg_multi_dot, linalg_pinv, linear_backward, lstm_mps_backward,
        matmul_backward, matrix_exp, matrix_exp_backward, matrix_power, miopen_rnn, miopen_rnn_backward,
        mkldnn_linear_backward, mkldnn_linear_backward_input, mkldnn_linear_backward_weights, mkldnn_rnn_layer_backward,
        mps_convolution_backward, mps_convolution_transpose_backward, ormqr, pinverse, quantized_gru, quantized_lstm, smm,
        sparse_sampled_addmm, sspaddmm]
  targets: [torchvision._deform_conv2d_backward]
