- rule: foreach_pointwise
  with: to_float half float complex
  ops: [_foreach_acos, _foreach_asin, _foreach_atan, _foreach_cos, _foreach_cosh, _foreach_div, _foreach_exp,
        _foreach_expm1, _foreach_log, _foreach_log10, _foreach_log1p, _foreach_log2, _foreach_reciprocal,
        _foreach_rsqrt, _foreach_sigmoid, _foreach_sin, _foreach_sinh, _foreach_sqrt, _foreach_tan, _foreach_tanh]

- rule: foreach_pointwise
  with: to_float half float
  ops: [_foreach_erf, _foreach_erfc, _foreach_lgamma]

- rule: foreach_pointwise
  with: int half float
  ops: [_foreach_ceil, _foreach_floor, _foreach_round, _foreach_trunc]

- rule: foreach_pointwise
  with: half float
  ops: [_foreach_frac]

- rule: foreach_pointwise
  with: to_real int half float complex
  ops: [_foreach_abs]

- rule: foreach_pointwise
  with: int half float complex
  ops: [_foreach_neg, _foreach_pow, _foreach_sub]

- rule: foreach_pointwise
  with: bool int half float complex
  ops: [_foreach_add, _foreach_mul]

- rule: foreach_pointwise
  with: bool int half float
  ops: [_foreach_clamp_max, _foreach_clamp_min, _foreach_maximum, _foreach_minimum, _foreach_sign]

- rule: foreach_pointwise
  with: coefficients int half float complex
  ops: [_foreach_addcmul]

- rule: foreach_pointwise
  with: coefficients half float complex
  ops: [_foreach_addcdiv]

- rule: foreach_pointwise
  with: coefficients same half float complex
  ops: [_foreach_lerp]

- rule: foreach_reduce
  with: coefficients to_real half float complex
  ops: [_foreach_norm, _foreach_powsum]

- rule: foreach_reduce
  with: nonempty bool int half float
  ops: [_foreach_max]

- rule: foreach_copy
  ops: [_foreach_clone, _foreach_copy, _foreach_zero]
