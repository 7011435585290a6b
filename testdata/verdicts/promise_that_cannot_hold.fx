---
dims:
  n: {min: 1, max: 7}
inputs:
  x: f32[n]
guards:
  - n % 8 == 0  # error: bad-spec
---
graph():
    %x = placeholder[target=x]
    %wrong = call_function[target=aten.view](args = (%x, [9]))  # error: shape-mismatch
    return (wrong,)
# A false promise is not assumed, or it would prove anything.
