---
dims:
  n: {min: 2}
  h: {min: 16}
inputs:
  x: f32[n, h]
  spectrum: c64[n, 9, h]
  counts: i64[6]
  window: f32[16]
  low: bf16[8]
---
graph():
    %x = placeholder[target=x]
    %spectrum = placeholder[target=spectrum]
    %counts = placeholder[target=counts]
    %window = placeholder[target=window]
    %low = placeholder[target=low]
    %halved : c64[n, h//2 + 1] = call_function[target=aten.fft_rfft](args = (%x,))
    %restored : f32[n, 9, 2*h - 2] = call_function[target=aten.fft_irfft](args = (%spectrum,))
    %resized : c64[n, 4, h] = call_function[target=aten.fft_fftn](args = (%spectrum, [4, -1]))
    %promoted : c64[6] = call_function[target=aten.fft_fft](args = (%counts,))
    %kernel : f32[n, 17, h] = call_function[target=aten._fft_c2r](args = (%spectrum, [1], 0, 17))
    %frames : c64[n, 9, h//4 - 3] = call_function[target=aten.stft](args = (%x, 16, 4, None, %window, False, None, True))
    %signal : f32[n, 4*h - 4] = call_function[target=aten.istft](args = (%spectrum, 16, 4, None, %window))
    %not_real = call_function[target=aten.fft_rfft](args = (%spectrum,))  # error: dtype-mismatch
    %no_kernel = call_function[target=aten.fft_fft](args = (%low,))  # error: dtype-mismatch
    %same_axis = call_function[target=aten.fft_fft2](args = (%x, None, [1, -1]))  # error: bad-arguments
    %norm = call_function[target=aten.fft_fft](args = (%x, None, -1, "unit"))  # error: bad-arguments
    %wrong_window = call_function[target=aten.stft](args = (%x, 8, 4, None, %window, False, None, True))  # error: shape-mismatch
    %wrong_bins = call_function[target=aten.istft](args = (%spectrum, 32))  # error: shape-mismatch
    return (signal,)
# quiet
