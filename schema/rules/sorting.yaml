- rule: sort
  with: bool int wide half float
  ops: [msort, sort]

- rule: sort
  with: to_index bool int wide half float
  ops: [argsort]

- rule: topk
  with: int half float
  ops: [topk]

- rule: kthvalue
  with: int half float
  ops: [kthvalue]

- rule: quantile
  with: float
  ops: [nanquantile, quantile]

- rule: bucketize
  with: int half float
  ops: [bucketize]

- rule: searchsorted
  with: int half float
  ops: [searchsorted]

- rule: isin
  with: int half float
  ops: [isin]
