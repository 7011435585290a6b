---
inputs:
  here: c32[3, 3]cpu
  anywhere: c32[3, 3]
---
graph():
    %here = placeholder[target=here]
    %anywhere = placeholder[target=anywhere]
    %a : c32[3, 3] = call_function[target=aten.neg](args = (%here,))
    %b = call_function[target=aten.sin](args = (%here,))  # error: dtype-mismatch
    %c : c32[3, 3] = call_function[target=aten.sin](args = (%anywhere,))
    %d = call_function[target=aten.sum](args = (%here,))  # error: dtype-mismatch
    %e = call_function[target=aten.mm](args = (%here, %here))  # error: dtype-mismatch
    %f : c32[3, 3] = call_function[target=aten.mm](args = (%anywhere, %anywhere))
    %g : f16[] = call_function[target=aten.linalg_matrix_norm.str_ord](args = (%here,))
    return (a,)
# quiet
