---
inputs:
  x: f32[5, 3]
---
graph():
    %x = placeholder[target=x]
    %more = get_attr[target=more]
    %step = get_attr[target=step]
    %loop = call_function[target=higher_order.while_loop](args = (%more, %step, (0, %x), ()))
    %last : f32[5, 3] = call_function[target=operator.getitem](args = (%loop, 1))
    %combine = get_attr[target=combine]
    %scanned = call_function[target=higher_order.associative_scan](args = (%combine, [%last], ()))
    %products : f32[5, 3] = call_function[target=operator.getitem](args = (%scanned, 0))
    return (products,)

graph more():
    %i : Sym(u0) = placeholder[target=i]
    %x = placeholder[target=x]
    %below = call_function[target=operator.lt](args = (%i, 5))
    return below

graph step():
    %i : Sym(u0) = placeholder[target=i]
    %x = placeholder[target=x]
    %next : Sym(u0 + 1) = call_function[target=operator.add](args = (%i, 1))
    %twice = call_function[target=aten.mul.Tensor](args = (%x, 2))
    return (next, twice)

graph combine():
    %a : f32[3] = placeholder[target=a]
    %b : f32[3] = placeholder[target=b]
    %product = call_function[target=aten.mul.Tensor](args = (%a, %b))
    return (product,)
# flags: --target fxport
# quiet
