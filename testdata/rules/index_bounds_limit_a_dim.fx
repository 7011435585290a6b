---
dims:
  n: {min: 2}
inputs:
  table: f32[18, 4]
  x: f32[n]
---
graph():
    %table = placeholder[target=table]
    %x = placeholder[target=x]
    %n_ = call_function[target=aten.sym_size.int](args = (%x, 0))
    %steps = call_function[target=aten.arange](args = (%n_,))
    %positions = call_function[target=aten.add.Tensor](args = (%steps, 2))
    %rows = call_function[target=aten.embedding](args = (%table, %positions))  # error: constraint-violation
    return (table,)
# says: max: 16
