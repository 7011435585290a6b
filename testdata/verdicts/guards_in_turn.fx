---
dims:
  h: {min: 2}
inputs:
  w: f32[1, 1, 5, 5]
  x: f32[1, 1, h, 64]
---
graph():
    %w = placeholder[target=w]
    %x = placeholder[target=x]
    %first = call_function[target=aten.conv2d](args = (%x, %w, None, [2, 2]))  # error: constraint-violation
    %again = call_function[target=aten.conv2d](args = (%x, %w, None, [2, 2]))
    %second = call_function[target=aten.conv2d](args = (%first, %w, None, [2, 2]))  # error: constraint-violation
    return (second, again)
# The help for each is what the whole graph needs.
# says: h: {min: 13}
