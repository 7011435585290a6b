---
dims:
  n: {min: 2}
  m: {min: 2}
inputs:
  x: f32[n, 4]
  batch: f32[3, m, 4]
  row: f64[4]
  wide: f32[n, 5]
  long: i64[n, 4]
---
graph():
    %x = placeholder[target=x]
    %batch = placeholder[target=batch]
    %row = placeholder[target=row]
    %wide = placeholder[target=wide]
    %long = placeholder[target=long]
    %cdist : f32[3, n, m] = call_function[target=aten.cdist](args = (%x, %batch))
    %pdist : f32[n*(n - 1)//2] = call_function[target=aten.pdist](args = (%x,))
    %pairwise_distance : f64[n] = call_function[target=aten.pairwise_distance](args = (%x, %row))
    %pairwise_distance_1 : f32[n, 1] = call_function[target=aten.pairwise_distance](args = (%long, %long, 2.0, 1e-06, True))
    %cosine_similarity : f64[n] = call_function[target=aten.cosine_similarity](args = (%x, %row))
    %dist : f64[] = call_function[target=aten.dist](args = (%x, %row))
    %bad_cdist = call_function[target=aten.cdist](args = (%x, %wide))  # error: shape-mismatch
    %bad_pdist = call_function[target=aten.pdist](args = (%batch,))  # error: shape-mismatch
    %bad_cdist_1 = call_function[target=aten.cdist](args = (%long, %long))  # error: dtype-mismatch
    %bad_cdist_2 = call_function[target=aten.cdist](args = (%x, %x, -1.0))  # error: bad-arguments
    return (x,)
# quiet
