- rule: create
  with: any
  ops: [_efficientzerotensor, empty, empty_like, new_empty]

- rule: full
  with: fills=0 any
  ops: [new_zeros, zeros, zeros_like]

- rule: full
  with: fills=1 any
  ops: [new_ones, ones, ones_like]

- rule: full
  with: any
  ops: [full, full_like, new_full, scalar_tensor]

- rule: empty_strided
  with: any
  ops: [empty_strided, new_empty_strided]

- rule: empty_permuted
  with: any
  ops: [empty_permuted]

- rule: arange
  with: int half float
  ops: [arange]

- rule: range
  with: int half float
  ops: [range]

- rule: dim_arange
  ops: [_dim_arange]

- rule: shape_as_tensor
  ops: [_shape_as_tensor]

- rule: linspace
  with: int half float complex
  ops: [linspace, logspace]

- rule: eye
  with: bool int half float complex float8
  ops: [eye]

- rule: window
  with: half float
  ops: [bartlett_window, blackman_window, hamming_window, hann_window, kaiser_window]

- rule: randperm
  with: int half float
  ops: [randperm]

- rule: triangle_indices
  ops: [tril_indices]

- rule: triangle_indices
  with: upper
  ops: [triu_indices]
