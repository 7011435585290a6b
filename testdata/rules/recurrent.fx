---
dims:
  n: {min: 2}
  h: {min: 8}
inputs:
  x: f32[n, h, 3]
  state: f32[2, n, 5]
  narrow: f32[2, n, 2]
  w_ih: f32[20, 3]
  w_hh: f32[20, 5]
  w_hp: f32[20, 2]
  w_hr: f32[2, 5]
  step: f32[n, 3]
  hidden: f32[n, 5]
---
graph():
    %x = placeholder[target=x]
    %state = placeholder[target=state]
    %narrow = placeholder[target=narrow]
    %w_ih = placeholder[target=w_ih]
    %w_hh = placeholder[target=w_hh]
    %w_hp = placeholder[target=w_hp]
    %w_hr = placeholder[target=w_hr]
    %step = placeholder[target=step]
    %hidden = placeholder[target=hidden]
    %both_ways = call_function[target=aten.lstm.input](args = (%x, [%state, %state], [%w_ih, %w_hh, %w_ih, %w_hh], False, 1, 0.0, False, True, True))
    %both_ways_0 : f32[n, h, 10] = call_function[target=operator.getitem](args = (%both_ways, 0))
    %both_ways_1 : f32[2, n, 5] = call_function[target=operator.getitem](args = (%both_ways, 1))
    %both_ways_2 : f32[2, n, 5] = call_function[target=operator.getitem](args = (%both_ways, 2))
    %projected = call_function[target=aten.lstm.input](args = (%x, [%narrow, %state], [%w_ih, %w_hp, %w_hr, %w_ih, %w_hp, %w_hr], False, 1, 0.0, False, True, True))
    %projected_0 : f32[n, h, 4] = call_function[target=operator.getitem](args = (%projected, 0))
    %projected_1 : f32[2, n, 2] = call_function[target=operator.getitem](args = (%projected, 1))
    %projected_2 : f32[2, n, 5] = call_function[target=operator.getitem](args = (%projected, 2))
    %misstated : f32[2, 2, n, 5] = call_function[target=operator.getitem](args = (%both_ways, 1))  # error: annotation-mismatch
    %cell = call_function[target=aten.lstm_cell](args = (%step, [%hidden, %hidden], %w_ih, %w_hh))
    %cell_0 : f32[n, 5] = call_function[target=operator.getitem](args = (%cell, 0))
    %cell_1 : f32[n, 5] = call_function[target=operator.getitem](args = (%cell, 1))
    %second_layer = call_function[target=aten.lstm.input](args = (%x, [%state, %state], [%w_ih, %w_hh, %w_ih, %w_hh], False, 2, 0.0, False, False, True))  # error: shape-mismatch
    %no_biases = call_function[target=aten.lstm.input](args = (%x, [%state, %state], [%w_ih, %w_hh, %w_ih, %w_hh], True, 1, 0.0, False, True, True))  # error: bad-arguments
    %gates = call_function[target=aten.gru_cell](args = (%step, %hidden, %w_ih, %w_hh))  # error: shape-mismatch
    return (cell_1,)
# quiet
