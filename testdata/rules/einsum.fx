---
dims:
  n: {min: 2}
inputs:
  a: f32[n, 3, 4]
  b: f32[n, 4, 5]
  m: f32[4, 4]
  one: f32[1, 4]
  whole: i32[4, 4]
---
graph():
    %a = placeholder[target=a]
    %b = placeholder[target=b]
    %m = placeholder[target=m]
    %one = placeholder[target=one]
    %whole = placeholder[target=whole]
    %batched : f32[n, 3, 5] = call_function[target=aten.einsum](args = ("bij,bjk->bik", [%a, %b]))
    %implicit : f32[n, 5, 3] = call_function[target=aten.einsum](args = ("...ij,...jA", [%a, %b]))
    %diagonal : f32[4] = call_function[target=aten.einsum](args = ("ii->i", [%m]))
    %stretched : f32[4, 4] = call_function[target=aten.einsum](args = ("ij,ij->ji", [%one, %m]))
    %summed : i64[4] = call_function[target=aten.einsum](args = ("ij->i", [%whole]))
    %promoted : f32[4, 4] = call_function[target=aten.einsum](args = ("ij,ij->ij", [%whole, %m]))
    %contracted = call_function[target=aten.einsum](args = ("ij,jk", [%whole, %m]))  # error: dtype-mismatch
    %sizes = call_function[target=aten.einsum](args = ("bij,bkj", [%a, %b]))  # error: shape-mismatch
    %rank = call_function[target=aten.einsum](args = ("ij", [%a]))  # error: shape-mismatch
    %repeated = call_function[target=aten.einsum](args = ("ii", [%one]))  # error: shape-mismatch
    %unknown = call_function[target=aten.einsum](args = ("ij->k", [%m]))  # error: bad-arguments
    %twice = call_function[target=aten.einsum](args = ("ij->ii", [%m]))  # error: bad-arguments
    %too_few = call_function[target=aten.einsum](args = ("ij", [%m, %m]))  # error: bad-arguments
    %too_many = call_function[target=aten.einsum](args = ("ij,jk", [%m]))  # error: bad-arguments
    %digit = call_function[target=aten.einsum](args = ("i1", [%m]))  # error: bad-arguments
    return (promoted,)
# quiet
