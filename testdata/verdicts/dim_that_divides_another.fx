---
dims:
  n: {min: 1}
  groups: {min: 1}
inputs:
  x: f32[n]
  g: Sym(groups)
guards:
  - n % groups == 0
---
graph():
    %x = placeholder[target=x]
    %g = placeholder[target=g]
    %grouped = call_function[target=aten.view](args = (%x, [%g, -1]))
    %first : f32[groups] = call_function[target=aten.select.int](args = (%grouped, 1, 0))
    return (first,)
# quiet
