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
    %recent = call_function[target=aten.slice.Tensor](args = (%history, 1, None, %longest))  # error: bad-arguments
    return (recent,)
# history[:, :keep.max()]. The end of a slice is a number, and this one is still a tensor.
# says: aten.item(%longest)
