# Convolutions. `spatial` is the number of spatial axes, where the name fixes it.
- rule: convolution
  with: spatial=1 complex
  ops: [conv1d]
- rule: convolution
  with: spatial=2 complex
  ops: [conv2d]
- rule: convolution
  with: spatial=3 complex
  ops: [conv3d]
- rule: convolution
  with: spatial=1 complex transposed
  ops: [conv_transpose1d]
- rule: convolution
  with: spatial=2 complex transposed
  ops: [conv_transpose2d]
- rule: convolution
  with: spatial=3 complex transposed
  ops: [conv_transpose3d]
- rule: convolution
  ops: [convolution, _convolution, _convolution_mode, convolution_overrideable, cudnn_convolution,
        cudnn_convolution_relu, miopen_convolution, miopen_depthwise_convolution, mkldnn_convolution,
        _conv_depthwise2d, conv_depthwise3d, thnn_conv2d, _slow_conv2d_forward, slow_conv3d, slow_conv3d_forward,
        _nnpack_spatial_convolution, _mps_convolution, miopen_convolution_relu, cudnn_convolution_add_relu,
        miopen_convolution_add_relu]
- rule: convolution
  with: transposed
  ops: [cudnn_convolution_transpose, miopen_convolution_transpose, _mps_convolution_transpose]
- rule: convolution
  with: spatial=2
  ops: [slow_conv_dilated2d]
- rule: convolution
  with: spatial=3
  ops: [slow_conv_dilated3d]
- rule: convolution
  with: spatial=2 transposed
  ops: [slow_conv_transpose2d]
- rule: convolution
  with: spatial=3 transposed
  ops: [slow_conv_transpose3d]
- rule: convolution_backward
  ops: [convolution_backward, convolution_backward_overrideable, _slow_conv2d_backward, mps_convolution_backward]
- rule: conv_tbc
  ops: [conv_tbc]
