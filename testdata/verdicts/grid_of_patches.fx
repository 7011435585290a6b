---
dims:
  h: {min: 14}
  w: {min: 14}
inputs:
  grid: f32[h//14, w//14]
  table: f32[2*(h//14) - 1, 2*(w//14) - 1]
  image: f32[h, w]
guards:
  - (h//14)*(w//14) == 16
  - 196 % ((2*(h//14) - 1)*(2*(w//14) - 1)) == 0
---
graph():
    %grid = placeholder[target=grid]
    %table = placeholder[target=table]
    %image = placeholder[target=image]
    %flat = call_function[target=aten.view](args = (%table, [49]))
    return (flat,)
# quiet
