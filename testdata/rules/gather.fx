---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 5]
  i: i64[n, m]
  v: i64[m]
  rows: f32[m, 5]
  narrow: i32[m]
  tall: i64[2, 6]
---
graph():
    %x = placeholder[target=x]
    %i = placeholder[target=i]
    %v = placeholder[target=v]
    %rows = placeholder[target=rows]
    %narrow = placeholder[target=narrow]
    %tall = placeholder[target=tall]
    %gathered : f32[n, m] = call_function[target=aten.gather](args = (%x, 1, %i))
    %scattered : f32[n, 5] = call_function[target=aten.scatter.src](args = (%x, 1, %i, %gathered))
    %reduced : f32[n, 5] = call_function[target=aten.scatter_reduce.two](args = (%x, -1, %i, %gathered, 'amax'))
    %along : f32[n, m] = call_function[target=aten.take_along_dim](args = (%x, %i, 1))
    %taken : f32[n, m] = call_function[target=aten.take](args = (%x, %i))
    %put : f32[n, 5] = call_function[target=aten.put](args = (%x, %i, %gathered))
    %selected : f32[n, m] = call_function[target=aten.index_select](args = (%x, 1, %narrow))
    %added : f32[n, 5] = call_function[target=aten.index_add](args = (%x, 0, %v, %rows))
    %copied : f32[n, 5] = call_function[target=aten.index_copy](args = (%x, 0, %v, %rows))
    %filled : f32[n, 5] = call_function[target=aten.index_fill.int_Scalar](args = (%x, 0, %v, 0.5))
    %rank = call_function[target=aten.gather](args = (%x, 0, %v))  # error: shape-mismatch
    %longer = call_function[target=aten.gather](args = (%x, 0, %tall))  # error: shape-mismatch
    %source_dtype = call_function[target=aten.scatter_add](args = (%x, 1, %i, %i))  # error: dtype-mismatch
    %reduction = call_function[target=aten.scatter_reduce.two](args = (%x, 1, %i, %gathered, 'median'))  # error: bad-arguments
    %matrix = call_function[target=aten.index_select](args = (%x, 0, %i))  # error: shape-mismatch
    %needs_i64 = call_function[target=aten.index_copy](args = (%x, 0, %narrow, %rows))  # error: dtype-mismatch
    %by_length : f32[m, 5] = call_function[target=aten.segment_reduce](args = (%x, sum), kwargs = {lengths: %narrow})
    %by_offset : f32[n, m - 1] = call_function[target=aten.segment_reduce](args = (%x, max), kwargs = {offsets: %i, axis: -1})
    %no_segments = call_function[target=aten.segment_reduce](args = (%x, sum))  # error: bad-arguments
    %other_axis = call_function[target=aten.segment_reduce](args = (%x, sum), kwargs = {lengths: %v, axis: 1})  # error: shape-mismatch
    %of_integers = call_function[target=aten.segment_reduce](args = (%i, sum), kwargs = {lengths: %v})  # error: dtype-mismatch
    return (x,)
# quiet
