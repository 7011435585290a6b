---
inputs:
  x: f32[3, 8]
---
graph():
    %x = placeholder[target=x]
    %some : f32[3, 7] = call_function[target=aten.pad](args = (%x, [2, -3], 'circular'))
    %all : f32[3, 8] = call_function[target=aten.pad](args = (%x, [4, -4], 'circular'))
    %unwritten = call_function[target=aten.pad](args = (%x, [5, -4], 'circular'))  # error: shape-mismatch
    %more = call_function[target=aten.pad](args = (%x, [-2, -7], 'circular'))  # error: shape-mismatch
    return (some,)
# says: must be at most the cropped size of axis 1 (4)
# says: must not crop more than the size
