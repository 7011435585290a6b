---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 3]
  w: f32[4, 5]
  v: f32[3, 5]
---
graph():
    %x = placeholder[target=x]
    %w = placeholder[target=w]
    %v = placeholder[target=v]
    %wide : f32[n, 4] = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %still : f32[n, 4] = call_function[target=aten.neg](args = (%wide,))
    %by_claim = call_function[target=aten.mm](args = (%still, %w))
    %tall : f32[n + 1, 3] = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %by_call : f32[n, 5] = call_function[target=aten.mm](args = (%tall, %v))
    %third = call_function[target=aten.select.int](args = (%tall, 0, 2))
    %either_way = call_function[target=aten.mm](args = (%tall, %w))  # error: shape-mismatch
    %own = call_function[target=aten.softmax.int](args = (%by_call, 2))  # error: bad-arguments
    return (by_claim, third, either_way, own)
# The annotation or the call may be the wrong one, so a later fault counts only if it stands with both.
# quiet
