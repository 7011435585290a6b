---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 2]
  edges: f32[m]
  long: i64[n]
---
graph():
    %x = placeholder[target=x]
    %edges = placeholder[target=edges]
    %long = placeholder[target=long]
    %histc : f32[10] = call_function[target=aten.histc](args = (%x, 10))
    %histogram = call_function[target=aten.histogram.bins_tensor](args = (%x, %edges))
    %histogram_a : f32[m - 1] = call_function[target=operator.getitem](args = (%histogram, 0))
    %histogram_b : f32[m] = call_function[target=operator.getitem](args = (%histogram, 1))
    %histogramdd_from_bin_cts : f32[3, 4] = call_function[target=aten._histogramdd_from_bin_cts](args = (%x, [3, 4]))
    %histogramdd_bin_edges = call_function[target=aten._histogramdd_bin_edges](args = (%x, [3, 4]))
    %histogramdd_bin_edges_a : f32[4] = call_function[target=operator.getitem](args = (%histogramdd_bin_edges, 0))
    %histogramdd_bin_edges_b : f32[5] = call_function[target=operator.getitem](args = (%histogramdd_bin_edges, 1))
    %cov : f32[n, n] = call_function[target=aten.cov](args = (%x,))
    %corrcoef : f32[] = call_function[target=aten.corrcoef](args = (%long,))
    %bad_histc = call_function[target=aten.histc](args = (%x, 0))  # error: bad-arguments
    %bad_histogram = call_function[target=aten.histogram.bin_ct](args = (%x, 4), kwargs = {range: [1.0]})  # error: bad-arguments
    %bad_histogramdd = call_function[target=aten.histogramdd](args = (%x, [3, 4, 5]))  # error: shape-mismatch
    %bad_histogram_1 = call_function[target=aten.histogram.bin_ct](args = (%long,))  # error: dtype-mismatch
    %whole_list : f32[3, 4] = call_function[target=aten._histogramdd_from_bin_tensors](args = (%x, %histogramdd_bin_edges))  # warning: unchecked-op
    return (x,)
# quiet
