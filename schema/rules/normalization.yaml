# Normalisation layers. `training` is for operators without such an argument; `reserve` adds a workspace.
- rule: public_batch_norm
  ops: [batch_norm]
- rule: batch_norm
  ops: [native_batch_norm, _native_batch_norm_legit, _native_batch_norm_legit_functional,
        _native_batch_norm_legit_no_training, miopen_batch_norm]
- rule: batch_norm
  with: reserve
  ops: [_batch_norm_no_update, cudnn_batch_norm]
- rule: batch_norm
  with: reserve training
  ops: [_batch_norm_with_update, _batch_norm_with_update_functional]
- rule: batch_norm_backward
  ops: [native_batch_norm_backward, batch_norm_backward, _batch_norm_impl_index_backward]
- rule: vendor_batch_norm_backward
  ops: [cudnn_batch_norm_backward, miopen_batch_norm_backward]
- rule: batch_statistics
  ops: [batch_norm_stats, batch_norm_update_stats, batch_norm_gather_stats, batch_norm_gather_stats_with_counts]
- rule: normalize_by_statistics
  ops: [batch_norm_elemt]
- rule: instance_norm
  ops: [instance_norm]
- rule: group_norm
  ops: [group_norm, native_group_norm, native_group_norm_backward]
- rule: layer_norm
  ops: [layer_norm, native_layer_norm, native_layer_norm_backward]
- rule: rms_norm
  ops: [rms_norm, _fused_rms_norm, _fused_rms_norm_backward]
- rule: weight_norm
  ops: [_weight_norm, _weight_norm_interface, _weight_norm_interface_backward, _weight_norm_differentiable_backward]
