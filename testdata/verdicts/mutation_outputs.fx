---
inputs:
  count: {type: "f32[3]", kind: buffer, target: count}
  x: f32[4]
outputs:
  - {kind: buffer_mutation, target: count}
  - {kind: buffer_mutation, target: cuont}  # error: bad-spec
---
graph():
    %count = placeholder[target=count]
    %x = placeholder[target=x]
    return (x, count)  # error: shape-mismatch
