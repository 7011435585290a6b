---
dims:
  m: {min: 4, example: 6, auto: true}
inputs:
  x: f32[m, 2]
---
graph():
    %x = placeholder
    %m = call_function[target=aten.sym_size.int](args = (%x, 0))
    %rest = call_function[target=operator.mod](args = (%m, 3))
    %pieces = call_function[target=aten.split.Tensor](args = (%x, %rest, 1))
    return (x,)
# at m=6: outside
