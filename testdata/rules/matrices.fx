---
dims:
  n: {min: 2}
  h: {min: 8}
inputs:
  square: f32[n, 3, 3]
  oblong: f32[2, h, n]
  waves: c128[4, 4]
  sides: f32[5, 1, 3, 2]
  vector: f32[3]
  pivots: i32[n, 3]
  low: f16[3, 3]
  flat: f32[2, 3]
---
graph():
    %square = placeholder[target=square]
    %oblong = placeholder[target=oblong]
    %waves = placeholder[target=waves]
    %sides = placeholder[target=sides]
    %vector = placeholder[target=vector]
    %pivots = placeholder[target=pivots]
    %low = placeholder[target=low]
    %flat = placeholder[target=flat]
    %inverse = call_function[target=aten.linalg_inv_ex](args = (%square,))
    %inverse_0 : f32[n, 3, 3] = call_function[target=operator.getitem](args = (%inverse, 0))
    %inverse_1 : i32[n] = call_function[target=operator.getitem](args = (%inverse, 1))
    %signed = call_function[target=aten.linalg_slogdet](args = (%waves,))
    %signed_0 : c128[] = call_function[target=operator.getitem](args = (%signed, 0))
    %signed_1 : f64[] = call_function[target=operator.getitem](args = (%signed, 1))
    %general = call_function[target=aten.linalg_eig](args = (%square,))
    %general_0 : c64[n, 3] = call_function[target=operator.getitem](args = (%general, 0))
    %general_1 : c64[n, 3, 3] = call_function[target=operator.getitem](args = (%general, 1))
    %hermitian = call_function[target=aten.linalg_eigh](args = (%waves,))
    %hermitian_0 : f64[4] = call_function[target=operator.getitem](args = (%hermitian, 0))
    %hermitian_1 : c128[4, 4] = call_function[target=operator.getitem](args = (%hermitian, 1))
    %thin = call_function[target=aten.linalg_svd](args = (%oblong, False))
    %thin_0 : f32[2, h, Min(h, n)] = call_function[target=operator.getitem](args = (%thin, 0))
    %thin_1 : f32[2, Min(h, n)] = call_function[target=operator.getitem](args = (%thin, 1))
    %thin_2 : f32[2, Min(h, n), n] = call_function[target=operator.getitem](args = (%thin, 2))
    %only_r = call_function[target=aten.linalg_qr](args = (%flat, "r"))
    %only_r_0 : f32[0] = call_function[target=operator.getitem](args = (%only_r, 0))
    %only_r_1 : f32[2, 3] = call_function[target=operator.getitem](args = (%only_r, 1))
    %factors = call_function[target=aten.linalg_lu](args = (%flat,))
    %factors_0 : f32[2, 2] = call_function[target=operator.getitem](args = (%factors, 0))
    %factors_1 : f32[2, 2] = call_function[target=operator.getitem](args = (%factors, 1))
    %factors_2 : f32[2, 3] = call_function[target=operator.getitem](args = (%factors, 2))
    %pseudo : f32[2, n, h] = call_function[target=aten.linalg_pinv.atol_rtol_float](args = (%oblong,))
    %solved : f32[5, n, 3, 2] = call_function[target=aten.linalg_solve](args = (%square, %sides))
    %solved_vector : f32[n, 3] = call_function[target=aten.linalg_solve](args = (%square, %vector))
    %substituted : f32[5, n, 3, 2] = call_function[target=aten.linalg_lu_solve](args = (%square, %pivots, %sides))
    %fitted = call_function[target=aten.linalg_lstsq](args = (%flat, %flat))
    %fitted_0 : f32[3, 3] = call_function[target=operator.getitem](args = (%fitted, 0))
    %spectral : f32[1, h, 1] = call_function[target=aten.linalg_matrix_norm](args = (%oblong, 2, [0, 2], True))
    %of_vectors : f64[4] = call_function[target=aten.linalg_norm](args = (%waves, 3, [1]))
    %not_square = call_function[target=aten.linalg_det](args = (%flat,))  # error: shape-mismatch
    %half = call_function[target=aten.linalg_cholesky](args = (%low,))  # error: dtype-mismatch
    %mode = call_function[target=aten.linalg_qr](args = (%flat, "thin"))  # error: bad-arguments
    %rows = call_function[target=aten.linalg_solve_triangular](args = (%square, %flat), kwargs = {upper: True})  # error: shape-mismatch
    %order = call_function[target=aten.linalg_matrix_norm](args = (%flat, 3))  # error: bad-arguments
    return (of_vectors,)
# quiet
