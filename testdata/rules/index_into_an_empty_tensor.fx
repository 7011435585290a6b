---
inputs:
  x: f32[0, 3]
  columns: f32[0, 8]
---
graph():
    %x = placeholder[target=x]
    %columns = placeholder[target=columns]
    %i = call_function[target=aten.arange](args = (8,))
    %added : f32[0, 3] = call_function[target=aten.index_add](args = (%x, 1, %i, %columns))
    %reduced = call_function[target=aten.index_reduce](args = (%x, 1, %i, %columns, 'prod'))  # error: shape-mismatch
    return (added,)
# Only index_reduce looks at its indices when there is nothing to write.
