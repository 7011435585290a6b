---
dims:
  n: {min: 1}
inputs:
  flag: b8[1]
  other_flag: b8[1]
  x: i64[n]
  four: i64[4]
---
graph():
    %flag = placeholder
    %other_flag = placeholder
    %x = placeholder
    %four = placeholder
    %places = call_function[target=aten.nonzero](args = (%flag,))
    %place = call_function[target=aten.select.int](args = (%places, 1, 0))
    %sum : i64[n] = call_function[target=aten.add.Tensor](args = (%place, %x))  # warning: data-dependent
    %other_places = call_function[target=aten.nonzero](args = (%other_flag,))
    %other_place = call_function[target=aten.select.int](args = (%other_places, 1, 0))
    %more : i64[4] = call_function[target=aten.add.Tensor](args = (%other_place, %four))  # warning: data-dependent
    return (sum, more)
# at n=3: sum i64[3]; more i64[4]
