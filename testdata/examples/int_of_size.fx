---
dims:
  height: {min: 2}
inputs:
  x: f32[1, 3, height, 32]
---
graph():
    %x = placeholder[target=x]
    %rows = call_function[target=aten.sym_size.int](args = (%x, 2))
    %scaled = call_function[target=operator.truediv](args = (%rows, 1))
    %whole = call_function[target=math.trunc](args = (%scaled,))
    %traced = call_function[target=operator.eq](args = (%whole, 32))
    %guard = call_function[target=aten._assert_scalar](args = (%traced, 'int() fixed this size'))  # error: specialized-dim
    %out = call_function[target=aten.upsample_nearest2d.vec](args = (%x, [32, 32], None))
    return (out,)
# int(x.shape[2] / 1). Python's int() takes the example's value, and leaves a guard that only it meets.
# says: height must be 32
