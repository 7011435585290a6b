- rule: split
  ops: [split.Tensor, unsafe_split.Tensor]
- rule: chunk
  ops: [chunk, unsafe_chunk]
- rule: split_with_sizes
  ops: [split_with_sizes, split.sizes, unsafe_split_with_sizes]
- rule: unbind
  ops: [unbind.int]
- rule: tensor_split
  ops: [tensor_split]
- rule: split_fixed_axis
  with: rank=1 axis=1
  ops: [hsplit]
- rule: split_fixed_axis
  with: rank=2 axis=0
  ops: [vsplit]
- rule: split_fixed_axis
  with: rank=3 axis=2
  ops: [dsplit]
