---
dims:
  n: {min: 0}
  m: {min: 0}
inputs:
  latents: f32[1, 6, 4]
  queries: f32[3, 6, 4]
  keys: f32[3, n, 4]
  others: f32[3, m, 4]
---
graph():
    %latents = placeholder
    %queries = placeholder
    %keys = placeholder
    %others = placeholder
    %same_batch : f32[3, 6, 4] = call_function[target=aten.scaled_dot_product_attention](args = (%queries, %keys, %keys))
    %stretched : f32[3, 6, 4] = call_function[target=aten.scaled_dot_product_attention](args = (%latents, %others, %others))  # error: constraint-violation
    return (same_batch, stretched)
# says: m must be at least 1
