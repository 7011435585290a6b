---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 4]
  row: i64[4]
  five: f32[5]
  cube: f32[2, 2, 3]
  half: f16[n]
  scalar: f64[]
---
graph():
    %x = placeholder[target=x]
    %row = placeholder[target=row]
    %five = placeholder[target=five]
    %cube = placeholder[target=cube]
    %half = placeholder[target=half]
    %scalar = placeholder[target=scalar]
    %to : bf16[n, 4] = call_function[target=aten.to.dtype](args = (%x, torch.bfloat16))
    %type_as : i64[n, 4] = call_function[target=aten.type_as](args = (%x, %row))
    %to_copy : b8[n, 4] = call_function[target=aten._to_copy](args = (%x,), kwargs = {dtype: torch.bool})
    %contiguous : f32[n, 4] = call_function[target=aten.contiguous](args = (%x,))
    %copy : f32[n, 4] = call_function[target=aten.copy](args = (%x, %row))
    %fill : f32[n, 4] = call_function[target=aten.fill.Tensor](args = (%x, %scalar))
    %fill_diagonal : f32[n, 4] = call_function[target=aten.fill_diagonal_](args = (%x, 0))
    %lift_fresh_copy : i64[4] = call_function[target=aten.lift_fresh_copy](args = (%row,))
    %flip : f32[n, 4] = call_function[target=aten.flip](args = (%x, [0, -1]))
    %tril : f32[n, 4] = call_function[target=aten.tril](args = (%x, -1))
    %roll : f32[n, 4] = call_function[target=aten.roll](args = (%x, [1, 2], [0, 0]))
    %rot90 : f32[4, n] = call_function[target=aten.rot90](args = (%x, -1))
    %rot90_1 : f32[n, 4] = call_function[target=aten.rot90](args = (%x, 2))
    %bad_copy = call_function[target=aten.copy](args = (%x, %five))  # error: shape-mismatch
    %bad_copy_1 = call_function[target=aten.copy](args = (%row, %x))  # error: shape-mismatch
    %bad_fill = call_function[target=aten.fill.Tensor](args = (%x, %row))  # error: shape-mismatch
    %bad_fill_diagonal = call_function[target=aten.fill_diagonal_](args = (%cube, 0))  # error: shape-mismatch
    %bad_tril = call_function[target=aten.tril](args = (%row,))  # error: shape-mismatch
    %bad_clone = call_function[target=aten.clone](args = (%x,), kwargs = {memory_format: torch.channels_last})  # error: shape-mismatch
    %bad_fill_1 = call_function[target=aten.fill.Scalar](args = (%half, 1000000.0))  # error: dtype-mismatch
    %bad_flip = call_function[target=aten.flip](args = (%x, [1, -1]))  # error: bad-arguments
    %bad_roll = call_function[target=aten.roll](args = (%x, [1, 2], [0]))  # error: bad-arguments
    %bad_rot90 = call_function[target=aten.rot90](args = (%x, 1, [0]))  # error: bad-arguments
    return (x,)
# quiet
