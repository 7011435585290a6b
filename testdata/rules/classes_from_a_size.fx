---
dims:
  n: {min: 2, max: 8}
inputs:
  ids: i64[n]
---
graph():
    %ids = placeholder[target=ids]
    %length = call_function[target=aten.sym_size.int](args = (%ids, 0))
    %classes = call_function[target=operator.sub](args = (%length, 3))
    %hot = call_function[target=aten.one_hot](args = (%ids, %classes))  # error: constraint-violation
    return (hot,)
# At n=2 the number is -1, for which PyTorch counts the classes itself.
# says: fails at n=3
