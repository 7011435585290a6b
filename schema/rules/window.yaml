# Sliding windows laid out as columns, and back.
- rule: im2col
  ops: [im2col]
- rule: col2im
  ops: [col2im]
