- rule: embedding
  ops: [embedding]
- rule: embedding_renorm
  ops: [embedding_renorm]
- rule: embedding_backward
  ops: [embedding_backward, embedding_dense_backward, embedding_sparse_backward]
- rule: embedding_backward
  with: bags
  ops: [_embedding_bag_backward, _embedding_bag_dense_backward, _embedding_bag_sparse_backward]
- rule: embedding_bag
  with: public
  ops: [embedding_bag]
- rule: embedding_bag
  with: trains
  ops: [_embedding_bag]
- rule: embedding_bag
  ops: [_embedding_bag_forward_only]
- rule: one_hot
  ops: [one_hot]
