- rule: alias
  ops: [alias, detach, data, requires_grad_, conj, _conj, _neg_view, set.source_Tensor]
- rule: resolve
  ops: [resolve_conj, resolve_neg]
- rule: reshape
  with: view
  ops: [view.default, view_as, _unsafe_view]
- rule: reshape
  ops: [reshape, reshape_as, _reshape_copy]
- rule: flatten
  ops: [flatten.using_ints]
- rule: ravel
  ops: [ravel]
- rule: unflatten
  ops: [unflatten.int]
- rule: squeeze
  ops: [squeeze.default, squeeze.dim, squeeze.dims]
- rule: unsqueeze
  ops: [unsqueeze]
- rule: atleast
  with: rank=1
  ops: [atleast_1d]
- rule: atleast
  with: rank=2
  ops: [atleast_2d]
- rule: atleast
  with: rank=3
  ops: [atleast_3d]
- rule: resize
  ops: [resize, resize_as, _resize_output]
- rule: view_dtype
  ops: [view.dtype]
- rule: view_as_complex
  ops: [view_as_complex]
- rule: view_as_real
  ops: [view_as_real]
- rule: complex_part
  ops: [real]
- rule: complex_part
  with: imaginary
  ops: [imag]
