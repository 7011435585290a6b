---
dims:
  n: {min: 2, max: 4}
  big: {min: 5}
  small: {min: 2, max: 3}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %never : f32[big] = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %sometimes : f32[small] = call_function[target=aten.relu](args = (%x,))  # error: constraint-violation
    return (never, sometimes)
# No input has these dims, so the caller cannot promise their ranges.
# says: max: 3
