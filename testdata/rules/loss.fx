---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4]
  row: f32[4]
  five: f32[5]
  classes: i64[n]
  ints: i32[n]
  labels: i64[n, 4]
  image: f32[n, 4, m, 3]
  pixels: i64[n, m, 3]
  signs: f32[n]
  steps: f32[9, 2, 4]
  words: i64[2, 3]
---
graph():
    %x = placeholder[target=x]
    %row = placeholder[target=row]
    %five = placeholder[target=five]
    %classes = placeholder[target=classes]
    %ints = placeholder[target=ints]
    %labels = placeholder[target=labels]
    %image = placeholder[target=image]
    %pixels = placeholder[target=pixels]
    %signs = placeholder[target=signs]
    %steps = placeholder[target=steps]
    %words = placeholder[target=words]
    %mse_loss : f32[] = call_function[target=aten.mse_loss](args = (%x, %x))
    %huber_loss : f32[n, 4] = call_function[target=aten.huber_loss](args = (%x, %row, 0))
    %kl_div : f32[] = call_function[target=aten.kl_div](args = (%x, %x))
    %soft_margin_loss : f32[n, 4] = call_function[target=aten.soft_margin_loss](args = (%x, %row, 0))
    %hinge_embedding_loss : f32[n, 4] = call_function[target=aten.hinge_embedding_loss](args = (%x, %labels, 1.0, 0))
    %binary_cross_entropy : f32[n, 4] = call_function[target=aten.binary_cross_entropy](args = (%x, %x, %row, 0))
    %binary_cross_entropy_with_logits : f32[n, 4] = call_function[target=aten.binary_cross_entropy_with_logits](args = (%x, %x, None, %row, 0))
    %margin_ranking_loss : f32[n] = call_function[target=aten.margin_ranking_loss](args = (%signs, %signs, %classes, 0.0, 0))
    %cosine_embedding_loss : f32[n] = call_function[target=aten.cosine_embedding_loss](args = (%x, %x, %signs, 0.0, 0))
    %triplet_margin_loss : f32[n] = call_function[target=aten.triplet_margin_loss](args = (%x, %x, %x, 1.0, 2.0, 1e-06, True, 0))
    %nll_loss_forward = call_function[target=aten.nll_loss_forward](args = (%x, %classes, %row, 0, -100))
    %nll_loss_forward_a : f32[n] = call_function[target=operator.getitem](args = (%nll_loss_forward, 0))
    %nll_loss_forward_b : f32[] = call_function[target=operator.getitem](args = (%nll_loss_forward, 1))
    %cross_entropy_loss : f32[n, m, 3] = call_function[target=aten.cross_entropy_loss](args = (%image, %pixels, %row, 0))
    %cross_entropy_loss_1 : f32[n] = call_function[target=aten.cross_entropy_loss](args = (%x, %x, None, 0))
    %multi_margin_loss : f32[n] = call_function[target=aten.multi_margin_loss](args = (%x, %classes, 1, 1, None, 0))
    %multilabel_margin_loss_forward = call_function[target=aten.multilabel_margin_loss_forward](args = (%x, %labels, 0))
    %multilabel_margin_loss_forward_a : f32[n] = call_function[target=operator.getitem](args = (%multilabel_margin_loss_forward, 0))
    %multilabel_margin_loss_forward_b : f32[n, 4] = call_function[target=operator.getitem](args = (%multilabel_margin_loss_forward, 1))
    %ctc_loss : f32[2] = call_function[target=aten.ctc_loss.IntList](args = (%steps, %words, [9, 8], [3, 2], 0, 0))
    %ctc_loss_1 = call_function[target=aten._ctc_loss](args = (%steps, %words, [9, 8], [3, 2]))
    %ctc_loss_1_a : f32[2] = call_function[target=operator.getitem](args = (%ctc_loss_1, 0))
    %ctc_loss_1_b : f32[2, 9, 7] = call_function[target=operator.getitem](args = (%ctc_loss_1, 1))
    %bad_cross_entropy_loss = call_function[target=aten.cross_entropy_loss](args = (%x, %classes, %five))  # error: shape-mismatch
    %bad_nll_loss_nd = call_function[target=aten.nll_loss_nd](args = (%image, %classes))  # error: shape-mismatch
    %bad_binary_cross_entropy = call_function[target=aten.binary_cross_entropy](args = (%x, %five))  # error: shape-mismatch
    %bad_ctc_loss = call_function[target=aten.ctc_loss.IntList](args = (%steps, %words, [10, 8], [3, 2]))  # error: shape-mismatch
    %bad_cross_entropy_loss_1 = call_function[target=aten.cross_entropy_loss](args = (%x, %ints))  # error: dtype-mismatch
    %bad_binary_cross_entropy_1 = call_function[target=aten.binary_cross_entropy](args = (%x, %labels))  # error: dtype-mismatch
    %bad_huber_loss = call_function[target=aten.huber_loss](args = (%x, %x, 1, 0.0))  # error: bad-arguments
    %bad_multi_margin_loss = call_function[target=aten.multi_margin_loss](args = (%x, %classes, 3))  # error: bad-arguments
    %narrowed : f32[n, 4] = call_function[target=aten.huber_loss](args = (%x, %labels, 0))
    %of_integers = call_function[target=aten.huber_loss](args = (%labels, %x))  # error: dtype-mismatch
    return (x,)
# quiet
