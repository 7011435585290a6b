---
dims:
  n: {min: 2}
  h: {min: 8}
inputs:
  q: f16[n, 8, h, 16]
  k: f16[n, 8, 7, 16]
  v: f16[n, 8, 7, 32]
  shared: f16[n, 2, 7, 16]
  odd: f16[n, 3, 7, 16]
  mask: b8[n, 1, h, 7]
  long: b8[h, 9]
  counts: i64[h, 7]
---
graph():
    %q = placeholder[target=q]
    %k = placeholder[target=k]
    %v = placeholder[target=v]
    %shared = placeholder[target=shared]
    %odd = placeholder[target=odd]
    %mask = placeholder[target=mask]
    %long = placeholder[target=long]
    %counts = placeholder[target=counts]
    %masked : f16[n, 8, h, 32] = call_function[target=aten.scaled_dot_product_attention](args = (%q, %k, %v, %mask))
    %grouped : f16[n, 8, h, 16] = call_function[target=aten.scaled_dot_product_attention](args = (%q, %shared, %shared), kwargs = {enable_gqa: True})
    %on_cpu = call_function[target=aten._scaled_dot_product_flash_attention_for_cpu](args = (%q, %k, %k))
    %on_cpu_0 : f16[n, 8, h, 16] = call_function[target=operator.getitem](args = (%on_cpu, 0))
    %on_cpu_1 : f32[n, 8, h] = call_function[target=operator.getitem](args = (%on_cpu, 1))
    %flash = call_function[target=aten._scaled_dot_product_flash_attention](args = (%q, %k, %k))
    %flash_0 : f16[n, 8, h, 16] = call_function[target=operator.getitem](args = (%flash, 0))
    %flash_1 : f32[n, 8, h] = call_function[target=operator.getitem](args = (%flash, 1))
    %flash_6 : u64[2] = call_function[target=operator.getitem](args = (%flash, 6))
    %efficient = call_function[target=aten._scaled_dot_product_efficient_attention](args = (%q, %k, %v, None, True))
    %efficient_0 : f16[n, 8, h, 32] = call_function[target=operator.getitem](args = (%efficient, 0))
    %efficient_1 : f32[n, 8, 32*((h + 31)//32)] = call_function[target=operator.getitem](args = (%efficient, 1))
    %not_grouped = call_function[target=aten.scaled_dot_product_attention](args = (%q, %shared, %shared))  # error: shape-mismatch
    %uneven = call_function[target=aten.scaled_dot_product_attention](args = (%q, %odd, %odd), kwargs = {enable_gqa: True})  # error: shape-mismatch
    %features = call_function[target=aten.scaled_dot_product_attention](args = (%q, %v, %v))  # error: shape-mismatch
    %mask_size = call_function[target=aten.scaled_dot_product_attention](args = (%q, %k, %v, %long))  # error: shape-mismatch
    %mask_dtype = call_function[target=aten.scaled_dot_product_attention](args = (%q, %k, %v, %counts))  # error: dtype-mismatch
    return (efficient_1,)
# quiet
