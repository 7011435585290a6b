---
dims:
  s0: {min: 2, max: 64, auto: true}
inputs:
  x: f32[s0]
guards_left_out_by: save
---
graph():
    %x = placeholder[target=x]
    %y = call_function[target=aten.mul.Tensor](args = (%x, 0.5))
    %z = call_function[target=aten.full_like](args = (%x, 18446744073709551615), kwargs = {dtype: torch.uint64})
    return (y, z)
