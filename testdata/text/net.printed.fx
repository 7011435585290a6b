---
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
---
graph():
    %p_fc_weight = placeholder[target=p_fc_weight]
    %p_fc_bias = placeholder[target=p_fc_bias]
    %b_calls = placeholder[target=b_calls]
    %input = placeholder[target=input]
    %y = placeholder[target=y]
    %mode = placeholder[target=mode]
    %sym_size_int_2 : Sym(s17) = call_function[target=aten.sym_size.int](args = (%y, 0))
    %linear : f32[s17, 4] = call_function[target=aten.linear.default](args = (%input, %p_fc_weight, %p_fc_bias))
    %gelu : f32[s17, 4] = call_function[target=aten.gelu.default](args = (%linear,), kwargs = {approximate: "tanh"})
    %add : f32[s17, 4] = call_function[target=aten.add.Tensor](args = (%gelu, %b_calls))
    %einsum : f32[s17, 4, 2] = call_function[target=aten.einsum.default](args = ("bi, bj -> bij", [%add, %y]))
    %mul : Sym(2*s17) = call_function[target=operator.mul](args = (%sym_size_int_2, 2))
    %reshape : f32[2*s17, 4] = call_function[target=aten.reshape.default](args = (%einsum, [%mul, -1]))
    %zeros : f32[2] = call_function[target=aten.zeros.default](args = ([2],), kwargs = {device: device("cpu"), pin_memory: False})
    return (reshape, zeros, None)

notes():
    %linear {stack_trace: "File \"site-packages/torch/nn/modules/linear.py\", line 134, in forward\n    return F.linear(input, self.weight, self.bias)"}
    %gelu {stack_trace: "File \"model.py\", line 13, in forward\n    h = nn.functional.gelu(self.fc(input), approximate=mode) + self.calls"}
    %add {stack_trace: %gelu}
    %einsum {stack_trace: "File \"model.py\", line 14, in forward\n    g = torch.einsum(\"bi, bj -> bij\", h, y)"}
    %mul {stack_trace: "File \"model.py\", line 15, in forward\n    return g.reshape(input.shape[0] * 2, -1), torch.zeros(2, device=\"cpu\"), None"}
    %reshape {stack_trace: %mul}
    %zeros {stack_trace: %mul}
