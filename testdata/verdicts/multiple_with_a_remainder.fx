---
dims:
  n: {min: 2, max: 100}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %tail = call_function[target=aten.slice.Tensor](args = (%x, 0, 1))
    %rows = call_function[target=aten.view](args = (%tail, [-1, 6]))  # error: constraint-violation
    return (rows,)
# says: x: f32[6*k + 1]
