---
dims:
  n: {min: 2}
inputs:
  x: f32[n]
  a: i64[]
  b: i64[]
---
graph():
    %x = placeholder[target=x]
    %a = placeholder[target=a]
    %b = placeholder[target=b]
    %length = call_function[target=aten.sym_size.int](args = (%x, 0))
    %same : Sym(n) = call_function[target=aten.item](args = (%a,))
    %is_same : Sym(True) = call_function[target=operator.eq](args = (%same, %length))
    %first = call_function[target=aten._assert_scalar](args = (%is_same, 'differs'))
    %four = call_function[target=aten.item](args = (%b,))
    %is_four = call_function[target=operator.eq](args = (%four, 4))
    %second = call_function[target=aten._assert_scalar](args = (%is_four, 'is not 4'))
    %ones : f32[n, 4] = call_function[target=aten.ones](args = ([%same, %four],))
    return (ones,)
# PyTorch annotates a run-time number with what a later assertion makes it.
# at: four 4
# at n=3: same 3; ones f32[3, 4]
# quiet
