- rule: pairwise_distance
  with: int half float complex c32
  ops: [pairwise_distance]

- rule: dist
  with: half float complex c32
  ops: [dist]

- rule: cosine_similarity
  with: half float
  ops: [cosine_similarity]

- rule: cdist
  with: half float
  ops: [_cdist_forward, _euclidean_dist, cdist]

- rule: cdist
  with: backward float
  ops: [_cdist_backward]

- rule: pdist
  with: float
  ops: [_pdist_forward, pdist]

- rule: pdist
  with: backward float
  ops: [_pdist_backward]
