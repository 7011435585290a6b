---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 10]
  y: f32[3*n]
  e: f32[0]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %e = placeholder[target=e]
    %fours = call_function[target=aten.split.Tensor](args = (%x, 4, 1))
    %remainder : f32[n, 2] = call_function[target=operator.getitem](args = (%fours, 2))
    %thirds = call_function[target=aten.chunk](args = (%y, 3))
    %third : f32[n] = call_function[target=operator.getitem](args = (%thirds, 2))
    %halves = call_function[target=aten.chunk](args = (%x, 2))
    %lower : f32[n//2, 10] = call_function[target=operator.getitem](args = (%halves, 1))
    %five_not_six = call_function[target=aten.chunk](args = (%x, 6, 1))
    %fifth : f32[n, 2] = call_function[target=operator.getitem](args = (%five_not_six, 4))
    %sixth = call_function[target=operator.getitem](args = (%five_not_six, 5))  # error: bad-arguments
    %nothings = call_function[target=aten.chunk](args = (%e, 3))
    %nothing : f32[0] = call_function[target=operator.getitem](args = (%nothings, 2))
    %sized = call_function[target=aten.split_with_sizes](args = (%x, [3, 0, 7], -1))
    %seven : f32[n, 7] = call_function[target=operator.getitem](args = (%sized, 2))
    %columns = call_function[target=aten.unbind.int](args = (%x, 1))
    %column : f32[n] = call_function[target=operator.getitem](args = (%columns, 9))
    %sections = call_function[target=aten.tensor_split.sections](args = (%x, 3))
    %section : f32[(n + 1)//3, 10] = call_function[target=operator.getitem](args = (%sections, 1))
    %cut = call_function[target=aten.tensor_split.indices](args = (%x, [7, -1], 1))
    %between : f32[n, 2] = call_function[target=operator.getitem](args = (%cut, 1))
    %pieces = call_function[target=aten.hsplit.int](args = (%y, 3))
    %piece : f32[n] = call_function[target=operator.getitem](args = (%pieces, 0))
    %wrong_sum = call_function[target=aten.split_with_sizes](args = (%x, [3, 3], 1))  # error: shape-mismatch
    %zero = call_function[target=aten.split.Tensor](args = (%x, 0, 1))  # error: shape-mismatch
    %uneven = call_function[target=aten.hsplit.int](args = (%x, 3))  # error: shape-mismatch
    %flat = call_function[target=aten.dsplit.int](args = (%x, 1))  # error: shape-mismatch
    return (x,)
# quiet
