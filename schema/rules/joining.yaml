- rule: cat
  ops: [cat.default, concat.default, concatenate.default]
- rule: stack
  ops: [stack, _stack]
- rule: stack_fixed_axis
  with: rank=1 axis=1
  ops: [hstack]
- rule: stack_fixed_axis
  with: rank=2 axis=0
  ops: [vstack, row_stack]
- rule: stack_fixed_axis
  with: rank=3 axis=2
  ops: [dstack]
- rule: stack_fixed_axis
  with: rank=1 axis=1 columns
  ops: [column_stack]
- rule: chunk_cat
  ops: [_chunk_cat]
- rule: pad_sequence
  ops: [pad_sequence]
- rule: block_diag
  ops: [block_diag]
- rule: meshgrid
  ops: [meshgrid]
- rule: cartesian_prod
  ops: [cartesian_prod]
- rule: combinations
  ops: [combinations]
- rule: kron
  ops: [kron]
- rule: repeat
  ops: [repeat]
- rule: repeat
  with: tile
  ops: [tile]
