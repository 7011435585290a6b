# Recurrent layers and cells. `gates` is the number of gates, 1 unless said.
- rule: recurrent
  ops: [rnn_tanh]
- rule: recurrent
  with: relu
  ops: [rnn_relu]
- rule: recurrent
  with: gates=3
  ops: [gru]
- rule: recurrent
  with: gates=4
  ops: [lstm]
- rule: recurrent_cell
  ops: [rnn_tanh_cell]
- rule: recurrent_cell
  with: relu
  ops: [rnn_relu_cell]
- rule: recurrent_cell
  with: gates=3
  ops: [gru_cell]
- rule: recurrent_cell
  with: gates=4
  ops: [lstm_cell]
- rule: fused_cell
  with: gates=3
  ops: [_thnn_fused_gru_cell]
- rule: fused_cell
  with: gates=4
  ops: [_thnn_fused_lstm_cell]
- rule: lstm_layer
  ops: [mkldnn_rnn_layer]
- rule: lstm_layer_backward
  ops: [mkldnn_rnn_layer_backward]
- rule: cell_backward
  with: gates=3
  ops: [_thnn_differentiable_gru_cell_backward, _thnn_fused_gru_cell_backward]
- rule: cell_backward
  with: gates=4
  ops: [_thnn_differentiable_lstm_cell_backward, _thnn_fused_lstm_cell_backward, _thnn_fused_lstm_cell_backward_impl]
