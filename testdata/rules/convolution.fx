---
dims:
  n: {min: 2}
  h: {min: 8}
  t: {min: 1}
inputs:
  x: f32[n, 4, h, 9]
  single: f32[4, h, 9]
  w: f32[6, 4, 3, 3]
  halves: f32[6, 2, 3, 3]
  up: f32[4, 3, 2, 2]
  bias: f32[6]
  short: f32[1, 4, t, 9]
  low: bf16[6, 4, 3, 3]
---
graph():
    %x = placeholder[target=x]
    %single = placeholder[target=single]
    %w = placeholder[target=w]
    %halves = placeholder[target=halves]
    %up = placeholder[target=up]
    %bias = placeholder[target=bias]
    %short = placeholder[target=short]
    %low = placeholder[target=low]
    %strided : f32[n, 6, (h + 1)//2, 5] = call_function[target=aten.conv2d](args = (%x, %w, %bias, [2, 2], [1, 1]))
    %unbatched : f32[6, h - 2, 7] = call_function[target=aten.conv2d](args = (%single, %w))
    %grouped : f32[n, 6, h - 4, 5] = call_function[target=aten.convolution](args = (%x, %halves, None, [1], [0], [2], False, [0], 2))
    %same : f32[n, 6, h, 9] = call_function[target=aten.conv2d.padding](args = (%x, %w, None, [1, 1], "same"))
    %doubled : f32[n, 3, 2*h + 1, 18] = call_function[target=aten.conv_transpose2d.input](args = (%x, %up, None, [2, 2], [0, 0], [1, 0]))
    %gradients = call_function[target=aten.convolution_backward](args = (%grouped, %x, %halves, [6], [1], [0], [2], False, [0], 2, [True, True, True]))
    %gradients_0 : f32[n, 4, h, 9] = call_function[target=operator.getitem](args = (%gradients, 0))
    %gradients_1 : f32[6, 2, 3, 3] = call_function[target=operator.getitem](args = (%gradients, 1))
    %gradients_2 : f32[6] = call_function[target=operator.getitem](args = (%gradients, 2))
    %columns : f32[n, 24, 3*h - 3] = call_function[target=aten.im2col](args = (%x, [2, 3], [1, 1], [0, 0], [1, 3]))
    %channels = call_function[target=aten.conv2d](args = (%x, %halves))  # error: shape-mismatch
    %too_wide = call_function[target=aten.conv2d](args = (%x, %w, None, [1, 1], [0, 0], [1, 5]))  # error: shape-mismatch
    %wrong_bias = call_function[target=aten.conv_transpose2d.input](args = (%x, %up, %bias))  # error: shape-mismatch
    %mixed = call_function[target=aten.conv2d](args = (%x, %low))  # error: dtype-mismatch
    %no_stride = call_function[target=aten.conv2d](args = (%x, %w, None, [0, 1]))  # error: bad-arguments
    %strided_same = call_function[target=aten.conv2d.padding](args = (%x, %w, None, [2, 2], "same"))  # error: bad-arguments
    %too_short = call_function[target=aten.conv2d](args = (%short, %w))  # error: constraint-violation
    return (columns,)
# quiet
