---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 3]
  counts: i64[n]
  e: f32[n, 0]
---
graph():
    %x = placeholder[target=x]
    %counts = placeholder[target=counts]
    %e = placeholder[target=e]
    %places = call_function[target=aten.nonzero](args = (%x,))
    %by_axis = call_function[target=aten.where.default](args = (%x,))
    %columns = call_function[target=operator.getitem](args = (%by_axis, 1))
    %beside = call_function[target=aten.column_stack](args = ([%places, %columns],))
    %nowhere : i64[0, 2] = call_function[target=aten.nonzero](args = (%e,))
    %static : i64[7, 2] = call_function[target=aten.nonzero_static](args = (%x,), kwargs = {size: 7})
    %distinct = call_function[target=aten._unique2](args = (%x, True, True))
    %inverse : i64[n, 3] = call_function[target=operator.getitem](args = (%distinct, 1))
    %unasked : i64[0] = call_function[target=operator.getitem](args = (%distinct, 2))
    %distinct_rows = call_function[target=aten.unique_dim](args = (%x, 0))
    %rows = call_function[target=operator.getitem](args = (%distinct_rows, 0))
    %row_inverse : i64[n] = call_function[target=operator.getitem](args = (%distinct_rows, 1))
    %bins = call_function[target=aten.bincount](args = (%counts, %counts))
    %doubled : f32[6*n] = call_function[target=aten.repeat_interleave.self_int](args = (%x, 2))
    %varied = call_function[target=aten.repeat_interleave.self_Tensor](args = (%x, %counts, 0))
    %stated : f32[9, 3] = call_function[target=aten.repeat_interleave.self_Tensor](args = (%x, %counts, 0), kwargs = {output_size: 9})
    return (x,)
# quiet
# at n=4: beside i64[?, 3]; rows f32[?, 3]; bins f64[?]; varied f32[?, 3]
