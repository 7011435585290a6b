---
dims:
  n: {min: 2}
inputs:
  x: f32[n, 3, 4, 5]
  column: f32[n, 1]
---
graph():
    %x = placeholder[target=x]
    %column = placeholder[target=column]
    %count : Sym(60*n) = call_function[target=aten.numel](args = (%x,))
    %step : Sym(20) = call_function[target=aten.sym_stride.int](args = (%x, 1))
    %dense : Sym(True) = call_function[target=aten.sym_is_contiguous](args = (%x,))
    %turned = call_function[target=aten.permute](args = (%x, [0, 3, 1, 2]))
    %turned_dense : Sym(False) = call_function[target=aten.sym_is_contiguous](args = (%turned,))
    %turned_last : Sym(True) = call_function[target=aten.sym_is_contiguous](args = (%turned, torch.channels_last))
    %plain_last : Sym(False) = call_function[target=aten.is_contiguous.memory_format](args = (%x, torch.channels_last))
    %other_rank : Sym(False) = call_function[target=aten.sym_is_contiguous](args = (%turned, torch.channels_last_3d))
    %row = call_function[target=aten.t](args = (%column,))
    %row_dense : Sym(True) = call_function[target=aten.sym_is_contiguous](args = (%row,))
    %wrong : Sym(True) = call_function[target=aten.is_contiguous](args = (%turned,))  # error: annotation-mismatch
    %offset : Sym(u0) = call_function[target=aten.sym_storage_offset](args = (%turned,))
    %root : Sym(3.0) = call_function[target=torch._sym_sqrt](args = (9,))
    %values : f32[n, 1] = call_function[target=aten.data](args = (%column,))
    %frozen : f32[n, 1] = call_function[target=aten.requires_grad_](args = (%values, False))
    return (x,)
# quiet
