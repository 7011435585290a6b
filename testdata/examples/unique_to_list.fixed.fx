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
    return (classes,)
# The values stay in one tensor, whose length may depend on data. Call tolist() outside the graph.
# quiet
# at n=10: classes i64[?]
