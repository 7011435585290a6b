---
inputs:
  one: c64[]
  many: c64[3]
---
graph():
    %one = placeholder
    %many = placeholder
    %copied = call_function[target=aten.cummax](args = (%one, 0))
    %value : c64[] = call_function[target=operator.getitem](args = (%copied, 0))
    %compared = call_function[target=aten.cummax](args = (%many, 0))  # error: dtype-mismatch
    return (value,)
