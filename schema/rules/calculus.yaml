- rule: diff
  with: bool int half float complex c32
  ops: [diff]

- rule: gradient
  with: int half float complex
  ops: [gradient]

- rule: trapezoid
  with: int half float complex
  ops: [trapezoid, trapz]

- rule: trapezoid
  with: cumulative int half float complex
  ops: [cumulative_trapezoid]
