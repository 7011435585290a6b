---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 4]
---
graph():
    %x = placeholder[target=x]
    %made = call_function[target=aten.relu](args = (%x,))
    %same = call_function[target=aten.neg_](args = (%made,))
    %turned = call_function[target=aten.t_](args = (%same,))
    %first = call_function[target=aten.clone](args = (%made,))
    %grown = call_function[target=aten.unsqueeze_](args = (%made, 0))
    %last = call_function[target=aten.clone](args = (%turned,))
    return (first, last)
# quiet
# at n=3: first f32[4, 3]; last f32[1, 4, 3]
