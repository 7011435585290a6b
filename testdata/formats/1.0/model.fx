---
dims:
  n: {min: 2, max: 64, example: 8}
  m: {min: 2, auto: true}
inputs:
  w: {type: "f32[3, 2]", kind: parameter, target: net.weight}
  tied: {type: "f32[3, 2]", kind: parameter, target: head.weight}
  steps: {type: "i64[]", kind: buffer, target: steps}
  cache: {type: "bf16[2]", kind: buffer, target: cache, persistent: false}
  mask: {type: "b8[3]", kind: constant, target: mask}
  x: f32[2*n + 1, 2]
  y: f32[m, 3]
  mode: {value: "tanh"}
  scale: {value: -0.0}
outputs:
  - {kind: buffer_mutation, target: steps}
  - {kind: user_output}
  - {kind: user_output}
  - {kind: user_output}
guards:
  - n % 2 == 0
notes:
  verifiers: "TRAINING"
---
graph():
    %w = placeholder[target=w]
    %tied = placeholder[target=tied]
    %steps = placeholder[target=steps]
    %cache = placeholder[target=cache]
    %mask = placeholder[target=mask]
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %mode = placeholder[target=mode]
    %scale = placeholder[target=scale]
    %next : i64[] = call_function[target=aten.add.Tensor](args = (%steps, 1))
    %z : f32[2*n + 1, 3] = call_function[target=aten.linear.default](args = (%x, %w, None))
    %act : f32[2*n + 1, 3] = call_function[target=aten.gelu.default](args = (%z,), kwargs = {approximate: "tanh"})
    %length : Sym(m) = call_function[target=aten.sym_size.int](args = (%y, 0))
    %neg : Sym(-m) = call_function[target=operator.neg](args = (%length,))
    %tail : f32[Min(m, 2*n + 1), 3] = call_function[target=aten.slice.Tensor](args = (%act, 0, %neg, 9223372036854775807))
    %low : f32[Min(m, 2*n + 1), 3] = call_function[target=aten.masked_fill.Scalar](args = (%tail, %mask, -inf))
    %half : f16[Min(m, 2*n + 1), 3]cpu = call_function[target=aten._to_copy.default](args = (%low,), kwargs = {dtype: torch.float16, layout: torch.strided, device: device("cpu"), memory_format: torch.contiguous_format})
    %best = call_function[target=aten.max.dim](args = (%y, 1, True))
    %values : f32[m, 1] = call_function[target=operator.getitem](args = (%best, 0))
    %found : i64[u0, 2] = call_function[target=aten.nonzero.default](args = (%values,))
    %long : Sym(m >= 5) = call_function[target=operator.gt](args = (%length, 4))
    %yes = get_attr[target=yes]
    %no = get_attr[target=no]
    %chosen = call_function[target=higher_order.cond](args = (%long, %yes, %no, (%y,)))
    %picked : f32[m, 3] = call_function[target=operator.getitem](args = (%chosen, 0))
    return (next, half, found, picked)

graph yes():
    %a : f32[m, 3] = placeholder[target=a]
    %b : f32[m, 3] = call_function[target=aten.sin.default](args = (%a,))
    return (b,)

graph no():
    %a : f32[m, 3] = placeholder[target=a]
    %b : f32[m, 3] = call_function[target=aten.cos.default](args = (%a,))
    return (b,)

notes():
    %z {stack_trace: "File \"modèle.py\", line 7, in forward\n    z = self.net(x)"}
