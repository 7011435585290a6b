ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, inf: "f32[s0]"):
            inf_1 = inf
            length: "Sym(s0)" = torch.ops.aten.sym_size.int(inf_1, 0)
            gt: "b8[s0]" = torch.ops.aten.gt.Scalar(inf_1, 0)
            index: "f32[s0]" = torch.ops.aten.index.Tensor(inf_1, [gt]);  gt = None
            count: "Sym(s0)" = torch.ops.aten.sym_size.int(index, 0)
            eq: "Sym(True)" = count == length;  count = length = None
            _assert_scalar = torch.ops.aten._assert_scalar.default(eq, "differs");  eq = _assert_scalar = None
            add: "f32[s0]" = torch.ops.aten.add.Tensor(index, inf_1);  index = inf_1 = None
            return (add,)

Graph signature:
    inf: USER_INPUT
    add: USER_OUTPUT

Range constraints: {u0: VR[2, int_oo], s0: VR[2, int_oo]}
# The graph asserts what the annotation of `index` claims, so nothing is left to warn of.
# at s0=3: index f32[3]
# quiet
