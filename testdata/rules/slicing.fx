---
dims:
  n: {min: 0}
  m: {min: 2}
inputs:
  x: f32[n, 5]
  y: f32[m, 5]
  row: f32[5]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %row = placeholder[target=row]
    %all : f32[n, 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, 0, 9223372036854775807))
    %head : f32[Min(n, 3), 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, None, 3))
    %tail : f32[Min(n, 3), 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, -3))
    %inner : f32[Max(n - 2, 0), 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, 1, -1))
    %even : f32[(n + 1)//2, 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, None, None, 2))
    %rest : f32[m - 1, 5] = call_function[target=aten.slice.Tensor](args = (%y, 0, 1, 9223372036854775807))
    %crossed : f32[n, 0] = call_function[target=aten.slice.Tensor](args = (%x, 1, 4, 2))
    %beyond : f32[0, 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, 9223372036854775807))
    %first : f32[Min(n, 1), 5] = call_function[target=aten.slice.Tensor](args = (%x, 0, -9223372036854775808, 9223372036854775807, 9223372036854775807))
    %last : f32[5] = call_function[target=aten.select.int](args = (%y, 0, -1))
    %middle : f32[m, 2] = call_function[target=aten.narrow](args = (%y, 1, -3, 2))
    %above : f32[Min(m, 4)] = call_function[target=aten.diagonal](args = (%y, 1))
    %square : f32[m, 7, 7] = call_function[target=aten.diag_embed](args = (%y, -2))
    %matrix : f32[6, 6] = call_function[target=aten.diag](args = (%row, 1))
    %written : f32[m, 5] = call_function[target=aten.select_scatter](args = (%y, %row, 0, 1))
    %pasted : f32[m, 5] = call_function[target=aten.slice_scatter](args = (%y, %rest, 0, 1))
    %gradient : f32[3, 5] = call_function[target=aten.select_backward](args = (%row, [3, 5], 0, 2))
    %no_step = call_function[target=aten.slice.Tensor](args = (%x, 0, 0, 1, 0))  # error: shape-mismatch
    %outside = call_function[target=aten.select.int](args = (%x, 1, 5))  # error: shape-mismatch
    %before = call_function[target=aten.select.int](args = (%x, 1, -6))  # error: shape-mismatch
    %overlong = call_function[target=aten.narrow](args = (%x, 1, 3, 3))  # error: shape-mismatch
    %one_axis = call_function[target=aten.diagonal](args = (%y, 0, 1, -1))  # error: bad-arguments
    %misfit = call_function[target=aten.slice_scatter](args = (%y, %y, 1, 1))  # error: shape-mismatch
    return (x,)
# quiet
