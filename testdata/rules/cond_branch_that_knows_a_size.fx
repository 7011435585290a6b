---
dims:
  n: {min: 2}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %usual = call_function[target=operator.ne](args = (%size, 7))
    %same = get_attr[target=same]
    %seven = get_attr[target=seven]
    %both = call_function[target=higher_order.cond](args = (%usual, %same, %seven, (%x,)))
    %out : f32[n] = call_function[target=operator.getitem](args = (%both, 0))
    return (out,)

graph same():
    %x = placeholder[target=x]
    %y = call_function[target=aten.relu](args = (%x,))
    return (y,)

graph seven():
    %x = placeholder[target=x]
    %y = call_function[target=aten.new_ones](args = (%x, [7]))
    return (y,)
# quiet
# at n=9: out f32[9]
