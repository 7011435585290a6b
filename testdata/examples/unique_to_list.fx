---
dims:
  n: {min: 1}
inputs:
  labels: i64[n]
---
graph():
    %labels = placeholder[target=labels]
    %unique = call_function[target=aten._unique2](args = (%labels,))
    %classes = call_function[target=operator.getitem](args = (%unique, 0))
    %listed = call_function[target=aten.unbind.int](args = (%classes,))  # error: data-dependent
    %lowest = call_function[target=operator.getitem](args = (%listed, 0))
    return (lowest,)
# labels.unique().tolist(). A node has a fixed number of results, and here the data would decide it.
# says: 'unique'
