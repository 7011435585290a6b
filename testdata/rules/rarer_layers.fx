---
inputs:
  images: f32[2, 3, 4, 4]
  pooled: f32[2, 3, 2, 2]
  places: i64[2, 3, 2, 2]
  three: f32[3]
  columns: f32[2, 12, 9]
  steps: f32[5, 2, 4]
  kernel: f32[2, 4, 3]
  w12: f32[12, 4]
  b12: f32[12]
  w4: f32[4, 4]
  b4: f32[4]
  gates: f32[2, 12]
  state: f32[2, 4]
  hidden: f32[2, 3]
  w_hh: f32[12, 3]
  packed: f32[5, 2, 12]
  heads: f32[1, 2, 5, 8]
  sums: f32[1, 2, 5]
---
graph():
    %images = placeholder
    %pooled = placeholder
    %places = placeholder
    %three = placeholder
    %columns = placeholder
    %steps = placeholder
    %kernel = placeholder
    %w12 = placeholder
    %b12 = placeholder
    %w4 = placeholder
    %b4 = placeholder
    %gates = placeholder
    %state = placeholder
    %hidden = placeholder
    %w_hh = placeholder
    %packed = placeholder
    %heads = placeholder
    %sums = placeholder
    %adaptive_max_pool2d_backward : f32[2, 3, 4, 4] = call_function[target=aten.adaptive_max_pool2d_backward](args = (%pooled, %images, %places))
    %native_batch_norm_backward = call_function[target=aten.native_batch_norm_backward](args = (%images, %images, %three, %three, %three, %three, %three, True, 1e-05, [True, True, True]))
    %native_batch_norm_backward_0 : f32[2, 3, 4, 4] = call_function[target=operator.getitem](args = (%native_batch_norm_backward, 0))
    %native_batch_norm_backward_1 : f32[3] = call_function[target=operator.getitem](args = (%native_batch_norm_backward, 1))
    %native_batch_norm_backward_2 : f32[3] = call_function[target=operator.getitem](args = (%native_batch_norm_backward, 2))
    %col2im : f32[2, 3, 4, 4] = call_function[target=aten.col2im](args = (%columns, [4, 4], [2, 2], [1, 1], [0, 0], [1, 1]))
    %conv_tbc : f32[6, 2, 3] = call_function[target=aten.conv_tbc](args = (%steps, %kernel, %three, 1))
    %upsample_linear1d_backward : f32[5, 2, 7] = call_function[target=aten.upsample_linear1d_backward](args = (%steps, [4], [5, 2, 7], False))
    %transformer_encoder_layer_fwd : f32[5, 2, 4] = call_function[target=aten._transformer_encoder_layer_fwd](args = (%steps, 4, 2, %w12, %b12, %w4, %b4, False, False, 1e-05, %b4, %b4, %b4, %b4, %w4, %b4, %w4, %b4))
    %native_multi_head_attention = call_function[target=aten._native_multi_head_attention](args = (%steps, %steps, %steps, 4, 2, %w12, %b12, %w4, %b4))
    %native_multi_head_attention_0 : f32[5, 2, 4] = call_function[target=operator.getitem](args = (%native_multi_head_attention, 0))
    %native_multi_head_attention_1 : f32[5, 2, 2] = call_function[target=operator.getitem](args = (%native_multi_head_attention, 1))
    %transform_bias_rescale_qkv = call_function[target=aten._transform_bias_rescale_qkv](args = (%packed, %b12, 2))
    %transform_bias_rescale_qkv_0 : f32[5, 2, 2, 2] = call_function[target=operator.getitem](args = (%transform_bias_rescale_qkv, 0))
    %transform_bias_rescale_qkv_1 : f32[5, 2, 2, 2] = call_function[target=operator.getitem](args = (%transform_bias_rescale_qkv, 1))
    %transform_bias_rescale_qkv_2 : f32[5, 2, 2, 2] = call_function[target=operator.getitem](args = (%transform_bias_rescale_qkv, 2))
    %thnn_fused_lstm_cell = call_function[target=aten._thnn_fused_lstm_cell](args = (%gates, %gates, %hidden, %b12, %b12))
    %thnn_fused_lstm_cell_0 : f32[2, 3] = call_function[target=operator.getitem](args = (%thnn_fused_lstm_cell, 0))
    %thnn_fused_lstm_cell_1 : f32[2, 3] = call_function[target=operator.getitem](args = (%thnn_fused_lstm_cell, 1))
    %thnn_fused_lstm_cell_2 : f32[2, 12] = call_function[target=operator.getitem](args = (%thnn_fused_lstm_cell, 2))
    %mkldnn_rnn_layer = call_function[target=aten.mkldnn_rnn_layer](args = (%steps, %w12, %w_hh, %b12, %b12, %hidden, %hidden, False, [], 2, 3, 1, True, False, False, False))
    %mkldnn_rnn_layer_0 : f32[5, 2, 3] = call_function[target=operator.getitem](args = (%mkldnn_rnn_layer, 0))
    %mkldnn_rnn_layer_1 : f32[2, 3] = call_function[target=operator.getitem](args = (%mkldnn_rnn_layer, 1))
    %mkldnn_rnn_layer_2 : f32[2, 3] = call_function[target=operator.getitem](args = (%mkldnn_rnn_layer, 2))
    %scaled_dot_product_flash_attention_for_cpu_backward = call_function[target=aten._scaled_dot_product_flash_attention_for_cpu_backward](args = (%heads, %heads, %heads, %heads, %heads, %sums, 0.0, False))
    %scaled_dot_product_flash_attention_for_cpu_backward_0 : f32[1, 2, 5, 8] = call_function[target=operator.getitem](args = (%scaled_dot_product_flash_attention_for_cpu_backward, 0))
    %scaled_dot_product_flash_attention_for_cpu_backward_1 : f32[1, 2, 5, 8] = call_function[target=operator.getitem](args = (%scaled_dot_product_flash_attention_for_cpu_backward, 1))
    %scaled_dot_product_flash_attention_for_cpu_backward_2 : f32[1, 2, 5, 8] = call_function[target=operator.getitem](args = (%scaled_dot_product_flash_attention_for_cpu_backward, 2))
    %scaled_dot_product_cudnn_attention = call_function[target=aten._scaled_dot_product_cudnn_attention](args = (%heads, %heads, %heads, None, True))
    %scaled_dot_product_cudnn_attention_0 : f32[1, 2, 5, 8] = call_function[target=operator.getitem](args = (%scaled_dot_product_cudnn_attention, 0))
    %scaled_dot_product_cudnn_attention_1 : f32[1, 2, 5, 1] = call_function[target=operator.getitem](args = (%scaled_dot_product_cudnn_attention, 1))
    return (images,)
# quiet
