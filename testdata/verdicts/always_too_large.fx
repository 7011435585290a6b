---
dims:
  n: {min: 4294967296}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %square = call_function[target=operator.mul](args = (%size, %size))  # error: limit
    return (square,)
