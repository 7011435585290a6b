---
dims:
  n: {min: 2}
inputs:
  q: f16[2, 8, n, 16]
  k: f16[2, 2, 12, 16]
  v: f16[2, 2, 12, 32]
  slopes: f16[8]
---
# Query heads share keys, and the score takes a captured tensor.
graph():
    %q = placeholder
    %k = placeholder
    %v = placeholder
    %slopes = placeholder
    %score = get_attr[target=score]
    %mask = get_attr[target=mask]
    %y : (f16[2, 8, n, 32], f32[2, 8, n], f32[2, 8, n]) = call_function[target=higher_order.flex_attention](args = (%q, %k, %v, %score, (1, 1, %mask), 0.25, {}, (%slopes,), (),))
    %features = call_function[target=higher_order.flex_attention](args = (%q, %v, %v, %score, (1, 1, %mask), 0.25, {}, (%slopes,), (),))  # error: shape-mismatch
    %uncaptured = call_function[target=higher_order.flex_attention](args = (%q, %k, %v, %score, (1, 1, %mask), 0.25, {}, (), (),))  # error: bad-arguments
    return (q,)

graph score():
    %score = placeholder
    %b = placeholder
    %h = placeholder
    %i = placeholder
    %j = placeholder
    %slopes = placeholder
    %slope : f16[] = call_function[target=aten.index.Tensor](args = (%slopes, [%h]))
    %biased : f16[] = call_function[target=aten.add.Tensor](args = (%score, %slope))
    return biased

graph mask():
    %b = placeholder
    %h = placeholder
    %i = placeholder
    %j = placeholder
    %causal : b8[] = call_function[target=aten.ge.Tensor](args = (%i, %j))
    return causal
# quiet
