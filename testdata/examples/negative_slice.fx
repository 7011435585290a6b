---
dims:
  seqlen: {min: 1, max: 4}
inputs:
  w: {type: "f32[50, 100]", kind: parameter, target: net1.weight}
  x: f32[4, 5, 100]
  y: f32[seqlen]
---
graph():
    %w = placeholder[target=w]
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %n = call_function[target=aten.sym_size.int](args = (%y, 0))
    %z = call_function[target=aten.linear](args = (%x, %w))
    %neg = call_function[target=operator.neg](args = (%n,))
    %rows = call_function[target=aten.slice.Tensor](args = (%z, 1, %neg, 9223372036854775807))
    return (rows,)
# z[:, -y.shape[0]:]. PyTorch 2.4 exports it, and then cannot save operator.neg.
# The fix is to let fxport write the archive: for 2.4 it stores n * -1.
# flags: --target torch-2.4
# quiet
# at seqlen=3: neg -3; rows f32[4, 3, 50]
# at seqlen=5: outside
