---
dims:
  h: {min: 1}
  w: {min: 1}
inputs:
  x: f32[h, w]
---
graph():
    %x = placeholder[target=x]
    %h = call_function[target=aten.sym_size.int](args = (%x, 0))
    %over = call_function[target=operator.mod](args = (%h, 4))
    %short = call_function[target=operator.sub](args = (4, %over))
    %extra = call_function[target=operator.mod](args = (%short, 4))
    %padded = call_function[target=aten.constant_pad_nd](args = (%x, [0, 0, 0, %extra]))
    %height = call_function[target=aten.sym_size.int](args = (%padded, 0))
    %rows = call_function[target=operator.floordiv](args = (%height, 4))
    %w = call_function[target=aten.sym_size.int](args = (%x, 1))
    %windows : f32[(h + 3)//4, 4, w] = call_function[target=aten.view](args = (%padded, [%rows, -1, %w]))
    %joined : f32[h*w + w*((4 - h % 4) % 4)] = call_function[target=aten.view](args = (%windows, [-1]))
    return (joined,)
# at h=9 w=2: windows f32[3, 4, 2]
# quiet
