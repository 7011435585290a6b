---
dims:
  n: {min: 1}
inputs:
  x: f32[n]
  y: f32[n]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %found : i64[hits, 1] = call_function[target=aten.nonzero](args = (%x,))
    %again = call_function[target=aten.nonzero](args = (%x,))
    %same : i64[hits, 1] = call_function[target=aten.add.Tensor](args = (%found, %again))
    %scaled = call_function[target=aten.mul_.Tensor](args = (%x, %y))
    %later = call_function[target=aten.nonzero](args = (%x,))
    %unequal = call_function[target=aten.add.Tensor](args = (%found, %later))  # warning: data-dependent
    return (same, unequal)
# The same operator on the same tensor finds the same size, until the tensor is written to.
# quiet
# at n=4: same i64[?, 1]
