"""Sizes that pass through many layers: closed forms where there are some, and named sizes elsewhere."""

import json
import re

from bench import graphs
from support import FxportTest

FUNCTIONS = {"Min": min, "Max": max, "Piecewise": lambda *cases: next(value for value, taken in cases if taken)}


def text(lines):
    return "\n".join(lines) + "\n"


def tangled_length(n, layers):
    for _ in range(layers):
        n = len(range(n)[: n - 3])
        n = (n + (n + 1) // 2 + 5 - 3) // 2 + 1
    return n


def thinning(layers, **ranges):
    """Each layer drops a quarter of the tokens. Gives the graph so far, and its last value."""
    g, x = graphs.Chain({"x": "f32[2, n]", "table": "f32[1, n]"}, n=ranges.get("n", "{min: 1}")), "%x"
    for _ in range(layers):
        n = g.size(x, 1)
        x = g.slice(x, 1, 0, g("operator.sub", n, g("operator.floordiv", n, 4)))
    return g, x


class Deep(FxportTest):
    def shapes(self, source, **dims):
        given = (f"--dim={name}={size}" for name, size in dims.items())
        return json.loads(self.fxport("shapes", "-", "--json", *given, stdin=source).out)

    def assert_proved(self, source):
        self.assertEqual(self.report("-", "--strict", stdin=source, status=0)["diagnostics"], [])

    def test_closed_forms(self):
        for lines, shape in [
            (graphs.trimming(300), [2, "Max(0, n - 600)", 8]),
            (graphs.hopping(300), [2, "Max(0, n - 300*hop)", 8]),
            (graphs.sliding_cache(200), [1, 2, "Min(256, 200*n + past)", 8]),
            (graphs.growing_mask(300), [1, 1, "n", "Min(2048, 300*n + past)"]),
            (graphs.token_merging(20), [2, "(n - n//2 + 524287)//524288", 8]),
        ]:
            with self.subTest(shape):
                source = text(lines)
                self.assert_proved(source)
                self.assertEqual(self.shapes(source)["values"]["result"]["shape"], shape)

    def test_long_chains_and_sums_are_proved(self):
        for lines in graphs.token_merging(240), graphs.tangle(200), graphs.long_cat(2000), graphs.experts(600):
            self.assert_proved(text(lines))

    def test_definitions_give_the_real_sizes(self):
        source = text(graphs.tangle(60))
        shapes = self.shapes(source)
        self.assertGreater(len(shapes["sizes"]), 10)
        for n in 1, 2, 3, 10, 10**9:
            sizes = {"n": n}
            for name, value in shapes["sizes"].items():
                sizes[name] = eval(value, FUNCTIONS, sizes)
            wanted = tangled_length(n, 60)
            self.assertEqual(eval(shapes["values"]["result"]["shape"][1], FUNCTIONS, sizes), wanted)
            self.assertEqual(self.shapes(source, n=n)["values"]["result"]["shape"], [2, wanted])
        self.assertRegex(self.fxport("shapes", "-", stdin=source).out, r"\nwhere\n  size_0 = ")

    def test_names_survive_text_and_archives(self):
        for source in map(text, [graphs.tangle(30), graphs.experts(100), graphs.long_cat(600)]):
            self.write("g.fx", source)
            self.fxport("export", "g.fx", "-o", "m.pt2")
            self.assertTrue(self.report("m.pt2", status=0)["ok"])
            printed = self.fxport("print", "m.pt2").out
            self.assertIn("size_0", printed)
            self.assertEqual(self.fxport("print", "-", stdin=printed).out, printed)
            self.assertEqual(self.shapes(printed), self.shapes(source))
            self.fxport("diff", "g.fx", "m.pt2")

    def test_a_formula_over_a_name_passes_in_old_releases(self):
        g, x = graphs.Chain({"x": "f32[2, n]"}, n="{min: 1}"), "%x"
        for _ in range(8):
            x = g.slice(x, 1, 0, g("operator.sub", g.size(x, 1), 3))
            x = g("aten.cat", [x, g.slice(x, 1, 0, "None", 2)], 1)
        x = g.slice(g("aten.cat", [x, "%x"], 1), 1, 0, "None", 2)
        rest = g("operator.mod", g("operator.neg", g.size(x, 1)), 4)
        self.write("g.fx", text(g.returning(g("aten.pad", x, [0, rest]))))
        for target in "torch-2.4", "torch-2.8":
            self.fxport("export", "g.fx", "--target", target, "-o", "m.pt2")
            self.fxport("check", "m.pt2")

    def test_a_name_in_an_annotation_is_a_claim(self):
        printed = self.fxport("print", "-", stdin=text(graphs.tangle(30))).out
        first, _, last = printed.rpartition("%result : f32[2, ")
        forged = first + "%result : f32[2, 1 + " + last
        self.assertEqual(self.report("-", stdin=forged, status=1)["diagnostics"][0]["code"], "annotation-mismatch")

    def test_a_dim_may_be_called_like_a_name(self):
        source = re.sub(r"\bn\b", "size_0", text(graphs.tangle(12)))
        self.assertNotIn("size_0", self.shapes(source)["sizes"])

    def test_a_thinned_length_is_known_to_stay_within_the_first(self):
        g, x = thinning(100)
        length = g.size(x, 1)
        x = g("aten.add.Tensor", x, g.slice("%table", 1, 0, length))
        self.assert_proved(text(g.returning(g("aten.narrow", "%table", 1, 0, length))))

    def test_a_guard_on_a_name_is_said_of_its_dim(self):
        def needing_five(**ranges):
            g, x = thinning(60, **ranges)
            return text(g.returning(g("aten.select.int", x, 1, 4)))

        least = 5
        for _ in range(60):
            least = next(n for n in range(least * 4 // 3 - 3, 2 * least) if n - n // 4 >= least)
        (found,) = self.report("-", stdin=needing_five(), status=1)["diagnostics"]
        self.assertIn(f"n must be at least {least} ", found["message"])
        self.assertRegex(found["message"], r"where size_\d+ is (axis 1 of )?'v\d+'")
        self.assert_proved(needing_five(n=f"{{min: {least}}}"))
        self.fxport("shapes", "-", f"--dim=n={least - 1}", stdin=needing_five(n="{auto: true}"), status=1)
        self.shapes(needing_five(n="{auto: true}"), n=least)

    def test_a_total_added_step_by_step_meets_a_split(self):
        g = graphs.Chain({"x": "f32[n, 8]", "counts": "i64[300]"}, n="{min: 1}")
        counts, total, lengths = g("aten.unbind.int", "%counts"), 0, []
        for i in range(300):
            lengths.append(g("aten.item", g("operator.getitem", counts, i)))
            g("aten._assert_scalar", g("operator.ge", lengths[-1], 0), '"not negative"')
            total = g("operator.add", total, lengths[-1])
        g("aten._assert_scalar", g("operator.eq", total, g.size("%x", 0)), '"all are routed"')
        parts = g("aten.split_with_sizes", "%x", lengths)
        whole = g("aten.cat", [g("operator.getitem", parts, i) for i in range(300)])
        self.assert_proved(text(g.returning(g("aten.add.Tensor", whole, "%x"))))
