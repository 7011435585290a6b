---
inputs:
  square: f32[4, 4]
  tall: f32[4, 3]
  tau: f32[3]
  wide: f32[4, 5]
  split: f32[6, 2, 3]
  six: f32[6]
  bytes: i8[5, 4]
  five: f32[5]
  left: f8e4m3fn[16, 32]
  right: f8e4m3fn[32, 48]
  scale: f32[]
  low: bf16[3, 128]
  tiles: i32[2, 1, 32, 4]
  groups: bf16[4, 16, 2]
  form: f32[5, 4, 3]
  rows: f32[4, 4]
---
graph():
    %square = placeholder
    %tall = placeholder
    %tau = placeholder
    %wide = placeholder
    %split = placeholder
    %six = placeholder
    %bytes = placeholder
    %five = placeholder
    %left = placeholder
    %right = placeholder
    %scale = placeholder
    %low = placeholder
    %tiles = placeholder
    %groups = placeholder
    %form = placeholder
    %rows = placeholder
    %linalg_cond : f32[] = call_function[target=aten.linalg_cond.p_str](args = (%square, 'fro'))
    %geqrf = call_function[target=aten.geqrf](args = (%tall,))
    %geqrf_0 : f32[4, 3] = call_function[target=operator.getitem](args = (%geqrf, 0))
    %geqrf_1 : f32[3] = call_function[target=operator.getitem](args = (%geqrf, 1))
    %orgqr : f32[4, 3] = call_function[target=aten.orgqr](args = (%tall, %tau))
    %ormqr : f32[4, 5] = call_function[target=aten.ormqr](args = (%tall, %tau, %wide))
    %matrix_power : f32[4, 4] = call_function[target=aten.matrix_power](args = (%square, 3))
    %vander : f32[3, 5] = call_function[target=aten.vander](args = (%tau, 5))
    %linalg_vander : f32[4, 3, 2] = call_function[target=aten.linalg_vander](args = (%tall,), kwargs = {N: 2})
    %linalg_lu_factor_ex = call_function[target=aten.linalg_lu_factor_ex](args = (%wide,))
    %linalg_lu_factor_ex_0 : f32[4, 5] = call_function[target=operator.getitem](args = (%linalg_lu_factor_ex, 0))
    %linalg_lu_factor_ex_1 : i32[4] = call_function[target=operator.getitem](args = (%linalg_lu_factor_ex, 1))
    %linalg_lu_factor_ex_2 : i32[] = call_function[target=operator.getitem](args = (%linalg_lu_factor_ex, 2))
    %linalg_polar = call_function[target=aten.linalg_polar](args = (%tall,))
    %linalg_polar_0 : f32[4, 3] = call_function[target=operator.getitem](args = (%linalg_polar, 0))
    %linalg_polar_1 : f32[3, 3] = call_function[target=operator.getitem](args = (%linalg_polar, 1))
    %linalg_tensorinv : f32[2, 3, 6] = call_function[target=aten.linalg_tensorinv](args = (%split, 1))
    %linalg_tensorsolve : f32[2, 3] = call_function[target=aten.linalg_tensorsolve](args = (%split, %six))
    %trilinear : f32[4, 5] = call_function[target=aten._trilinear](args = (%rows, %form, %tall, [1, 3], [0], [1, 2], [2, 3]))
    %weight_int8pack_mm : f32[4, 5] = call_function[target=aten._weight_int8pack_mm](args = (%square, %bytes, %five))
    %scaled_mm : bf16[16, 48] = call_function[target=aten._scaled_mm](args = (%left, %right, %scale, %scale, None, None, torch.bfloat16))
    %weight_int4pack_mm : bf16[3, 16] = call_function[target=aten._weight_int4pack_mm](args = (%low, %tiles, 32, %groups))
    return (square,)
# quiet
