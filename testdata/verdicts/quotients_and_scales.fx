---
dims:
  n: {min: 2}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %n = call_function[target=aten.sym_size.int](args = (%x, 0))
    %scaled = call_function[target=operator.mul](args = (%n, 0.7))
    %most = call_function[target=math.floor](args = (%scaled,))
    %front = call_function[target=aten.narrow](args = (%x, 0, 0, %most))
    %raised = call_function[target=operator.add](args = (%n, 1))
    %half = call_function[target=operator.floordiv](args = (%raised, 2))
    %padded = call_function[target=operator.add](args = (%n, %half))
    %last = call_function[target=operator.sub](args = (%padded, 1))
    %pieces : Sym(2) = call_function[target=operator.floordiv](args = (%last, %half))
    %twice = call_function[target=operator.mul](args = (%n, 2))
    %offsets = call_function[target=operator.sub](args = (%twice, 1))
    %left_over : Sym(n - 1) = call_function[target=operator.mod](args = (%offsets, %n))
    %rounded = call_function[target=builtins.round](args = (%scaled, 1))
    %product : f32[n] = call_function[target=aten.mul.Tensor](args = (%x, %rounded))
    return (front, product)
# flags: --target fxport
# quiet
