# The primitives that PyTorch's decompositions and Inductor's passes leave in a graph, with PyTorch's signatures.
- rule: iota
  signatures:
    prims.iota.default:
      (SymInt length, *, SymInt start, SymInt step, ScalarType dtype, Device device, bool requires_grad) -> Tensor
- rule: broadcast_in_dim
  signatures:
    prims.broadcast_in_dim.default: (Tensor(a) a, SymInt[] shape, int[] broadcast_dimensions) -> Tensor(a)
- rule: split_dim
  signatures:
    prims.split_dim.default: (Tensor(a) a, int dim, SymInt outer_length) -> Tensor(a)
- rule: collapse
  signatures:
    prims.collapse.default: (Tensor a, int start, int end) -> Tensor
    prims.collapse_view.default: (Tensor(a) a, int start, int end) -> Tensor(a)
- rule: primitive_rearrange
  signatures:
    prims.view_of.default: (Tensor(a) a) -> Tensor(a)
    prims.conj.default: (Tensor(a) a) -> Tensor(a)
    prims.clone.default: (Tensor self, *, MemoryFormat? memory_format=None) -> Tensor
    prims.copy_strided.default: (Tensor a, SymInt[] stride) -> Tensor
    prims.fill.default: (Tensor self, Scalar value) -> Tensor
    prims.rev.default: (Tensor a, int[] dims) -> Tensor
    prims.squeeze.default: (Tensor(a) a, int[] dimensions) -> Tensor(a)
    prims.transpose.default: (Tensor(a) a, int[] permutation) -> Tensor(a)
- rule: primitive_reshape
  signatures:
    prims.reshape.default: (Tensor a, SymInt[] shape) -> Tensor
- rule: primitive_filled
  signatures:
    prims.empty.default: (SymInt[] shape, *, ScalarType dtype, Device device, bool requires_grad) -> Tensor
    prims.empty_permuted.default:
      (SymInt[] shape, int[] physical_layout, *, ScalarType dtype, Device device, bool requires_grad) -> Tensor
    prims.empty_strided.default:
      (SymInt[] shape, SymInt[] strides, *, ScalarType dtype, Device device, bool requires_grad) -> Tensor
    prims.full.default: (SymInt[] shape, Scalar fill_value, *, ScalarType dtype, Device device, bool requires_grad) -> Tensor
- rule: cat
  signatures:
    prims.cat.default: (Tensor[] tensors, int dim) -> Tensor
- rule: where
  signatures:
    prims.where.default: (Tensor pred, Tensor a, Tensor b) -> Tensor
- rule: complex_part
  signatures:
    prims.real.default: (Tensor(a) self) -> Tensor(a)
- rule: complex_part
  with: imaginary
  signatures:
    prims.imag.default: (Tensor(a) self) -> Tensor(a)
- rule: primitive_reduce
  signatures:
    prims.amax.default: (Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor
    prims.amin.default: (Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor
    prims.xor_sum.default: (Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor
- rule: primitive_reduce
  with: widens
  signatures:
    prims.prod.default: (Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor
    prims.sum.default: (Tensor inp, int[]? dims, *, ScalarType? output_dtype=None) -> Tensor
- rule: primitive_reduce
  with: to_real
  signatures:
    prims.var.default: (Tensor inp, int[]? dims, float? correction=1, *, ScalarType? output_dtype=None) -> Tensor
- rule: pointwise
  with: any
  signatures:
    prims.acos.default: (Tensor self) -> Tensor
    prims.acosh.default: (Tensor self) -> Tensor
    prims.asin.default: (Tensor self) -> Tensor
    prims.asinh.default: (Tensor self) -> Tensor
    prims.atan.default: (Tensor self) -> Tensor
    prims.atanh.default: (Tensor self) -> Tensor
    prims.bessel_i0.default: (Tensor self) -> Tensor
    prims.bessel_i0e.default: (Tensor self) -> Tensor
    prims.bessel_i1.default: (Tensor self) -> Tensor
    prims.bessel_i1e.default: (Tensor self) -> Tensor
    prims.bessel_j0.default: (Tensor self) -> Tensor
    prims.bessel_j1.default: (Tensor self) -> Tensor
    prims.bitwise_not.default: (Tensor self) -> Tensor
    prims.cbrt.default: (Tensor self) -> Tensor
    prims.ceil.default: (Tensor self) -> Tensor
    prims.conj_physical.default: (Tensor self) -> Tensor
    prims.cos.default: (Tensor self) -> Tensor
    prims.cosh.default: (Tensor self) -> Tensor
    prims.digamma.default: (Tensor self) -> Tensor
    prims.erf.default: (Tensor self) -> Tensor
    prims.erf_inv.default: (Tensor self) -> Tensor
    prims.erfc.default: (Tensor self) -> Tensor
    prims.erfcx.default: (Tensor self) -> Tensor
    prims.exp.default: (Tensor self) -> Tensor
    prims.exp2.default: (Tensor self) -> Tensor
    prims.expm1.default: (Tensor self) -> Tensor
    prims.floor.default: (Tensor self) -> Tensor
    prims.lgamma.default: (Tensor self) -> Tensor
    prims.log.default: (Tensor self) -> Tensor
    prims.log10.default: (Tensor self) -> Tensor
    prims.log1p.default: (Tensor self) -> Tensor
    prims.log2.default: (Tensor self) -> Tensor
    prims.ndtri.default: (Tensor self) -> Tensor
    prims.neg.default: (Tensor self) -> Tensor
    prims.reciprocal.default: (Tensor self) -> Tensor
    prims.round.default: (Tensor self) -> Tensor
    prims.rsqrt.default: (Tensor self) -> Tensor
    prims.sign.default: (Tensor self) -> Tensor
    prims.sin.default: (Tensor self) -> Tensor
    prims.sinh.default: (Tensor self) -> Tensor
    prims.spherical_bessel_j0.default: (Tensor self) -> Tensor
    prims.sqrt.default: (Tensor self) -> Tensor
    prims.tan.default: (Tensor self) -> Tensor
    prims.tanh.default: (Tensor self) -> Tensor
    prims.trunc.default: (Tensor self) -> Tensor
    prims.add.default: (Tensor self, Tensor other) -> Tensor
    prims.atan2.default: (Tensor self, Tensor other) -> Tensor
    prims.bitwise_and.default: (Tensor self, Tensor other) -> Tensor
    prims.bitwise_or.default: (Tensor self, Tensor other) -> Tensor
    prims.bitwise_xor.default: (Tensor self, Tensor other) -> Tensor
    prims.div.default: (Tensor self, Tensor other) -> Tensor
    prims.fmax.default: (Tensor self, Tensor other) -> Tensor
    prims.fmin.default: (Tensor self, Tensor other) -> Tensor
    prims.fmod.default: (Tensor self, Tensor other) -> Tensor
    prims.gcd.default: (Tensor self, Tensor other) -> Tensor
    prims.hypot.default: (Tensor self, Tensor other) -> Tensor
    prims.igamma.default: (Tensor self, Tensor other) -> Tensor
    prims.igammac.default: (Tensor self, Tensor other) -> Tensor
    prims.maximum.default: (Tensor self, Tensor other) -> Tensor
    prims.minimum.default: (Tensor self, Tensor other) -> Tensor
    prims.mul.default: (Tensor self, Tensor other) -> Tensor
    prims.nextafter.default: (Tensor self, Tensor other) -> Tensor
    prims.pow.default: (Tensor self, Tensor other) -> Tensor
    prims.remainder.default: (Tensor self, Tensor other) -> Tensor
    prims.shift_left.default: (Tensor self, Tensor other) -> Tensor
    prims.shift_right_arithmetic.default: (Tensor self, Tensor other) -> Tensor
    prims.sub.default: (Tensor self, Tensor other) -> Tensor
    prims.zeta.default: (Tensor self, Tensor other) -> Tensor
- rule: pointwise
  with: to_real any
  signatures:
    prims.abs.default: (Tensor self) -> Tensor
- rule: pointwise
  with: to_bool any
  signatures:
    prims.isfinite.default: (Tensor self) -> Tensor
    prims.signbit.default: (Tensor self) -> Tensor
    prims.eq.default: (Tensor self, Tensor other) -> Tensor
    prims.ge.default: (Tensor self, Tensor other) -> Tensor
    prims.gt.default: (Tensor self, Tensor other) -> Tensor
    prims.le.default: (Tensor self, Tensor other) -> Tensor
    prims.lt.default: (Tensor self, Tensor other) -> Tensor
    prims.ne.default: (Tensor self, Tensor other) -> Tensor

# Inductor's. PyTorch has them only once the compiler is imported, so no loader does.
- rule: pointwise
  with: any
  releases: none
  signatures:
    prims.fma.default: (Tensor a, Tensor b, Tensor c) -> Tensor
- rule: seeds
  releases: none
  signatures:
    prims.inductor_seed.default: (Device device) -> Tensor
    prims.inductor_seeds.default: (int count, Device device) -> Tensor
    prims.inductor_lookup_seed.default: (Tensor seeds, int index) -> Tensor
- rule: seeded_random
  releases: none
  signatures:
    prims.inductor_random.default: (SymInt[] size, Tensor seed, str mode, *, ScalarType? align_dtype=None) -> Tensor
    prims.inductor_randint.default: (SymInt low, SymInt high, SymInt[] size, Tensor seed) -> Tensor
- rule: primitive_rearrange
  releases: none
  signatures:
    prims.inductor_force_stride_order.default: (Tensor input, SymInt[] stride) -> Tensor
- rule: softmax_statistics
  releases: none
  signatures:
    prims.prepare_softmax_online.default: (Tensor a, int dim) -> (Tensor, Tensor)
- rule: pool_with_offsets
  releases: none
  signatures:
    prims._low_memory_max_pool_with_offsets.default:
      (Tensor self, SymInt[] kernel_size, SymInt[] stride, SymInt[] padding, SymInt[] dilation, bool ceil_mode) -> (Tensor, Tensor)
    prims._low_memory_max_pool2d_with_offsets.default:
      (Tensor self, SymInt[2] kernel_size, SymInt[2] stride, SymInt[2] padding, SymInt[2] dilation, bool ceil_mode) -> (Tensor, Tensor)
- rule: offsets_to_indices
  releases: none
  signatures:
    prims._low_memory_max_pool_offsets_to_indices.default: (Tensor self, ...) -> Tensor
    prims._low_memory_max_pool2d_offsets_to_indices.default: (Tensor self, ...) -> Tensor
- rule: index_put
  releases: none
  signatures:
    prims._unsafe_index_put_.default:
      (Tensor(a!) self, Tensor?[] indices, Tensor values, bool accumulate=False) -> Tensor(a!)
