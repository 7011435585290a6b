- rule: histc
  with: cuda_int half float
  ops: [histc]

- rule: histogram
  with: float
  ops: [histogram]

- rule: histogramdd
  with: float
  ops: [histogramdd]

- rule: histogramdd
  with: only_counts float
  ops: [_histogramdd_from_bin_cts, _histogramdd_from_bin_tensors]

- rule: histogramdd
  with: only_edges float
  ops: [_histogramdd_bin_edges]

- rule: covariance
  with: int wide half float complex
  ops: [corrcoef, cov]
