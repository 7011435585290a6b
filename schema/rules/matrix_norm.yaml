# Norms of matrices.
- rule: matrix_norm
  ops: [linalg_matrix_norm, nuclear_norm]
- rule: vector_or_matrix_norm
  ops: [linalg_norm]
- rule: condition_number
  ops: [linalg_cond]
