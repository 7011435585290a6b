---
dims:
  n: {min: 4}
inputs:
  x: f32[n, 3]
  row: f32[3]
  windows: f32[n - 1, 3, 2]
  picks: i64[n]
  places: i64[n, 3]
  mask: b8[3]
  w: f32[5, 3]
  wide: f32[n, 5]
  step: f32[]
  rows: f32[2, 3]
  gates: f32[n, 12]
  steps: f32[5, n, 3]
  theta: f32[2, 2, 3]
---
# Gradients without a forward rule to share, optimizers, and the halves of a synchronized batch norm.
graph():
    %x = placeholder
    %row = placeholder
    %windows = placeholder
    %picks = placeholder
    %places = placeholder
    %mask = placeholder
    %w = placeholder
    %wide = placeholder
    %step = placeholder
    %rows = placeholder
    %gates = placeholder
    %steps = placeholder
    %theta = placeholder
    %n = call_function[target=aten.sym_size.int](args = (%x, 0))
    %unfolded : f32[n, 3] = call_function[target=aten.unfold_backward.default](args = (%windows, [%n, 3], 0, 2, 1))
    %other_step = call_function[target=aten.unfold_backward.default](args = (%windows, [%n, 4], 0, 2, 1))  # error: shape-mismatch
    %selected : f32[7, 3] = call_function[target=aten.index_select_backward.default](args = (%x, [7, 3], 0, %picks))
    %narrower = call_function[target=aten.index_select_backward.default](args = (%x, [7, 2], 0, %picks))  # error: shape-mismatch
    %top : f32[n, 9] = call_function[target=aten.value_selecting_reduction_backward.default](args = (%x, 1, %places, [%n, 9], True))
    %masked : f32[n, 3] = call_function[target=aten.masked_select_backward.default](args = (%row, %x, %mask))
    %linear = call_function[target=aten.linear_backward.default](args = (%x, %wide, %w, [True, True, True]))
    %of_bias : f32[5] = call_function[target=operator.getitem](args = (%linear, 2))
    %weights : f32[n] = call_function[target=aten._embedding_bag_per_sample_weights_backward.default](args = (%x, %w, %picks, %picks, %picks, 0))
    %gathered : f32[n, 5] = call_function[target=aten.gather_backward.default](args = (%x, %wide, 1, %places, False))
    %unlike = call_function[target=aten.gather_backward.default](args = (%wide, %wide, 1, %places, False))  # error: shape-mismatch
    %sgd = call_function[target=aten._fused_sgd.default](args = ([%x, %row], [%x, %row], []), kwargs = {weight_decay: 0.0, momentum: 0.0, lr: 0.1, dampening: 0.0, nesterov: False, maximize: False, is_first_step: True})
    %stepped = call_function[target=operator.getitem](args = (%sgd, 0))
    %second : f32[3] = call_function[target=operator.getitem](args = (%stepped, 1))
    %lacking = call_function[target=aten._fused_sgd.default](args = ([%x, %row], [%x], []), kwargs = {weight_decay: 0.0, momentum: 0.0, lr: 0.1, dampening: 0.0, nesterov: False, maximize: False, is_first_step: True})  # error: bad-arguments
    %vendor = call_function[target=aten.cudnn_batch_norm_backward.default](args = (%x, %x, %row, None, None, %row, %row, 1e-05, %row))
    %of_weight : f32[3] = call_function[target=operator.getitem](args = (%vendor, 1))
    %statistics = call_function[target=aten.batch_norm_gather_stats.default](args = (%x, %rows, %rows, None, None, 0.1, 1e-05, 8))
    %mean : f32[3] = call_function[target=operator.getitem](args = (%statistics, 0))
    %normalized : f32[n, 3] = call_function[target=aten.batch_norm_elemt.default](args = (%x, None, None, %mean, %row, 1e-05))
    %other_channels = call_function[target=aten.batch_norm_elemt.default](args = (%wide, None, None, %mean, %row, 1e-05))  # error: shape-mismatch
    %cell = call_function[target=aten._thnn_fused_lstm_cell_backward.default](args = (%x, None, %x, %x, %gates, True))
    %of_biases : f32[12] = call_function[target=operator.getitem](args = (%cell, 4))
    %layer = call_function[target=aten.mkldnn_rnn_layer_backward.default](args = (%steps, %w, %w, %row, %row, %x, %x, %steps, %x, %x, None, None, None, False, 2, 3, 1, True, True, False, [], False, %row))
    %of_state : f32[n, 3] = call_function[target=operator.getitem](args = (%layer, 5))
    %both = call_function[target=aten.mkldnn_linear_backward_weights.default](args = (%wide, %x, %w, True))
    %of_w : f32[5, 3] = call_function[target=operator.getitem](args = (%both, 0))
    %sums = call_function[target=aten.batch_norm_backward_reduce.default](args = (%x, %x, %row, %row, None, True, False, False))
    %first_sum : f32[3] = call_function[target=operator.getitem](args = (%sums, 0))
    %ctc = call_function[target=aten._cudnn_ctc_loss.Tensor](args = (%steps, %picks, %picks, %picks, 0, True, False))
    %losses : f32[n] = call_function[target=operator.getitem](args = (%ctc, 0))
    %tangent : f32[n, 5, 3] = call_function[target=aten._new_zeros_with_same_feature_meta.default](args = (%x, %w), kwargs = {self_num_batch_dims: 1})
    %grid : f32[2, 6, 7, 2] = call_function[target=aten.cudnn_affine_grid_generator.default](args = (%theta, 2, 1, 6, 7))
    return ()
