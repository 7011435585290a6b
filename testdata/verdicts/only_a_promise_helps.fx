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
    %count = call_function[target=aten.sym_size.int](args = (%y, 0))
    %head = call_function[target=aten.narrow](args = (%x, 0, 0, %count))  # error: constraint-violation
    return (head,)
# says: - "a >= b"
