---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 3]
  row: f32[3]
  flag: b8[]
---
graph():
    %x = placeholder
    %row = placeholder
    %flag = placeholder
    %kept = get_attr[target=kept]
    %negated = get_attr[target=negated]
    %step = get_attr[target=step]
    %product = get_attr[target=product]
    %chosen = call_function[target=higher_order.cond](args = (%flag, %kept, %negated, (%x,)))
    %either : f32[n, 3] = call_function[target=operator.getitem](args = (%chosen, 0))
    %scanned = call_function[target=higher_order.scan](args = (%step, [%row], [%x], ()))
    %total : f32[3] = call_function[target=operator.getitem](args = (%scanned, 0))
    %sums : f32[n] = call_function[target=operator.getitem](args = (%scanned, 1))
    %block = call_function[target=higher_order.wrap_with_autocast](args = ('cpu', torch.bfloat16, True, False, %product, %x))
    %low : bf16[n, n] = call_function[target=operator.getitem](args = (%block, 0))
    return (either, total, sums, low)

graph kept():
    %a = placeholder
    %same = call_function[target=aten.clone](args = (%a,))
    return (same,)

graph negated():
    %a = placeholder
    %opposite = call_function[target=aten.neg](args = (%a,))
    return (opposite,)

graph step():
    %carried = placeholder
    %item = placeholder
    %next = call_function[target=aten.add.Tensor](args = (%carried, %item))
    %sum = call_function[target=aten.sum.default](args = (%next,))
    return (next, sum)

graph product():
    %a = placeholder
    %gram = call_function[target=aten.linear](args = (%a, %a))
    return (gram,)
# quiet
