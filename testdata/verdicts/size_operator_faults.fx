---
dims:
  n: {min: 2, max: 9}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %by_zero = call_function[target=operator.mod](args = (%size, 0))  # error: shape-mismatch
    %half = call_function[target=operator.truediv](args = (%size, 2))
    %float_size = call_function[target=aten.zeros](args = ([%half],))  # error: bad-arguments
    %float_shift = call_function[target=operator.lshift](args = (%half, 1))  # error: bad-arguments
    %huge = call_function[target=operator.mul](args = (4611686018427387904, 2))  # error: limit
    %less = call_function[target=operator.sub](args = (%size, 4))
    %root = call_function[target=torch._sym_sqrt](args = (%less,))  # error: constraint-violation
    return (x,)
# flags: --target fxport
