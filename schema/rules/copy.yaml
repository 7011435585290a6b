- rule: cast
  ops: [to, type_as]

- rule: cast
  with: to_c32
  ops: [chalf]

- rule: cast
  with: always_copies
  ops: [_to_copy, clone]
  signatures:
    prims.convert_element_type.default: (Tensor a, ScalarType dtype) -> Tensor
    prims.device_put.default: (Tensor a, Device device, bool non_blocking=False) -> Tensor

- rule: contiguous
  ops: [contiguous, lift_fresh_copy]

- rule: unchanged
  with: any
  ops: [_lazy_clone, lift, lift_fresh]

- rule: unchanged
  with: int wide half float complex c32 float8
  ops: [positive]

- rule: copy_from
  ops: [copy]

- rule: fill
  ops: [fill, zero]

- rule: fill_diagonal
  ops: [fill_diagonal_]

- rule: rearrange
  with: permutes any
  ops: [flip]

- rule: rearrange
  with: least_rank=1 permutes any
  ops: [flipud]

- rule: rearrange
  with: least_rank=2 permutes any
  ops: [fliplr]

- rule: rearrange
  with: least_rank=2 bool int half float complex c32
  ops: [tril, triu]

- rule: roll
  ops: [roll]

- rule: rot90
  ops: [rot90]

- rule: like_operands
  with: self
  ops: [_fill_mem_eff_dropout_mask_, _pin_memory, pin_memory]

- rule: named_cast
  ops: [_cast_Byte, _cast_Char, _cast_Double, _cast_Float, _cast_Half, _cast_Int, _cast_Long, _cast_Short]
