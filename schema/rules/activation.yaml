- rule: pointwise
  with: half float
  ops: [elu, elu_backward, hardshrink, hardshrink_backward, hardsigmoid, hardsigmoid_backward, hardswish,
        hardswish_backward, hardtanh_backward, leaky_relu, leaky_relu_backward, logit_backward, mish,
        selu, softplus, softplus_backward, softshrink_backward]

- rule: pointwise
  with: own_layout half float
  ops: [log_sigmoid]

- rule: pointwise
  with: like_self half float
  ops: [mish_backward]

- rule: pointwise
  with: half float complex
  ops: [sigmoid_backward, silu, silu_backward, tanh_backward]

- rule: pointwise
  with: int half float
  ops: [relu, relu6, threshold_backward]

- rule: threshold
  with: int half float
  ops: [threshold]

- rule: hardtanh
  with: narrow_coefficients int half float
  ops: [hardtanh]

- rule: pointwise
  with: same half float
  ops: [_prelu_kernel]

- rule: prelu_backward
  with: same half float
  ops: [_prelu_kernel_backward]

- rule: prelu
  with: half float
  ops: [prelu]

- rule: gelu
  with: half float
  ops: [gelu, gelu_backward]

- rule: celu
  with: half float
  ops: [celu]

- rule: softshrink
  with: narrow_coefficients half float
  ops: [softshrink]

- rule: rrelu
  with: half float
  ops: [rrelu, rrelu_with_noise, rrelu_with_noise_functional]

- rule: log_sigmoid_forward
  with: half float
  ops: [log_sigmoid_forward]

- rule: log_sigmoid_backward
  with: half float
  ops: [log_sigmoid_backward]

- rule: glu
  with: half float
  ops: [glu, glu_backward]

- rule: softmax
  with: half float
  ops: [_log_softmax, _safe_softmax, _softmax, log_softmax.int, softmax.int, special_log_softmax, special_softmax]

- rule: softmax_backward
  with: half float
  ops: [_log_softmax_backward_data, _softmax_backward_data]

- rule: dropout
  with: half float
  ops: [alpha_dropout, dropout]

- rule: dropout
  with: by_channel half float
  ops: [feature_alpha_dropout, feature_dropout]

- rule: dropout_with_mask
  with: half float complex c32
  ops: [native_dropout]

- rule: dropout_with_mask
  with: byte_mask cuda_half cuda_float
  ops: [_fused_dropout]

- rule: masked_softmax
  with: half float
  ops: [_masked_softmax]
