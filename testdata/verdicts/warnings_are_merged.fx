---
dims:
  height: {min: 2, auto: true}
inputs:
  w: f32[1, 1, 5, 5]
  x: f32[1, 1, height, 64]
---
graph():
    %w = placeholder[target=w]
    %x = placeholder[target=x]
    %first = call_function[target=aten.conv2d](args = (%x, %w, None, [2, 2]))
    %second = call_function[target=aten.conv2d](args = (%first, %w, None, [2, 2]))
    %third = call_function[target=aten.conv2d](args = (%second, %w, None, [2, 2]))  # note: model-limit
    return (third,)
# quiet
# says: height must be at least 29
# at height=29: third f32[1, 1, 1, 5]
# at height=28: outside
