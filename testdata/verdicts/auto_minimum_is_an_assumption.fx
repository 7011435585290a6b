---
dims:
  batch: {min: 2, auto: true}
  length: {min: 3, auto: true}
inputs:
  x: f32[batch, length]
---
graph():
    %x = placeholder[target=x]
    %last = call_function[target=aten.select.int](args = (%x, 0, -1))
    return (last,)
# quiet
# at batch=1 length=3: last f32[3]
# at batch=0 length=3: outside
# at batch=2 length=2: outside
