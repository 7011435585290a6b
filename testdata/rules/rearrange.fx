---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, m, 6]
  column: i32[n, 1]
  image: f32[n, 8, 2*m, 6]
  v: f32[12]
---
graph():
    %x = placeholder[target=x]
    %column = placeholder[target=column]
    %image = placeholder[target=image]
    %v = placeholder[target=v]
    %m_ = call_function[target=aten.sym_size.int](args = (%x, 1))
    %turned : f32[6, n, m] = call_function[target=aten.permute](args = (%x, [2, 0, -2]))
    %swapped : f32[6, m, n] = call_function[target=aten.transpose.int](args = (%x, 0, -1))
    %matrices : f32[n, 6, m] = call_function[target=aten.mT](args = (%x,))
    %reversed : f32[6, m, n] = call_function[target=aten.numpy_T](args = (%x,))
    %moved : f32[m, 6, n] = call_function[target=aten.movedim.int](args = (%x, 0, -1))
    %both : f32[6, n, m] = call_function[target=aten.movedim.intlist](args = (%x, [2, 0], [0, 1]))
    %grown : i32[3, n, m] = call_function[target=aten.expand](args = (%column, [3, -1, %m_]))
    %all = call_function[target=aten.broadcast_tensors](args = ([%column, %v],))
    %second : f32[n, 12] = call_function[target=operator.getitem](args = (%all, 1))
    %summed : i64[1] = call_function[target=aten.sum_to_size](args = (%column, [1]))
    %windows : f32[n, m, 3, 2] = call_function[target=aten.unfold](args = (%x, 2, 2, 2))
    %overlapping : f32[n, m - 1, 6, 2] = call_function[target=aten.unfold](args = (%x, 1, 2, 1))
    %strided : f32[5, 4] = call_function[target=aten.as_strided](args = (%v, [5, 4], [2, 1]))
    %larger : f32[n, 2, 4*m, 12] = call_function[target=aten.pixel_shuffle](args = (%image, 2))
    %smaller : f32[n, 32, m, 3] = call_function[target=aten.pixel_unshuffle](args = (%image, 2))
    %mixed : f32[n, 8, 2*m, 6] = call_function[target=aten.channel_shuffle](args = (%image, 4))
    %short = call_function[target=aten.permute](args = (%x, [0, 1]))  # error: bad-arguments
    %not_a_matrix = call_function[target=aten.t](args = (%x,))  # error: shape-mismatch
    %not_one = call_function[target=aten.expand](args = (%x, [-1, -1, 7]))  # error: shape-mismatch
    %leading = call_function[target=aten.expand](args = (%v, [-1, 12]))  # error: shape-mismatch
    %long_window = call_function[target=aten.unfold](args = (%v, 0, 13, 1))  # error: shape-mismatch
    %past_storage = call_function[target=aten.as_strided](args = (%v, [5, 4], [2, 1], 1))  # error: shape-mismatch
    %channels = call_function[target=aten.pixel_shuffle](args = (%image, 3))  # error: shape-mismatch
    return (x,)
# quiet
