# Einstein summation.
- rule: einsum
  ops: [einsum]
