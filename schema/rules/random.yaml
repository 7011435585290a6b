- rule: sample
  with: half float complex c32
  ops: [rand, rand_like, randn, randn_like, uniform]

- rule: sample
  with: half float
  ops: [cauchy, exponential, log_normal, poisson]

- rule: sample
  with: cuda_half float
  ops: [_sample_dirichlet, _standard_gamma]

- rule: sample_integers
  with: bool int wide half float
  ops: [randint, randint_like, random.from, random.to]

- rule: sample_integers
  with: bool int half float
  ops: [random.default]

- rule: geometric
  with: int half float
  ops: [geometric]

- rule: bernoulli
  with: bool int half float
  ops: [bernoulli, bernoulli_]

- rule: normal
  with: half float complex c32
  ops: [normal, normal_, normal_functional]

- rule: pointwise
  with: own_layout same cuda_half float
  ops: [_dirichlet_grad, _standard_gamma_grad, binomial]

- rule: multinomial
  with: half float
  ops: [multinomial]

- rule: sample_by_key
  with: half float
  ops: [_philox_normal, _philox_uniform]
