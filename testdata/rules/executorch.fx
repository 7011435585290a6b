---
dims:
  n: {min: 2, max: 24}
inputs:
  x: u8[n, 3, 6, 5]
  w: f32[90, 7]
  table: u8[50, 8]
  scales: f16[50]
  ids: i64[n, 2]
---
# ExecuTorch's own operators, and its spellings of ATen's.
graph():
    %x = placeholder
    %w = placeholder
    %table = placeholder
    %scales = placeholder
    %ids = placeholder
    %cast : f32[n, 3, 6, 5] = call_function[target=dim_order_ops._to_dim_order_copy](args = (%x,), kwargs = {dtype: torch.float32, dim_order: [0, 2, 3, 1]})
    %scattered = call_function[target=aten.view](args = (%cast, [-1, 90]))  # error: shape-mismatch
    %dense = call_function[target=executorch.exir.dialects.edge._ops.dim_order_ops._clone_dim_order.default](args = (%cast,), kwargs = {dim_order: [0, 1, 2, 3]})
    %short = call_function[target=dim_order_ops._clone_dim_order](args = (%cast,), kwargs = {dim_order: [0, 1]})  # error: bad-arguments
    %blank : i32[4, 7] = call_function[target=dim_order_ops._empty_dim_order](args = ([4, 7]), kwargs = {dtype: torch.int32, dim_order: [1, 0]})
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %twice : Sym(2*n) = call_function[target=executorch.exir.dialects.backend._ops.executorch_prim.mul.Scalar](args = (%size, 2))
    %most : Sym(Max(n, 5)) = call_function[target=torch.ops.executorch_prim.sym_max.Scalar](args = (%size, 5))
    %rows : f32[n, 90] = call_function[target=executorch.exir.memory.view](args = (%dense, [%size, 90]))
    %room : f32[n, 7] = call_function[target=memory.alloc](args = (((24, 7), torch.float32)))
    %product : f32[n, 7] = call_function[target=aten.mm.out](args = (%rows, %w), kwargs = {out: %room})
    %cramped : f32[n, 7] = call_function[target=executorch.exir.memory.alloc](args = (((1, 7), torch.float32)))  # error: shape-mismatch
    %other : f32[3, 7] = call_function[target=executorch.exir.memory.alloc](args = (((2, 7), torch.float32)))  # error: annotation-mismatch
    %saved : f32[2, 5] = call_function[target=memory.alloc](args = ("(2, 5);7",))
    %parts : (f32[40, 7], f32[50, 7]) = call_function[target=memory.alloc](args = ([((40, 7), torch.float32), ((50, 7), torch.float32)]))
    %split = call_function[target=aten.split_with_sizes_copy.out](args = (%w, [40, 50]), kwargs = {out: %parts})
    %second : f32[50, 7] = call_function[target=operator.getitem](args = (%split, 1))
    %bytes = call_function[target=memory.alloc](args = (((90, 7), torch.int8)))
    %q : i8[90, 7] = call_function[target=quantized_decomposed.quantize_per_tensor.out](args = (%w, 0.5, 0, -128, 127, torch.int8), kwargs = {out: %bytes})
    %words : f16[n, 2, 16] = call_function[target=quantized_decomposed.embedding_4bit](args = (%table, %scales, None, -8, 7, %ids))
    return (product,)
# quiet
