# The words that each rule reads from a row's `with`; the rule's source explains them. Any other is an error.
# KERNELS stands for the classes of dtypes in lib/verify/support/elements.h, N for a number, and OPERATOR for an overload.
# PARAMETERS are names from the signature.
- words: KERNELS
  rules: [add_relu, addcdiv, arange, bernoulli, binary_cross_entropy, binary_cross_entropy_with_logits, bucketize,
          celu, cosine_embedding_loss, cosine_similarity, covariance, create, cross_entropy, ctc_loss, diff, dist,
          divide_whole, empty_permuted, empty_strided, eye, frexp, frobenius_norm, gelu, geometric, glu, gradient,
          hash_tensor, hinge_embedding_loss, histc, histogram, isin, kl_div, kthvalue, lerp, linspace,
          log_sigmoid_backward, log_sigmoid_forward, masked_fill, masked_softmax, multi_margin_loss,
          multilabel_margin_loss, multinomial, norm_except_dim, normal, pairwise_distance, power, prelu, quantile,
          randperm, range, renorm, rrelu, sample, sample_by_key, sample_integers, searchsorted, soft_margin_loss,
          softmax, softmax_backward, square, threshold, topk, triplet_margin_loss, unchanged, variance, vector_norm,
          window]
- {words: KERNELS accumulate, rules: [reduce_without_nans, trace]}
- {words: KERNELS accumulate copies_0d, rules: [cumulative]}
- {words: KERNELS accumulate nonempty to_index twice, rules: [reduce]}
- {words: KERNELS backward, rules: [cdist, pdist]}
- {words: KERNELS by_channel, rules: [dropout]}
- {words: KERNELS byte_mask, rules: [dropout_with_mask]}
- {words: KERNELS cumulative, rules: [trapezoid]}
- {words: KERNELS fills=N, rules: [full]}
- {words: KERNELS least_rank=N most_rank=N, rules: [nll_loss]}
- {words: KERNELS least_rank=N permutes, rules: [rearrange]}
- {words: KERNELS like_self own_layout same to_bool to_double to_float to_real, rules: [pointwise]}
- {words: KERNELS like_self subtract to_float to_real, rules: [elementwise_loss]}
- {words: KERNELS narrow_coefficients, rules: [hardtanh, softshrink]}
- {words: KERNELS narrow_coefficients subtract, rules: [add]}
- {words: KERNELS only_counts only_edges, rules: [histogramdd]}
- {words: KERNELS same, rules: [complex, prelu_backward]}
- {words: KERNELS same to_bool, rules: [isclose]}
- {words: KERNELS tensor_limits, rules: [clamp]}
- {words: KERNELS to_float, rules: [divide, ldexp, logsumexp, mvlgamma, polygamma]}
- {words: KERNELS to_index, rules: [sort]}
- {words: OPERATOR, rules: [foreach]}
- {words: PARAMETERS, rules: [like_operands]}
- {words: add amax amin max mean min multiply prod sum, rules: [scatter]}
- {words: always_checks, rules: [index_select]}
- {words: always_copies to_c32, rules: [cast]}
- {words: amax amin max mean min prod sum, rules: [segment_reduce]}
- {words: amax amin mean prod, rules: [index_accumulate]}
- {words: axis=N columns rank=N, rules: [stack_fixed_axis]}
- {words: axis=N rank=N, rules: [split_fixed_axis]}
- {words: bags, rules: [embedding_backward]}
- {words: batches vectors, rules: [matrix_transpose]}
- {words: broadcast, rules: [compare_whole]}
- {words: by_position, rules: [region_pool]}
- {words: by_tensor, rules: [repeat_interleave]}
- {words: bytes half_needs_cuda spatial=N, rules: [upsample]}
- {words: channels_may_be_empty mean spatial=N, rules: [adaptive_pool]}
- {words: circular constant reflect replicate spatial=N, rules: [pad]}
- {words: clamps, rules: [index, index_put]}
- {words: column fused grouped, rules: [vendor_attention]}
- {words: complex spatial=N transposed, rules: [convolution]}
- {words: consecutive flat_vectors, rules: [unique]}
- {words: converts, rules: [substitution]}
- {words: divides, rules: [size_binary]}
- {words: exact_dtypes per_channel shared, rules: [fake_quantize]}
- {words: from_real, rules: [fft_frequencies]}
- {words: from_real kernel to_real, rules: [fft]}
- {words: fused grouped, rules: [cpu_flash_attention]}
- {words: fused grouped length_first, rules: [attention_backward, efficient_attention, flash_attention]}
- {words: gates=N, rules: [cell_backward, fused_cell]}
- {words: gates=N relu, rules: [recurrent, recurrent_cell]}
- {words: half, rules: [matrix_function]}
- {words: half_needs_cuda integers long spatial=N unpadded_fit, rules: [pool]}
- {words: half_needs_cuda spatial=N, rules: [upsample_backward]}
- {words: imaginary, rules: [complex_part]}
- {words: left=N real right=N sum_batch, rules: [added_product]}
- {words: left=N right=N, rules: [product]}
- {words: per_byte=N, rules: [packed_weight_product, quantized_embedding]}
- {words: per_channel per_group per_token shared, rules: [dequantize, quantize]}
- {words: per_token, rules: [choose_scales]}
- {words: public trains, rules: [embedding_bag]}
- {words: rank=N, rules: [atleast]}
- {words: reflect replicate spatial=N, rules: [pad_backward]}
- {words: reserve training, rules: [batch_norm]}
- {words: returns_early, rules: [attention]}
- {words: scaled, rules: [grouped_product]}
- {words: signed_log, rules: [determinant]}
- {words: size token, rules: [constrain_range]}
- {words: spatial=N, rules: [adaptive_pool_backward, fractional_pool, grid_sample, unpool]}
- {words: stride, rules: [sym_size]}
- {words: symmetric, rules: [packed_factors]}
- {words: tensor_start, rules: [narrow]}
- {words: tile, rules: [repeat]}
- {words: tiled, rules: [pack_int4]}
- {words: to_float, rules: [size_power]}
- {words: to_real widens, rules: [primitive_reduce]}
- {words: token, rules: [assert_scalar, assert_tensor]}
- {words: truth, rules: [item]}
- {words: upper, rules: [triangle_indices]}
- {words: vectors, rules: [matrix_chain]}
- {words: view, rules: [reshape]}
