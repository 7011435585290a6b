---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4]
  y: i64[m, 4]
  v: f32[n]
  w: f32[m]
  e: f64[0]
  s: f64[]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %v = placeholder[target=v]
    %w = placeholder[target=w]
    %e = placeholder[target=e]
    %s = placeholder[target=s]
    %rows : f32[n + m, 4] = call_function[target=aten.cat](args = ([%x, %y],))
    %skipping : f64[n, 8] = call_function[target=aten.cat](args = ([%e, %x, %x], -1))
    %stacked : f32[n, 3, 4] = call_function[target=aten.stack](args = ([%x, %x, %x], 1))
    %line : f64[n + 1] = call_function[target=aten.hstack](args = ([%v, %s],))
    %pile : f32[2, n] = call_function[target=aten.vstack](args = ([%v, %v],))
    %deep : f32[n, 4, 2] = call_function[target=aten.dstack](args = ([%x, %x],))
    %table : f32[n, 5] = call_function[target=aten.column_stack](args = ([%v, %x],))
    %blocks : f32[n + 2, m + 5] = call_function[target=aten.block_diag](args = ([%x, %w, %s],))
    %grids = call_function[target=aten.meshgrid.indexing](args = ([%v, %w],), kwargs = {indexing: 'xy'})
    %grid : f32[m, n] = call_function[target=operator.getitem](args = (%grids, 0))
    %product : f32[n*m, 2] = call_function[target=aten.cartesian_prod](args = ([%v, %w],))
    %pairs : f32[n*(n - 1)//2, 2] = call_function[target=aten.combinations](args = (%v,))
    %kronecker : f32[n, 4*m] = call_function[target=aten.kron](args = (%x, %w))
    %repeated : f32[2, 3*n, 4] = call_function[target=aten.repeat](args = (%x, [2, 3, 1]))
    %tiled : f32[n, 8] = call_function[target=aten.tile](args = (%x, [2]))
    %padded : f32[Max(n, m), 2] = call_function[target=aten.pad_sequence](args = ([%v, %w],))
    %chunked : f32[2, 5*((n + 1)//2)] = call_function[target=aten._chunk_cat](args = ([%x, %v], 0, 2))
    %none = call_function[target=aten.cat](args = ([],))  # error: bad-arguments
    %ranks = call_function[target=aten.cat](args = ([%x, %v],))  # error: shape-mismatch
    %widths = call_function[target=aten.cat](args = ([%x, %table],))  # error: shape-mismatch
    %scalars = call_function[target=aten.cat](args = ([%s, %s],))  # error: shape-mismatch
    %dtypes = call_function[target=aten.meshgrid](args = ([%v, %e],))  # error: dtype-mismatch
    %too_few = call_function[target=aten.repeat](args = (%x, [2]))  # error: bad-arguments
    return (x,)
# quiet
