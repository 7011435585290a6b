---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 4]
  row: f64[4]
  long: i64[n]
---
graph():
    %x = placeholder[target=x]
    %row = placeholder[target=row]
    %long = placeholder[target=long]
    %randn : f32[2, 3] = call_function[target=aten.randn](args = ([2, 3],))
    %randint : i64[2] = call_function[target=aten.randint.low](args = (-1, 1, [2]))
    %randint_like : f32[n, 4] = call_function[target=aten.randint_like](args = (%x, 5))
    %bernoulli : i64[n] = call_function[target=aten.bernoulli.p](args = (%long, 0.5))
    %normal : f32[n, 4] = call_function[target=aten.normal.Tensor_Tensor](args = (%x, %row))
    %geometric : i64[n] = call_function[target=aten.geometric](args = (%long, 0.5))
    %multinomial : i64[n, 9] = call_function[target=aten.multinomial](args = (%x, 9, True))
    %bad_multinomial = call_function[target=aten.multinomial](args = (%x, 5))  # error: shape-mismatch
    %bad_rand_like = call_function[target=aten.rand_like](args = (%long,))  # error: dtype-mismatch
    %bad_bernoulli = call_function[target=aten.bernoulli](args = (%long,))  # error: dtype-mismatch
    %bad_randint = call_function[target=aten.randint](args = (0, [2]))  # error: bad-arguments
    %bad_uniform = call_function[target=aten.uniform](args = (%x, 1.0, 0.0))  # error: bad-arguments
    %bad_normal = call_function[target=aten.normal.Tensor_float](args = (%x, -1.0))  # error: bad-arguments
    %past_the_dtype = call_function[target=aten.randint](args = (300, [2]), kwargs = {dtype: torch.uint8})  # error: dtype-mismatch
    return (x,)
# quiet
