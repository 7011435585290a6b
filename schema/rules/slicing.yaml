- rule: slice
  ops: [slice.Tensor, slice_scatter, slice_backward]
- rule: select
  ops: [select.int, select_scatter, select_backward]
- rule: narrow
  ops: [narrow.default, narrow_copy]
- rule: narrow
  with: tensor_start
  ops: [narrow.Tensor]
- rule: diagonal
  ops: [diagonal.default, linalg_diagonal, diagonal_scatter, diagonal_backward]
- rule: diag_embed
  ops: [diag_embed]
- rule: diagflat
  ops: [diagflat]
- rule: diag
  ops: [diag]
