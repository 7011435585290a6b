---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 1, 6]
  counts: i32[n, 4]
  image: f16[n, 3, 9, 8]
---
# The primitives of PyTorch's decompositions and of Inductor.
graph():
    %x = placeholder
    %counts = placeholder
    %image = placeholder
    %size = call_function[target=aten.sym_size.int](args = (%x, 0))
    %twice = call_function[target=operator.mul](args = (%size, 2))
    %steps : i64[n] = call_function[target=prims.iota](args = (%size,), kwargs = {start: 3, step: 2, dtype: torch.int64, device: cpu, requires_grad: False})
    %spread : f32[n, 5, 4, 6] = call_function[target=prims.broadcast_in_dim](args = (%x, [%size, 5, 4, 6], [0, 2, 3]))
    %crossed = call_function[target=prims.broadcast_in_dim](args = (%x, [6, 1, %size], [2, 1, 0]))  # error: bad-arguments
    %split : f32[n, 1, 2, 3] = call_function[target=prims.split_dim](args = (%x, 2, 2))
    %uneven = call_function[target=prims.split_dim](args = (%x, 2, 4))  # error: shape-mismatch
    %flat : f32[n, 20, 6] = call_function[target=prims.collapse](args = (%spread, 1, 2))
    %turned : f32[6, n, 1] = call_function[target=prims.transpose](args = (%x, [2, 0, 1]))
    %narrow : f32[n, 6] = call_function[target=prims.squeeze](args = (%x, [1]))
    %full = call_function[target=prims.squeeze](args = (%x, [2]))  # error: shape-mismatch
    %regrouped : f32[3, 2*n] = call_function[target=prims.reshape](args = (%x, [3, %twice]))
    %lost = call_function[target=prims.reshape](args = (%x, [4, %twice]))  # error: shape-mismatch
    %blank : i32[n, 2] = call_function[target=prims.empty_strided](args = ([%size, 2], [2, 1]), kwargs = {dtype: torch.int32, device: cpu, requires_grad: False})
    %sevens : i32[n, 2] = call_function[target=prims.fill](args = (%blank, 7))
    %joined : i32[n, 6] = call_function[target=prims.cat](args = ([%counts, %sevens], 1))
    %negative : b8[n, 1, 6] = call_function[target=prims.signbit](args = (%x,))
    %chosen : f32[n, 1, 6] = call_function[target=prims.where](args = (%negative, 0.5, %x))
    %most : i32[n] = call_function[target=prims.amax](args = (%counts, [1]))
    %total : i64[n] = call_function[target=prims.sum](args = (%counts, [1]))  # warning: unchecked-op
    %sum : f32[n, 1] = call_function[target=prims.sum](args = (%x, [2]))
    %variance : f32[1] = call_function[target=prims.var](args = (%x, [0, 2], 0.0))
    %halves : i32[n, 4] = call_function[target=prims.div](args = (%counts, 2))
    %less : b8[n, 1, 6] = call_function[target=prims.lt](args = (%x, %x))
    %fused : f32[n, 1, 6] = call_function[target=prims.fma](args = (%x, %x, %x))
    %seeds : i64[2] = call_function[target=prims.inductor_seeds](args = (2, cpu))
    %seed : i64[] = call_function[target=prims.inductor_lookup_seed](args = (%seeds, 1))
    %missing = call_function[target=prims.inductor_lookup_seed](args = (%seeds, 2))  # error: shape-mismatch
    %noise : f32[n, 3] = call_function[target=prims.inductor_random](args = ([%size, 3], %seed, rand))
    %dice : i64[4] = call_function[target=prims.inductor_randint](args = (1, 7, [4], %seed))
    %online : (f32[n, 1, 1], f32[n, 1, 1]) = call_function[target=prims.prepare_softmax_online](args = (%x, -1))
    %pool : (f16[n, 3, 5, 4], i8[n, 3, 5, 4]) = call_function[target=prims._low_memory_max_pool_with_offsets](args = (%image, [3, 3], [2, 2], [1, 1], [1, 1], False))
    %offsets = call_function[target=operator.getitem](args = (%pool, 1))
    %indices : i64[n, 3, 5, 4] = call_function[target=prims._low_memory_max_pool_offsets_to_indices](args = (%offsets, [3, 3], [9, 8], [2, 2], [1, 1], [1, 1]))
    return (indices,)
# quiet
