"""Each rewrite against what it replaces. Runs under any supported release."""

import itertools
import math
import operator
import unittest

import torch
from loading import RELEASE, LoadingTest, graph, subgraph

SMALL = [*range(-13, 14), -1000, 999, 2**31, -(2**31) - 1]
LARGE = [2**49 + 1, -(2**49) - 3, 2**50 - 1]
HUGE = [2**53 + 1, -(2**53) - 1, 2**60 + 12345, 1 - 2**61]
ROUNDINGS = {
    "math.floor": math.floor,
    "math.ceil": math.ceil,
    "math.trunc": math.trunc,
    "round": round,
    "torch.sym_int": int,
}


class SizeRewrites(LoadingTest):
    def compile(self, lines, limit=None, b_range=None, spec=""):
        """A function of the integers a and b that returns every value whose name starts with r."""
        bounds = f"min: {-limit}, max: {limit}" if limit else f"min: {-(2**61)}"
        results = [line.split()[0] for line in lines if line.startswith("r")]
        text = graph(
            {"a": "Sym(a)", "b": "Sym(b)"},
            *lines,
            f"return ({', '.join(results)}, None)",
            spec=f"dims:\n  a: {{{bounds}}}\n  b: {{{b_range or bounds}}}\n{spec}",
        )
        module = self.load(text).module()
        return lambda a, b: module(a, b)[:-1]

    def assert_same(self, got, wanted, *operands):
        self.assertEqual([(type(v), v) for v in got], [(type(v), v) for v in wanted], operands)

    def test_integer_operators(self):
        cases = {
            "operator.neg(%a)": lambda a, b: -a,
            "operator.pos(%a)": lambda a, b: a,
            "operator.abs(%a)": lambda a, b: abs(a),
            "operator.pow(%b, 3)": lambda a, b: b**3,
            "operator.pow(%b, 1)": lambda a, b: b,
            "operator.lshift(%b, 5)": lambda a, b: b << 5,
            "operator.rshift(%a, 3)": lambda a, b: a >> 3,
            "operator.and_(%a, 7)": lambda a, b: a & 7,
            "operator.and_(-8, %a)": lambda a, b: a & -8,
            "operator.or_(%a, 3)": lambda a, b: a | 3,
            "operator.xor(%a, 15)": lambda a, b: a ^ 15,
            "torch.sym_sum([%a, %b, 4, %b])": lambda a, b: a + 2 * b + 4,
            "math.ceil(%a)": lambda a, b: a,
        }
        run = self.compile([f"r{i} = {call}" for i, call in enumerate(cases)], b_range="min: -1000, max: 1000")
        for a, b in itertools.product(SMALL + LARGE + HUGE, [-1000, -3, 0, 1, 7]):
            self.assert_same(run(a, b), [case(a, b) for case in cases.values()], a, b)

    def test_logic(self):
        operators = {"and_": operator.and_, "or_": operator.or_, "xor": operator.xor}
        lines = [
            "p = operator.gt(%a, 0)",
            "q = operator.gt(%b, 0)",
            "z = operator.not_(%a)",
            "r = torch.sym_ite(%z, 1, 0)",
        ]
        for name in operators:
            lines += [f"c_{name} = operator.{name}(%p, %q)", f"r_{name} = torch.sym_ite(%c_{name}, 5, %b)"]
        run = self.compile(lines, 100)
        for a, b in itertools.product([-2, 0, 3], repeat=2):
            self.assert_same(run(a, b), [int(not a), *(5 if f(a > 0, b > 0) else b for f in operators.values())], a, b)

    @unittest.skipIf(RELEASE < 6, "2.4 has no power")
    def test_shifts_by_a_size(self):
        run = self.compile(["r1 = operator.lshift(%a, %b)", "r2 = operator.rshift(%a, %b)"], 2**32, "min: 0, max: 20")
        for a, b in itertools.product(SMALL, [0, 1, 2, 20]):
            self.assert_same(run(a, b), [a << b, a >> b], a, b)

    @unittest.skipIf(RELEASE < 6, "2.4 has no power")
    def test_powers_of_negative_literals(self):
        run = self.compile(["r1 = operator.pow(-1, %b)", "r2 = operator.pow(-0.5, %b)"], 9, "min: 0, max: 9")
        for b in range(5):
            self.assert_same(run(0, b), [(-1) ** b, (-0.5) ** b], b)

    @unittest.skipIf(RELEASE < 6, "2.4 has no power")
    def test_a_shift_by_more_bits_than_an_integer_has(self):
        run = self.compile(["bits = operator.add(%b, 100)", "r = operator.rshift(%a, %bits)"], 99, "min: 0, max: 9")
        self.assertEqual([run(5, 3), run(-5, 3)], [(0,), (-1,)])

    @unittest.skipIf(RELEASE < 6, "2.4 has no floats")
    def test_floor_division_of_floats(self):
        calls = ["floordiv(%a, 0.1)", "mod(%a, -0.3)", "floordiv(1, 0.1)", "mod(1, 0.1)"]
        run = self.compile([f"r{i} = operator.{call}" for i, call in enumerate(calls)], 99)
        for a in range(-3, 4):
            self.assert_same(run(a, 0), [a // 0.1, a % -0.3, 1 // 0.1, 1 % 0.1], a)

    @unittest.skipIf(RELEASE < 6, "2.4 has no floats")
    def test_a_tensor_sized_by_floor_division_of_floats(self):
        lines = ["n = aten.sym_size.int(%x, 0)", "q = operator.floordiv(%n, 0.1)", "r = operator.mod(%q, 3.3)"]
        lines += ["k = math.floor(%r)", "y = aten.slice.Tensor(%x, 0, None, %k)", "return (y,)"]
        module = self.load(graph({"x": "f32[n]"}, *lines, spec="dims:\n  n: {min: 4, max: 9}")).module()
        for n in range(4, 10):
            self.assertEqual(len(module(torch.ones(n))), math.floor(n // 0.1 % 3.3))

    def test_a_size_that_is_built_on_a_quotient_of_sizes(self):
        text = graph(
            {"x": "f32[6, n]"},
            "n = aten.sym_size.int(%x, 1)",
            "q = operator.floordiv(6, %n)",
            "y = aten.slice.Tensor(%x, 0, %q)",
            "return (y,)",
            spec="dims:\n  n: {min: 1, max: 5}",
        )
        self.assertEqual(self.load(text).module()(torch.ones(6, 3)).shape, (4, 3))

    def test_sizes_that_aten_operators_give_are_returned(self):
        lines = ["n = aten.sym_size.int(%x, 0)", "total = aten.sum(%x)", "value = aten.item(%total)"]
        text = graph({"x": "i64[n]"}, *lines, "return (n, value, n)", spec="dims:\n  n: {}")
        self.assertEqual(self.load(text).module()(torch.arange(5)), (5, 10, 5))

    def test_no_rewrite_rests_on_the_annotation_of_a_float(self):
        lines = ["n = aten.sym_size.int(%x, 0)", "half = operator.truediv(%n, 2)", "r = math.ceil(%half)"]
        text = graph({"x": "f32[n]"}, *lines, "return (r,)", spec="dims:\n  n: {example: 4}")
        claimed = text.replace("%half =", "%half : Sym(2.0) =")
        self.assertNotEqual(claimed, text)
        self.assertEqual(self.load(claimed).module()(torch.ones(9)), 5)

    def quotients(self):
        floats = {
            "operator.truediv(%a, %b)": lambda a, b: a / b,
            "operator.truediv(%a, 4)": lambda a, b: a / 4,
            "operator.truediv(%a, -3)": lambda a, b: a / -3,
            "operator.truediv(%f, 2.5)": lambda a, b: float(a) / 2.5,
            "operator.mul(%f, 1.5)": lambda a, b: float(a) * 1.5,
            "operator.mul(-0.25, %f)": lambda a, b: -0.25 * float(a),
        }
        if RELEASE >= 6:
            floats["operator.mul(%f, 0.7)"] = lambda a, b: float(a) * 0.7
        lines = ["f = torch.sym_float(%a)"]
        for i, call in enumerate(floats):
            lines += [f"x{i} = {call}", *(f"r{i}_{k} = {name}(%x{i})" for k, name in enumerate(ROUNDINGS))]
        return lines, lambda a, b: [rounding(f(a, b)) for f in floats.values() for rounding in ROUNDINGS.values()]

    def test_roundings_within_the_reach_of_doubles(self):
        lines, wanted = self.quotients()
        run = self.compile(lines, 2**50, spec="guards: [b != 0]")
        for a, b in itertools.product(SMALL + LARGE, [-6, -2, -1, 1, 2, 3, 4, 2**49]):
            self.assert_same(run(a, b), wanted(a, b), a, b)

    def test_roundings_of_any_integer(self):
        lines, wanted = self.quotients()
        run = self.compile(lines, spec="guards: [b != 0]")
        for a, b in itertools.product(SMALL + LARGE + HUGE, [-2, 1, 3, 4]):
            if RELEASE == 4 and a in HUGE:
                self.assertRaisesRegex(RuntimeError, "too large to be divided exactly", run, a, b)
            else:
                self.assert_same(run(a, b), wanted(a, b), a, b)

    @unittest.skipIf(RELEASE < 6, "2.4 has no floats")
    def test_floats(self):
        lines = ["x = operator.mul(%a, -0.5)", "r1 = operator.abs(%x)", "r2 = math.sqrt(%r1)", "r3 = math.pow(%b, 2)"]
        run = self.compile(lines, 2**40)
        for a in SMALL:
            self.assertEqual(repr(run(a, 3)), repr((abs(a * -0.5), math.sqrt(abs(a * -0.5)), 9.0)))

    def test_rewritten_sizes_survive_decomposition(self):
        for bound, (name, rounding) in itertools.product([", max: 512", ""], ROUNDINGS.items()):
            with self.subTest(name=name, bound=bound):
                text = graph(
                    {"x": "f32[n]"},
                    "n = aten.sym_size.int(%x, 0)",
                    "q = operator.truediv(%n, 4)",
                    f"r = {name}(%q)",
                    "y = aten.new_ones(%x, [%r, 2])",
                    "return (y,)",
                    spec=f"dims:\n  n: {{min: 8{bound}}}",
                )
                program = self.load(text)
                if RELEASE >= 8:
                    program = self.decomposed_and_reloaded(program)
                for n in range(8, 20):
                    self.assertEqual(program.module()(torch.ones(n)).shape, (rounding(n / 4), 2))


class TensorRewrites(LoadingTest):
    def test_writes_in_place(self):
        text = graph(
            {"x": "f32[3, 4]"},
            "y = aten.mul.Tensor(%x, 2)",
            "a = aten.add_.Tensor(%y, %x)",
            "rows = aten.slice.Tensor(%y, 0, 1, 3)",
            "cell = aten.select.int(%rows, 1, 2)",
            "f = aten.fill_.Scalar(%cell, -1)",
            "r = aten.relu_(%x)",
            "u = aten.unsqueeze_(%y, 0)",
            "z = aten.sub.Tensor(%y, %x)",
            "return (z,)",
        )
        x = torch.arange(12.0).view(3, 4) - 5
        y = x * 3
        y[1:, 2] = -1
        passed = x.clone()
        torch.testing.assert_close(self.load(text).module()(passed), y[None] - x.relu())
        torch.testing.assert_close(passed, x.relu())

    def test_write_seen_through_an_earlier_view(self):
        text = graph(
            {"x": "f32[4]"},
            "y = aten.clone(%x)",
            "v = aten.view(%y, [2, 2])",
            "a = aten.add_.Tensor(%y, 1)",
            "return (v,)",
        )
        if RELEASE == 4:
            self.assert_refused(text)
        else:
            torch.testing.assert_close(self.load(text).module()(torch.zeros(4)), torch.ones(2, 2))

    def test_no_grad_block(self):
        text = graph(
            {"x": "f32[n]"},
            "%block = get_attr[target=block]",
            "call = higher_order.wrap_with_set_grad_enabled(False, %block, %x)",
            "scale = operator.getitem(%call, 0)",
            "y = aten.mul.Tensor(%x, %scale)",
            "return (y,)",
            spec="dims:\n  n: {}",
        ) + subgraph("block", ["x"], "y = aten.mul.Tensor(%x, 3)", "return (y,)")
        x = torch.arange(4.0, requires_grad=True)
        self.load(text).module()(x).sum().backward()
        torch.testing.assert_close(x.grad, 3 * x.detach())


if __name__ == "__main__":
    unittest.main()
