- rule: pad
  ops: [pad, _pad_enum]
- rule: pad
  with: constant
  ops: [constant_pad_nd]
- rule: pad
  with: circular
  ops: [_pad_circular]
- rule: pad
  with: reflect spatial=1
  ops: [reflection_pad1d]
- rule: pad
  with: reflect spatial=2
  ops: [reflection_pad2d]
- rule: pad
  with: reflect spatial=3
  ops: [reflection_pad3d]
- rule: pad
  with: replicate spatial=1
  ops: [replication_pad1d]
- rule: pad
  with: replicate spatial=2
  ops: [replication_pad2d]
- rule: pad
  with: replicate spatial=3
  ops: [replication_pad3d]
- rule: pad_backward
  with: reflect spatial=1
  ops: [reflection_pad1d_backward]
- rule: pad_backward
  with: reflect spatial=2
  ops: [reflection_pad2d_backward]
- rule: pad_backward
  with: reflect spatial=3
  ops: [reflection_pad3d_backward]
- rule: pad_backward
  with: replicate spatial=1
  ops: [replication_pad1d_backward]
- rule: pad_backward
  with: replicate spatial=2
  ops: [replication_pad2d_backward]
- rule: pad_backward
  with: replicate spatial=3
  ops: [replication_pad3d_backward]
