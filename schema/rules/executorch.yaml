# ExecuTorch's own operators, with the signatures that it declares. lib/registry/dialects.c has its spellings of the others.
# The calls in an order of axes are rewritten for PyTorch, which has no memory plan and cannot run these out-variants.
- rule: in_dim_order
  releases: none
  signatures:
    dim_order_ops._to_dim_order_copy.default:
      (Tensor self, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, bool non_blocking=False, int[]? dim_order=None) -> Tensor
    dim_order_ops._to_dim_order_copy.out:
      (Tensor self, *, bool non_blocking=False, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)
    dim_order_ops._clone_dim_order.default: (Tensor self, *, bool non_blocking=False, int[]? dim_order=None) -> Tensor
    dim_order_ops._clone_dim_order.out:
      (Tensor self, *, bool non_blocking=False, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)
    dim_order_ops._empty_dim_order.default:
      (int[] size, *, ScalarType? dtype=None, Layout? layout=None, Device? device=None, bool? pin_memory=None, int[]? dim_order=None) -> Tensor
    dim_order_ops._empty_dim_order.out: (int[] size, *, int[]? dim_order=None, Tensor(a!) out) -> Tensor(a!)
- rule: allocation
  releases: none
  signatures:
    memory.alloc.default: (Any spec, ...) -> Any
- rule: quantize
  releases: none
  signatures:
    quantized_decomposed.quantize_per_tensor.out:
      (Tensor input, float scale, int zero_point, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)
    quantized_decomposed.quantize_per_tensor.Tensor_out:
      (Tensor input, Tensor scale, Tensor zero_point, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)
- rule: quantize
  with: per_channel shared
  releases: none
  signatures:
    quantized_decomposed.quantize_per_channel.out:
      (Tensor input, Tensor scales, Tensor zero_points, int axis, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)
- rule: quantize
  with: per_token
  releases: none
  signatures:
    quantized_decomposed.quantize_per_token.out:
      (Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype, *, Tensor(a!) out) -> Tensor(a!)
- rule: dequantize
  releases: none
  signatures:
    quantized_decomposed.dequantize_per_tensor.out:
      (Tensor input, float scale, int zero_point, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None, Tensor(a!) out) -> Tensor(a!)
    quantized_decomposed.dequantize_per_tensor.Tensor_out:
      (Tensor input, Tensor scale, Tensor zero_point, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None, Tensor(a!) out) -> Tensor(a!)
- rule: dequantize
  with: per_channel shared
  releases: none
  signatures:
    quantized_decomposed.dequantize_per_channel.out:
      (Tensor input, Tensor scales, Tensor? zero_points, int axis, int quant_min, int quant_max, ScalarType dtype, *, ScalarType? out_dtype=None, Tensor(a!) out) -> Tensor(a!)
- rule: dequantize
  with: per_token shared
  releases: none
  signatures:
    quantized_decomposed.dequantize_per_token.out:
      (Tensor input, Tensor scales, Tensor zero_points, int quant_min, int quant_max, ScalarType dtype, ScalarType output_dtype, *, Tensor(a!) out) -> Tensor(a!)
- rule: choose_scales
  releases: none
  signatures:
    quantized_decomposed.choose_qparams.Tensor_out:
      (Tensor input, int quant_min, int quant_max, float eps, ScalarType dtype, *, Tensor(a!) scale_out, Tensor(b!) zero_point_out) -> (Tensor(a!), Tensor(b!))
- rule: choose_scales
  with: per_token
  releases: none
  signatures:
    quantized_decomposed.choose_qparams_per_token_asymmetric.out:
      (Tensor input, ScalarType dtype, *, Tensor(a!) scale_out, Tensor(b!) zero_point_out) -> (Tensor(a!), Tensor(b!))
- rule: quantized_embedding
  with: per_byte=1
  signatures:
    quantized_decomposed.embedding_byte.default:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices) -> Tensor
    quantized_decomposed.embedding_byte.dtype:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, ScalarType? dtype=None) -> Tensor
- rule: quantized_embedding
  with: per_byte=1
  releases: none
  signatures:
    quantized_decomposed.embedding_byte.out:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, Tensor(a!) out) -> Tensor(a!)
    quantized_decomposed.embedding_byte.dtype_out:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, ScalarType? dtype=None, Tensor(a!) out) -> Tensor(a!)
- rule: quantized_embedding
  with: per_byte=2
  signatures:
    quantized_decomposed.embedding_4bit.default:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices) -> Tensor
    quantized_decomposed.embedding_4bit.dtype:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, ScalarType? dtype=None) -> Tensor
- rule: quantized_embedding
  with: per_byte=2
  releases: none
  signatures:
    quantized_decomposed.embedding_4bit.out:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, Tensor(a!) out) -> Tensor(a!)
    quantized_decomposed.embedding_4bit.dtype_out:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, ScalarType? dtype=None, *, Tensor(a!) out) -> Tensor(a!)
- rule: quantized_embedding
  with: per_byte=4
  signatures:
    quantized_decomposed.embedding_2bit.default:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices) -> Tensor
    quantized_decomposed.embedding_2bit.dtype:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, ScalarType? dtype=None) -> Tensor
- rule: quantized_embedding
  with: per_byte=4
  releases: none
  signatures:
    quantized_decomposed.embedding_2bit.out:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, *, Tensor(a!) out) -> Tensor(a!)
    quantized_decomposed.embedding_2bit.dtype_out:
      (Tensor weight, Tensor weight_scales, Tensor? weight_zero_points, int weight_quant_min, int weight_quant_max, Tensor indices, ScalarType? dtype=None, *, Tensor(a!) out) -> Tensor(a!)
