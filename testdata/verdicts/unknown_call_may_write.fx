---
dims:
  n: {min: 2}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %before = call_function[target=aten.nonzero](args = (%x,))
    %effect = call_function[target=mine.scramble_.default](args = (%x,))  # warning: unchecked-op
    %after = call_function[target=aten.nonzero](args = (%x,))
    %both = call_function[target=aten.stack](args = ([%before, %after], 0))  # warning: data-dependent
    return (both,)
# flags: --target fxport
