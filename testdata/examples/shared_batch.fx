---
dims:
  batch: {min: 1}
  other: {min: 1}
inputs:
  w: {type: "f32[16, 3, 3, 3]", kind: parameter, target: conv.weight}
  image: f32[batch, 3, 64, 64]
  shift: f32[other, 16, 64, 64]
---
graph():
    %w = placeholder[target=w]
    %image = placeholder[target=image]
    %shift = placeholder[target=shift]
    %features = call_function[target=aten.conv2d](args = (%image, %w, None, [1, 1], [1, 1]))
    %shifted = call_function[target=aten.add.Tensor](args = (%features, %shift))
    return (shifted,)
# conv(image) + shift. The two batches are declared apart, but the sum needs them equal.
# error: constraint-violation
# says: shift: f32[batch, 16, 64, 64]
