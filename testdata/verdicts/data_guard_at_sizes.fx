---
dims:
  m: {min: 1, max: 3}
inputs:
  x: f32[m]
  two: f32[2]
---
graph():
    %x = placeholder
    %two = placeholder
    %found = call_function[target=aten.unique_dim](args = (%x, 0))
    %distinct = call_function[target=operator.getitem](args = (%found, 0))
    %sum = call_function[target=aten.add.Tensor](args = (%distinct, %two))  # warning: data-dependent
    %each = call_function[target=aten.unbind.int](args = (%distinct,))
    %second = call_function[target=operator.getitem](args = (%each, 1))
    return (sum, second)
# At m=2 the count is 1 or 2, and would broadcast either way.
# at m=2: distinct f32[2]; second f32[]
