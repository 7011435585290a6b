---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4]
  row: f32[m]
  rows: f32[n, 9]
  q: f32[3]
  long: i64[n]
  z: c64[n]
---
graph():
    %x = placeholder[target=x]
    %row = placeholder[target=row]
    %rows = placeholder[target=rows]
    %q = placeholder[target=q]
    %long = placeholder[target=long]
    %z = placeholder[target=z]
    %sort = call_function[target=aten.sort](args = (%x, 0))
    %sort_a : f32[n, 4] = call_function[target=operator.getitem](args = (%sort, 0))
    %sort_b : i64[n, 4] = call_function[target=operator.getitem](args = (%sort, 1))
    %argsort : i64[n] = call_function[target=aten.argsort](args = (%long,))
    %topk = call_function[target=aten.topk](args = (%x, 2, 0))
    %topk_a : f32[2, 4] = call_function[target=operator.getitem](args = (%topk, 0))
    %topk_b : i64[2, 4] = call_function[target=operator.getitem](args = (%topk, 1))
    %kthvalue = call_function[target=aten.kthvalue](args = (%x, 4))
    %kthvalue_a : f32[n] = call_function[target=operator.getitem](args = (%kthvalue, 0))
    %kthvalue_b : i64[n] = call_function[target=operator.getitem](args = (%kthvalue, 1))
    %quantile : f32[3, n, 1] = call_function[target=aten.quantile](args = (%x, %q, 1, True))
    %quantile_1 : f32[] = call_function[target=aten.quantile.scalar](args = (%x, 0.5))
    %bucketize : i32[n, 4] = call_function[target=aten.bucketize.Tensor](args = (%x, %row), kwargs = {out_int32: True})
    %searchsorted : i64[n, 4] = call_function[target=aten.searchsorted.Tensor](args = (%rows, %x))
    %searchsorted_1 : i64[] = call_function[target=aten.searchsorted.Scalar](args = (%row, 0.5))
    %isin : b8[n, 4] = call_function[target=aten.isin.Tensor_Tensor](args = (%x, %long))
    %bad_topk = call_function[target=aten.topk](args = (%x, 5))  # error: shape-mismatch
    %bad_bucketize = call_function[target=aten.bucketize.Tensor](args = (%row, %x))  # error: shape-mismatch
    %bad_searchsorted = call_function[target=aten.searchsorted.Tensor](args = (%rows, %row))  # error: shape-mismatch
    %bad_sort = call_function[target=aten.sort](args = (%z,))  # error: dtype-mismatch
    %bad_quantile = call_function[target=aten.quantile.scalar](args = (%long, 0.5))  # error: dtype-mismatch
    %bad_kthvalue = call_function[target=aten.kthvalue](args = (%x, 0))  # error: bad-arguments
    %bad_quantile_1 = call_function[target=aten.quantile.scalar](args = (%x, 1.5))  # error: bad-arguments
    %bad_searchsorted_1 = call_function[target=aten.searchsorted.Tensor](args = (%row, %x), kwargs = {right: True, side: left})  # error: bad-arguments
    return (x,)
# quiet
