---
dims:
  s0: {min: 2, max: 64, auto: true}
inputs:
  x: f32[s0]
  scale: {}
guards_left_out_by: print
constants_unknown: true
strides_unknown: true
---
graph():
    %x = placeholder[target=x]
    %scale = placeholder[target=scale]
    %y = call_function[target=aten.mul.Tensor](args = (%x, 0.5))
    return (y,)
