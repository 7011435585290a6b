ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, x: "f32[3]", flag: "b8[]", count: "i64[]"):
            size: "Sym(u0)" = torch.ops.aten.item.default(count)
            yes = self.yes
            no = self.no
            cond = torch.ops.higher_order.cond(flag, yes, no, (x, size))
            picked: "f32[3]" = cond[0]
            zeros: "f32[u0]" = torch.ops.aten.zeros.default([size])  # warning: data-dependent
            return (picked, zeros)
        class yes(torch.nn.Module):
            def forward(self, x: "f32[3]", size: "Sym(u0)"):
                ge: "Sym(u0 >= 0)" = size >= 0
                held = torch.ops.aten._assert_scalar.default(ge, "u0 >= 0")
                relu: "f32[3]" = torch.ops.aten.relu.default(x)
                return (relu,)
        class no(torch.nn.Module):
            def forward(self, x: "f32[3]", size: "Sym(u0)"):
                neg: "f32[3]" = torch.ops.aten.neg.default(x)
                return (neg,)
Graph signature:
    x: USER_INPUT
    flag: USER_INPUT
    count: USER_INPUT
    picked: USER_OUTPUT
    zeros: USER_OUTPUT
Range constraints: {u0: VR[-int_oo, int_oo]}
