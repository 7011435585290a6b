# What to write in place of an operator that a backend lacks. It is offered if the backend takes all that it `uses`.
# tests/backends/replacements_test.py holds each against PyTorch. v is a vector of length n, and edges is sorted.
aten.aminmax.default:
  {for: "x.aminmax(dim=0)", write: "x.amin(0), x.amax(0)", uses: [aten.amin.default, aten.amax.default]}
aten.bincount.default:
  for: "ids.bincount(minlength=n)"
  write: "ids.new_zeros(n).scatter_add(0, ids, torch.ones_like(ids))"
  uses: [aten.new_zeros.default, aten.scatter_add.default, aten.ones_like.default]
aten.bucketize.Tensor:
  for: "torch.bucketize(x, edges)"
  write: "(x[..., None] > edges).sum(-1)"
  uses: [aten.unsqueeze.default, aten.gt.Tensor, aten.sum.dim_IntList]
aten.cummax.default:
  for: "v.cummax(0).values"
  write: "v.expand(n, n).masked_fill(torch.ones(n, n).triu(1) > 0, -math.inf).amax(1)"
  uses: [aten.expand.default, aten.masked_fill.Scalar, aten.ones.default, aten.triu.default, aten.gt.Scalar,
    aten.amax.default]
aten.cummin.default:
  for: "v.cummin(0).values"
  write: "v.expand(n, n).masked_fill(torch.ones(n, n).triu(1) > 0, math.inf).amin(1)"
  uses: [aten.expand.default, aten.masked_fill.Scalar, aten.ones.default, aten.triu.default, aten.gt.Scalar,
    aten.amin.default]
aten.cumprod.default:
  for: "v.cumprod(0)"
  write: "v.expand(n, n).masked_fill(torch.ones(n, n).triu(1) > 0, 1).prod(1)"
  uses: [aten.expand.default, aten.masked_fill.Scalar, aten.ones.default, aten.triu.default, aten.gt.Scalar,
    aten.prod.dim_int]
aten.erfc.default: {for: "x.erfc()", write: "1 - x.erf()", uses: [aten.erf.default, aten.rsub.Scalar]}
aten.exp2.default: {for: "x.exp2()", write: "(x * math.log(2)).exp()", uses: [aten.mul.Tensor, aten.exp.default]}
aten.hypot.default:
  {for: "x.hypot(v)", write: "(x * x + v * v).sqrt()", uses: [aten.mul.Tensor, aten.add.Tensor, aten.sqrt.default]}
aten.kthvalue.default:
  for: "x.kthvalue(k).values"
  write: "x.topk(k, largest=False).values[..., -1]"
  uses: [aten.topk.default, aten.select.int]
aten.logcumsumexp.default:
  for: "v.logcumsumexp(0)"
  write: "v.expand(n, n).masked_fill(torch.ones(n, n).triu(1) > 0, -math.inf).logsumexp(1)"
  uses: [aten.expand.default, aten.masked_fill.Scalar, aten.ones.default, aten.triu.default, aten.gt.Scalar,
    aten.logsumexp.default]
aten.median.default:
  for: "x.median()"
  write: "x.flatten().topk((x.numel() + 1) // 2, largest=False).values[-1]"
  uses: [aten.flatten.using_ints, aten.topk.default, aten.select.int]
aten.median.dim:
  for: "x.median(-1).values"
  write: "x.topk((x.shape[-1] + 1) // 2, largest=False).values[..., -1]"
  uses: [aten.topk.default, aten.select.int]
aten.searchsorted.Tensor:
  for: "torch.searchsorted(edges, x)"
  write: "(x[..., None] > edges).sum(-1)"
  uses: [aten.unsqueeze.default, aten.gt.Tensor, aten.sum.dim_IntList]
aten.sort.default:
  {for: "x.sort()", write: "x.topk(x.shape[-1], largest=False)", uses: [aten.topk.default]}
aten.argsort.default:
  {for: "x.argsort()", write: "x.topk(x.shape[-1], largest=False).indices", uses: [aten.topk.default]}
aten.tanh.default:
  {for: "x.tanh()", write: "2 * (2 * x).sigmoid() - 1", uses: [aten.mul.Tensor, aten.sigmoid.default, aten.sub.Tensor]}
aten.silu.default:
  {for: "F.silu(x)", write: "x * x.sigmoid()", uses: [aten.mul.Tensor, aten.sigmoid.default]}
