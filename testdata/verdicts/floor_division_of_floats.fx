---
dims:
  n: {min: 1}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %n = call_function[target=aten.sym_size.int](args = (%x, 0))
    %tenths : Sym(float(floor(n/0.1))) = call_function[target=operator.floordiv](args = (%n, 0.1))
    %count = call_function[target=math.trunc](args = (%tenths,))
    %y = call_function[target=aten.new_ones](args = (%x, [%count]))
    %rest = call_function[target=operator.mod](args = (%n, 0.1))
    %scaled = call_function[target=operator.mul](args = (%rest, 100))
    %hundredths = call_function[target=math.floor](args = (%scaled,))
    %steps = call_function[target=operator.floordiv](args = (%n, 2.5))
    %whole : Sym(2*n//5) = call_function[target=math.trunc](args = (%steps,))
    return (y, hundredths, whole)
# quiet
# at n=1: y f32[9]; hundredths 9; whole 0
# at n=5: y f32[49]; whole 2
