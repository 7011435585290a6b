---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  table: f32[100, 8]
  ids: i64[n, m]
  flat: i64[n]
  offsets: i64[m]
---
graph():
    %table = placeholder[target=table]
    %ids = placeholder[target=ids]
    %flat = placeholder[target=flat]
    %offsets = placeholder[target=offsets]
    %rows : f32[n, m, 8] = call_function[target=aten.embedding](args = (%table, %ids))
    %gradient : f32[100, 8] = call_function[target=aten.embedding_dense_backward](args = (%rows, %ids, 100, -1, False))
    %bags = call_function[target=aten._embedding_bag](args = (%table, %flat, %offsets, False, 2, False, None, True))
    %maxima : f32[m - 1, 8] = call_function[target=operator.getitem](args = (%bags, 0))
    %bag_of_each : i64[n] = call_function[target=operator.getitem](args = (%bags, 1))
    %places : i64[m - 1, 8] = call_function[target=operator.getitem](args = (%bags, 3))
    %hot : i64[n, m, 7] = call_function[target=aten.one_hot](args = (%ids, 7))
    %cube = call_function[target=aten.embedding](args = (%rows, %ids))  # error: shape-mismatch
    %floats = call_function[target=aten.embedding](args = (%table, %table))  # error: dtype-mismatch
    %mode = call_function[target=aten.embedding_bag](args = (%table, %flat, %offsets, False, 3))  # error: bad-arguments
    %no_classes = call_function[target=aten.one_hot](args = (%ids, 0))  # error: shape-mismatch
    return (table,)
# quiet
