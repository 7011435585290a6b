---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, m, 6]
  y: f32[n, 1, 6]
  w: {type: "f32[4, 6]", kind: parameter, target: w}
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %w = placeholder[target=w]
    %n_ = call_function[target=aten.sym_size.int](args = (%x, 0))
    %m_ = call_function[target=aten.sym_size.int](args = (%x, 1))
    %turned = call_function[target=aten.transpose.int](args = (%x, 0, 1))
    %split_only : f32[m, n, 2, 3] = call_function[target=aten.view](args = (%turned, [%m_, %n_, 2, 3]))
    %merged = call_function[target=aten.view](args = (%turned, [-1, 6]))  # error: shape-mismatch
    %reshaped : f32[n*m, 6] = call_function[target=aten.reshape](args = (%turned, [-1, 6]))
    %copied : f32[n*m, 6] = call_function[target=aten.view_copy](args = (%turned, [-1, 6]))
    %dense = call_function[target=aten.contiguous](args = (%turned,))
    %flat : f32[6*n*m] = call_function[target=aten.view](args = (%dense, [-1]))
    %still_turned = call_function[target=aten.relu](args = (%turned,))
    %after_pointwise = call_function[target=aten.view](args = (%still_turned, [-1]))  # error: shape-mismatch
    %turned_back = call_function[target=aten.transpose.int](args = (%turned, 1, 0))
    %restored : f32[6*n*m] = call_function[target=aten.view](args = (%turned_back, [-1]))
    %half = call_function[target=aten.slice.Tensor](args = (%x, 2, 0, 3))
    %outer_axes : f32[n*m, 3] = call_function[target=aten.view](args = (%half, [-1, 3]))
    %across_gaps = call_function[target=aten.view](args = (%half, [-1]))  # error: shape-mismatch
    %every_other = call_function[target=aten.slice.Tensor](args = (%x, 2, None, None, 2))
    %evenly_spaced : f32[3*n*m] = call_function[target=aten.view](args = (%every_other, [-1]))
    %thin = call_function[target=aten.transpose.int](args = (%y, 0, 1))
    %past_size_one : f32[6*n] = call_function[target=aten.view](args = (%thin, [-1]))
    %expanded = call_function[target=aten.expand](args = (%y, [-1, 4, -1]))
    %repeats = call_function[target=aten.view](args = (%expanded, [-1, 6]))  # error: shape-mismatch
    %weight = call_function[target=aten.t](args = (%w,))
    %unknown_strides : f32[24] = call_function[target=aten.view](args = (%weight, [-1]))
    %spaced_bytes = call_function[target=aten.view.dtype](args = (%every_other, torch.uint8))  # error: shape-mismatch
    return (x,)
# quiet
# says: reshape
