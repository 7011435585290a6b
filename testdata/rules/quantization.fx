---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 8]
  stored: i8[4, 8]
  scales: f32[4]
  groups: f32[4, 2]
  zeros: i32[4]
  weights: i8[8, 4]
  experts: bf16[3, 8, 16]
  tokens: bf16[n, 8]
  ends: i32[3]
---
graph():
    %x = placeholder[target=x]
    %stored = placeholder[target=stored]
    %scales = placeholder[target=scales]
    %groups = placeholder[target=groups]
    %zeros = placeholder[target=zeros]
    %weights = placeholder[target=weights]
    %experts = placeholder[target=experts]
    %tokens = placeholder[target=tokens]
    %ends = placeholder[target=ends]
    %quantized : i8[n, 8] = call_function[target=quantized_decomposed.quantize_per_tensor](args = (%x, 0.1, 0, -128, 127, torch.int8))
    %by_channel : f16[4, 8] = call_function[target=quantized_decomposed.dequantize_per_channel](args = (%stored, %scales, None, 0, -128, 127, torch.int8), kwargs = {out_dtype: torch.float16})
    %by_group : f32[4, 8] = call_function[target=quantized_decomposed.dequantize_per_channel_group](args = (%stored, %groups, None, -8, 7, torch.int8, 4, torch.float32))
    %chosen = call_function[target=quantized_decomposed.choose_qparams_per_token_asymmetric](args = (%x, torch.int8))
    %chosen_0 : f64[n, 1] = call_function[target=operator.getitem](args = (%chosen, 0))
    %chosen_1 : i64[n, 1] = call_function[target=operator.getitem](args = (%chosen, 1))
    %fake = call_function[target=aten.fake_quantize_per_tensor_affine_cachemask](args = (%x, 0.1, 0, 0, 255))
    %fake_0 : f32[n, 8] = call_function[target=operator.getitem](args = (%fake, 0))
    %fake_1 : b8[n, 8] = call_function[target=operator.getitem](args = (%fake, 1))
    %product : i32[n, 4] = call_function[target=aten._int_mm](args = (%quantized, %weights))
    %routed : bf16[n, 16] = call_function[target=aten._grouped_mm](args = (%tokens, %experts, %ends))
    %no_offsets = call_function[target=aten._grouped_mm](args = (%tokens, %experts))  # error: bad-arguments
    %limits = call_function[target=quantized_decomposed.quantize_per_tensor](args = (%x, 0.1, 0, 0, 255, torch.int8))  # error: bad-arguments
    %stored_as = call_function[target=quantized_decomposed.dequantize_per_tensor](args = (%stored, 0.1, 0, 0, 255, torch.uint8))  # error: dtype-mismatch
    %wrong_axis = call_function[target=aten.fake_quantize_per_channel_affine](args = (%x, %scales, %zeros, 1, 0, 255))  # error: shape-mismatch
    return (routed,)
# quiet
