---
dims:
  n: {min: 2}
  m: {min: 2, max: 9}
inputs:
  x: f32[n]
  y: f32[m]
guards: [n % 8 == 0, m < 10]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    return (x, y)
# flags: --dynamic x:0 --dynamic y:0
# error: constraint-violation
# says: the spec promises n % 8 == 0
