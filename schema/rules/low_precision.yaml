# Matrix products in low precision, and in groups.
- rule: integer_product
  ops: [_int_mm]
- rule: scaled_product
  ops: [_scaled_mm, _scaled_mm_v2]
- rule: grouped_product
  ops: [_grouped_mm]
- rule: grouped_product
  with: scaled
  ops: [_scaled_grouped_mm, _scaled_grouped_mm_v2]
- rule: packed_weight_product
  ops: [_weight_int8pack_mm]
- rule: packed_weight_product
  with: per_byte=2
  ops: [_weight_int4pack_mm_for_cpu]
- rule: tiled_weight_product
  ops: [_weight_int4pack_mm]
