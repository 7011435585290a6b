---
dims:
  n: {min: 2, auto: true}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %six = call_function[target=aten.view](args = (%x, [2, 3]))  # warning: specialized-dim
    %eight = call_function[target=aten.view](args = (%x, [2, 4]))  # error: shape-mismatch
    return (six, eight)
