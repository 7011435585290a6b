---
dims:
  proposals: {min: 1, max: 1000, example: 6}
inputs:
  features: f32[1, 8, 32, 32]
  boxes: f32[proposals, 4]
  scores: f32[proposals]
---
graph():
    %features = placeholder[target=features]
    %boxes = placeholder[target=boxes]
    %scores = placeholder[target=scores]
    %keep = call_function[target=torchvision.nms](args = (%boxes, %scores, 0.5))
    %best = call_function[target=aten.index_select](args = (%boxes, 0, %keep))
    %rois = call_function[target=aten.constant_pad_nd](args = (%best, [1, 0]))
    %pooled = call_function[target=torchvision.roi_align](args = (%features, %rois, 0.25, 7, 7, 2, True))
    return (pooled,)
