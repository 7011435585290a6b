---
dims:
  n: {min: 0}
  m: {min: 0}
inputs:
  x: f32[n]
  y: f32[m]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %m_ = call_function[target=aten.sym_size.int](args = (%y, 0))
    %at = call_function[target=operator.sub](args = (%m_, 4))
    %after = call_function[target=aten.slice.Tensor](args = (%x, 0, %at))
    %before = call_function[target=aten.slice.Tensor](args = (%x, 0, None, %at))
    return (x,)
# quiet
# at n=3 m=0: after f32[3]; before f32[0]
# at n=9 m=1: after f32[3]; before f32[6]
# at n=9 m=4: after f32[9]; before f32[0]
# at n=9 m=6: after f32[7]; before f32[2]
# at n=9 m=20: after f32[0]; before f32[9]
