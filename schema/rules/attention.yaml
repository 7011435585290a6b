# Attention. A `fused` kernel takes 4-d operands, and a `grouped` one lets query heads share keys and values.
- rule: attention
  with: returns_early
  ops: [scaled_dot_product_attention]
- rule: attention
  ops: [_scaled_dot_product_attention_math, _scaled_dot_product_attention_math_for_mps]
- rule: cpu_flash_attention
  with: fused grouped
  ops: [_scaled_dot_product_flash_attention_for_cpu]
- rule: flash_attention
  with: fused grouped
  ops: [_scaled_dot_product_flash_attention.default]
- rule: flash_attention
  with: fused grouped length_first
  ops: [_flash_attention_forward.default]
- rule: efficient_attention
  with: fused grouped
  ops: [_scaled_dot_product_efficient_attention]
- rule: efficient_attention
  with: fused grouped length_first
  ops: [_efficient_attention_forward]
- rule: vendor_attention
  with: fused grouped column
  ops: [_scaled_dot_product_cudnn_attention]
- rule: vendor_attention
  with: fused grouped
  ops: [_scaled_dot_product_fused_attention_overrideable]
- rule: attention_backward
  with: fused grouped
  ops: [_scaled_dot_product_flash_attention_backward, _scaled_dot_product_flash_attention_for_cpu_backward,
        _scaled_dot_product_efficient_attention_backward, _scaled_dot_product_cudnn_attention_backward,
        _scaled_dot_product_fused_attention_overrideable_backward]
- rule: attention_backward
  with: fused grouped length_first
  ops: [_efficient_attention_backward, _flash_attention_backward]
- rule: split_heads
  ops: [_transform_bias_rescale_qkv]
- rule: multi_head_attention
  ops: [_native_multi_head_attention]
- rule: encoder_layer
  ops: [_transformer_encoder_layer_fwd]
