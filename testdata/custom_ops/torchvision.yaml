ops:
  torchvision.nms:
    signature: (Tensor dets, Tensor scores, float iou_threshold) -> Tensor
    arguments:
      dets: T[boxes, 4]
      scores: T[boxes]
    dtypes:
      T: [f16, f32, f64]
    data_sizes:
      kept: {max: boxes}
    result: i64[kept]

  torchvision.roi_align:
    signature: >-
      (Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width,
      int sampling_ratio, bool aligned) -> Tensor
    arguments:
      input: T[_, channels, _, _]
      rois: T[regions, 5]
    dtypes:
      T: [f16, f32, f64]
    result: T[regions, channels, pooled_height, pooled_width]
