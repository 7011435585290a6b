---
inputs:
  x: f32[2, 3]
  row: f32[3]
  mask: b8[2, 3]
  counts: i64[3]
  one: f32[1]
  on: i64[1]
  zero: i32[1]
  info: i32[]
  cube: f32[3, 4, 3]
  flag: b8[]
---
graph():
    %x = placeholder
    %row = placeholder
    %mask = placeholder
    %counts = placeholder
    %one = placeholder
    %on = placeholder
    %zero = placeholder
    %info = placeholder
    %cube = placeholder
    %flag = placeholder
    %addcdiv : f32[2, 3] = call_function[target=aten.addcdiv](args = (%x, %row, %row))
    %as_strided_scatter : f32[2, 3] = call_function[target=aten.as_strided_scatter](args = (%x, %row, [3], [2]))
    %assert_tensor_metadata = call_function[target=aten._assert_tensor_metadata](args = (%x, [2, 3], None, torch.float32))
    %assert_async = call_function[target=aten._assert_async.msg](args = (%flag, 'holds'))
    %linalg_check_errors = call_function[target=aten._linalg_check_errors](args = (%info, 'inv'), kwargs = {is_matrix: True})
    %sym_constrain_range = call_function[target=aten.sym_constrain_range](args = (3,), kwargs = {min: 1, max: 4})
    %new_empty : f32[4, 5] = call_function[target=aten.new_empty](args = (%x, [4, 5]))
    %make_dep_token : f32[] = call_function[target=aten._make_dep_token](args = ())
    %diagflat : f32[7, 7] = call_function[target=aten.diagflat](args = (%x, 1))
    %dim_arange : i64[3] = call_function[target=aten._dim_arange](args = (%x, 1))
    %fmod : i64[3] = call_function[target=aten.fmod.Scalar](args = (%counts, 2))
    %embedding_renorm : f32[2, 3] = call_function[target=aten.embedding_renorm](args = (%x, %on, 1.0, 2.0))
    %fft_rfftfreq : f32[4] = call_function[target=aten.fft_rfftfreq](args = (7,))
    %fft_fftshift : f32[2, 3] = call_function[target=aten.fft_fftshift](args = (%x, [1]))
    %frobenius_norm : f32[4] = call_function[target=aten.frobenius_norm.dim](args = (%cube, [0, 2]))
    %hardtanh : i64[3] = call_function[target=aten.hardtanh](args = (%counts, 0, 2))
    %ldexp : f32[2, 3] = call_function[target=aten.ldexp.Tensor](args = (%x, %counts))
    %masked_scatter : f32[2, 3] = call_function[target=aten.masked_scatter](args = (%x, %mask, %cube))
    %masked_select : f32[u0] = call_function[target=aten.masked_select](args = (%x, %mask))
    %print = call_function[target=aten._print](args = ('text',))
    %where = call_function[target=aten.where.default](args = (%mask,))
    %where_0 : i64[u1] = call_function[target=operator.getitem](args = (%where, 0))
    %where_1 : i64[u1] = call_function[target=operator.getitem](args = (%where, 1))
    %fused_moving_avg_obs_fq_helper_functional = call_function[target=aten._fused_moving_avg_obs_fq_helper_functional](args = (%x, %on, %on, %one, %one, %one, %zero, 0.01, 0, 255, 0))
    %fused_moving_avg_obs_fq_helper_functional_0 : f32[2, 3] = call_function[target=operator.getitem](args = (%fused_moving_avg_obs_fq_helper_functional, 0))
    %fused_moving_avg_obs_fq_helper_functional_1 : b8[2, 3] = call_function[target=operator.getitem](args = (%fused_moving_avg_obs_fq_helper_functional, 1))
    %fused_moving_avg_obs_fq_helper_functional_2 : f32[1] = call_function[target=operator.getitem](args = (%fused_moving_avg_obs_fq_helper_functional, 2))
    %pow : f32[3] = call_function[target=aten.pow.Tensor_Scalar](args = (%counts, 0.5))
    %prelu_kernel_backward = call_function[target=aten._prelu_kernel_backward](args = (%x, %x, %row))
    %prelu_kernel_backward_0 : f32[2, 3] = call_function[target=operator.getitem](args = (%prelu_kernel_backward, 0))
    %prelu_kernel_backward_1 : f32[2, 3] = call_function[target=operator.getitem](args = (%prelu_kernel_backward, 1))
    %nansum : i64[3] = call_function[target=aten.nansum](args = (%mask, [0]))
    %repeat_interleave : i64[1] = call_function[target=aten.repeat_interleave.Tensor](args = (%on,), kwargs = {output_size: 1})
    %resolve_neg : f32[2, 3] = call_function[target=aten.resolve_neg](args = (%x,))
    %shape_as_tensor : i64[3] = call_function[target=aten._shape_as_tensor](args = (%cube,))
    %threshold : f32[2, 3] = call_function[target=aten.threshold](args = (%x, 0.5, 2))
    %lift : f32[2, 3] = call_function[target=aten.lift](args = (%x,))
    %equal : Sym(Eq(u2, 1)) = call_function[target=aten.equal](args = (%x, %x))
    %convert_element_type : f16[2, 3] = call_function[target=quantized_decomposed.convert_element_type.no_fuse](args = (%x, torch.float16))
    return (x,)
# quiet
