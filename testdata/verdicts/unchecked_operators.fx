---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 4]
---
graph():
    %x = placeholder[target=x]
    %trusted : f32[n, 8] = call_function[target=acme.widen](args = (%x,))  # warning: unchecked-op
    %judged = call_function[target=aten.mm](args = (%trusted, %x))  # error: specialized-dim
    %several = call_function[target=acme.split](args = (%x,))  # warning: unchecked-op
    %first : i64[u0] = call_function[target=operator.getitem](args = (%several, 0))
    %pairs : i64[u0, 2] = call_function[target=aten.stack](args = ([%first, %first], 1))
    %bare = call_function[target=acme.widen](args = (%x,))  # error: unchecked-op
    return (judged, pairs, bare)
# flags: --target fxport
