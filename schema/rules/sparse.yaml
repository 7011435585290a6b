# Sparse and MKL-DNN tensors, which have the type of their dense shape. The parts of one, such as `values`, have no
# rule: export records them as if nothing were stored.
- rule: like_operands
  with: self
  ops: [_coalesce, _coalesced, _to_dense, _to_sparse, _to_sparse_bsc, _to_sparse_bsr, _to_sparse_csc, _to_sparse_csr,
        coalesce, to_dense, to_mkldnn, to_sparse, to_sparse_bsc, to_sparse_bsr, to_sparse_csc, to_sparse_csr]
- {rule: like_operands, with: self~mask self, ops: [_sparse_mask_projection, sparse_mask]}
- rule: sparse_tensor
  ops: [_sparse_bsc_tensor_unsafe, _sparse_bsr_tensor_unsafe, _sparse_compressed_tensor_unsafe,
        _sparse_compressed_tensor_with_dims, _sparse_coo_tensor_unsafe, _sparse_coo_tensor_with_dims,
        _sparse_coo_tensor_with_dims_and_tensors, _sparse_csc_tensor_unsafe, _sparse_csr_tensor_unsafe, _spdiags,
        sparse_bsc_tensor.ccol_row_value_size, sparse_bsr_tensor.crow_col_value_size,
        sparse_compressed_tensor.comp_plain_value_size, sparse_coo_tensor.indices_size, sparse_coo_tensor.size,
        sparse_csc_tensor.ccol_row_value_size, sparse_csr_tensor.crow_col_value_size]
- {rule: converted_indices, ops: [_convert_indices_from_coo_to_csr, _convert_indices_from_csr_to_coo]}
- rule: no_result
  ops: [_validate_compressed_sparse_indices, _validate_sparse_bsc_tensor_args, _validate_sparse_bsr_tensor_args,
        _validate_sparse_compressed_tensor_args, _validate_sparse_coo_tensor_args, _validate_sparse_csc_tensor_args,
        _validate_sparse_csr_tensor_args]
- {rule: product, ops: [_sparse_mm, _sparse_sparse_matmul, hspmm, smm]}
- {rule: added_product, ops: [_sparse_addmm, sspaddmm]}
- rule: softmax
  with: float
  ops: [_sparse_log_softmax.default, _sparse_log_softmax.int, _sparse_softmax.default, _sparse_softmax.int]
- rule: reduce
  with: accumulate bool int half float complex
  ops: [_sparse_csr_prod, _sparse_csr_sum]
- {rule: sparse_sum, ops: [_sparse_sum]}
- rule: vector_norm
  with: float complex
  ops: [native_norm]
- {rule: sampled_product, ops: [sparse_sampled_addmm]}
- rule: half_sparse_product
  ops: [_cslt_sparse_mm, _sparse_semi_structured_addmm, _sparse_semi_structured_linear, _sparse_semi_structured_mm]
- {rule: like_operands, with: input, ops: [_sparse_semi_structured_apply_dense]}
- {rule: like_operands, with: self, ops: [mkldnn_reorder_conv2d_weight, mkldnn_reorder_conv3d_weight]}
- {rule: reshape, ops: [_mkldnn_reshape]}
- {rule: linear, ops: [mkldnn_linear]}
- {rule: pool, with: spatial=2, ops: [mkldnn_max_pool2d]}
- {rule: pool, with: spatial=3, ops: [mkldnn_max_pool3d]}
- {rule: adaptive_pool, with: mean spatial=2, ops: [mkldnn_adaptive_avg_pool2d]}
