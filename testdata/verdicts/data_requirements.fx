---
dims:
  n: {min: 1}
inputs:
  x: f32[n]
  a: i64[]
  b: i64[]
---
graph():
    %x = placeholder[target=x]
    %a = placeholder[target=a]
    %b = placeholder[target=b]
    %checked = call_function[target=aten.item](args = (%a,))
    %zeros = call_function[target=aten.zeros](args = ([%checked],))
    %positive = call_function[target=operator.gt](args = (%checked, 0))
    %asserted = call_function[target=aten._assert_scalar](args = (%positive, 'must be positive'))
    %unchecked = call_function[target=aten.item](args = (%b,))
    %ones = call_function[target=aten.ones](args = ([%unchecked],))  # warning: data-dependent
    %rows = call_function[target=aten.nonzero](args = (%x,))
    %flat = call_function[target=aten.squeeze.default](args = (%rows,))  # error: data-dependent
    return (zeros, ones, flat)
# quiet
