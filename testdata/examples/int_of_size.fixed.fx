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
    %out = call_function[target=aten.upsample_nearest2d.vec](args = (%x, [%whole, 32], None))
    return (out,)
# math.trunc(x.shape[2] / 1), or x.shape[2] // 1, keeps the size symbolic.
# flags: --dynamic out:2
# quiet
# at height=50: out f32[1, 3, 50, 32]
