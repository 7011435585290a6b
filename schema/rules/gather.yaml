- rule: gather
  ops: [gather.default]
- rule: scatter
  ops: [scatter.src, scatter.value, scatter_add.default]
- rule: scatter
  with: add multiply
  ops: [scatter.reduce, scatter.value_reduce]
- rule: scatter
  with: sum prod mean amax amin max min
  ops: [scatter_reduce.two]
- rule: take_along_dim
  ops: [take_along_dim]
- rule: take
  ops: [take]
- rule: put
  ops: [put]
- rule: index_select
  with: always_checks
  ops: [index_select.default]
- rule: index_accumulate
  ops: [index_add.default]
- rule: index_accumulate
  with: prod mean amax amin
  ops: [index_reduce]
- rule: index_copy
  ops: [index_copy.default]
- rule: index_fill
  ops: [index_fill.int_Scalar, index_fill.int_Tensor]
- rule: segment_reduce
  with: sum prod mean max amax min amin
  ops: [segment_reduce]
