---
inputs:
  x: f32[3, 8]
---
graph():
    %x = placeholder[target=x]
    %some : f32[3, 7] = call_function[target=aten.pad](args = (%x, [2, -3], 'circular'))
    %more = call_function[target=aten.pad](args = (%x, [2, -9], 'circular'))  # error: shape-mismatch
    return (some,)
# says: must not crop more than the size
