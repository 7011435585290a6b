---
dims:
  n: {min: 0, auto: true}
  m: {min: 3, auto: true}
inputs:
  x: f32[n]
  y: f32[m]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %sum = call_function[target=aten.add.Tensor](args = (%x, %y))
    %sixth = call_function[target=aten.select.int](args = (%sum, 0, 5))  # warning: constraint-violation
    return (sixth,)
# The sum makes the dims equal, so sizes that break the select name both.
# says: m=3, n=3
