# Products of vectors and matrices. `left` and `right` are the ranks of the factors, 2 unless said.
- rule: product
  ops: [mm]
- rule: product
  with: left=3 right=3
  ops: [bmm]
- rule: product
  with: right=1
  ops: [mv]
- rule: product
  with: left=1 right=1
  ops: [dot, vdot]
- rule: added_product
  ops: [addmm]
- rule: added_product
  with: real
  ops: [_addmm_activation]
- rule: added_product
  with: left=3 right=3
  ops: [baddbmm]
- rule: added_product
  with: left=3 right=3 sum_batch
  ops: [addbmm]
- rule: added_product
  with: right=1
  ops: [addmv]
- rule: matmul
  ops: [matmul, linalg_matmul]
- rule: linear
  ops: [linear]
- rule: bilinear
  ops: [bilinear]
- rule: trilinear
  ops: [_trilinear]
- rule: outer
  ops: [outer, ger, addr]
- rule: inner
  ops: [inner]
- rule: tensordot
  ops: [tensordot]
- rule: vecdot
  ops: [linalg_vecdot]
- rule: cross
  ops: [cross, linalg_cross]
- rule: matrix_chain
  with: vectors
  ops: [linalg_multi_dot]
- rule: matrix_chain
  ops: [chain_matmul]
