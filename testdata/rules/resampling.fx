---
dims:
  n: {min: 2}
  h: {min: 8}
inputs:
  x: f32[n, 3, h, 5]
  grid: f32[n, 7, 6, 2]
  deep: f32[n, 7, 6, 3]
  theta: f32[2, 2, 3]
  whole: i64[1, 1, 2, 2]
---
graph():
    %x = placeholder[target=x]
    %grid = placeholder[target=grid]
    %deep = placeholder[target=deep]
    %theta = placeholder[target=theta]
    %whole = placeholder[target=whole]
    %doubled : f32[n, 3, 2*h, 8] = call_function[target=aten.upsample_nearest2d.vec](args = (%x, None, [2.0, 1.7]))
    %sized : f32[n, 3, 4, 9] = call_function[target=aten.upsample_bilinear2d.vec](args = (%x, [4, 9], False, None))
    %sampled : f32[n, 3, 7, 6] = call_function[target=aten.grid_sampler](args = (%x, %grid, 0, 0, False))
    %affine : f32[2, 8, 9, 2] = call_function[target=aten.affine_grid_generator](args = (%theta, [2, 3, 8, 9], False))
    %both = call_function[target=aten.upsample_nearest2d.vec](args = (%x, [4, 4], [2.0, 2.0]))  # error: bad-arguments
    %to_nothing = call_function[target=aten.upsample_nearest2d.vec](args = (%x, None, [1.0, 0.1]))  # error: shape-mismatch
    %rank = call_function[target=aten.upsample_linear1d.vec](args = (%x, [4], False, None))  # error: shape-mismatch
    %integers = call_function[target=aten.upsample_bicubic2d.vec](args = (%whole, [4, 4], False, None))  # error: dtype-mismatch
    %coordinates = call_function[target=aten.grid_sampler](args = (%x, %deep, 0, 0, False))  # error: shape-mismatch
    return (affine,)
# quiet
