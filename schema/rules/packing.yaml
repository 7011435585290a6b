# Tensors that are put into another arrangement.
- {rule: pack_int4, ops: [_convert_weight_to_int4pack_for_cpu]}
- {rule: pack_int4, with: tiled, ops: [_convert_weight_to_int4pack]}
- {rule: opaque_weight_product, ops: [_dyn_quant_matmul_4bit]}
- {rule: split_key, ops: [_philox_key_split]}
- {rule: like_operands, with: key, ops: [_philox_key_fold_in]}
- {rule: linear_combinations, ops: [_compute_linear_combination]}
- {rule: jagged_rows, ops: [_jagged_to_padded_dense_forward, _padded_dense_to_jagged_forward]}
- {rule: flatten_all, ops: [flatten_dense_tensors]}
- {rule: like_operands, with: self~values~indices, ops: [_cummax_helper, _cummin_helper]}
