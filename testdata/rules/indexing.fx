---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[4, 5, 6]
  i: i64[n]
  j: i32[m, 1]
  mask: b8[4, 5]
  row: f32[6]
  whole: i64[]
  hollow: f32[0, 3]
---
graph():
    %x = placeholder[target=x]
    %i = placeholder[target=i]
    %j = placeholder[target=j]
    %mask = placeholder[target=mask]
    %row = placeholder[target=row]
    %whole = placeholder[target=whole]
    %hollow = placeholder[target=hollow]
    %middle : f32[4, n, 6] = call_function[target=aten.index.Tensor](args = (%x, [None, %i]))
    %apart : f32[m, n, 5] = call_function[target=aten.index.Tensor](args = (%x, [%i, None, %j]))
    %together : f32[4, m, n] = call_function[target=aten.index.Tensor](args = (%x, [None, %i, %j]))
    %picked = call_function[target=aten.index.Tensor](args = (%x, [%mask]))
    %places = call_function[target=aten.nonzero](args = (%mask,))
    %side_by_side = call_function[target=aten.cat](args = ([%picked, %places], 1))
    %put : f32[4, 5, 6] = call_function[target=aten.index_put](args = (%x, [%i], %row))
    %put_back : f32[4, 5, 6] = call_function[target=aten.index_put](args = (%x, [%mask], %picked))
    %filled : f32[4, 5, 6] = call_function[target=aten.index_put](args = (%x, [%mask], %whole))
    %scattered = call_function[target=aten.masked_scatter](args = (%row, %mask, %x))  # error: shape-mismatch
    %too_many = call_function[target=aten.index.Tensor](args = (%row, [%i, %i]))  # error: shape-mismatch
    %floats = call_function[target=aten.index.Tensor](args = (%x, [%row]))  # error: dtype-mismatch
    %mask_misfit = call_function[target=aten.index.Tensor](args = (%x, [None, %mask]))  # error: shape-mismatch
    %other_dtype = call_function[target=aten.index_put](args = (%x, [%i], %whole))  # error: dtype-mismatch
    %values_misfit = call_function[target=aten.index_put](args = (%x, [None, None, %whole], %row))  # error: shape-mismatch
    %of_nothing = call_function[target=aten.index.Tensor](args = (%hollow, [%i]))  # error: shape-mismatch
    %not_a_mask = call_function[target=aten.masked_select](args = (%x, %row))  # error: dtype-mismatch
    return (x,)
# quiet
