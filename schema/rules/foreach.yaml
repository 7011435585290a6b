- rule: foreach
  ops: [_foreach_abs, _foreach_acos, _foreach_addcdiv, _foreach_addcmul, _foreach_asin, _foreach_atan, _foreach_ceil,
        _foreach_clone, _foreach_copy, _foreach_cos, _foreach_cosh, _foreach_erf, _foreach_erfc, _foreach_exp,
        _foreach_expm1, _foreach_floor, _foreach_frac, _foreach_lgamma, _foreach_log, _foreach_log10, _foreach_log1p,
        _foreach_log2, _foreach_max, _foreach_neg, _foreach_reciprocal, _foreach_round, _foreach_rsqrt,
        _foreach_sigmoid, _foreach_sign, _foreach_sin, _foreach_sinh, _foreach_sqrt, _foreach_tan, _foreach_tanh,
        _foreach_trunc, _foreach_zero]

- rule: foreach
  with: add.Tensor
  ops: [_foreach_add]

- rule: foreach
  with: sub.Tensor
  ops: [_foreach_sub]

- rule: foreach
  with: mul.Tensor
  ops: [_foreach_mul]

- rule: foreach
  with: div.Tensor
  ops: [_foreach_div]

- rule: foreach
  with: clamp_max.default
  ops: [_foreach_clamp_max.Scalar, _foreach_clamp_max.ScalarList, _foreach_minimum.Scalar,
        _foreach_minimum.ScalarList]

- rule: foreach
  with: clamp_min.default
  ops: [_foreach_clamp_min.Scalar, _foreach_clamp_min.ScalarList, _foreach_maximum.Scalar,
        _foreach_maximum.ScalarList]

- rule: foreach
  with: minimum.default
  ops: [_foreach_clamp_max.List, _foreach_minimum.List]

- rule: foreach
  with: maximum.default
  ops: [_foreach_clamp_min.List, _foreach_maximum.List]

- rule: foreach
  with: lerp.Tensor
  ops: [_foreach_lerp.List]

- rule: foreach
  with: lerp.Scalar
  ops: [_foreach_lerp.Scalar, _foreach_lerp.ScalarList]

- rule: foreach
  with: pow.Tensor_Tensor
  ops: [_foreach_pow.List]

- rule: foreach
  with: pow.Tensor_Scalar
  ops: [_foreach_pow.Scalar, _foreach_pow.ScalarList]

- rule: foreach
  with: pow.Scalar
  ops: [_foreach_pow.ScalarAndTensor]

- rule: foreach
  with: linalg_vector_norm.default
  ops: [_foreach_norm]
- {rule: foreach, with: linalg__powsum.default, ops: [_foreach_powsum]}
- {rule: foreach, ops: [_foreach_mm]}

- rule: foreach
  with: abs_.default
  ops: [_foreach_abs_]
