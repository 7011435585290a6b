---
dims:
  n: {min: 8, max: 64, example: 16}
  s0: {min: 2, auto: true}
  u0: {min: null, max: 9, data: true}
  u7: {min: 0, data: false}
  "on": {min: 1}
inputs:
  w: {type: "f32[4, 3][1, 4]cuda:1 offset(8) requires_grad", kind: parameter, target: "größe 1.it's"}
  calls: {type: "f32[1]cpu contiguous", kind: buffer, target: calls, persistent: false}
  table: {type: "i64[]", kind: constant, target: "null"}
  queue: {kind: custom_object, target: queue}
  token: {type: "f32[0]", kind: token}
  x: f32[n, 2*s0 + 1]
  "odd name": "f16[u7, on] device(\"#1\")"
  count: Sym(n)
  "None": {}
  three: {value: 3}
  tiny: {value: -1e-300}
  low: {value: -.inf}
  unknown: {value: .nan}
  word: {value: "true"}
  flag: {value: false}
  nothing: {value: null}
  others: {literal: "(torch.float16, [complex(0.0, 2.0)])"}
outputs:
  - {kind: token}
  - {kind: buffer_mutation, target: calls}
  - {kind: user_output}
  - {kind: user_output}
  - {kind: user_output}
  - {kind: user_output}
guards:
  - n % 8 == 0
traced_guards:
  - s0 != 5
  - {code: "L['x'].is_odd()"}
strides_unknown: true
notes:
  about: "two\nlines # and no comment"
---
graph():
    %w = placeholder[target=w]
    %calls = placeholder[target=calls]
    %table = placeholder[target=table]
    %queue = placeholder[target=queue]
    %token = placeholder[target=token]
    %x = placeholder[target=x]
    %"odd name" = placeholder[target="odd name"]
    %count = placeholder[target=count]
    %None = placeholder[target=None]
    %three = placeholder[target=three]
    %tiny = placeholder[target=tiny]
    %low = placeholder[target=low]
    %unknown = placeholder[target=unknown]
    %word = placeholder[target=word]
    %flag = placeholder[target=flag]
    %nothing = placeholder[target=nothing]
    %others = placeholder[target=others]
    %more : f32[1]cpu = call_function[target=aten.add.Tensor](args = (%calls, 1), kwargs = {alpha: 2})
    %item : Sym(u0) = call_function[target=aten.item.default](args = (%table,))
    %neg : Sym(-n) = call_function[target=operator.neg](args = (%count,))
    %power : Sym(2**n) = call_function[target=operator.pow](args = (2, %count))
    %ratio : Sym(n/3) = call_function[target=operator.truediv](args = (%count, 3))
    %up : Sym((n + 2)//3) = call_function[target=math.ceil](args = (%ratio,))
    %top : (f32[n], i64[n]) = call_function[target=aten.max.dim](args = (%x, 1))
    %inf : f32[n] = call_function[target=operator.getitem](args = (%top, 0))
    %all : f32[1] = call_function[target=my.op.default](args = (None, True, -9223372036854775808, -0.0, inf, nan, complex(1.0, -inf), "a, \"b\"\n#", "", torch.bfloat16, device("cuda:0"), torch.sparse_coo, layout("new"), torch.channels_last, memory_format("new"), torch.ops.aten.add.Tensor, torch.ops.higher_order.cond, operator("operator.neg"), [], (), [(%"odd name",), [1, 2]]), kwargs = {"odd key": 1})
    %yes : Sym(n >= 17) = call_function[target=operator.gt](args = (%count, 16))
    %first = get_attr[target=one.branch]
    %second = get_attr[target=GraphModule]
    %cond = call_function[target=higher_order.cond](args = (%yes, %first, %second, (%inf,)))
    %picked : f32[n] = call_function[target=operator.getitem](args = (%cond, 0))
    return (token, more, picked, %inf, None, "text")

graph "one.branch"():
    %x : f32[n] = placeholder[target=x]
    %inner = get_attr[target=inner]
    %quiet : f32[n] = call_function[target=higher_order.wrap_with_set_grad_enabled](args = (False, %inner, %x))
    return [quiet]

graph "one.branch".inner():
    %x : f32[n] = placeholder[target=x]
    %sin : f32[n] = call_function[target=aten.sin.default](args = (%x,))
    return sin

graph GraphModule():
    %x : f32[n] = placeholder[target=x]
    %cos : f32[n] = call_function[target=aten.cos.default](args = (%x,))
    return (cos,)

notes():
    graph {"odd key": "of the graph"}
    %more {stack_trace: "File \"model.py\", line 3, in forward\n    return x + 1", torch_fn: "add"}
    %item {stack_trace: %more, torch_fn: "add"}
    return {last: ""}

notes "one.branch".inner():
    %sin {stack_trace: "File \"model.py\", line 9, in inner\n    x.sin()"}
