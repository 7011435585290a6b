---
inputs:
  here: i64[4]cpu
  there: i64[4]cuda:0
  anywhere: i64[4]
  half_here: f16[4]cpu
  half_anywhere: f16[4]
  few: f16[25, 3]
  many: f16[26, 3]
---
graph():
    %here = placeholder[target=here]
    %there = placeholder[target=there]
    %anywhere = placeholder[target=anywhere]
    %half_here = placeholder[target=half_here]
    %half_anywhere = placeholder[target=half_anywhere]
    %few = placeholder[target=few]
    %many = placeholder[target=many]
    %a = call_function[target=aten.histc](args = (%here, 3))  # error: dtype-mismatch
    %b : i64[3] = call_function[target=aten.histc](args = (%there, 3))
    %c : i64[3] = call_function[target=aten.histc](args = (%anywhere, 3))
    %d = call_function[target=aten._softmax](args = (%half_here, 0, True))  # error: bad-arguments
    %e : f32[4] = call_function[target=aten._softmax](args = (%half_anywhere, 0, True))
    %f = call_function[target=aten.cdist](args = (%few, %few))  # error: dtype-mismatch
    %g : f16[25, 26] = call_function[target=aten.cdist](args = (%few, %many))
    return (b,)
# quiet
