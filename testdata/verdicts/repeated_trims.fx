---
dims:
  n: {min: 0}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %a1 = call_function[target=aten.slice.Tensor](args = (%x, 0, 1))
    %a2 = call_function[target=aten.slice.Tensor](args = (%a1, 0, 1))
    %a3 = call_function[target=aten.slice.Tensor](args = (%a2, 0, 1))
    %a4 = call_function[target=aten.slice.Tensor](args = (%a3, 0, 1))
    %a5 = call_function[target=aten.slice.Tensor](args = (%a4, 0, 1))
    %a6 = call_function[target=aten.slice.Tensor](args = (%a5, 0, 1))
    %a7 = call_function[target=aten.slice.Tensor](args = (%a6, 0, 1))
    %a8 = call_function[target=aten.slice.Tensor](args = (%a7, 0, 1))
    %a9 = call_function[target=aten.slice.Tensor](args = (%a8, 0, 1))
    %a10 = call_function[target=aten.slice.Tensor](args = (%a9, 0, 1))
    %a11 = call_function[target=aten.slice.Tensor](args = (%a10, 0, 1))
    %a12 = call_function[target=aten.slice.Tensor](args = (%a11, 0, 1))
    %a13 = call_function[target=aten.slice.Tensor](args = (%a12, 0, 1))
    %a14 = call_function[target=aten.slice.Tensor](args = (%a13, 0, 1))
    %a15 = call_function[target=aten.slice.Tensor](args = (%a14, 0, 1))
    %a16 = call_function[target=aten.slice.Tensor](args = (%a15, 0, 1))
    %a17 = call_function[target=aten.slice.Tensor](args = (%a16, 0, 1))
    %a18 = call_function[target=aten.slice.Tensor](args = (%a17, 0, 1))
    %a19 = call_function[target=aten.slice.Tensor](args = (%a18, 0, 1))
    %a20 = call_function[target=aten.slice.Tensor](args = (%a19, 0, 1))
    %a21 = call_function[target=aten.slice.Tensor](args = (%a20, 0, 1))
    %a22 = call_function[target=aten.slice.Tensor](args = (%a21, 0, 1))
    %a23 = call_function[target=aten.slice.Tensor](args = (%a22, 0, 1))
    %a24 = call_function[target=aten.slice.Tensor](args = (%a23, 0, 1))
    return (a24,)
# The size stays Max(0, n - 24); nested, it would take exponential time.
# quiet
# at n=5: a24 f32[0]
# at n=30: a24 f32[6]
