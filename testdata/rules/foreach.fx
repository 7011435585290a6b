---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4]
  row: f64[4]
  long: i64[m]
  scalar: f32[]
---
graph():
    %x = placeholder[target=x]
    %row = placeholder[target=row]
    %long = placeholder[target=long]
    %scalar = placeholder[target=scalar]
    %foreach_sqrt = call_function[target=aten._foreach_sqrt](args = ([%x, %long],))
    %foreach_sqrt_a : f32[n, 4] = call_function[target=operator.getitem](args = (%foreach_sqrt, 0))
    %foreach_sqrt_b : f32[m] = call_function[target=operator.getitem](args = (%foreach_sqrt, 1))
    %foreach_add = call_function[target=aten._foreach_add.List](args = ([%x, %long], [%row, %long]))
    %foreach_add_a : f64[n, 4] = call_function[target=operator.getitem](args = (%foreach_add, 0))
    %foreach_add_b : i64[m] = call_function[target=operator.getitem](args = (%foreach_add, 1))
    %foreach_mul = call_function[target=aten._foreach_mul.ScalarList](args = ([%x, %long], [2, 0.5]))
    %foreach_mul_a : f32[n, 4] = call_function[target=operator.getitem](args = (%foreach_mul, 0))
    %foreach_mul_b : f32[m] = call_function[target=operator.getitem](args = (%foreach_mul, 1))
    %foreach_norm = call_function[target=aten._foreach_norm.Scalar](args = ([%x, %row],))
    %foreach_norm_a : f32[] = call_function[target=operator.getitem](args = (%foreach_norm, 0))
    %foreach_norm_b : f64[] = call_function[target=operator.getitem](args = (%foreach_norm, 1))
    %foreach_copy = call_function[target=aten._foreach_copy](args = ([%x], [%row]))
    %foreach_copy_a : f32[n, 4] = call_function[target=operator.getitem](args = (%foreach_copy, 0))
    %foreach_mul_1 = call_function[target=aten._foreach_mul_.Tensor](args = ([%x, %row], %scalar))
    %bad_foreach_add = call_function[target=aten._foreach_add.List](args = ([%x, %long], [%row]))  # error: bad-arguments
    %bad_foreach_div = call_function[target=aten._foreach_div_.Scalar](args = ([%long], 2))  # error: dtype-mismatch
    %bad_foreach_add_1 = call_function[target=aten._foreach_add_.List](args = ([%row], [%x]))  # error: shape-mismatch
    %negative_power = call_function[target=aten._foreach_pow.Scalar](args = ([%long], -1))  # error: bad-arguments
    %unpacked = call_function[target=aten._foreach_addcmul.Tensor](args = ([%x], [%x], [%x], %scalar))  # error: shape-mismatch
    return (x,)
# quiet
