---
dims:
  n: {min: 2}
  h: {min: 8}
inputs:
  x: f32[n, 3, h, 5]
  line: f32[3, h]
  places: i64[n, 3, h, 5]
  samples: f32[n, 3, 2]
  flags: b8[1, 4, 4]
---
graph():
    %x = placeholder[target=x]
    %line = placeholder[target=line]
    %places = placeholder[target=places]
    %samples = placeholder[target=samples]
    %flags = placeholder[target=flags]
    %floored : f32[n, 3, h//2, 2] = call_function[target=aten.max_pool2d](args = (%x, [2, 2]))
    %ceiled : f32[n, 3, (h + 1)//2, 3] = call_function[target=aten.avg_pool2d](args = (%x, [2, 2], [], [0, 0], True))
    %last_window_dropped : f32[n, 3, h//2 + 1, 3] = call_function[target=aten.max_pool2d](args = (%x, [2, 2], [2, 2], [1, 1], [1, 1], True))
    %dilated = call_function[target=aten.max_pool1d_with_indices](args = (%line, [3], [1], [0], [2]))
    %dilated_0 : f32[3, h - 4] = call_function[target=operator.getitem](args = (%dilated, 0))
    %dilated_1 : i64[3, h - 4] = call_function[target=operator.getitem](args = (%dilated, 1))
    %adapted = call_function[target=aten.adaptive_max_pool2d](args = (%x, [7, 2]))
    %adapted_0 : f32[n, 3, 7, 2] = call_function[target=operator.getitem](args = (%adapted, 0))
    %adapted_1 : i64[n, 3, 7, 2] = call_function[target=operator.getitem](args = (%adapted, 1))
    %mean : f32[1, 1] = call_function[target=aten.adaptive_avg_pool2d](args = (%line, [1, 1]))
    %fractional = call_function[target=aten.fractional_max_pool2d](args = (%x, [2, 2], [4, 3], %samples))
    %fractional_0 : f32[n, 3, 4, 3] = call_function[target=operator.getitem](args = (%fractional, 0))
    %fractional_1 : i64[n, 3, 4, 3] = call_function[target=operator.getitem](args = (%fractional, 1))
    %unpooled : f32[n, 3, 20, 10] = call_function[target=aten.max_unpool2d](args = (%x, %places, [20, 10]))
    %gradient : f32[n, 3, h, 5] = call_function[target=aten.avg_pool2d_backward](args = (%ceiled, %x, [2, 2], [], [0, 0], True, True, None))
    %wrong_gradient = call_function[target=aten.avg_pool2d_backward](args = (%x, %x, [1, 2], [], [0, 0], True, True, None))  # error: shape-mismatch
    %too_wide = call_function[target=aten.max_pool2d](args = (%x, [2, 6]))  # error: shape-mismatch
    %padding = call_function[target=aten.max_pool2d](args = (%x, [2, 2], [], [2, 2]))  # error: shape-mismatch
    %booleans = call_function[target=aten.avg_pool2d](args = (%flags, [2, 2]))  # error: dtype-mismatch
    %no_divisor = call_function[target=aten.avg_pool2d](args = (%x, [2, 2], [], [0, 0], False, True, 0))  # error: bad-arguments
    %three_sizes = call_function[target=aten.adaptive_avg_pool2d](args = (%x, [2, 2, 2]))  # error: bad-arguments
    return (gradient,)
# quiet
