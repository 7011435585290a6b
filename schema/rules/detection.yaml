# torchvision's operators, with the signatures that it declares. PyTorch loads them once torchvision is imported.
- rule: kept_boxes
  signatures:
    torchvision.nms.default: (Tensor dets, Tensor scores, float iou_threshold) -> Tensor
- rule: rotated_overlaps
  signatures:
    torchvision.box_iou_rotated.default: (Tensor boxes1, Tensor boxes2) -> Tensor
- rule: region_pool
  signatures:
    torchvision.roi_align.default:
      (Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width, int sampling_ratio, bool aligned) -> Tensor
    torchvision.roi_pool.default:
      (Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width) -> (Tensor, Tensor)
- rule: region_pool
  with: by_position
  signatures:
    torchvision.ps_roi_align.default:
      (Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width, int sampling_ratio) -> (Tensor, Tensor)
    torchvision.ps_roi_pool.default:
      (Tensor input, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width) -> (Tensor, Tensor)
- rule: region_pool_backward
  signatures:
    torchvision._roi_align_backward.default:
      (Tensor grad, Tensor rois, float spatial_scale, SymInt pooled_height, SymInt pooled_width, SymInt batch_size, SymInt channels, SymInt height, SymInt width, int sampling_ratio, bool aligned) -> Tensor
    torchvision._roi_pool_backward.default:
      (Tensor grad, Tensor rois, Tensor argmax, float spatial_scale, SymInt pooled_height, SymInt pooled_width, SymInt batch_size, SymInt channels, SymInt height, SymInt width) -> Tensor
    torchvision._ps_roi_align_backward.default:
      (Tensor grad, Tensor rois, Tensor channel_mapping, float spatial_scale, SymInt pooled_height, SymInt pooled_width, int sampling_ratio, SymInt batch_size, SymInt channels, SymInt height, SymInt width) -> Tensor
    torchvision._ps_roi_pool_backward.default:
      (Tensor grad, Tensor rois, Tensor channel_mapping, float spatial_scale, SymInt pooled_height, SymInt pooled_width, SymInt batch_size, SymInt channels, SymInt height, SymInt width) -> Tensor
- rule: deformed_convolution
  signatures:
    torchvision.deform_conv2d.default:
      (Tensor input, Tensor weight, Tensor offset, Tensor mask, Tensor bias, SymInt stride_h, SymInt stride_w, SymInt pad_h, SymInt pad_w, SymInt dilation_h, SymInt dilation_w, SymInt groups, SymInt offset_groups, bool use_mask) -> Tensor
    torchvision._deform_conv2d_backward.default:
      (Tensor grad, Tensor input, Tensor weight, Tensor offset, Tensor mask, Tensor bias, SymInt stride_h, SymInt stride_w, SymInt pad_h, SymInt pad_w, SymInt dilation_h, SymInt dilation_w, SymInt groups, SymInt offset_groups, bool use_mask) -> (Tensor, Tensor, Tensor, Tensor, Tensor)
