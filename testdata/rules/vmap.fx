---
dims:
  n: {min: 2}
inputs:
  x: f32[4, n, 3]
  y: f32[5, 3]
---
graph():
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %loaded = call_function[target=torch._functorch.predispatch.lazy_load_decompositions](args = ())
    %entered = call_function[target=torch._functorch.predispatch._vmap_increment_nesting](args = (4, 'error'))
    %example : f32[n, 3] = call_function[target=torch._functorch.predispatch._add_batch_dim](args = (%x, 0, 1))
    %other_size = call_function[target=torch._functorch.predispatch._add_batch_dim](args = (%y, 0, 1))  # error: shape-mismatch
    %other_level = call_function[target=torch._functorch.predispatch._add_batch_dim](args = (%x, 0, 2))  # error: bad-arguments
    %batch : f32[n, 3, 4] = call_function[target=torch._functorch.predispatch._remove_batch_dim](args = (%example, 1, 4, -1))
    %left = call_function[target=torch._functorch.predispatch._vmap_decrement_nesting](args = ())
    %left_again = call_function[target=torch._functorch.predispatch._vmap_decrement_nesting](args = ())  # error: bad-arguments
    return (batch,)
# quiet
