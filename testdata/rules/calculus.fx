---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4]
  front: i64[m, 4]
  points: f64[4]
  long: i64[n]
  one: f32[1]
---
graph():
    %x = placeholder[target=x]
    %front = placeholder[target=front]
    %points = placeholder[target=points]
    %long = placeholder[target=long]
    %one = placeholder[target=one]
    %diff : f32[n - 1, 4] = call_function[target=aten.diff](args = (%x, 1, 0))
    %diff_1 : f32[n + m - 2, 4] = call_function[target=aten.diff](args = (%x, 2, 0, %front))
    %diff_2 : f32[n, 0] = call_function[target=aten.diff](args = (%x, 7))
    %gradient = call_function[target=aten.gradient.scalarint](args = (%x,))
    %gradient_a : f32[n, 4] = call_function[target=operator.getitem](args = (%gradient, 0))
    %gradient_b : f32[n, 4] = call_function[target=operator.getitem](args = (%gradient, 1))
    %gradient_1 = call_function[target=aten.gradient.tensorarray](args = (%x,), kwargs = {spacing: [%points], dim: [1]})
    %gradient_1_a : f64[n, 4] = call_function[target=operator.getitem](args = (%gradient_1, 0))
    %trapezoid : f32[] = call_function[target=aten.trapezoid.dx](args = (%long,))
    %trapezoid_1 : f64[n] = call_function[target=aten.trapezoid.x](args = (%x, %points))
    %cumulative_trapezoid : f32[n - 1, 4] = call_function[target=aten.cumulative_trapezoid.dx](args = (%x,), kwargs = {dim: 0})
    %bad_diff = call_function[target=aten.diff](args = (%x, 1, 0, %points))  # error: shape-mismatch
    %bad_gradient = call_function[target=aten.gradient.scalarint](args = (%one,))  # error: shape-mismatch
    %bad_trapezoid = call_function[target=aten.trapezoid.x](args = (%x, %one))  # error: shape-mismatch
    %bad_gradient_1 = call_function[target=aten.gradient.scalarrayint](args = (%x,), kwargs = {spacing: [1.0]})  # error: bad-arguments
    return (x,)
# quiet
