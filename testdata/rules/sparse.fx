---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 3]
  coordinates: i64[2, n]
  values: f32[n]
  rows: i64[n]
  halved: f32[8, 2]
  tall: f32[4, n]
  thin: f32[n, 5]
---
# Sparse tensors, old casts, and queries that tracing answers.
graph():
    %x = placeholder
    %coordinates = placeholder
    %values = placeholder
    %rows = placeholder
    %halved = placeholder
    %tall = placeholder
    %thin = placeholder
    %coo : f32[4, 5] = call_function[target=aten.sparse_coo_tensor.indices_size](args = (%coordinates, %values, [4, 5]))
    %too_deep = call_function[target=aten.sparse_coo_tensor.indices_size](args = (%coordinates, %values, [4, 5, 6]))  # error: shape-mismatch
    %starts : i32[5] = call_function[target=aten._convert_indices_from_coo_to_csr.default](args = (%rows, 4), kwargs = {out_int32: True})
    %back : i64[2, n] = call_function[target=aten._convert_indices_from_csr_to_coo.default](args = (%starts, %rows))
    %sums : f32[4] = call_function[target=aten._sparse_sum.dim](args = (%coo, [1]))
    %dense : f64[4, 5] = call_function[target=aten.to_dense.default](args = (%coo, torch.float64))
    %short : i16[n, 3] = call_function[target=aten._cast_Short.default](args = (%x,))
    %product : f32[8, n] = call_function[target=aten._sparse_semi_structured_mm.default](args = (%halved, %rows, %tall))
    %inner = call_function[target=aten._sparse_semi_structured_mm.default](args = (%x, %rows, %tall))  # error: shape-mismatch
    %sampled : f32[4, 5] = call_function[target=aten.sparse_sampled_addmm.default](args = (%coo, %tall, %thin))
    %asked = call_function[target=aten.is_pinned.default](args = (%x,))
    return ()
