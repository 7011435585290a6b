- rule: elementwise_loss
  with: half float
  ops: [mse_loss, smooth_l1_loss]

- rule: elementwise_loss
  with: like_self half float
  ops: [huber_loss]

- rule: elementwise_loss
  with: subtract to_real int half float complex c32
  ops: [l1_loss]

- rule: elementwise_loss
  with: to_float half float complex
  ops: [poisson_nll_loss]

- rule: pointwise
  with: own_layout like_self half float
  ops: [huber_loss_backward, mse_loss_backward, smooth_l1_loss_backward]

- rule: kl_div
  with: half float
  ops: [kl_div]

- rule: soft_margin_loss
  with: half float complex
  ops: [soft_margin_loss, soft_margin_loss_backward]

- rule: hinge_embedding_loss
  with: int half float
  ops: [hinge_embedding_loss]

- rule: binary_cross_entropy
  with: half float
  ops: [binary_cross_entropy, binary_cross_entropy_backward]

- rule: binary_cross_entropy_with_logits
  with: half float
  ops: [binary_cross_entropy_with_logits]

- rule: elementwise_loss
  with: subtract to_float half float
  ops: [margin_ranking_loss]

- rule: cosine_embedding_loss
  with: half float
  ops: [cosine_embedding_loss]

- rule: triplet_margin_loss
  with: int half float complex c32
  ops: [triplet_margin_loss]

- rule: nll_loss
  with: half float
  ops: [nll_loss_nd]

- rule: nll_loss
  with: most_rank=2 half float
  ops: [nll_loss, nll_loss_backward, nll_loss_forward]

- rule: nll_loss
  with: least_rank=4 most_rank=4 half float
  ops: [nll_loss2d, nll_loss2d_backward, nll_loss2d_forward]

- rule: cross_entropy
  with: half float
  ops: [cross_entropy_loss]

- rule: multi_margin_loss
  with: cuda_half float
  ops: [multi_margin_loss, multi_margin_loss_backward]

- rule: multilabel_margin_loss
  with: cuda_half float
  ops: [multilabel_margin_loss, multilabel_margin_loss_backward, multilabel_margin_loss_forward]

- rule: ctc_loss
  with: float
  ops: [_ctc_loss, ctc_loss]
