---
dims:
  n: {min: 2, max: 16}
inputs:
  table: f32[16, 4]
  x: f32[n]
---
graph():
    %table = placeholder[target=table]
    %x = placeholder[target=x]
    %n_ = call_function[target=aten.sym_size.int](args = (%x, 0))
    %steps = call_function[target=aten.arange](args = (%n_,))
    %row = call_function[target=aten.unsqueeze](args = (%steps, 0))
    %fits : f32[1, n, 4] = call_function[target=aten.embedding](args = (%table, %row))
    %column = call_function[target=aten.unsqueeze](args = (%steps, 1))
    %distances = call_function[target=aten.sub.Tensor](args = (%row, %column))
    %wraps : f32[n, n, 4] = call_function[target=aten.index.Tensor](args = (%table, [%distances]))
    %negative = call_function[target=aten.embedding](args = (%table, %distances))  # error: shape-mismatch
    %shifted = call_function[target=aten.add.Tensor](args = (%steps, 16))
    %never = call_function[target=aten.index_select](args = (%table, 0, %shifted))  # error: shape-mismatch
    %clamped = call_function[target=aten.clamp](args = (%shifted, 0, 15))
    %tamed : f32[n, 4] = call_function[target=aten.embedding](args = (%table, %clamped))
    %cancelled = call_function[target=aten.sub.Tensor](args = (%shifted, %steps))
    %halved = call_function[target=aten.floor_divide](args = (%cancelled, 2))
    %untracked : f32[n, 4] = call_function[target=aten.embedding](args = (%table, %halved))
    %many = call_function[target=aten.arange](args = (100,))
    %prefix = call_function[target=aten.slice.Tensor](args = (%many, 0, 0, %n_))
    %prefix_fits : f32[n, 4] = call_function[target=aten.embedding](args = (%table, %prefix))
    %suffix = call_function[target=aten.slice.Tensor](args = (%many, 0, -2))
    %suffix_does_not = call_function[target=aten.embedding](args = (%table, %suffix))  # error: shape-mismatch
    %spread = call_function[target=aten.arange](args = (9,))
    %in_place = call_function[target=aten.mul_.Tensor](args = (%spread, 2))
    %last = call_function[target=aten.slice.Tensor](args = (%in_place, 0, 8))
    %last_does_not = call_function[target=aten.embedding](args = (%table, %last))  # error: shape-mismatch
    return (table,)
# quiet
