---
dims:
  n: {min: 2}
inputs:
  x: f32[3, 5]
  tangents: f32[n, 3, 5]
---
# A jvp within a vmap, as torch.func.jacfwd makes. Each counts as a level.
graph():
    %x = placeholder
    %tangents = placeholder
    %size = call_function[target=aten.sym_size.int](args = (%tangents, 0))
    %outer = call_function[target=torch._functorch.predispatch._vmap_increment_nesting](args = (%size, error))
    %v = call_function[target=torch._functorch.predispatch._add_batch_dim](args = (%tangents, 0, 1))
    %inner = call_function[target=torch._functorch.predispatch._jvp_increment_nesting](args = ())
    %level = call_function[target=torch._functorch.predispatch._enter_dual_level](args = ())
    %dual : f32[3, 5] = call_function[target=torch._functorch.predispatch._make_dual](args = (%x, %v), kwargs = {level: 0})
    %unlike = call_function[target=aten._make_dual](args = (%x, %tangents, 0))  # error: shape-mismatch
    %no_vmap = call_function[target=torch._functorch.predispatch._add_batch_dim](args = (%tangents, 0, 2))  # error: bad-arguments
    %y = call_function[target=aten.sum.dim_IntList](args = (%dual, [1]))
    %both : (f32[3], f32[3]) = call_function[target=torch._functorch.predispatch._unpack_dual](args = (%y,), kwargs = {level: 0})
    %tangent = call_function[target=operator.getitem](args = (%both, 1))
    %plain : f32[3] = call_function[target=torch._functorch.predispatch._unwrap_for_grad](args = (%tangent, 2))
    %left = call_function[target=torch._functorch.predispatch._exit_dual_level](args = (), kwargs = {level: 0})
    %early = call_function[target=torch._functorch.predispatch._vmap_decrement_nesting](args = ())  # error: bad-arguments
    %closed = call_function[target=torch._functorch.predispatch._jvp_decrement_nesting](args = ())
    %jacobian : f32[n, 3] = call_function[target=torch._functorch.predispatch._remove_batch_dim](args = (%plain, 1, %size, 0))
    %done = call_function[target=torch._functorch.predispatch._vmap_decrement_nesting](args = ())
    return (jacobian,)
# quiet
