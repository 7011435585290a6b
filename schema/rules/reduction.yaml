- rule: reduce
  with: accumulate bool int half float complex
  ops: [prod, sum]

- rule: reduce_without_nans
  with: accumulate bool int wide half float cuda_complex
  ops: [nansum]

- rule: reduce
  with: half float complex
  ops: [mean]

- rule: reduce_without_nans
  with: half float cuda_complex
  ops: [nanmean]

- rule: reduce
  with: nonempty bool int half float
  ops: [amax, amin, max.default, max.dim, min.default, min.dim, mode]

- rule: reduce
  with: nonempty twice bool int half float
  ops: [_aminmax, aminmax]

- rule: reduce
  with: nonempty to_index int half float
  ops: [argmax, argmin]

- rule: reduce
  with: int half float
  ops: [median.default, nanmedian.default]

- rule: reduce
  with: nonempty int half float
  ops: [median.dim, nanmedian.dim]

- rule: reduce
  with: to_index bool int wide half float complex c32
  ops: [count_nonzero]

- rule: reduce
  with: bool
  ops: [_is_all_true, _is_any_true]

- rule: any
  ops: [all, any]

- rule: variance
  with: half float complex c32
  ops: [std, std_mean, var, var_mean]

- rule: logsumexp
  with: to_float half float complex
  ops: [logsumexp, special_logsumexp]

- rule: vector_norm
  with: half float complex c32
  ops: [linalg__powsum, linalg_vector_norm, norm]

- rule: frobenius_norm
  with: half float complex c32
  ops: [frobenius_norm]

- rule: norm_except_dim
  with: half float complex c32
  ops: [norm_except_dim]

- rule: renorm
  with: half float complex
  ops: [renorm]

- rule: trace
  with: accumulate cuda_bool int half float complex
  ops: [trace]

- rule: hash_tensor
  with: bool int half float
  ops: [hash_tensor]

- rule: cumulative
  with: accumulate int half float complex
  ops: [cumprod, cumsum]

- rule: cumulative
  with: copies_0d bool int half float
  ops: [cummax, cummin]

- rule: cumulative
  with: half float complex
  ops: [_logcumsumexp, logcumsumexp]
