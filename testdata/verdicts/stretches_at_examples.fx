---
dims:
  n: {min: 2, example: 4, auto: true}
inputs:
  x: f32[n//3]
  y: f32[n]
---
graph():
    %x = placeholder
    %y = placeholder
    %wide : f32[3] = call_function[target=aten.expand](args = (%x, [3]))  # note: model-limit
    return (wide, y)
# at n=4: wide f32[3]
# at n=9: wide f32[3]
# at n=6: outside
