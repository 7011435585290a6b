---
inputs:
  x: f32[4]
---
graph():
    %x = placeholder[target=x]
    %found : i64[u0, 1] = call_function[target=aten.nonzero](args = (%x,))
    %tail : i64[u0 - 1, 1] = call_function[target=aten.slice.Tensor](args = (%found, 0, 1))  # warning: edge-size
    %length = call_function[target=aten.sym_size.int](args = (%tail, 0))
    %zeros = call_function[target=aten.zeros](args = ([%length],))
    return (tail, zeros)
# quiet
# says: export with a later release
