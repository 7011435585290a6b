---
inputs:
  token: {type: "f32[0]", kind: token}
  x: f32[3, 3]
---
graph():
    %token = placeholder[target=token]
    %x = placeholder[target=x]
    %printed = call_function[target=higher_order.with_effects](args = (%token, aten._print.default, 'hello'))
    %next : f32[0] = call_function[target=operator.getitem](args = (%printed, 0))
    %product = call_function[target=higher_order.with_effects](args = (%next, aten.mm.default, %x), kwargs = {mat2: %x})
    %square : f32[3, 3] = call_function[target=operator.getitem](args = (%product, 1))
    %wrong = call_function[target=higher_order.with_effects](args = (%next, aten.mm.default, %x, %next))  # error: shape-mismatch
    return (square,)
# quiet
