- rule: permute
  ops: [permute]
- rule: transpose
  ops: [transpose.int, transpose_.default, swapaxes, swapdims]
- rule: matrix_transpose
  with: vectors
  ops: [t]
- rule: matrix_transpose
  with: batches
  ops: [mT, mH, adjoint]
- rule: matrix_transpose
  ops: [matrix_H]
- rule: reverse_axes
  ops: [numpy_T]
- rule: movedim
  ops: [movedim, moveaxis]
- rule: expand
  ops: [expand, expand_as, broadcast_to]
- rule: broadcast_tensors
  ops: [broadcast_tensors]
- rule: sum_to_size
  ops: [sum_to_size]
- rule: unfold
  ops: [unfold]
- rule: as_strided
  ops: [as_strided, _reshape_alias]
- rule: as_strided_scatter
  ops: [as_strided_scatter]
- rule: pixel_shuffle
  ops: [pixel_shuffle, pixel_unshuffle]
- rule: channel_shuffle
  ops: [channel_shuffle, native_channel_shuffle]
