---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 32]
  nibbles: u8[16, 64]
  key: u64[2]
  offsets: i64[5]
  mix: f32[3, n]
---
# Tensors in another arrangement.
graph():
    %x = placeholder
    %nibbles = placeholder
    %key = placeholder
    %offsets = placeholder
    %mix = placeholder
    %tiles : i32[2, 2, 32, 2] = call_function[target=aten._convert_weight_to_int4pack.default](args = (%nibbles, 4))
    %product : f32[n, 7] = call_function[target=aten._dyn_quant_matmul_4bit.default](args = (%x, %nibbles, 32, 32, 7))
    %other_features = call_function[target=aten._dyn_quant_matmul_4bit.default](args = (%x, %nibbles, 32, 64, 7))  # error: shape-mismatch
    %keys : u64[6, 2] = call_function[target=aten._philox_key_split.default](args = (%key, 6))
    %drawn : f32[n, 32] = call_function[target=aten._philox_normal.default](args = (%x, %key))
    %no_key = call_function[target=aten._philox_uniform.default](args = (%x, %offsets))  # error: dtype-mismatch
    %hidden = call_function[target=aten.gt.Scalar](args = (%x, 0))
    %shares : f32[n, 32] = call_function[target=aten._masked_softmax.default](args = (%x, %hidden, 1, 2))
    %no_mask = call_function[target=aten._masked_softmax.default](args = (%x, %x, 1, 2))  # error: dtype-mismatch
    %mixed : f32[3, 32] = call_function[target=aten._compute_linear_combination.default](args = (%x, %mix))
    %padded : f32[4, 9, 32] = call_function[target=aten._jagged_to_padded_dense_forward.default](args = (%x, [%offsets], [9]))
    %jagged : f32[11, 32] = call_function[target=aten._padded_dense_to_jagged_forward.default](args = (%padded, [%offsets], 11))
    %flat : f32[35*n] = call_function[target=aten.flatten_dense_tensors.default](args = ([%x, %mix]))
    return ()
