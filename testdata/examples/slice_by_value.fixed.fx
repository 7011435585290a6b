---
dims:
  batch: {min: 1}
  length: {min: 1}
inputs:
  history: f32[batch, length, 16]
  keep: i64[batch]
---
graph():
    %history = placeholder[target=history]
    %keep = placeholder[target=keep]
    %longest = call_function[target=aten.max.default](args = (%keep,))
    %stop = call_function[target=aten.item](args = (%longest,))
    %recent = call_function[target=aten.slice.Tensor](args = (%history, 1, None, %stop))
    %pooled = call_function[target=aten.sum.dim_IntList](args = (%recent, [1]))
    return (pooled,)
# history[:, :keep.max().item()]. The length is known only at run time, and no size is fixed at an example's.
# quiet
# at batch=2 length=30: recent f32[2, ?, 16]; pooled f32[2, 16]
