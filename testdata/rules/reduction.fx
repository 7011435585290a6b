---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4, m]
  mask: b8[n, 4]
  byte: u8[n, 4]
  z: c64[n, 4]
  scalar: f32[]
  none: f32[0, 4]
---
graph():
    %x = placeholder[target=x]
    %mask = placeholder[target=mask]
    %byte = placeholder[target=byte]
    %z = placeholder[target=z]
    %scalar = placeholder[target=scalar]
    %none = placeholder[target=none]
    %sum : f32[] = call_function[target=aten.sum](args = (%x,))
    %sum_1 : f32[n, 1, 1] = call_function[target=aten.sum.dim_IntList](args = (%x, [1, -1], True))
    %sum_2 : f32[] = call_function[target=aten.sum.dim_IntList](args = (%x, []))
    %sum_3 : f32[] = call_function[target=aten.sum.dim_IntList](args = (%scalar, [0], True))
    %sum_4 : i64[4] = call_function[target=aten.sum.dim_IntList](args = (%mask, [0]))
    %mean : f64[n] = call_function[target=aten.mean.dim](args = (%byte, [1]), kwargs = {dtype: torch.float64})
    %sum_5 : f32[4] = call_function[target=aten.sum.dim_IntList](args = (%none, [0]))
    %amax : f32[0] = call_function[target=aten.amax](args = (%none, [1]))
    %max = call_function[target=aten.max.dim](args = (%x, 1))
    %max_a : f32[n, m] = call_function[target=operator.getitem](args = (%max, 0))
    %max_b : i64[n, m] = call_function[target=operator.getitem](args = (%max, 1))
    %aminmax = call_function[target=aten.aminmax](args = (%x,), kwargs = {keepdim: True})
    %aminmax_a : f32[1, 1, 1] = call_function[target=operator.getitem](args = (%aminmax, 0))
    %aminmax_b : f32[1, 1, 1] = call_function[target=operator.getitem](args = (%aminmax, 1))
    %argmax : i64[1, 1, 1] = call_function[target=aten.argmax](args = (%x, None, True))
    %any : u8[4] = call_function[target=aten.any.dim](args = (%byte, 0))
    %all : b8[n, 4, m] = call_function[target=aten.all.dims](args = (%x, []))
    %var_mean = call_function[target=aten.var_mean.correction](args = (%z, [1]))
    %var_mean_a : f32[n] = call_function[target=operator.getitem](args = (%var_mean, 0))
    %var_mean_b : c64[n] = call_function[target=operator.getitem](args = (%var_mean, 1))
    %logsumexp : f32[4] = call_function[target=aten.logsumexp](args = (%byte, [0]))
    %linalg_vector_norm : f32[n] = call_function[target=aten.linalg_vector_norm](args = (%z, 2, [1]))
    %norm_except_dim : f32[1, 4, 1] = call_function[target=aten.norm_except_dim](args = (%x, 2, 1))
    %renorm : f32[n, 4, m] = call_function[target=aten.renorm](args = (%x, 2, 0, 1.0))
    %trace : i64[] = call_function[target=aten.trace](args = (%byte,))
    %hash_tensor : u64[4] = call_function[target=aten.hash_tensor](args = (%byte, [0]))
    %cumsum : i64[n, 4] = call_function[target=aten.cumsum](args = (%mask, 1))
    %cummax = call_function[target=aten.cummax](args = (%byte, 0))
    %cummax_a : u8[n, 4] = call_function[target=operator.getitem](args = (%cummax, 0))
    %cummax_b : i64[n, 4] = call_function[target=operator.getitem](args = (%cummax, 1))
    %bad_mean = call_function[target=aten.mean](args = (%byte,))  # error: dtype-mismatch
    %bad_amax = call_function[target=aten.amax](args = (%z,))  # error: dtype-mismatch
    %bad_argmax = call_function[target=aten.argmax](args = (%mask,))  # error: dtype-mismatch
    %bad_linalg_vector_norm = call_function[target=aten.linalg_vector_norm](args = (%x,), kwargs = {dtype: torch.float16})  # error: dtype-mismatch
    %bad_max = call_function[target=aten.max](args = (%none,))  # error: shape-mismatch
    %bad_amax_1 = call_function[target=aten.amax](args = (%none, [0]))  # error: shape-mismatch
    %bad_linalg_vector_norm_1 = call_function[target=aten.linalg_vector_norm](args = (%none, inf, [0]))  # error: shape-mismatch
    %bad_trace = call_function[target=aten.trace](args = (%x,))  # error: shape-mismatch
    %bad_sum = call_function[target=aten.sum.dim_IntList](args = (%x, [3]))  # error: bad-arguments
    %bad_sum_1 = call_function[target=aten.sum.dim_IntList](args = (%x, [0, -3]))  # error: bad-arguments
    %into_out : f32[4] = call_function[target=aten.sum.IntList_out](args = (%byte, [0]), kwargs = {out: %scalar})
    return (x,)
# quiet
