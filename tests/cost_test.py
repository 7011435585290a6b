"""`fxport cost` on graphs whose counts can be worked out on paper. tests/torch/cost_test.py has real runs."""

import json

from bench.graphs import tangle
from graphs import FAULTY, blocks, weight
from short_form import graph, subgraph
from support import FxportTest

ROWS = "dims:\n  n: {min: 1}"
MLP = graph(
    {"up": weight("mlp.up.weight", "32, 8"), "down": weight("mlp.down.weight", "8, 32"), "x": "f32[n, 8]"},
    "wide = aten.linear(%x, %up)",
    "act = aten.relu(%wide)",
    "out = aten.linear(%act, %down)",
    "return (out,)",
    spec=ROWS,
)


def one_input(*lines, spec=ROWS, x="f32[n, 8]"):
    return graph({"x": x}, *lines, "return (out,)", spec=spec)


class CostTest(FxportTest):
    def cost(self, text, *flags, status=0):
        return json.loads(self.fxport("cost", "-", "--json", *flags, stdin=text, status=status).out)

    def refusal(self, text, *flags, status=2):
        done = self.fxport("cost", "-", *flags, stdin=text, status=status)
        self.assertEqual(done.out, "")
        return done.err


class Counts(CostTest):
    def test_numbers_and_formulas(self):
        keys = "flops", "weight_bytes", "input_bytes", "peak_bytes"
        self.assertEqual([self.cost(MLP)[key] for key in keys], ["1024*n", 2048, "32*n", "256*n"])
        found = self.cost(MLP, "--dim=x:0=10")
        self.assertEqual([found[key] for key in keys], [10240, 2048, 320, 2560])
        self.assertEqual(found["peak"]["node"], "act")
        self.assertEqual([(v["name"], v["bytes"]) for v in found["peak"]["values"]], [("wide", 1280), ("act", 1280)])
        self.assertEqual(found["by_operator"]["aten.linear.default"]["calls"], 2)
        flops = {name: share["flops"] for name, share in found["by_module"].items()}
        self.assertEqual(flops, {"mlp": 10240, "mlp.up": 5120, "mlp.down": 5120})

    def test_text(self):
        text = self.fxport("cost", "-", "--dim=n=1000", stdin=MLP).out
        self.assertIn("flops    1.0 M\nweights  2.0 KiB\ninputs   31.3 KiB\npeak     250.0 KiB\n", text)
        self.assertIn("is at act (aten.relu.default)", text)
        self.assertRegex(text, r"512.0 k +50% +1.0 KiB .* mlp.up\n")
        self.assertIn("flops    1024*n\n", self.fxport("cost", "-", stdin=MLP).out)

    def test_modules_and_a_tied_weight(self):
        found = self.cost(blocks(), "--dim=n=2")
        self.assertEqual((found["flops"], found["weight_bytes"]), (1280, 512))
        self.assertEqual([found["by_module"][name]["flops"] for name in ("embed", "blocks", "head")], [256, 512, 512])

    def test_operators(self):
        cases = [
            ("aten.bmm(%a, %b)", ["2, 3, 5", "2, 5, 7"], 2 * 2 * 3 * 5 * 7),
            ("aten.conv2d(%a, %b, None, [2, 2], [0, 0], [1, 1], 2)", ["1, 4, 9, 9", "6, 2, 3, 3"], 2 * 96 * 18),
            ("aten.conv_transpose1d(%a, %b)", ["1, 4, 9", "4, 5, 3"], 2 * 36 * 15),
            ("aten.scaled_dot_product_attention(%a, %b, %b)", ["2, 4, 3, 8", "2, 4, 5, 8"], 4 * 24 * 5 * 8),
            ("aten.tensordot(%a, %b, [0, 2], [1, 0])", ["2, 3, 5", "5, 2, 7"], 2 * 21 * 10),
            ("aten.einsum('...ij,jk', [%a, %b])", ["2, 3, 5", "5, 7"], 2 * 6 * 5 * 7),
            ("aten.einsum('i,j->ij', [%a, %b])", ["3", "5"], 0),
            ("aten.einsum('ij,jk,kl->il', [%a, %b, %c])", ["9, 3", "3, 5", "5, 2"], 2 * (135 + 90)),
            ("aten.einsum('ij,jk,kl->il', [%a, %b, %c]; path: [1, 2, 0, 1])", ["9, 3", "3, 5", "5, 2"], 2 * (30 + 54)),
            ("aten.add.Tensor(%a, %b)", ["3", "3"], 0),
        ]
        for call, shapes, flops in cases:
            with self.subTest(call):
                inputs = {name: f"f32[{shape}]" for name, shape in zip("abc", shapes)}
                found = self.cost(graph(inputs, f"out = {call}", "return (out,)"))
                self.assertEqual((found["flops"], found["uncounted"]), (flops, {}))

    def test_work_without_a_count_is_listed(self):
        text = one_input("far = aten.cdist(%x, %x)", "out: f32[n] = mylib.pool.default(%far)")
        self.assertEqual(self.cost(text)["uncounted"], {"aten.cdist.default": 1, "mylib.pool.default": 1})
        self.assertIn("for want of a count:\n  aten.cdist.default, 1 call", self.fxport("cost", "-", stdin=text).out)

    def test_a_view_shares_its_base_and_keeps_it(self):
        cases = {
            "aten.view(%y, [-1])": 128,
            "aten.relu_(%y)": 128,
            "aten.contiguous(%y)": 128,
            "aten.contiguous(%turned)": 256,
            "aten.reshape(%turned, [-1])": 256,
            "aten.to.dtype(%y, torch.float32)": 128,
            "aten.to.dtype(%y, torch.float64)": 384,
            "aten.dropout(%y, 0.5, False)": 128,
            "aten.dropout(%y, 0.5, True)": 256,
            "aten.cos(%row)": 160,
        }
        start = "y = aten.sin(%x)", "turned = aten.t(%y)", "row = aten.select.int(%y, 0, 0)"
        for call, peak in cases.items():
            with self.subTest(call):
                text = one_input(*start, f"out = {call}", x="f32[n, 8] contiguous")
                self.assertEqual(self.cost(text, "--dim=n=4")["peak_bytes"], peak)

    def test_sizes_from_data(self):
        found = self.cost(one_input("out = aten.nonzero(%x)"), "--dim=n=3")
        self.assertEqual((found["peak_bytes"], list(found["data_sizes"].values())), (24 * 2 * 8, [24]))
        endless = one_input("count = aten.item(%x)", "out = aten.zeros([%count])", spec="", x="i64[]")
        (name,) = self.cost(endless)["data_sizes"]
        self.assertEqual(self.cost(endless)["peak_bytes"], f"4*{name}")
        self.assertIn(f"{name} has no upper bound", self.fxport("cost", "-", stdin=endless).out)
        self.assertEqual(self.cost(endless, f"--dim={name}=5")["peak_bytes"], 20)
        self.assertIn(f"what fits depends on {name}", self.refusal(endless, "--fit=1GiB"))

    def test_a_bound_that_leads_back_to_its_size(self):
        text = one_input(
            "found = aten.nonzero(%x)",
            "count = aten.sym_size.int(%found, 0)",
            "more = operator.add(%count, 2)",
            "capped = torch.sym_min(64, %more)",
            "same = operator.eq(%more, %capped)",
            "checked = aten._assert_scalar(%same, 'too many')",
            "out = aten.zeros([%more])",
            x="f32[n]",
        )
        self.assertEqual(self.cost(text, "--dim=n=5")["by_operator"]["aten.zeros.default"]["peak_bytes"], 4 * 7)

    def test_branches_and_loops(self):
        square = subgraph("square", ["a", "w"], "b = aten.mm(%a, %w)", "return (b,)")
        copy = subgraph("copy", ["a", "w"], "b = aten.clone(%a)", "return (b,)")
        test = subgraph("copy", ["a", "w"], "s = aten.sum(%a)", "b = aten.gt.Scalar(%s, 0)", "return b")

        def calling(*lines, x="f32[n, 8]", graphs=square + copy):
            held = [f"%{name} = get_attr[target={name}]" for name in ("square", "copy") if f"graph {name}" in graphs]
            inputs = {"x": x, "w": "f32[8, 8]", "flag": "b8[]"}
            return graph(inputs, *held, *lines, "out = operator.getitem(%all, 0)", "return (out,)", spec=ROWS) + graphs

        on_data = calling("all = higher_order.cond(%flag, %copy, %square, (%x, %w))")
        self.assertEqual(self.cost(on_data)["flops"], "128*n")
        sizes = "rows = aten.sym_size.int(%x, 0)", "many = operator.gt(%rows, 4)"
        on_size = calling(*sizes, "all = higher_order.cond(%many, %square, %copy, (%x, %w))")
        self.assertEqual([self.cost(on_size, f"--dim=n={n}")["flops"] for n in (4, 5)], [0, 640])
        self.assertEqual([eval(self.cost(on_size)["flops"], {"n": n}) for n in (4, 5)], [0, 640])
        mapped = calling("all = higher_order.map_impl(%square, [%x], [%w])", x="f32[n, 3, 8]", graphs=square)
        self.assertEqual(self.cost(mapped)["flops"], "384*n")
        looped = calling("all = higher_order.while_loop(%copy, %square, (%x,), (%w,))", graphs=square + test)
        self.assertEqual(self.cost(looped)["uncounted"], {"higher_order.while_loop": 1})

    def test_formulas_are_python_without_imports(self):
        sizes = "rows = aten.sym_size.int(%x, 0)", "real = torch.sym_float(%rows)", "root = torch._sym_sqrt(%real)"
        rounded = [
            one_input(*sizes, f"side = math.{way}(%root)", "out = aten.ones([%side])") for way in ("floor", "ceil")
        ]
        for text in *rounded, "\n".join(tangle(12)) + "\n":
            found = self.cost(text)
            for n in 1000, 1024:
                known = {"n": n}
                for name, formula in found.get("sizes", {}).items():
                    known[name] = eval(formula, known)
                self.assertEqual(eval(found["peak_bytes"], known), self.cost(text, f"--dim=n={n}")["peak_bytes"])

    def test_refusals(self):
        self.assertIn("shape-mismatch", self.refusal(FAULTY, status=1))
        self.assertIn("constraint-violation", self.refusal(blocks(), "--dim=n=100", status=1))
        self.assertIn("error[limit]", self.refusal(MLP, f"--dim=n={2**55}", status=1))
        self.assertIn("no dim 'm'", self.refusal(MLP, "--dim=m=3"))


class Fit(CostTest):
    """The MLP takes 2048 + 288*n bytes."""

    def test_the_largest_size(self):
        for memory, room in ("4928", 4928), ("4927B", 4927), ("1.5 MB", 1500000), ("24GiB", 24 << 30):
            self.assertEqual(self.cost(MLP, "--fit", memory, "--solve=x:0")["largest"], (room - 2048) // 288)
        self.assertIn("largest  10, for n in", self.fxport("cost", "-", "--fit=4928", stdin=MLP).out)

    def test_within_range_and_guards(self):
        self.assertEqual(self.cost(MLP.replace("min: 1", "min: 1, max: 7"), "--fit=1GiB")["largest"], 7)
        guarded = MLP.replace("inputs:", "guards:\n  - n % 4 == 0\n  - n != 8\ninputs:")
        self.assertEqual(self.cost(guarded, "--fit=4928")["largest"], 4)

    def test_a_tied_dim_follows(self):
        spec = "dims:\n  n: {min: 1}\n  m: {min: 1}\nguards:\n  - m == n + 1"
        text = graph({"x": "f32[n]", "y": "f32[m]"}, "out = aten.sin(%x)", "return (out,)", spec=spec)
        self.assertEqual(self.cost(text, "--fit=124", "--solve=n")["largest"], 10)
        free = text.replace("guards:\n  - m == n + 1", "")
        self.assertIn("depends on m too", self.refusal(free, "--fit=124", "--solve=n"))
        self.assertIn("name one with --solve", self.refusal(free, "--fit=124"))

    def test_nothing_fits(self):
        found = self.cost(MLP, "--fit=2KiB", status=1)
        self.assertEqual((found["fits"], found["largest"]), (False, None))
        self.assertTrue(self.cost(MLP, "--fit=4928", "--dim=n=10")["fits"])
        self.assertFalse(self.cost(MLP, "--fit=4928", "--dim=n=11", status=1)["fits"])

    def test_misuse(self):
        for memory in "lots", "-1", "0", "24 bananas", "1e30GiB":
            self.assertIn("is no amount of memory", self.refusal(MLP, f"--fit={memory}"))
        self.assertIn("--fit", self.refusal(MLP, "--solve=n"))
        self.assertIn("is fixed at 8", self.refusal(MLP, "--fit=1GiB", "--solve=x:1"))
        self.assertIn("is fixed at 3", self.refusal(MLP, "--fit=1GiB", "--solve=n", "--dim=n=3"))
