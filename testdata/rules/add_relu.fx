---
inputs:
  x: f32[3]
  small: i8[3]
  bytes: u8[3]
  half: f16[3]
---
graph():
    %x = placeholder
    %small = placeholder
    %bytes = placeholder
    %half = placeholder
    %wide : f32[3] = call_function[target=aten._add_relu.Tensor](args = (%x, %half))
    %signed : i16[3] = call_function[target=aten._add_relu.Tensor](args = (%small, %bytes))
    %unsigned = call_function[target=aten._add_relu.Tensor](args = (%bytes, %x))  # error: dtype-mismatch
    %narrow = call_function[target=aten._add_relu.Tensor](args = (%half, %x))  # error: dtype-mismatch
    return (wide, signed)
