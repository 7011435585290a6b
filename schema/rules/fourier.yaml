# Fourier transforms. A `kernel` takes its input in the dtype that it computes in.
- rule: fft
  ops: [fft_fft, fft_fft2, fft_fftn, fft_ifft, fft_ifft2, fft_ifftn]
- rule: fft
  with: from_real
  ops: [fft_rfft, fft_rfft2, fft_rfftn, fft_ihfft, fft_ihfft2, fft_ihfftn]
- rule: fft
  with: to_real
  ops: [fft_irfft, fft_irfft2, fft_irfftn, fft_hfft, fft_hfft2, fft_hfftn]
- rule: fft
  with: kernel
  ops: [_fft_c2c]
- rule: fft
  with: kernel from_real
  ops: [_fft_r2c]
- rule: fft
  with: kernel to_real
  ops: [_fft_c2r]
- rule: fft_shift
  ops: [fft_fftshift, fft_ifftshift]
- rule: fft_frequencies
  ops: [fft_fftfreq]
- rule: fft_frequencies
  with: from_real
  ops: [fft_rfftfreq]
- rule: stft
  ops: [stft]
- rule: inverse_stft
  ops: [istft]
