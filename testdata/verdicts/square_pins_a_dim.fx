---
dims:
  side: {min: 3}
inputs:
  x: f32[1, 3, side, side]
  w: f32[4, 3, 3, 3]
  head: f32[10, 144]
---
graph():
    %x = placeholder[target=x]
    %w = placeholder[target=w]
    %head = placeholder[target=head]
    %conv = call_function[target=aten.conv2d](args = (%x, %w))
    %flat = call_function[target=aten.flatten.using_ints](args = (%conv, 1))
    %out = call_function[target=aten.linear](args = (%flat, %head))  # error: specialized-dim
    return (out,)
# says: side must be 8
