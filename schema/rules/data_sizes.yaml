- rule: nonzero
  ops: [nonzero, argwhere, nonzero_static]
- rule: nonzero_by_axis
  ops: [nonzero_numpy, where.default]
- rule: unique
  ops: [_unique, _unique2, unique_dim]
- rule: unique
  with: consecutive flat_vectors
  ops: [unique_consecutive]
- rule: unique
  with: consecutive
  ops: [unique_dim_consecutive]
- rule: bincount
  ops: [bincount]
- rule: repeat_interleave
  ops: [repeat_interleave.self_int]
- rule: repeat_interleave
  with: by_tensor
  ops: [repeat_interleave.self_Tensor]
- rule: repeat_indices
  ops: [repeat_interleave.Tensor]
