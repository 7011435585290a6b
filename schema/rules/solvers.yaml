# Solvers of linear systems.
- rule: solve
  ops: [linalg_solve, linalg_solve_ex, _linalg_solve_ex]
- rule: substitution
  with: converts
  ops: [linalg_solve_triangular]
- rule: substitution
  ops: [triangular_solve, cholesky_solve, _cholesky_solve_helper, linalg_lu_solve,
        lu_solve, linalg_ldl_solve]
- rule: least_squares
  ops: [linalg_lstsq]
- rule: tensor_inverse
  ops: [linalg_tensorinv]
- rule: tensor_solve
  ops: [linalg_tensorsolve]
