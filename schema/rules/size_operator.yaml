# What each of these computes is in lib/sym/size_operators.h.
- rule: size_binary
  targets: [operator.add, operator.sub, operator.mul, operator.eq, operator.ne, operator.lt, operator.le, operator.gt,
    operator.ge, torch.sym_min, torch.sym_max]
- {rule: size_binary, with: divides, targets: [operator.floordiv, operator.mod, operator.truediv]}
- {rule: size_power, targets: [operator.pow]}
- {rule: size_power, with: to_float, targets: [math.pow]}
- {rule: size_shift, targets: [operator.lshift, operator.rshift]}
- {rule: size_bitwise, targets: [operator.and_, operator.or_, operator.xor]}
- {rule: size_unary, targets: [operator.neg, operator.pos, operator.abs, operator.not_, torch.sym_float, torch.sym_not]}
- {rule: size_sqrt, targets: [math.sqrt, torch._sym_sqrt]}
- {rule: size_rounding, targets: [math.trunc, torch.sym_int, math.floor, math.ceil, builtins.round]}
- {rule: size_choice, targets: [torch.sym_ite]}
- {rule: size_sum, targets: [torch.sym_sum]}
- {rule: getitem, targets: [operator.getitem]}
