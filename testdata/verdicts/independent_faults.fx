---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 3]
  counts: i64[n, 3]
---
graph():
    %x = placeholder[target=x]
    %counts = placeholder[target=counts]
    %product = call_function[target=aten.mm](args = (%x, %counts))  # error: dtype-mismatch
    %silent = call_function[target=aten.relu](args = (%product,))
    %typo = call_function[target=aten.sigmiod](args = (%x,))  # error: unknown-op
    %no_overload = call_function[target=aten.add](args = (%x, %x))  # error: unknown-op
    %also_silent = call_function[target=aten.add.Tensor](args = (%typo, %silent))
    %own_fault = call_function[target=aten.softmax.int](args = (%typo,))  # error: bad-arguments
    %number = call_function[target=aten.relu](args = (3,))  # error: bad-arguments
    %twice = call_function[target=aten.softmax.int](args = (%x, 0), kwargs = {dim: 1})  # error: bad-arguments
    %grown = call_function[target=aten.add_.Tensor](args = (%counts, 0.5))  # error: dtype-mismatch
    %item = call_function[target=operator.getitem](args = (%x, 0))  # error: bad-arguments
    return (also_silent,)
# says: did you mean aten.sigmoid.default?
# says: aten.add.Tensor
