---
dims:
  n: {min: 2}
inputs:
  x: i64[n]
---
graph():
    %x = placeholder
    %n = call_function[target=aten.sym_size.int](args = (%x, 0))
    %two = call_function[target=torch.sym_min](args = (%n, 2))
    %minus_one = call_function[target=operator.sub](args = (%two, 3))
    %counted = call_function[target=aten.one_hot](args = (%x, %minus_one))
    %rest = call_function[target=operator.mod](args = (%n, 2))
    %at_most_zero = call_function[target=operator.neg](args = (%rest,))
    %if_odd = call_function[target=aten.one_hot](args = (%x, %at_most_zero))  # error: constraint-violation
    %none = call_function[target=aten.one_hot](args = (%x, 0))  # error: shape-mismatch
    return (counted, if_odd, none)
# says: it fails at n=2
