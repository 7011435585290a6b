- {rule: sym_size, ops: [sym_size.int, size.int]}
- {rule: sym_size, with: stride, ops: [sym_stride.int, stride.int]}
- {rule: sym_numel, ops: [sym_numel, numel]}
- {rule: sym_storage_offset, ops: [sym_storage_offset, storage_offset]}
- {rule: is_contiguous, ops: [sym_is_contiguous, is_contiguous]}
- {rule: item, ops: [item, _local_scalar_dense]}
- {rule: item, with: truth, ops: [is_nonzero]}
- {rule: compare_whole, ops: [equal]}
- {rule: compare_whole, with: broadcast, ops: [allclose]}
- {rule: assert_scalar, ops: [_assert_scalar]}
- {rule: assert_scalar, with: token, ops: [_functional_assert_scalar]}
- {rule: assert_tensor, ops: [_assert_async]}
- {rule: assert_tensor, with: token, ops: [_functional_assert_async]}
- {rule: constrain_range, ops: [sym_constrain_range]}
- {rule: constrain_range, with: size, ops: [sym_constrain_range_for_size]}
- {rule: constrain_range, with: token, ops: [_functional_sym_constrain_range]}
- {rule: constrain_range, with: size token, ops: [_functional_sym_constrain_range_for_size]}
- {rule: assert_metadata, ops: [_assert_tensor_metadata]}
- {rule: dependency_token, ops: [_make_dep_token]}
- {rule: no_result, ops: [_print]}
# Tracing has already put the dtype that these give into the calls that use it.
- {rule: no_result, ops: [promote_types, result_type]}
- rule: no_result
  ops: [_cufft_clear_plan_cache, _cufft_set_plan_cache_max_size, _propagate_xla_data, retain_grad]
- rule: answered_in_tracing
  ops: [_cufft_get_plan_cache_max_size, _cufft_get_plan_cache_size, _debug_has_internal_overlap, _dimI, _dimV,
        _fused_sdp_choice, _has_compatible_shallow_copy_type, _has_same_storage_numel, _is_zerotensor, _nnpack_available,
        _cslt_sparse_mm_search, _nested_tensor_from_mask_left_aligned,
        _nnz, _use_cudnn_ctc_loss, _use_cudnn_rnn_flatten_weight, _use_miopen_ctc_loss, _version, can_cast,
        cudnn_is_acceptable, dense_dim, dim, get_device, is_coalesced, is_complex, is_conj, is_distributed,
        is_floating_point, is_inference, is_leaf, is_neg, is_pinned, is_same_size, is_set_to, is_signed,
        is_vulkan_available, output_nr, retains_grad, sparse_dim]
