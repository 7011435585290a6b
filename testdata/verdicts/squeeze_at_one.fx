---
dims:
  batch: {min: 1}
inputs:
  x: f32[batch, 1, 4]
---
graph():
    %x = placeholder[target=x]
    %squeezed = call_function[target=aten.squeeze.default](args = (%x,))  # warning: edge-size
    return (squeezed,)
# at batch=3: squeezed f32[3, 4]
# at batch=1: squeezed f32[4]
