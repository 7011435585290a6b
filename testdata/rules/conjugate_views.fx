---
inputs:
  z: c64[2, 4]
  x: f32[2, 4]
---
graph():
    %z = placeholder
    %x = placeholder
    %marked = call_function[target=aten.conj](args = (%z,))
    %row = call_function[target=aten.select.int](args = (%marked, 0, 1))
    %pairs = call_function[target=aten.view_as_real](args = (%row,))  # error: bad-arguments
    %copied : f32[2, 4, 2] = call_function[target=aten.view_as_real_copy](args = (%marked,))
    %part : f32[2, 4] = call_function[target=aten.imag](args = (%marked,))
    %twice = call_function[target=aten.conj](args = (%marked,))
    %of_twice = call_function[target=aten.view_as_real](args = (%twice,))
    %resolved = call_function[target=aten.resolve_conj](args = (%marked,))
    %of_resolved = call_function[target=aten.view.dtype](args = (%resolved, torch.float64))
    %inverse = call_function[target=aten.fft_ifft](args = (%x,))
    %of_inverse = call_function[target=aten.view.dtype](args = (%inverse, torch.float64))  # error: bad-arguments
    %back = call_function[target=aten.fft_ifft](args = (%z,))
    %of_back = call_function[target=aten.view_as_real](args = (%back,))
    return (pairs,)
# says: aten.resolve_conj(%row)
