---
dims:
  n: {min: 2}
  h: {min: 8}
inputs:
  x: f32[n, 6, h]
  low: bf16[n, 6, h]
  v: f32[6]
  other: f32[4]
  rows: f32[n, h, 4]
  wide: f64[6]
  gains: f32[n, 1, 1]
---
graph():
    %x = placeholder[target=x]
    %low = placeholder[target=low]
    %v = placeholder[target=v]
    %other = placeholder[target=other]
    %rows = placeholder[target=rows]
    %wide = placeholder[target=wide]
    %gains = placeholder[target=gains]
    %evaluated : f32[n, 6, h] = call_function[target=aten.batch_norm](args = (%x, %v, %v, %v, %v, False, 0.1, 1e-05, True))
    %trained = call_function[target=aten._native_batch_norm_legit_functional](args = (%low, %v, %v, %v, %v, True, 0.1, 1e-05))
    %trained_0 : bf16[n, 6, h] = call_function[target=operator.getitem](args = (%trained, 0))
    %trained_1 : f32[6] = call_function[target=operator.getitem](args = (%trained, 1))
    %trained_2 : f32[6] = call_function[target=operator.getitem](args = (%trained, 2))
    %trained_3 : f32[6] = call_function[target=operator.getitem](args = (%trained, 3))
    %trained_4 : f32[6] = call_function[target=operator.getitem](args = (%trained, 4))
    %instance : f32[n, 6, h] = call_function[target=aten.instance_norm](args = (%x, None, None, None, None, True, 0.1, 1e-05, True))
    %grouped : f32[n, 6, h] = call_function[target=aten.group_norm](args = (%x, 3, %v, %v))
    %layer = call_function[target=aten.native_layer_norm](args = (%rows, [4], %other, None, 1e-05))
    %layer_0 : f32[n, h, 4] = call_function[target=operator.getitem](args = (%layer, 0))
    %layer_1 : f32[n, h, 1] = call_function[target=operator.getitem](args = (%layer, 1))
    %layer_2 : f32[n, h, 1] = call_function[target=operator.getitem](args = (%layer, 2))
    %rms : f32[n, h, 4] = call_function[target=aten.rms_norm](args = (%rows, [4], %other))
    %weighted = call_function[target=aten._weight_norm_interface](args = (%x, %gains, 0))
    %weighted_0 : f32[n, 6, h] = call_function[target=operator.getitem](args = (%weighted, 0))
    %weighted_1 : f32[n, 1, 1] = call_function[target=operator.getitem](args = (%weighted, 1))
    %channels = call_function[target=aten.batch_norm](args = (%x, %other, %v, %v, %v, False, 0.1, 1e-05, True))  # error: shape-mismatch
    %no_statistics = call_function[target=aten.batch_norm](args = (%x, %v, %v, None, None, False, 0.1, 1e-05, True))  # error: bad-arguments
    %mixed = call_function[target=aten.group_norm](args = (%x, 3, %wide))  # error: dtype-mismatch
    %uneven = call_function[target=aten.group_norm](args = (%x, 4))  # error: shape-mismatch
    %last_size = call_function[target=aten.layer_norm](args = (%rows, [6]))  # error: shape-mismatch
    %wrong_weight = call_function[target=aten.layer_norm](args = (%rows, [4], %v))  # error: shape-mismatch
    return (weighted_1,)
# quiet
