---
dims:
  n: {min: 2}
  k: {min: 2}
inputs:
  x: f32[n, 4]
  w: f32[4, 5]
  v: f32[4]
  bias: f32[5]
  stack: f32[n, 3, 4]
  heads: f32[2, 1, 4, k]
  weight: f32[5, 4]
  cube: f32[5, 4, 4]
  wide: f64[4, 5]
  flags: b8[4, 4]
  counts: i64[3]
  loose: f32[k, 5]
---
graph():
    %x = placeholder[target=x]
    %w = placeholder[target=w]
    %v = placeholder[target=v]
    %bias = placeholder[target=bias]
    %stack = placeholder[target=stack]
    %heads = placeholder[target=heads]
    %weight = placeholder[target=weight]
    %cube = placeholder[target=cube]
    %wide = placeholder[target=wide]
    %flags = placeholder[target=flags]
    %counts = placeholder[target=counts]
    %loose = placeholder[target=loose]
    %plain : f32[n, 5] = call_function[target=aten.mm](args = (%x, %w))
    %column : f32[n] = call_function[target=aten.mv](args = (%x, %v))
    %scalar : f32[] = call_function[target=aten.dot](args = (%v, %v))
    %added : f32[n, 5] = call_function[target=aten.addmm](args = (%bias, %x, %w))
    %batched : f32[2, n, 3, k] = call_function[target=aten.matmul](args = (%stack, %heads))
    %row : f32[2, 1, k] = call_function[target=aten.matmul](args = (%v, %heads))
    %layer : f32[n, 3, 5] = call_function[target=aten.linear](args = (%stack, %weight, %bias))
    %paired : f32[n, 5] = call_function[target=aten.bilinear](args = (%x, %x, %cube, %bias))
    %promoted : f32[3, 4] = call_function[target=aten.outer](args = (%counts, %v))
    %last_axes : f32[n, 3, 5] = call_function[target=aten.inner](args = (%stack, %weight))
    %named_axes : f32[3] = call_function[target=aten.tensordot](args = (%stack, %x, [0, 2], [0, 1]))
    %dotted : f32[n, 3] = call_function[target=aten.linalg_vecdot](args = (%stack, %v))
    %crossed : f32[n, 3, 4] = call_function[target=aten.linalg_cross](args = (%stack, %stack), kwargs = {dim: 1})
    %chain : f32[n] = call_function[target=aten.linalg_multi_dot](args = ([%x, %w, %bias],))
    %inner_sizes = call_function[target=aten.mm](args = (%x, %weight))  # error: shape-mismatch
    %not_a_matrix = call_function[target=aten.mm](args = (%stack, %w))  # error: shape-mismatch
    %mixed = call_function[target=aten.mm](args = (%x, %wide))  # error: dtype-mismatch
    %booleans = call_function[target=aten.mm](args = (%flags, %flags))  # error: dtype-mismatch
    %wrong_bias = call_function[target=aten.addmm](args = (%v, %x, %w))  # error: shape-mismatch
    %not_three = call_function[target=aten.linalg_cross](args = (%x, %x))  # error: shape-mismatch
    %sometimes = call_function[target=aten.mm](args = (%x, %loose))  # error: specialized-dim
    return (chain,)
# quiet
