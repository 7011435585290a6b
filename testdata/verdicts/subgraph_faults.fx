ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, x: "f32[4, 3]", flag: "b8[]"):
            same = self.same
            summed = self.summed
            longer = self.longer
            test = self.test
            ranks = torch.ops.higher_order.cond(flag, same, summed, (x,))  # error: shape-mismatch
            operands = torch.ops.higher_order.cond(flag, same, same, (x, x))  # error: bad-arguments
            predicate = torch.ops.higher_order.cond(x, same, same, (x,))  # error: shape-mismatch
            grows = torch.ops.higher_order.while_loop(test, longer, (x,), ())  # error: shape-mismatch
            return (x,)
        class same(torch.nn.Module):
            def forward(self, x: "f32[4, 3]"):
                return (x,)
        class summed(torch.nn.Module):
            def forward(self, x: "f32[4, 3]"):
                total: "f32[]" = torch.ops.aten.sum.default(x)
                return (total,)
        class longer(torch.nn.Module):
            def forward(self, x: "f32[4, 3]"):
                twice: "f32[8, 3]" = torch.ops.aten.cat.default([x, x])
                return (twice,)
        class test(torch.nn.Module):
            def forward(self, x: "f32[4, 3]"):
                some: "b8[]" = torch.ops.aten.any.default(x)
                return some
Graph signature:
    x: USER_INPUT
    flag: USER_INPUT
    x: USER_OUTPUT
Range constraints: {}
