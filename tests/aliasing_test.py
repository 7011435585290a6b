"""Writes through any alias: what the verifier forgets, and what is rewritten or refused for old releases."""

import json

from archive_support import floats, safetensors
from short_form import graph, subgraph
from support import TESTDATA
from target_test import TargetTest

X = {"x": "f32[3, 4]"}
Y = "y = aten.neg(%x)"
BUFFER = '{type: "f32[4]", kind: buffer, target: NAME}'


def block(*operands):
    call = f"block = higher_order.wrap_with_set_grad_enabled(False, %body, {', '.join(operands)})"
    return "%body = get_attr[target=body]", call, "v = operator.getitem(%block, 0)"


class Verifier(TargetTest):
    def shapes(self, text):
        return {
            k: v.get("shape")
            for k, v in json.loads(self.fxport("shapes", "-", "--json", stdin=text).out)["values"].items()
        }

    def counts_differ(self, *lines, rest="", inputs=X):
        text = graph(inputs, Y, "a = aten.nonzero(%y)", *lines, "b = aten.nonzero(%y)", "return (a, b)") + rest
        found = self.shapes(text)
        return found["a"] != found["b"]

    def test_a_write_through_an_undeclared_view_changes_the_count(self):
        for lines in (
            ["v = aten.atleast_2d.default(%y)"],
            ['v = aten.einsum("ij->ji", [%y])'],
            ["v = aten.dropout(%y, 0.5, False)"],
            ["v = aten.type_as(%y, %x)"],
            ["v = aten._unsafe_view(%y, [12])"],
            ["all = aten.broadcast_tensors([%x, %y])", "v = operator.getitem(%all, 1)"],
            ["v: f32[3, 4] = mine.peek.default(%y)"],
        ):
            with self.subTest(lines[0]):
                self.assertTrue(self.counts_differ(*lines, "w = aten.fill_.Scalar(%v, 1)"))

    def test_a_write_to_a_new_tensor_does_not(self):
        for line in ("v = aten.linear(%y, %y)", 'v = aten.einsum("ij,ij->ij", [%y, %y])', "v = aten.clone(%y)"):
            with self.subTest(line):
                self.assertFalse(self.counts_differ(line, "w = aten.fill_.Scalar(%v, 1)"))

    def test_blocks_hand_on_what_they_return(self):
        for line, shared in ("r = aten.t(%p)", True), ("r = aten.sin(%p)", False):
            rest = subgraph("body", ["p"], line, "return (r,)")
            self.assertEqual(self.counts_differ(*block("%y"), "w = aten.fill_.Scalar(%v, 1)", rest=rest), shared)

    def test_running_statistics_are_written_only_in_training(self):
        for training in True, False:
            norm = f"n = aten.batch_norm(%x, None, None, %row, %row, {training}, 0.1, 0.1, False)"
            self.assertEqual(self.counts_differ("row = aten.select.int(%y, 0, 0)", norm), training)

    def test_bounds_are_forgotten(self):
        lines = ["n = aten.sym_size.int(%x, 0)", "at = aten.arange(%n)", "v = aten.atleast_2d.default(%at)"]
        rest = ["r = aten.index.Tensor(%table, [%at])", "return (r,)"]
        inputs, spec = {"x": "f32[n]", "table": "f32[3]"}, "dims: {n: {max: 16}}"
        self.assertFalse(self.report("-", stdin=graph(inputs, *lines, *rest, spec=spec))["ok"])
        clamped = graph(inputs, *lines, "c = aten.clamp_(%v, None, 2)", *rest, spec=spec)
        self.assertEqual(self.report("-", stdin=clamped)["diagnostics"], [])

    def test_a_new_shape_shows_in_the_same_tensor(self):
        rest = ["w = aten.unsqueeze_(%v, 0)", "r = aten.relu(%y)", "return (r,)"]
        self.assertEqual(self.shapes(graph(X, Y, "v = aten.contiguous(%y)", *rest))["r"], [1, 3, 4])
        inside = subgraph("body", ["p"], "q = aten.add_.Tensor(%p, 1)", "return (q,)")
        self.assertEqual(self.shapes(graph(X, Y, *block("%y"), *rest) + inside)["r"], [1, 3, 4])
        view = graph(X, Y, "v = aten.alias(%y)", *rest)
        self.assertEqual((self.shapes(view)["r"], self.report("-", stdin=view)["diagnostics"]), ([3, 4], []))
        (doubt,) = self.report("-", stdin=graph(X, Y, "v = aten.atleast_2d.default(%y)", *rest))["diagnostics"]
        self.assertEqual((doubt["code"], doubt["node"]), ("unchecked-op", "w"))


class Functional(TargetTest):
    def test_what_would_differ_is_refused(self):
        for says, *lines in (
            ("would miss", "row = aten.select.int(%y, 0, 0)", "t = aten.t_(%y)", "w = aten.add_.Tensor(%row, 1)"),
            ("would miss", "v = aten.contiguous(%y)", "t = aten.t_(%v)"),
            ("would miss", "d = aten.detach_(%y)", "t = aten.t_(%d)"),
            ("every element", "e = aten.expand(%y, [2, 3, 4])", "s = aten.select.int(%e, 0, 0)", "w = aten.zero_(%s)"),
            ("every element", "v = aten.atleast_3d.default(%y)", "w = aten.zero_(%v)"),
            ("another dtype", "w = aten.greater_.Scalar(%y, 2)"),
            ("another dtype", "i = aten._to_copy(%y; dtype: torch.uint8)", "w = aten.cumsum_(%i, 0)"),
            (
                "other strides",
                "s = aten.slice.Tensor(%y, 0, 1)",
                "w = aten.neg_(%s)",
                "a = aten.as_strided(%w, [2], [1], 0)",
            ),
            (
                "just written",
                "a = aten.slice.Tensor(%y, 1, 1)",
                "b = aten.slice.Tensor(%y, 1, 0, 3)",
                "w = aten.add_.Tensor(%a, %b)",
            ),
            (
                "would drop",
                "m = aten.select.int(%y, 0, 0)",
                "n = aten.batch_norm(%x, None, None, %m, %m, True, 0.1, 0.1, False)",
            ),
            (
                "changed between",
                "h = aten._to_copy(%y; dtype: torch.float16)",
                "i = aten.arange(4)",
                "w = aten.ldexp_(%h, %i)",
            ),
            ("shape of an input", "w = aten.neg_(%x)", "t = aten.t_(%w)"),
            ("input unchanged", "v = aten.t(%x)", "w = aten.neg_(%v)"),
            (
                "running statistics",
                "m = aten.select.int(%y, 0, 0)",
                "w = aten.neg_(%m)",
                "n = aten.batch_norm(%x, None, None, %w, %w, True, 0.1, 0.1, False)",
            ),
        ):
            with self.subTest(lines):
                found = self.report("-", "--target", "torch-2.4", stdin=graph(X, Y, *lines, "return (y,)"), status=1)
                self.assertEqual(found["diagnostics"][0]["code"], "unserializable")
                self.assertIn(says, found["diagnostics"][0]["message"])

    def test_what_is_exact_is_rewritten(self):
        left, right = "a = aten.slice.Tensor(%y, 1, 0, 2)", "b = aten.slice.Tensor(%y, 1, 2)"
        for wanted, *lines in (
            ("slice slice add slice_scatter", left, right, "w = aten.add_.Tensor(%a, %b)", "return (y,)"),
            (
                "t masked_fill t reshape",
                "t = aten.t(%y)",
                "w = aten.masked_fill_.Scalar(%t, %m, 0)",
                "u = aten.t(%w)",
                "v = aten.view(%u, [-1])",
                "return (v,)",
            ),
            ("relu view", "w = aten.relu_(%y)", "v = aten.view(%w, [-1])", "return (v,)"),
            ("to relu", "d = aten.to.dtype(%x, torch.float64)", "w = aten.relu_(%d)", "return (w, x)"),
            ("t relu", "t = aten.t_(%y)", "w = aten.relu_(%y)", "return (y,)"),
        ):
            with self.subTest(wanted):
                self.assertEqual(self.operators(graph({**X, "m": "b8[4, 3]"}, Y, *lines), "torch-2.4"), f"neg {wanted}")

    def test_tied_buffers_see_each_others_writes(self):
        inputs = {name: BUFFER.replace("NAME", name) for name in "ab"}
        text = graph(inputs, "w = aten.neg_(%a)", "r = aten.sin(%b)", "return (r,)")
        values = {name: ("F32", [4], floats(1, 2, 3, 4)) for name in "ab"}
        for weights, status in (safetensors(values), 0), (safetensors({"a": values["a"]}, b="a"), 1):
            self.fxport(
                "export", "-", "--target", "torch-2.4", "--weights", self.write("w", weights), stdin=text, status=status
            )


class Blocks(TargetTest):
    def test_a_block_that_writes_works_on_detached_operands(self):
        text = graph(X, Y, *block("%y"), "r = aten.sin(%v)", "return (r,)")
        writes = text + subgraph("body", ["p"], "q = aten.clamp_(%p, 0)", "return (q,)")
        self.assertEqual(self.operators(writes, "torch-2.6"), "neg detach clamp_ sin")
        self.assertEqual(self.nodes(writes, "torch-2.6")[-1]["inputs"][0]["arg"], {"as_tensor": {"name": "y"}})
        reshapes = text + subgraph("body", ["p"], "q = aten.t_(%p)", "return (q,)")
        self.assertIn(
            "changes a shape", self.fxport("export", "-", "--target", "torch-2.6", stdin=reshapes, status=1).err
        )

    def test_a_size_is_read_before_its_axis_moves(self):
        lines = "v = aten.unsqueeze_(%x, 0)", "r = aten.expand(%v, [1, 4, 3])", "return (r,)"
        text = graph({"x": "f32[n, 3]"}, *lines, spec="dims: {n: {auto: true, example: 4}}")
        targets = [node["target"].split(".")[-2] for node in self.nodes(text)]
        self.assertLess(targets.index("sym_size"), targets.index("unsqueeze_"))

    def test_rewrites_of_format_1_0_still_agree(self):
        for name in ("block.torch-2.6.pt2", "view.torch-2.4.pt2"):
            self.assertEqual(self.report(TESTDATA / "migrations" / name)["diagnostics"], [])
