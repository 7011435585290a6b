---
dims:
  a: {min: 2}
  b: {min: 2}
inputs:
  x: f32[a]
  y: f32[b]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %doubled = call_function[target=aten.cat](args = ([%y, %y],))
    %sum = call_function[target=aten.add.Tensor](args = (%x, %doubled))  # error: constraint-violation
    return (sum,)
# says: x: f32[2*b]
