# Quantization. The words say what each scale is for; with `shared`, one scale may stand for all.
- rule: fake_quantize
  ops: [fake_quantize_per_tensor_affine, fake_quantize_per_tensor_affine_cachemask,
        _fake_quantize_learnable_per_tensor_affine, _fake_quantize_per_tensor_affine_cachemask_tensor_qparams]
- rule: fake_quantize
  with: per_channel exact_dtypes
  ops: [fake_quantize_per_channel_affine, fake_quantize_per_channel_affine_cachemask]
- rule: fake_quantize
  with: per_channel
  ops: [_fake_quantize_learnable_per_channel_affine]
- rule: fake_quantize
  with: per_channel shared
  signatures:
    quantized_decomposed.fake_quant_per_channel.default:
      (Tensor input, Tensor scales, Tensor zero_points, int axis, int quant_min, int quant_max) -> Tensor
- rule: observed_fake_quantize
  ops: [fused_moving_avg_obs_fake_quant, _fused_moving_avg_obs_fq_helper,
        _fused_moving_avg_obs_fq_helper_functional]
- rule: quantize
  signatures:
    quantized_decomposed.quantize_per_tensor.default:
      (Tensor input, float scale, int zero_point, int quant_min, int quant_max, ScalarType dtype) -> Tensor
    quantized_decomposed.quantize_per_tensor.tensor:
      (Tensor input, Tensor scale, Tensor zero_point, int quant_min, int quant_max, ScalarType dtype) -> Tensor
    quantized_decomposed.quantize_per_tensor.tensor2:
      (Tensor input, Tensor scale, Tensor zero_point, Tensor quant_min, Tensor quant_max, ScalarType dtype) -> Tensor
- rule: quantize
  with: per_channel shared
  signatures:
    quantized_decomposed.quantize_per_channel.default:
      (Tensor input, Tensor scales, Tensor zero_points, int axis, int quant_min, int quant_max, ScalarType dtype) -> Tensor
- rule: quantize
  with: per_token
  signatures:
    quantized_decomposed.quantize_per_token.default:
      (Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype) -> Tensor
- rule: quantize
  with: per_group shared
  signatures:
    quantized_decomposed.quantize_per_channel_group.default:
      (Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype, int group_size) -> Tensor
- rule: dequantize
  signatures:
    quantized_decomposed.dequantize_per_tensor.default:
      (Tensor input, float scale, int zero_point, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None) -> Tensor
    quantized_decomposed.dequantize_per_tensor.tensor:
      (Tensor input, Tensor scale, Tensor zero_point, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None) -> Tensor
    quantized_decomposed.dequantize_per_tensor.tensor2:
      (Tensor input, Tensor scale, Tensor zero_point, Tensor quant_min, Tensor quant_max, ScalarType dtype, *, ScalarType? out_dtype=None) -> Tensor
- rule: dequantize
  with: per_channel shared
  signatures:
    quantized_decomposed.dequantize_per_channel.default:
      (Tensor input, Tensor scales, Tensor? zero_points, int axis, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None) -> Tensor
- rule: dequantize
  with: per_token shared
  signatures:
    quantized_decomposed.dequantize_per_token.default:
      (Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype, ScalarType output_dtype) -> Tensor
- rule: dequantize
  with: per_group shared
  signatures:
    quantized_decomposed.dequantize_per_channel_group.default:
      (Tensor input, Tensor scales, Tensor? zero_points, int quant_min, int quant_max, ScalarType dtype, int group_size, ScalarType output_dtype) -> Tensor
- rule: choose_scales
  signatures:
    quantized_decomposed.choose_qparams.tensor:
      (Tensor input, int quant_min, int quant_max, float eps, ScalarType dtype) -> (Tensor, Tensor)
    quantized_decomposed.choose_qparams_symmetric.tensor:
      (Tensor input, int quant_min, int quant_max, float eps, ScalarType dtype) -> (Tensor, Tensor)
- rule: choose_scales
  with: per_token
  signatures:
    quantized_decomposed.choose_qparams_per_token.default:
      (Tensor input, ScalarType dtype) -> (Tensor, Tensor)
    quantized_decomposed.choose_qparams_per_token_asymmetric.default:
      (Tensor input, ScalarType dtype) -> (Tensor, Tensor)
    quantized_decomposed._choose_qparams_per_token_asymmetric_impl.default:
      (Tensor input, ScalarType dtype) -> (Tensor, Tensor)
- rule: unfused_cast
  signatures:
    quantized_decomposed.convert_element_type.no_fuse:
      (Tensor input, ScalarType dtype) -> Tensor
