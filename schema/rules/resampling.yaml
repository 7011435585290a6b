# Interpolation. `spatial` is the number of resampled axes; `bytes` allows u8.
- rule: upsample
  with: spatial=1 bytes
  ops: [upsample_nearest1d, _upsample_nearest_exact1d]
- rule: upsample
  with: spatial=1
  ops: [upsample_linear1d]
- rule: upsample
  with: spatial=2 bytes
  ops: [upsample_nearest2d, _upsample_nearest_exact2d, upsample_bilinear2d, upsample_bicubic2d]
- rule: upsample
  with: spatial=2 bytes half_needs_cuda
  ops: [_upsample_bilinear2d_aa, _upsample_bicubic2d_aa, _upsample_lanczos2d_aa]
- rule: upsample
  with: spatial=3 bytes
  ops: [upsample_nearest3d, _upsample_nearest_exact3d]
- rule: upsample
  with: spatial=3
  ops: [upsample_trilinear3d]
- rule: upsample_backward
  with: spatial=1
  ops: [upsample_nearest1d_backward, _upsample_nearest_exact1d_backward, upsample_linear1d_backward]
- rule: upsample_backward
  with: spatial=2
  ops: [upsample_nearest2d_backward, _upsample_nearest_exact2d_backward, upsample_bilinear2d_backward,
        upsample_bicubic2d_backward]
- rule: upsample_backward
  with: spatial=3
  ops: [upsample_nearest3d_backward, _upsample_nearest_exact3d_backward, upsample_trilinear3d_backward]
- rule: upsample_backward
  with: spatial=2 half_needs_cuda
  ops: [_upsample_bilinear2d_aa_backward, _upsample_bicubic2d_aa_backward, _upsample_lanczos2d_aa_backward]
- rule: grid_sample
  ops: [grid_sampler]
- rule: grid_sample
  with: spatial=2
  ops: [grid_sampler_2d, grid_sampler_2d_backward, _grid_sampler_2d_cpu_fallback, cudnn_grid_sampler,
        _grid_sampler_2d_cpu_fallback_backward, cudnn_grid_sampler_backward]
- rule: grid_sample
  with: spatial=3
  ops: [grid_sampler_3d, grid_sampler_3d_backward]
- rule: affine_grid
  ops: [affine_grid_generator, affine_grid_generator_backward]
- rule: vendor_affine_grid
  ops: [cudnn_affine_grid_generator, cudnn_affine_grid_generator_backward]
