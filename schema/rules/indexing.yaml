- rule: index
  ops: [index.Tensor, _unsafe_index.Tensor]
- rule: index
  with: clamps
  ops: [_unsafe_masked_index]
- rule: index_put
  ops: [index_put, _unsafe_index_put, _index_put_impl]
- rule: index_put
  with: clamps
  ops: [_unsafe_masked_index_put_accumulate]
- rule: masked_select
  ops: [masked_select]
- rule: masked_scatter
  ops: [masked_scatter]
