# Gradients without a forward rule to share, and the steps of optimizers. like_operands.c explains its words.
- {rule: unfold_backward, ops: [unfold_backward]}
- {rule: index_select_backward, ops: [index_select_backward]}
- rule: sized_gradient
  ops: [_pack_padded_sequence_backward, masked_scatter_backward, mkldnn_linear_backward_input, trace_backward,
        value_selecting_reduction_backward]
- {rule: masked_select_backward, ops: [masked_select_backward]}
- {rule: linear_backward, ops: [linear_backward, mkldnn_linear_backward]}
- {rule: linear_weights_backward, ops: [mkldnn_linear_backward_weights]}
- {rule: batch_norm_sums, ops: [batch_norm_backward_reduce]}
- {rule: vendor_ctc_loss, ops: [_cudnn_ctc_loss, miopen_ctc_loss]}
- {rule: tangent_zeros, ops: [_new_zeros_with_same_feature_meta]}
- {rule: sample_weights_backward, ops: [_embedding_bag_per_sample_weights_backward]}
- rule: pointwise
  with: half float
  ops: [_masked_scale, fake_quantize_per_channel_affine_cachemask_backward,
        fake_quantize_per_tensor_affine_cachemask_backward, infinitely_differentiable_gelu_backward]
- {rule: like_operands, with: grad~index self, ops: [_gather_sparse_backward, gather_backward]}
- {rule: like_operands, with: grad~indices~input input, ops: [cummaxmin_backward]}
- {rule: like_operands, with: grad~output~input input, ops: [cumprod_backward]}
- {rule: like_operands, with: grad~self self, ops: [matrix_exp_backward]}
- {rule: like_operands, with: grad~input input, ops: [to_dense_backward, to_mkldnn_backward]}
- {rule: like_operands, with: grad_output~self grad_output, ops: [rrelu_with_noise_backward]}
- rule: like_operands
  with: grad_output~output output
  ops: [_masked_softmax_backward, _sparse_log_softmax_backward_data, _sparse_softmax_backward_data]
- {rule: like_operands, with: grad_output~output input, ops: [mkldnn_max_pool2d_backward, mkldnn_max_pool3d_backward]}
- {rule: like_operands, with: grad~output data, ops: [_segment_reduce_backward]}
- {rule: like_operands, with: grad~neg_log_likelihood log_probs, ops: [_ctc_loss_backward]}
- {rule: like_operands, with: self, ops: [_sparse_sum_backward, mkldnn_adaptive_avg_pool2d_backward]}
- {rule: like_operands, with: self weight, ops: [mps_convolution_transpose_backward]}
- {rule: like_operands, with: grad_out~out query key value, ops: [_cudnn_attention_backward]}
- {rule: like_operands, with: x~dx glu, ops: [glu_jvp]}
- {rule: like_operands, with: grad_x~x~dx grad_glu~dgrad_glu grad_x, ops: [glu_backward_jvp]}
- {rule: like_operands, with: input weight bias, ops: [conv_tbc_backward]}
- rule: like_operands
  with: grad~self self scale zero_point
  ops: [_fake_quantize_learnable_per_channel_affine_backward]
- {rule: like_operands, with: grad_out~input mean~invstd~sum_dy~sum_dy_xmu input, ops: [batch_norm_backward_elemt]}

- {rule: optimizer_step, ops: [_fused_adagrad, _fused_adam, _fused_adamw, _fused_sgd]}
- {rule: like_operands, with: self found_inf, ops: [_amp_foreach_non_finite_check_and_unscale]}
- {rule: like_operands, with: self growth_tracker, ops: [_amp_update_scale]}
