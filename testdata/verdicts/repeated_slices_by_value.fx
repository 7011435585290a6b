---
dims:
  n: {min: 0}
inputs:
  x: f32[n]
  at: i64[]
---
graph():
    %x = placeholder[target=x]
    %at = placeholder[target=at]
    %start = call_function[target=aten.item](args = (%at,))
    %a1 = call_function[target=aten.slice.Tensor](args = (%x, 0, %start))
    %a2 = call_function[target=aten.slice.Tensor](args = (%a1, 0, %start))
    %a3 = call_function[target=aten.slice.Tensor](args = (%a2, 0, %start))
    %a4 = call_function[target=aten.slice.Tensor](args = (%a3, 0, %start))
    %a5 = call_function[target=aten.slice.Tensor](args = (%a4, 0, %start))
    %a6 = call_function[target=aten.slice.Tensor](args = (%a5, 0, %start))
    %a7 = call_function[target=aten.slice.Tensor](args = (%a6, 0, %start))
    %a8 = call_function[target=aten.slice.Tensor](args = (%a7, 0, %start))
    %a9 = call_function[target=aten.slice.Tensor](args = (%a8, 0, %start))
    %a10 = call_function[target=aten.slice.Tensor](args = (%a9, 0, %start))
    %a11 = call_function[target=aten.slice.Tensor](args = (%a10, 0, %start))
    %a12 = call_function[target=aten.slice.Tensor](args = (%a11, 0, %start))
    %a13 = call_function[target=aten.slice.Tensor](args = (%a12, 0, %start))
    %a14 = call_function[target=aten.slice.Tensor](args = (%a13, 0, %start))
    %a15 = call_function[target=aten.slice.Tensor](args = (%a14, 0, %start))
    %a16 = call_function[target=aten.slice.Tensor](args = (%a15, 0, %start))
    return (a16,)
# The formula of the size doubles with each slice.
# quiet
# at n=5: a16 f32[?]
