---
dims:
  n: {min: 3, max: 1000}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %less = call_function[target=operator.sub](args = (4, %size))
    %down = call_function[target=operator.floordiv](args = (%less, 3))
    %rest = call_function[target=operator.mod](args = (%less, 3))
    %rest_below = call_function[target=operator.mod](args = (%size, -4))
    %distance = call_function[target=operator.abs](args = (%less,))
    %square = call_function[target=operator.pow](args = (%size, 2))
    %shifted = call_function[target=operator.lshift](args = (%size, 3))
    %halved = call_function[target=operator.rshift](args = (%less, 1))
    %low_bits = call_function[target=operator.and_](args = (%size, 6))
    %third = call_function[target=operator.truediv](args = (%less, 3))
    %cut = call_function[target=math.trunc](args = (%third,))
    %raised = call_function[target=math.ceil](args = (%third,))
    %half = call_function[target=operator.truediv](args = (%size, 2))
    %even = call_function[target=builtins.round](args = (%half,))
    %root = call_function[target=torch._sym_sqrt](args = (%size,))
    %whole_root = call_function[target=math.floor](args = (%root,))
    %big = call_function[target=operator.gt](args = (%size, 7))
    %chosen = call_function[target=torch.sym_ite](args = (%big, %size, %square))
    %total = call_function[target=torch.sym_sum](args = ([%size, %less, 1],))
    return (x,)
# flags: --target fxport
# quiet
# at n=9: down -2; rest 1; rest_below -3; distance 5; square 81; shifted 72; halved -3; low_bits 0
# at n=9: cut -1; raised -1; even 4; whole_root 3; chosen 9; total 5
# at n=3: down 0; rest 1; cut 0; raised 1; even 2; whole_root 1; chosen 9; low_bits 2
