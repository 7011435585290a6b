---
dims:
  n: {min: 2, auto: true}
  m: {min: 2, auto: true}
inputs:
  x: f32[n, m]
---
graph():
    %x = placeholder[target=x]
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %less = call_function[target=operator.sub](args = (%size, 5))
    %share = call_function[target=operator.floordiv](args = (100, %less))  # note: model-limit
    return (share,)
# flags: --dynamic x:0 --dynamic x:1
# error: constraint-violation
# says: must meet n != 5
