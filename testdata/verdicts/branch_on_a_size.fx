ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, x: "f32[s0]"):
            size: "Sym(s0)" = torch.ops.aten.sym_size.int(x, 0)
            long: "Sym(s0 > 8)" = size > 8
            yes = self.yes
            no = self.no
            cond = torch.ops.higher_order.cond(long, yes, no, (x,))
            picked: "f32[]" = cond[0]
            return (picked,)
        class yes(torch.nn.Module):
            def forward(self, x: "f32[s0]"):
                ninth: "f32[]" = torch.ops.aten.select.int(x, 0, 8)
                return (ninth,)
        class no(torch.nn.Module):
            def forward(self, x: "f32[s0]"):
                first: "f32[]" = torch.ops.aten.select.int(x, 0, 0)
                return (first,)
Graph signature:
    x: USER_INPUT
    picked: USER_OUTPUT
Range constraints: {s0: VR[2, int_oo]}
# Each branch is proved under its own condition.
# quiet
# at s0=3: picked f32[]
# at s0=9: picked f32[]
