---
dims:
  n: {min: 2}
inputs:
  x: f32[n]
---
graph():
    %x = placeholder[target=x]
    %rows = call_function[target=aten.sym_size.int](args = (%x, 0))
    %up_to_2_13 : i64[3] = call_function[target=aten.arange](args = (3.1,), kwargs = {dtype: torch.int64})
    %from_2_14 : i64[4] = call_function[target=aten.arange](args = (3.1,), kwargs = {dtype: torch.int64})
    %unstated = call_function[target=aten.arange](args = (3.1,), kwargs = {dtype: torch.int64})
    %narrow = call_function[target=aten.arange](args = (3.1,), kwargs = {dtype: torch.int32})
    %halves = call_function[target=aten.arange.start_step](args = (0, %rows, 0.5))
    return (x,)
# quiet
# at n=3: unstated i64[4]; up_to_2_13 i64[3]; from_2_14 i64[4]; narrow i32[4]; halves f32[6]
