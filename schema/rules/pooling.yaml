# Pooling. `spatial` is the number of pooled axes; lib/verify/rules/pooling.c explains the other words.
- rule: pool
  with: spatial=1 long
  ops: [avg_pool1d]
- rule: pool
  with: spatial=2 long
  ops: [avg_pool2d, avg_pool2d_backward]
- rule: pool
  with: spatial=3 long half_needs_cuda unpadded_fit
  ops: [avg_pool3d, avg_pool3d_backward]
- rule: pool
  with: spatial=1
  ops: [max_pool1d]
- rule: pool
  with: spatial=1 integers
  ops: [max_pool1d_with_indices]
- rule: pool
  with: spatial=2 integers
  ops: [max_pool2d, max_pool2d_with_indices]
- rule: pool
  with: spatial=2
  ops: [max_pool2d_with_indices_backward, max_pool2d_backward]
- rule: pool
  with: spatial=3 integers
  ops: [max_pool3d, max_pool3d_with_indices]
- rule: pool
  with: spatial=3
  ops: [max_pool3d_with_indices_backward]
- rule: adaptive_pool
  with: spatial=1 mean channels_may_be_empty
  ops: [adaptive_avg_pool1d]
- rule: adaptive_pool
  with: spatial=2 mean channels_may_be_empty
  ops: [adaptive_avg_pool2d]
- rule: adaptive_pool
  with: spatial=2 channels_may_be_empty
  ops: [_adaptive_avg_pool2d]
- rule: adaptive_pool
  with: spatial=3 mean
  ops: [adaptive_avg_pool3d]
- rule: adaptive_pool
  with: spatial=1
  ops: [adaptive_max_pool1d]
- rule: adaptive_pool
  with: spatial=2
  ops: [adaptive_max_pool2d]
- rule: adaptive_pool
  with: spatial=3
  ops: [adaptive_max_pool3d, _adaptive_avg_pool3d]
- rule: adaptive_pool_backward
  with: spatial=2
  ops: [_adaptive_avg_pool2d_backward, adaptive_max_pool2d_backward]
- rule: adaptive_pool_backward
  with: spatial=3
  ops: [_adaptive_avg_pool3d_backward, adaptive_avg_pool3d_backward, adaptive_max_pool3d_backward]
- rule: fractional_pool
  with: spatial=2
  ops: [fractional_max_pool2d, fractional_max_pool2d_backward]
- rule: fractional_pool
  with: spatial=3
  ops: [fractional_max_pool3d, fractional_max_pool3d_backward]
- rule: unpool
  with: spatial=2
  ops: [max_unpool2d]
- rule: unpool
  with: spatial=3
  ops: [max_unpool3d]
