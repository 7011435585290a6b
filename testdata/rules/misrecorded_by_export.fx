---
dims:
  n: {min: 2}
inputs:
  x: f32[4, n, 2]
  state: f32[1, n, 3]
  w_ih: f32[12, 2]
  w_hh: f32[12, 3]
  nothing: f32[0, 3]
---
graph():
    %x = placeholder
    %state = placeholder
    %w_ih = placeholder
    %w_hh = placeholder
    %nothing = placeholder
    %lstm = call_function[target=aten.lstm.input](args = (%x, [%state, %state], [%w_ih, %w_hh], False, 1, 0.0, False, False, False))
    %hidden : f32[1, 1, n, 3] = call_function[target=operator.getitem](args = (%lstm, 1))
    %last : f32[1, n, 3] = call_function[target=aten.select.int](args = (%hidden, 0, -1))
    %size : Sym(n) = call_function[target=aten.sym_size.int](args = (%last, 1))
    %scores : f32[1, n, 12] = call_function[target=aten.linear](args = (%last, %w_hh))
    %dropped = call_function[target=aten.native_dropout](args = (%nothing, 0.5, True))
    %mask : b8[0, 3] = call_function[target=operator.getitem](args = (%dropped, 1))
    return (scores, size)
# quiet
# at n=5: hidden f32[1, 5, 3]; size 3; scores f32[5, 12]; mask f32[0, 3]
