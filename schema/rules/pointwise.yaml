# The words are explained in lib/verify/rules/pointwise.h and elements.h.

- rule: pointwise
  with: to_float half float complex
  ops: [acos, acosh, arccos, arccosh, arcsin, arcsinh, arctan, arctanh, asin, asinh, atan, atanh, cos, cosh, exp,
        exp2, expm1, log, log10, log1p, log2, reciprocal, rsqrt, sigmoid, sin, sinc, sinh, special_exp2,
        special_expit, special_expm1, special_log1p, special_sinc, sqrt, tan, tanh, true_divide]

- rule: pointwise
  with: to_float half float complex c32
  ops: [native_dropout_backward]

- rule: pointwise
  with: to_float half float
  ops: [arctan2, atan2, copysign, deg2rad, digamma, erf, erfc, erfinv, i0, lgamma, logit, rad2deg, special_digamma,
        special_entr, special_erf, special_erfc, special_erfinv, special_gammaln, special_i0, special_i0e, special_i1,
        special_i1e, special_logit, special_ndtr, special_psi, special_xlog1py, special_xlogy, xlogy]

- rule: pointwise
  with: to_float float
  ops: [special_airy_ai, special_bessel_j0, special_bessel_j1, special_bessel_y0, special_bessel_y1,
        special_chebyshev_polynomial_t, special_chebyshev_polynomial_u, special_chebyshev_polynomial_v,
        special_chebyshev_polynomial_w, special_erfcx, special_hermite_polynomial_h, special_hermite_polynomial_he,
        special_laguerre_polynomial_l, special_legendre_polynomial_p, special_log_ndtr, special_modified_bessel_i0,
        special_modified_bessel_i1, special_modified_bessel_k0, special_modified_bessel_k1, special_ndtri,
        special_scaled_modified_bessel_k0, special_scaled_modified_bessel_k1,
        special_shifted_chebyshev_polynomial_t, special_shifted_chebyshev_polynomial_u,
        special_shifted_chebyshev_polynomial_v, special_shifted_chebyshev_polynomial_w, special_spherical_bessel_j0,
        special_zeta]

- rule: pointwise
  with: half float
  ops: [frac, hypot, igamma, igammac, logaddexp2, nextafter, round.decimals, special_gammainc, special_gammaincc,
        special_round]

- rule: pointwise
  with: half float complex
  ops: [logaddexp]

- rule: pointwise
  with: int wide half float
  ops: [ceil, fix, floor, round.default, trunc]

- rule: pointwise
  with: int half float complex c32
  ops: [addcmul, neg, negative]

- rule: pointwise
  with: int half float complex
  ops: [pow.Tensor_Tensor, pow_.Tensor]

- rule: pointwise
  with: own_layout int half float complex
  ops: [pow.Scalar]

- rule: pointwise
  with: bool int half float
  ops: [fmax, fmin, max.other, maximum, min.other, minimum, sign]

- rule: pointwise
  with: bool int half float complex c32
  ops: [sgn]

- rule: pointwise
  with: bool int wide half float complex
  ops: [nan_to_num]

- rule: pointwise
  with: any
  ops: [_conj_physical, conj_physical]

- rule: pointwise
  with: same bool int half float
  ops: [heaviside]

- rule: pointwise
  with: to_real int half float complex c32 float8
  ops: [abs, absolute]

- rule: pointwise
  with: to_float to_real half float complex
  ops: [angle]

- rule: pointwise
  with: own_layout to_double any
  ops: [float_power, float_power_]

# Bits

- rule: pointwise
  with: bool int wide
  ops: [__and__, __iand__, __ior__, __ixor__, __or__, __xor__, bitwise_and, bitwise_or, bitwise_xor]

- rule: pointwise
  with: bool int
  ops: [bitwise_not]

- rule: pointwise
  with: int
  ops: [__ilshift__, __irshift__, __lshift__, __rshift__, bitwise_left_shift, bitwise_right_shift, gcd, lcm]

# Tests

- rule: pointwise
  with: to_bool any
  ops: [eq, isnan, isreal, ne, not_equal]

- rule: pointwise
  with: to_bool bool int half float
  ops: [ge, greater, greater_equal, gt, le, less, less_equal, lt]

- rule: pointwise
  with: to_bool bool int half float complex
  ops: [logical_and, logical_not, logical_or, logical_xor]

- rule: pointwise
  with: to_bool bool int wide half float
  ops: [isneginf, isposinf, signbit]

- rule: pointwise
  with: to_bool bool int wide half float complex c32
  ops: [isfinite, isinf]

- rule: isclose
  with: same to_bool bool int wide half float complex c32
  ops: [isclose]

# Arithmetic

- rule: add
  with: narrow_coefficients bool int half float complex c32
  ops: [add]

- rule: add
  with: subtract narrow_coefficients int half float complex c32
  ops: [rsub, sub, subtract]

- rule: pointwise
  with: any
  ops: [mul, multiply]

- rule: add_relu
  with: int float
  ops: [_add_relu]

- rule: divide
  with: to_float int half float complex
  ops: [div, divide]

- rule: divide_whole
  with: int half float
  ops: [floor_divide, floor_divide_, fmod, remainder]

- rule: power
  with: bool int half float complex
  ops: [pow.Tensor_Scalar, pow_.Scalar]

- rule: ldexp
  with: to_float half float complex
  ops: [ldexp, ldexp_]

- rule: square
  with: bool int half float complex
  ops: [square]

- rule: addcdiv
  with: half float complex
  ops: [addcdiv]

- rule: lerp
  with: half float complex
  ops: [lerp]

- rule: clamp
  with: int half float
  ops: [clamp.default, clamp_max.default, clamp_min.default, clip.default]

- rule: clamp
  with: tensor_limits bool int half float
  ops: [clamp.Tensor, clamp_max.Tensor, clamp_min.Tensor, clip.Tensor]

- rule: complex
  with: same half float
  ops: [complex, polar]

- rule: frexp
  with: half float
  ops: [frexp]

- rule: polygamma
  with: to_float half float
  ops: [polygamma, special_polygamma]

- rule: mvlgamma
  with: to_float half float
  ops: [mvlgamma, special_multigammaln]

# Selection

- rule: where
  ops: [where.self, where.Scalar, where.ScalarOther, where.ScalarSelf]

- rule: masked_fill
  with: bool int half float complex c32
  ops: [masked_fill]
