---
dims:
  n: {min: 2, max: 40}
inputs:
  x: f32[n, 6]
---
graph():
    %x = placeholder[target=x]
    %right : f32[2*n, 3] = call_function[target=aten.reshape](args = (%x, [-1, 3]))
    %same_value : f32[n//2 + (n + 1)//2, 6] = call_function[target=aten.relu](args = (%x,))
    %dtype : f64[n, 6] = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %rank : f32[n] = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %size : f32[n + 41, 6] = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %kind : Sym(n) = call_function[target=aten.relu](args = (%x,))  # error: annotation-mismatch
    %number : Sym(n + 1) = call_function[target=aten.sym_size.int](args = (%x, 0))  # error: annotation-mismatch
    %name : f32[m, 6] = call_function[target=aten.relu](args = (%x,))  # error: undefined-name
    %sometimes : f32[Min(n, 30), 6] = call_function[target=aten.relu](args = (%x,))  # error: constraint-violation
    return (right,)
# says: max: 30
