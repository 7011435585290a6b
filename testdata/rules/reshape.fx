---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, m, 6]
  one: f32[1, n, 1]
  s: f32[]
  z: c64[n, 3]
  e: f32[0, 3]
---
graph():
    %x = placeholder[target=x]
    %one = placeholder[target=one]
    %s = placeholder[target=s]
    %z = placeholder[target=z]
    %e = placeholder[target=e]
    %n_ = call_function[target=aten.sym_size.int](args = (%x, 0))
    %rows : f32[n*m, 6] = call_function[target=aten.view](args = (%x, [-1, 6]))
    %heads : f32[n, 3*m, 2] = call_function[target=aten.reshape](args = (%x, [%n_, -1, 2]))
    %flat : f32[n, 6*m] = call_function[target=aten.flatten.using_ints](args = (%x, 1))
    %lone : f32[1] = call_function[target=aten.flatten.using_ints](args = (%s,))
    %line : f32[6*n*m] = call_function[target=aten.ravel](args = (%x,))
    %pairs : f32[n, m, 3, 2] = call_function[target=aten.unflatten.int](args = (%x, -1, [-1, 2]))
    %thin : f32[n] = call_function[target=aten.squeeze](args = (%one,))
    %kept : f32[1, n, 1] = call_function[target=aten.squeeze.dim](args = (%one, 1))
    %some : f32[1, n] = call_function[target=aten.squeeze.dims](args = (%one, [1, 2]))
    %still : f32[] = call_function[target=aten.squeeze.dim](args = (%s, 0))
    %wide : f32[n, m, 6, 1] = call_function[target=aten.unsqueeze](args = (%x, -1))
    %cube : f32[1, n, 1] = call_function[target=aten.atleast_3d](args = (%thin,))
    %bytes : u8[n, m, 24] = call_function[target=aten.view.dtype](args = (%x, torch.uint8))
    %longs : i64[n, m, 3] = call_function[target=aten.view.dtype](args = (%x, torch.int64))
    %parts : f32[n, 3, 2] = call_function[target=aten.view_as_real](args = (%z,))
    %whole : c64[n, m, 3] = call_function[target=aten.view_as_complex](args = (%pairs,))
    %imaginary : f32[n, 3] = call_function[target=aten.imag](args = (%z,))
    %hollow : f32[3, 0, 7] = call_function[target=aten.view](args = (%e, [3, 0, 7]))
    %resized : f32[2, 9] = call_function[target=aten.resize](args = (%x, [2, 9]))
    %two_open = call_function[target=aten.view](args = (%x, [-1, -1]))  # error: bad-arguments
    %ambiguous = call_function[target=aten.view](args = (%e, [0, -1]))  # error: shape-mismatch
    %too_many = call_function[target=aten.view](args = (%s, [2]))  # error: shape-mismatch
    %uneven = call_function[target=aten.unflatten.int](args = (%x, 2, [4, -1]))  # error: shape-mismatch
    %backward = call_function[target=aten.flatten.using_ints](args = (%x, 2, 1))  # error: bad-arguments
    %not_pairs = call_function[target=aten.view_as_complex](args = (%x,))  # error: shape-mismatch
    %not_complex = call_function[target=aten.imag](args = (%x,))  # error: dtype-mismatch
    %no_axis = call_function[target=aten.view.dtype](args = (%s, torch.uint8))  # error: shape-mismatch
    return (x,)
# quiet
