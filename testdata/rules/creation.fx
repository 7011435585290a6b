---
dims:
  n: {min: 2}
inputs:
  x: f16[n, 4]
  scalar: f64[]
---
graph():
    %x = placeholder[target=x]
    %scalar = placeholder[target=scalar]
    %rows = call_function[target=aten.sym_size.int](args = (%x, 0))
    %zeros : f32[n, 2] = call_function[target=aten.zeros](args = ([%rows, 2],))
    %full : i64[n] = call_function[target=aten.full](args = ([%rows], 3))
    %full_1 : b8[] = call_function[target=aten.full](args = ([], True))
    %new_full : f16[3] = call_function[target=aten.new_full](args = (%x, [3], 1))
    %ones_like : i8[n, 4] = call_function[target=aten.ones_like](args = (%x,), kwargs = {dtype: torch.int8})
    %scalar_tensor : f32[] = call_function[target=aten.scalar_tensor](args = (1,))
    %empty_strided : f32[n, 2] = call_function[target=aten.empty_strided](args = ([%rows, 2], [1, %rows]))
    %empty_permuted : f32[n, 2] = call_function[target=aten.empty_permuted](args = ([%rows, 2], [1, 0]))
    %arange : i64[n] = call_function[target=aten.arange](args = (%rows,))
    %arange_1 : i64[(n + 1)//2] = call_function[target=aten.arange.start_step](args = (0, %rows, 2))
    %arange_2 : i64[n] = call_function[target=aten.arange.start_step](args = (%rows, 0, -1))
    %arange_3 : f32[4] = call_function[target=aten.arange.start_step](args = (0, 1, 0.3))
    %closed_range : f32[n + 1] = call_function[target=aten.range.step](args = (0, %rows))
    %linspace : f32[n] = call_function[target=aten.linspace.Tensor_Scalar](args = (%scalar, 1, %rows))
    %eye : f32[n, 3] = call_function[target=aten.eye.m](args = (%rows, 3))
    %hann_window : f32[n] = call_function[target=aten.hann_window](args = (%rows,))
    %randperm : i64[n] = call_function[target=aten.randperm](args = (%rows,))
    %tril_indices : i64[2, 9] = call_function[target=aten.tril_indices](args = (4, 3))
    %triu_indices : i64[2, 3] = call_function[target=aten.triu_indices](args = (4, 3, 1))
    %bad_zeros = call_function[target=aten.zeros](args = ([2, -1],))  # error: shape-mismatch
    %bad_arange = call_function[target=aten.arange.start](args = (%rows, 1))  # error: shape-mismatch
    %bad_full = call_function[target=aten.full](args = ([2], 300), kwargs = {dtype: torch.uint8})  # error: dtype-mismatch
    %bad_hann_window = call_function[target=aten.hann_window](args = (4,), kwargs = {dtype: torch.int64})  # error: dtype-mismatch
    %bad_arange_1 = call_function[target=aten.arange.start_step](args = (0, 5, 0))  # error: bad-arguments
    %bad_arange_2 = call_function[target=aten.arange](args = (inf,))  # error: bad-arguments
    %bad_empty_strided = call_function[target=aten.empty_strided](args = ([2, 2], [1]))  # error: bad-arguments
    %narrow_indices = call_function[target=aten.tril_indices](args = (4, 3), kwargs = {dtype: torch.int8})  # error: dtype-mismatch
    return (x,)
# quiet
