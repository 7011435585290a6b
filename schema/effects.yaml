# What signatures do not say of memory. A bare name covers every overload. lib/registry/effects.h reads these.
#
# A result may share any operand's memory, unless the operator is known to make a new tensor: it has a shape rule, and
# PyTorch's dispatcher holds it to its signature. A composite operator is not so held, and must be listed as `fresh`.

- trait: fresh
  ops: [__and__, __or__, __xor__, _convolution, _convolution_mode, _dim_arange, _fused_rms_norm, _lu_with_info,
        _pad_circular, _pad_enum, _scaled_dot_product_attention_math, _shape_as_tensor, _upsample_bicubic2d_aa,
        _upsample_bilinear2d_aa, _upsample_lanczos2d_aa, _upsample_nearest_exact1d, _upsample_nearest_exact2d,
        _upsample_nearest_exact3d, _weight_norm, absolute, adaptive_avg_pool1d, adaptive_avg_pool2d, adaptive_avg_pool3d,
        adaptive_max_pool1d, affine_grid_generator_backward, all, any, arccos, arccosh, arcsin, arcsinh, arctan, arctan2,
        arctanh, argsort, argwhere, avg_pool1d, batch_norm, bilinear, cdist, chain_matmul, clip, column_stack, combinations,
        concat, concatenate, conv1d, conv2d, conv3d, conv_transpose1d, conv_transpose2d, conv_transpose3d, corrcoef,
        cosine_embedding_loss, cosine_similarity, cov, cross, cross_entropy_loss, ctc_loss, cummax, cummin, cumprod, cumsum,
        cumulative_trapezoid, det, diag, diagflat, divide, dstack, embedding_backward, embedding_bag,
        fake_quantize_per_channel_affine, fake_quantize_per_tensor_affine, fft_fft, fft_fft2, fft_fftn, fft_fftshift,
        fft_hfft, fft_hfft2, fft_hfftn, fft_ifft, fft_ifft2, fft_ifftn, fft_ifftshift, fft_ihfft, fft_ihfft2, fft_ihfftn,
        fft_irfft, fft_irfft2, fft_irfftn, fft_rfft, fft_rfft2, fft_rfftn, fix, fliplr, flipud, float_power, frobenius_norm,
        ger, gradient, greater, greater_equal, grid_sampler, group_norm, gru, gru_cell, hinge_embedding_loss, histogramdd,
        hstack, inner, instance_norm, inverse, isclose, isfinite, isreal, istft, kl_div, kron, kthvalue, l1_loss,
        layer_norm, less, less_equal, linalg_cholesky, linalg_cond, linalg_det, linalg_eigh, linalg_eigvals,
        linalg_eigvalsh, linalg_inv, linalg_ldl_factor, linalg_lu_factor, linalg_matmul, linalg_matrix_norm,
        linalg_matrix_power, linalg_matrix_rank, linalg_multi_dot, linalg_norm, linalg_pinv, linalg_slogdet, linalg_solve,
        linalg_solve_ex, linalg_svd, linalg_svdvals, linalg_tensorinv, linalg_tensorsolve, linalg_vander, linalg_vecdot,
        linear, log_sigmoid, log_softmax, logcumsumexp, logdet, logsumexp, lstm, lstm_cell, lu_solve, margin_ranking_loss,
        matmul, matrix_exp, matrix_power, max, max_pool1d, max_pool1d_with_indices, max_pool2d, max_pool3d, mean, min,
        mish_backward, mode, msort, multilabel_margin_loss, multiply, nanmean, nanquantile, negative, nll_loss, nll_loss2d,
        nll_loss_nd, nonzero_numpy, norm, norm_except_dim, not_equal, nuclear_norm, one_hot, orgqr, outer, pad,
        pad_sequence, pairwise_distance, pdist, pinverse, poisson_nll_loss, prelu, prod, qr, quantile, relu6,
        repeat_interleave, rms_norm, rnn_relu, rnn_relu_cell, rnn_tanh, rnn_tanh_cell, row_stack, rrelu,
        scaled_dot_product_attention, selu, silu_backward, slogdet, slow_conv3d, softmax, sort, special_digamma,
        special_erf, special_erfc, special_erfinv, special_exp2, special_expit, special_expm1, special_gammainc,
        special_gammaincc, special_gammaln, special_i0, special_log1p, special_log_softmax, special_logit,
        special_logsumexp, special_multigammaln, special_ndtr, special_polygamma, special_psi, special_round, special_sinc,
        special_softmax, special_xlogy, square, std, std_mean, stft, subtract, sum, svd, take_along_dim, tensordot,
        thnn_conv2d, tile, trapezoid, trapz, triplet_margin_loss, true_divide, upsample_bicubic2d, upsample_bilinear2d,
        upsample_linear1d, upsample_nearest1d, upsample_nearest2d, upsample_nearest3d, upsample_trilinear3d, vander, var,
        var_mean, vstack, where]

# Fresh when given two tensors or more.
- trait: combines
  ops: [cartesian_prod, einsum]

# Fresh when the dtype changes.
- trait: casts
  ops: [chalf, to, type_as]

# Not composite, and yet they share memory that their signatures do not declare, or hand back the operand itself.
- trait: shares
  ops: [_coalesce, _sparse_coo_tensor_with_dims_and_tensors, _to_dense, _to_sparse, _to_sparse_bsc, _to_sparse_bsr,
        _to_sparse_csc, _to_sparse_csr, _unsafe_view, dequantize, lift, lift_fresh, set, set_, sparse_compressed_tensor,
        sparse_mask, unsafe_split, unsafe_split_with_sizes]

# The result is a copy or a view of the first operand, and no two of its elements are one element of that.
- trait: one_to_one
  ops: [_conj, _neg_view, _unsafe_view, adjoint, alias, alpha_dropout, chalf, chunk, conj, conj_physical, contiguous, data,
        detach, diagonal, dropout, dsplit, feature_alpha_dropout, feature_dropout, flatten, hsplit, imag, lift, lift_fresh,
        linalg_diagonal, mH, mT, matrix_H, moveaxis, movedim, narrow, numpy_T, permute, positive, ravel, real, reshape,
        reshape_as, resolve_conj, resolve_neg, select, slice, split, split_with_sizes, squeeze, sum_to_size, swapaxes,
        swapdims, t, tensor_split, to, transpose, type_as, unbind, unflatten, unsafe_chunk, unsafe_split,
        unsafe_split_with_sizes, unsqueeze, view, view_as, view_as_complex, view_as_real, vsplit]

# The result depends on the first operand's strides or offset.
- trait: reads_strides
  ops: [_reshape_alias, _reshape_alias_copy, as_strided, as_strided_, as_strided_copy, as_strided_scatter, is_contiguous,
        set.source_Storage_storage_offset, set_.source_Storage_storage_offset, set_.source_Tensor_storage_offset,
        storage_offset, stride, sym_is_contiguous, sym_storage_offset, sym_stride]

# Whether there is a result depends on them.
- trait: needs_strides
  ops: [_unsafe_view, view, view_as, view_as_complex, view_as_complex_copy, view_copy.dtype]

# They write `running_mean` and `running_var`, unless `training` or `use_input_stats` is false.
- trait: updates_statistics
  ops: [_batch_norm_impl_index, batch_norm, batch_norm_gather_stats, batch_norm_gather_stats_with_counts,
        batch_norm_update_stats, cudnn_batch_norm, instance_norm, miopen_batch_norm, native_batch_norm]

# What `fxport cost` takes for a view, where the signature leaves it open.

# A view where the strides allow one, and else a copy.
- trait: reshapes
  ops: [flatten, reshape, reshape_as]

# A copy, unless the operand is dense in the wanted order already.
- trait: compacts
  ops: [contiguous, ravel]

# Composite, and each result is its operand or a view of it, unless `train` is set.
- trait: hands_back
  ops: [alpha_dropout, atleast_1d, atleast_2d, atleast_3d, broadcast_tensors, data, dropout, feature_alpha_dropout,
        feature_dropout, meshgrid, unsafe_chunk]
