---
inputs:
  x: f32[2, 3]
  cube: f32[3, 4, 3]
  vector: f32[3]
  scalar: f64[]
  row: f32[1, 3]
  counts: i64[3, 2]
  narrow: i32[2, 3]
  images: f32[0, 1, 4, 4]
  nothing: f32[0, 3]
  tolerances: f32[4]
  bins: c64[3]
---
graph():
    %x = placeholder
    %cube = placeholder
    %vector = placeholder
    %scalar = placeholder
    %row = placeholder
    %counts = placeholder
    %narrow = placeholder
    %images = placeholder
    %nothing = placeholder
    %tolerances = placeholder
    %bins = placeholder
    %cosine : f64[2] = call_function[target=aten.cosine_similarity](args = (%x, %scalar))
    %runs = call_function[target=aten.unique_consecutive](args = (%vector, False, False, 0))
    %unasked : i64[0] = call_function[target=operator.getitem](args = (%runs, 1))
    %from_end = call_function[target=aten.unique_consecutive](args = (%vector, False, False, -1))
    %anyway : i64[3] = call_function[target=operator.getitem](args = (%from_end, 1))
    %slices = call_function[target=aten.unique_dim_consecutive](args = (%vector, 0))
    %given : i64[3] = call_function[target=operator.getitem](args = (%slices, 1))
    %unshuffled : f32[0, 1, 4, 4] = call_function[target=aten.pixel_unshuffle](args = (%images, 2))
    %ranking : f32[] = call_function[target=aten.margin_ranking_loss](args = (%cube, %vector, %row))
    %nuclear : f32[3, 1, 1] = call_function[target=aten.nuclear_norm.default](args = (%cube, True))
    %taken : f32[6] = call_function[target=aten.take_along_dim](args = (%x, %narrow))
    %inverse : f32[3, 0] = call_function[target=aten.linalg_pinv.rcond_tensor](args = (%nothing, %tolerances))
    %rank : i64[] = call_function[target=aten.linalg_matrix_rank.tol_tensor](args = (%nothing, %tolerances))
    %ranks : i64[4] = call_function[target=aten.linalg_matrix_rank.tol_tensor](args = (%x, %tolerances))
    %dropped = call_function[target=aten.native_dropout](args = (%nothing, 0.5, True))
    %mask : f32[0, 3] = call_function[target=operator.getitem](args = (%dropped, 1))
    %spare : f32[2] = call_function[target=aten._fft_c2r](args = (%bins, [0], 0, 2))
    %too_few = call_function[target=aten._fft_c2r](args = (%bins, [0], 0, 9))  # error: shape-mismatch
    %along = call_function[target=aten.take_along_dim](args = (%x, %narrow, 0))  # error: dtype-mismatch
    %three_axes = call_function[target=aten.frobenius_norm.dim](args = (%cube, [0, 1, 2]))  # error: bad-arguments
    %no_axes = call_function[target=aten.fft_fftshift](args = (%x, []))  # error: bad-arguments
    %of_integers = call_function[target=aten.embedding_renorm](args = (%counts, %counts, 0.5, 2.0))  # error: dtype-mismatch
    return (x,)
# quiet
