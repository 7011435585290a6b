---
dims:
  n: {min: 1, max: 4}
inputs:
  x: f32[n]
  y: f32[5]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %sum = call_function[target=aten.add.Tensor](args = (%x, %y))  # error: shape-mismatch
    return (sum,)
# A dynamic dim is taken to be 2 or more in a broadcast.
