dims:
  s17: {min: 2, max: 64, auto: true}
inputs:
  p_fc_weight: {type: "f32[4, 3] requires_grad", kind: parameter, target: fc.weight}
  p_fc_bias: {type: "f32[4] requires_grad", kind: parameter, target: fc.bias}
  b_calls: {type: "f32[1]", kind: buffer, target: calls, persistent: false}
  input: f32[s17, 3]
  y: f32[s17, 2]
  mode: {}
guards_left_out_by: print
constants_unknown: true
strides_unknown: true
