"""A call at sizes that break a range or a guard fails in PyTorch, and says why. Runs under any release."""

import unittest

import torch
from loading import RELEASE, LoadingTest, graph, subgraph
from torch import ones

FAILURE = (RuntimeError, AssertionError)
DOUBLED = ["out = aten.mul.Tensor(%x, 2)", "return (out,)"]


class Guards(LoadingTest):
    def modules(self, text):
        """PyTorch checks inputs in one way when it has examples, and in another when it has none."""
        return [self.load(text, *flags).module() for flags in ([], ["--strip"])]

    def assert_limits(self, text, good, bad):
        for module in self.modules(text):
            for sizes in good:
                module(*map(ones, sizes))
            for sizes, message in bad:
                with self.subTest(sizes=sizes), self.assertRaisesRegex(FAILURE, message):
                    module(*map(ones, sizes))

    def test_declared_range(self):
        text = graph(
            {"x": "f32[N]", "y": "f32[users]"}, *DOUBLED, spec="dims:\n  N: {min: 1, max: 4}\n  users: {min: 5}"
        )
        bad = [((0, 5), r"N >= 1, where N is x.size\(0\)"), ((5, 5), "4"), ((2, 4), "5")]
        self.assert_limits(text, [(1, 5), (4, 900)], bad)

    def test_least_size_of_an_auto_dim_is_only_an_assumption(self):
        self.assert_limits(graph({"x": "f32[n]"}, *DOUBLED, spec="dims:\n  n: {min: 2, auto: true}"), [(0,), (1,)], [])

    def test_promised_guards(self):
        spec = "dims:\n  n: {}\n  m: {}\nguards:\n  - n % 8 == 0\n  - m == 0 or n % m == 0"
        text = graph({"x": "f32[n]", "y": "f32[m]"}, *DOUBLED, spec=spec)
        self.assert_limits(text, [(8, 4), (16, 0), (0, 3)], [((9, 3), "n % 8 == 0"), ((8, 3), "n % m == 0")])

    def test_derived_guard_names_its_node(self):
        text = graph(
            {"x": "f32[n]"}, "pairs = aten.view(%x, [-1, 2])", "return (pairs,)", spec="dims:\n  n: {auto: true}"
        )
        self.assert_limits(text, [(4,), (10,)], [((5,), r"n % 2 == 0, where n is x.size\(0\).*pairs")])

    def test_derived_dims(self):
        text = graph({"x": "f32[2*n + 1]", "y": "f32[n]"}, *DOUBLED, spec="dims:\n  n: {min: 2, max: 9}")
        self.assert_limits(text, [(5, 2), (19, 9)], [((6, 2), "6|2\\*n \\+ 1"), ((7, 2), "")])

    def test_dim_that_is_never_alone(self):
        text = graph({"x": "f32[8*k]"}, *DOUBLED, spec="dims:\n  k: {min: 1, max: 4}")
        self.assert_limits(text, [(8,), (32,)], [((12,), "8"), ((40,), "k <= 4"), ((0,), "k >= 1|of the form")])
        if RELEASE >= 8:
            self.decomposed_and_reloaded(self.load(text)).module()(ones(16))

    def test_data_that_must_equal_a_dim(self):
        text = graph(
            {"x": "f32[n]", "count": "i64[]"},
            "k = aten._local_scalar_dense(%count)",
            "more = aten.ones([%k])",
            "out = aten.dot(%x, %more)",
            "return (out,)",
            spec="dims:\n  n: {min: 2}",
        )
        module = self.load(text).module()
        self.assertEqual(module(ones(3), torch.tensor(3)), 3)
        with self.assertRaisesRegex(FAILURE, "out needs it"):
            module(ones(3), torch.tensor(4))

    @unittest.skipIf(RELEASE == 4, "2.4 cannot load a power")
    def test_dim_that_is_an_exponent(self):
        lines = ["n = aten.sym_size.int(%x, 0)", "k = operator.pow(2, %n)", "out = aten.ones([%k])", "return (out,)"]
        text = graph({"x": "f32[n]"}, *lines, spec="dims:\n  n: {min: 2}")
        self.assertEqual(self.load(text).module()(ones(5)).shape, (32,))

    def test_guard_on_data(self):
        text = graph(
            {"x": "f32[6]", "count": "i64[]"},
            "k = aten.item(%count)" if RELEASE > 4 else "k = aten._local_scalar_dense(%count)",
            "out = aten.narrow(%x, 0, 0, %k)",
            "return (out,)",
        )
        programs = [self.load(text)]
        if RELEASE >= 10:
            programs.append(self.decomposed_and_reloaded(programs[0]))
        for program in programs:
            self.assertEqual(program.module()(ones(6), torch.tensor(4)).shape, (4,))
            self.assertRaisesRegex(FAILURE, "<= 6", program.module(), ones(6), torch.tensor(7))

    def test_guard_of_a_branch_holds_only_there(self):
        text = (
            graph(
                {"x": "f32[n]"},
                "n = aten.sym_size.int(%x, 0)",
                "long = operator.gt(%n, 6)",
                "%yes = get_attr[target=yes]",
                "%no = get_attr[target=no]",
                "both = higher_order.cond(%long, %yes, %no, [%x, %n])",
                "out = operator.getitem(%both, 0)",
                "return (out,)",
                spec="dims:\n  n: {min: 2, auto: true}",
            )
            + subgraph("yes", ["x", "n"], "pairs = aten.view(%x, [-1, 2])", "s = aten.sum(%pairs)", "return (s,)")
            + subgraph("no", ["x", "n"], "s = aten.sum(%x)", "t = aten.mul.Tensor(%s, %n)", "return (t,)")
        )
        self.assert_limits(text, [(3,), (8,)], [((9,), "n % 2 == 0")])

    @unittest.skipIf(RELEASE < 10, "older releases record no guards")
    def test_traced_guard_outlives_the_examples(self):
        class Halve(torch.nn.Module):
            def forward(self, x):
                return x.new_ones(int(x.shape[0] / 2))

        program = torch.export.export(Halve(), (ones(28),), dynamic_shapes=[{0: torch.export.Dim.AUTO}])
        module = self.load(self.saved(program), "--strip").module()
        module(ones(29))
        self.assertRaisesRegex(RuntimeError, r"x.size\(0\)", module, ones(30))

    def test_hints_meet_the_guards(self):
        spec = "dims:\n  n: {max: 100}\n  m: {example: 6}\n  k: {}\nguards: [n % 16 == 0, n > m + k]"
        program = self.load(graph({"x": "f32[n, m, k]"}, *DOUBLED, spec=spec))
        (example,), _ = program.example_inputs
        n, m, k = example.shape
        self.assertTrue(n % 16 == 0 and m == 6 and k >= 2 and n > m + k, example.shape)
        self.assertEqual([size.node.hint for size in next(iter(program.graph.nodes)).meta["val"].shape], [n, m, k])
        program.module()(example)


if __name__ == "__main__":
    unittest.main()
