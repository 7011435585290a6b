---
dims:
  n: {min: 0}
  m: {min: 3}
inputs:
  x: f32[n, 2, m, 4]
  v: f32[4]
---
graph():
    %x = placeholder[target=x]
    %v = placeholder[target=v]
    %constant : f32[n, 2, m - 1, 7] = call_function[target=aten.constant_pad_nd](args = (%x, [1, 2, -2, 1]))
    %mirrored : f32[n, 2, m + 2, 10] = call_function[target=aten.pad](args = (%x, [3, 3, 2, 0], 'reflect'))
    %edged : f32[n, 2, m, 22] = call_function[target=aten.replication_pad2d](args = (%x, [9, 9, 0, 0]))
    %wrapped : f32[n, 2, m + 3, 12] = call_function[target=aten.pad](args = (%x, [4, 4, 0, 3], 'circular'))
    %gradient : f32[n, 2, m, 4] = call_function[target=aten.reflection_pad2d_backward](args = (%mirrored, %x, [3, 3, 2, 0]))
    %odd = call_function[target=aten.constant_pad_nd](args = (%x, [1]))  # error: bad-arguments
    %cropped = call_function[target=aten.constant_pad_nd](args = (%v, [-5, 3]))  # error: shape-mismatch
    %wide = call_function[target=aten.reflection_pad2d](args = (%x, [4, 0, 0, 0]))  # error: shape-mismatch
    %twice_round = call_function[target=aten.pad](args = (%x, [5, 0, 0, 0], 'circular'))  # error: shape-mismatch
    %no_image = call_function[target=aten.pad](args = (%v, [1, 1], 'replicate'))  # error: shape-mismatch
    %mode = call_function[target=aten.pad](args = (%v, [1, 1], 'mirror'))  # error: bad-arguments
    return (x,)
# quiet
