---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 6]
  even: f32[2*m, 3]
  odd: f32[2*m + 1]
  long: i64[n]
  slopes: f32[6]
  slope: f32[1]
  five: f32[5]
  row: f32[n]
---
graph():
    %x = placeholder[target=x]
    %even = placeholder[target=even]
    %odd = placeholder[target=odd]
    %long = placeholder[target=long]
    %slopes = placeholder[target=slopes]
    %slope = placeholder[target=slope]
    %five = placeholder[target=five]
    %row = placeholder[target=row]
    %relu : i64[n] = call_function[target=aten.relu](args = (%long,))
    %gelu : f32[n, 6] = call_function[target=aten.gelu](args = (%x,), kwargs = {approximate: tanh})
    %celu : f32[n, 6] = call_function[target=aten.celu](args = (%x, 2.0))
    %softshrink : f32[n, 6] = call_function[target=aten.softshrink](args = (%x,))
    %rrelu : f32[n, 6] = call_function[target=aten.rrelu](args = (%x,))
    %prelu : f32[n, 6] = call_function[target=aten.prelu](args = (%x, %slopes))
    %prelu_1 : f32[n, 6] = call_function[target=aten.prelu](args = (%x, %slope))
    %glu : f32[m, 3] = call_function[target=aten.glu](args = (%even, 0))
    %softmax : f64[n] = call_function[target=aten.softmax.int](args = (%long, 0, torch.float64))
    %softmax_backward_data : f32[n, 6] = call_function[target=aten._softmax_backward_data](args = (%x, %x, -1, torch.float32))
    %log_sigmoid_forward = call_function[target=aten.log_sigmoid_forward](args = (%x,))
    %log_sigmoid_forward_a : f32[n, 6] = call_function[target=operator.getitem](args = (%log_sigmoid_forward, 0))
    %log_sigmoid_forward_b : f32[n, 6] = call_function[target=operator.getitem](args = (%log_sigmoid_forward, 1))
    %log_sigmoid_backward : f32[n, 6] = call_function[target=aten.log_sigmoid_backward](args = (%x, %x, %x))
    %dropout : i64[n] = call_function[target=aten.dropout](args = (%long, 0.5, False))
    %native_dropout = call_function[target=aten.native_dropout](args = (%x, 0.5, True))
    %native_dropout_a : f32[n, 6] = call_function[target=operator.getitem](args = (%native_dropout, 0))
    %native_dropout_b : b8[n, 6] = call_function[target=operator.getitem](args = (%native_dropout, 1))
    %bad_gelu = call_function[target=aten.gelu](args = (%long,))  # error: dtype-mismatch
    %bad_softmax = call_function[target=aten.softmax.int](args = (%long, 0))  # error: dtype-mismatch
    %bad_dropout = call_function[target=aten.dropout](args = (%long, 0.5, True))  # error: dtype-mismatch
    %bad_prelu = call_function[target=aten.prelu](args = (%x, %five))  # error: shape-mismatch
    %bad_glu = call_function[target=aten.glu](args = (%odd,))  # error: shape-mismatch
    %bad_feature_dropout = call_function[target=aten.feature_dropout](args = (%row, 0.5, True))  # error: shape-mismatch
    %bad_gelu_1 = call_function[target=aten.gelu](args = (%x,), kwargs = {approximate: sigmoid})  # error: bad-arguments
    %bad_softmax_1 = call_function[target=aten._softmax](args = (%x, 2, False))  # error: bad-arguments
    %bad_dropout_1 = call_function[target=aten.dropout](args = (%x, 1.5, False))  # error: bad-arguments
    %bad_celu = call_function[target=aten.celu](args = (%x, 0))  # error: bad-arguments
    return (x,)
# quiet
