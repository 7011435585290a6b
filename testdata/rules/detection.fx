---
dims:
  n: {min: 2}
inputs:
  x: f32[2, 12, 9, 11]
  boxes: f32[n, 4]
  scores: f32[n]
  rois: f32[n, 5]
  w: f32[6, 6, 3, 3]
  offset: f32[2, 36, 5, 9]
  mask: f32[2, 18, 5, 9]
  bias: f32[6]
---
# torchvision's operators.
graph():
    %x = placeholder
    %boxes = placeholder
    %scores = placeholder
    %rois = placeholder
    %w = placeholder
    %offset = placeholder
    %mask = placeholder
    %bias = placeholder
    %keep : i64[u0] = call_function[target=torchvision.nms](args = (%boxes, %scores, 0.4))
    %wide = call_function[target=torchvision.nms](args = (%rois, %scores, 0.4))  # error: shape-mismatch
    %overlaps : f32[n, n] = call_function[target=torchvision.box_iou_rotated](args = (%rois, %rois))
    %crops : f32[n, 12, 3, 5] = call_function[target=torchvision.roi_align](args = (%x, %rois, 0.25, 3, 5, 2, True))
    %pooled : (f32[n, 12, 2, 3], i32[n, 12, 2, 3]) = call_function[target=torchvision.roi_pool](args = (%x, %rois, 0.25, 2, 3))
    %cells : (f32[n, 2, 2, 3], i32[n, 2, 2, 3]) = call_function[target=torchvision.ps_roi_align](args = (%x, %rois, 0.25, 2, 3, -1))
    %uneven = call_function[target=torchvision.ps_roi_pool](args = (%x, %rois, 0.25, 5, 1))  # error: shape-mismatch
    %back : f32[2, 12, 9, 11] = call_function[target=torchvision._roi_align_backward](args = (%crops, %rois, 0.25, 3, 5, 2, 12, 9, 11, 2, True))
    %y : f32[2, 6, 5, 9] = call_function[target=torchvision.deform_conv2d](args = (%x, %w, %offset, %mask, %bias, 2, 1, 1, 0, 1, 1, 2, 2, True))
    %one_group = call_function[target=torchvision.deform_conv2d](args = (%x, %w, %offset, %mask, %bias, 2, 1, 1, 0, 1, 1, 2, 1, True))  # error: shape-mismatch
    %unmasked : f32[2, 6, 5, 9] = call_function[target=torchvision.deform_conv2d](args = (%x, %w, %offset, %bias, %bias, 2, 1, 1, 0, 1, 1, 2, 2, False))
    return (y,)
# quiet
