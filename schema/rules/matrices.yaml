# Functions and decompositions of matrices.
- rule: matrix_function
  ops: [inverse, linalg_inv, linalg_inv_ex, cholesky, linalg_cholesky, linalg_cholesky_ex, cholesky_inverse,
        linalg_matrix_sqrth]
- rule: matrix_function
  with: half
  ops: [matrix_exp, linalg_matrix_exp]
- rule: matrix_power
  ops: [matrix_power, linalg_matrix_power]
- rule: determinant
  ops: [det, logdet, linalg_det, _linalg_det]
- rule: determinant
  with: signed_log
  ops: [slogdet, linalg_slogdet, _linalg_slogdet]
- rule: eigen
  ops: [linalg_eig, linalg_eigvals, _linalg_eigvals, linalg_eigh, linalg_eigvalsh, _linalg_eigh]
- rule: svd
  ops: [svd, linalg_svd, _linalg_svd, linalg_svdvals]
- rule: qr
  ops: [qr, linalg_qr]
- rule: geqrf
  ops: [geqrf]
- rule: polar_decomposition
  ops: [linalg_polar]
- rule: householder_product
  ops: [orgqr, linalg_householder_product]
- rule: ormqr
  ops: [ormqr]
- rule: packed_factors
  ops: [linalg_lu_factor, linalg_lu_factor_ex, _lu_with_info]
- rule: packed_factors
  with: symmetric
  ops: [linalg_ldl_factor, linalg_ldl_factor_ex]
- rule: lu
  ops: [linalg_lu, lu_unpack]
- rule: pseudoinverse
  ops: [pinverse, linalg_pinv]
- rule: matrix_rank
  ops: [linalg_matrix_rank]
- rule: vandermonde
  ops: [linalg_vander]
- rule: old_vandermonde
  ops: [vander]
- rule: check_status
  ops: [_linalg_check_errors]
