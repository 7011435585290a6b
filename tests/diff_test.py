"""`diff`, and the digest that agrees with it."""

import json
import re

from graphs import BRANCHES, GOOD, LINEAR, LINEAR_WEIGHTS, graph, layers, safetensors
from support import FxportTest

IMAGE = "dims:\n  n: {min: 2}\ninputs:\n  x: f32[n, 3, 8, 8]"


def on_image(*nodes, returns="out"):
    return graph(IMAGE, "x", *nodes, returns=returns)


class Diff(FxportTest):
    def changes_between(self, old, new):
        """The lines of the diff, once the exit code, the JSON and the digests are seen to agree with them."""
        done = self.fxport("diff", old, new, status=(0, 1))
        lines = done.out.splitlines()
        self.assertEqual((done.returncode, done.err), (int(bool(lines)), ""))
        found = json.loads(self.fxport("diff", old, new, "--json", status=done.returncode).out)
        self.assertEqual((found["equal"], len(found["changes"])), (not lines, len(lines)))
        digests = {json.loads(self.fxport("inspect", path, "--json").out)["digest"] for path in (old, new)}
        self.assertEqual(len(digests), 2 if lines else 1)
        return lines

    def assert_changes(self, old, new, *lines):
        self.assertEqual(self.changes_between(self.write("old", old), self.write("new", new)), list(lines))

    def test_names_are_no_change(self):
        self.assert_changes(layers(3), re.sub(r"\b(n|(fc|h|w)\d)\b", r"other_\1", layers(3)))
        self.assert_changes(BRANCHES, re.sub(r"\b(yes|wave|s0)\b", r"\g<1>7", BRANCHES))

    def test_swapped_dim_names_are_no_change(self):
        text = graph(
            "dims:\n  A: {max: 9}\n  B: {}\ninputs:\n  x: f32[A + 2*B]\n  y: f32[A, B]\nguards: [A <= B]",
            *("x", "y", "out = aten.relu(%x)"),
        )
        self.assert_changes(text.replace("A", "a").replace("B", "b"), text.replace("A", "b").replace("B", "a"))

    def test_spelling_is_no_change(self):
        self.assert_changes(
            on_image("p = aten.max_pool2d(%x, 2)", "out = aten.dropout(%p, 0, False)"),
            on_image(
                "p = torch.ops.aten.max_pool2d.default(%x, (2, 2), [], [0, 0]; ceil_mode: False)",
                "out : f32[n, 3, 4, 4] = aten.dropout(%p; train: False, p: 0.0)",
            ),
        )

    def test_the_kind_of_input_is_no_change(self):
        for text in LINEAR, BRANCHES:
            source = self.write("m.fx", text)
            for target in "fxport", "torch", "torch-2.6":
                self.fxport("export", source, "--target", target, "--assume-complete", "-o", "m.pt2")
                self.assertEqual(self.changes_between(source, "m.pt2"), [])
            for style in "node", "python":
                self.assert_changes(text, self.fxport("print", "m.pt2", "--style", style).out)

    def test_spare_getitems_are_no_change(self):
        best, first = "best = aten.max.dim(%x, 1)", "out = operator.getitem(%best, 0)"
        self.assert_changes(on_image(best, first), on_image(best, "spare = operator.getitem(%best, 1)", first))
        self.assert_changes(
            on_image(best, first), on_image(best, "out = operator.getitem(%best, 1)"), "~ output: value 0 %out -> %out"
        )

    def test_order_matters_only_around_effects(self):
        read, last = "read = aten.sin(%x)", "out = aten.add.Tensor(%read, %other)"
        pure, mutating = "other = aten.relu(%x)", "other = aten.relu_(%x)"
        self.assert_changes(on_image(read, pure, last), on_image(pure, read, last))
        moved = "~ node read: aten.sin.default: order changed"
        self.assert_changes(on_image(read, mutating, last), on_image(mutating, read, last), moved)

    def test_dropout_has_an_order_only_where_it_draws(self):
        for call, draws in [
            ("dropout(%x, 0.5, True)", True),
            ("dropout(%x, 0.5, False)", False),
            ("feature_alpha_dropout(%x, 0, True)", False),
            ("scaled_dot_product_attention(%x, %x, %x, None, 0.5)", True),
            ("scaled_dot_product_attention(%x, %x, %x)", False),
            ("poisson(%x)", True),
            ("relu(%x)", False),
        ]:
            nodes = [f"a = aten.{call}", "b = aten.rand_like(%x)"]
            old, new = (self.write(f"{step}.fx", on_image(*nodes[::step], returns="a, b")) for step in (1, -1))
            self.assertEqual(bool(self.changes_between(old, new)), draws, call)

    def test_call_structure_counts_where_both_have_one(self):
        def tree(kind, keys, *children):
            return {"type": kind and f"builtins.{kind}", "context": json.dumps(keys), "children_spec": children}

        def noted(**specs):
            notes = json.dumps({key: json.dumps([1, spec]) for key, spec in specs.items()})
            return graph(f"inputs: {{x: 'f32[2]', y: 'f32[2]'}}\nnotes: {notes}", "x", "y", returns="x, y")

        leaves = [tree(None, None)] * 2
        ab, ba, flat = (
            tree("dict", ["a", "b"], *leaves),
            tree("dict", ["b", "a"], *leaves),
            tree("tuple", None, *leaves),
        )
        line = '~ call results: structure dict["a", "b"](*, *) -> '
        self.assert_changes(noted(out_spec=ab), noted(out_spec=ba), line + 'dict["b", "a"](*, *)')
        self.assert_changes(noted(out_spec=ab), noted(out_spec=flat), line + "tuple(*, *)")
        old, new = (
            self.write(f"{n}.fx", noted(in_spec=tree("tuple", None, tree("tuple", None), keywords)))
            for n, keywords in enumerate((ab, ba))
        )
        self.assertRegex("".join(self.changes_between(old, new)), "^~ call arguments: structure ")
        self.assert_changes(noted(), noted(in_spec=tree("tuple", None, flat, tree("dict", [])), out_spec=flat))
        self.fxport("diff", old, "-", stdin=noted())

    def test_equal_calls_are_distinct_values(self):
        draws = "a = aten.rand_like(%x)", "b = aten.rand_like(%x)"
        old, new = (on_image(*draws, f"out = aten.sub.Tensor(%a, %{other})") for other in "ab")
        self.assert_changes(old, new, "~ node out: aten.sub.Tensor: other %a -> %b")

    def test_one_edit_among_repeats_is_one_line(self):
        old = layers(1500)
        for layer in 0, 700, 1499:
            new = re.sub(rf"(%shift{layer} = .*), 2,", r"\1, 3,", old)
            self.assert_changes(old, new, f"~ node shift{layer}: aten.mul.Tensor: other 2 -> 3")

    def test_several_edits_are_one_line_each(self):
        old = layers(20)
        new = re.sub(r"(%act(3|9) = .*)relu", r"\1tanh", old).replace("%fc5, %shift5", "%fc5, %shift4")
        self.assert_changes(
            old,
            new,
            "~ node act3: operator aten.relu.default(%sum3) -> aten.tanh.default(%sum3)",
            "~ node sum5: aten.add.Tensor: other %shift5 -> %shift4",
            "~ node act9: operator aten.relu.default(%sum9) -> aten.tanh.default(%sum9)",
        )

    def test_insertions_and_removals(self):
        a, c = "a = aten.sin(%x)", "c = aten.exp(%b)"
        short = on_image(a, "b = aten.cos(%a)", c, "out = aten.tanh(%c)")
        long = on_image(a, "p = aten.neg(%a)", "b = aten.cos(%p)", c, "q = aten.abs(%c)", "out = aten.tanh(%q)")
        self.assert_changes(
            short,
            long,
            "+ node p: aten.neg.default(%a)",
            "~ node b: aten.cos.default: self %a -> %p",
            "+ node q: aten.abs.default(%c)",
            "~ node out: aten.tanh.default: self %c -> %q",
        )
        self.assertEqual([line[:8] for line in self.changes_between("new", "old")][::2], ["- node p", "- node q"])

    def test_types_that_follow_are_not_repeated(self):
        old = on_image("part = aten.slice.Tensor(%x, 2, 0, 4)", "out = aten.nonzero(%part)")
        self.assert_changes(old, old.replace("0, 4,", "0, 5,"), "~ node part: aten.slice.Tensor: end 4 -> 5")
        self.assert_changes(old, old.replace("f32", "f16"), "~ input x: type f32[n, 3, 8, 8] -> f16[n, 3, 8, 8]")

    def test_a_trusted_type(self):
        old, new = (on_image(f"out : f32[{size}] = mylib.op.default(%x)") for size in (4, 5))
        self.assert_changes(old, new, "~ node out: mylib.op.default: type f32[4] -> f32[5]")

    def test_a_scalars_kind_is_a_change(self):
        old, new = (on_image(f"out = aten.mul.Tensor(%x, {two})") for two in (2, 2.0))
        self.assert_changes(old, new, "~ node out: aten.mul.Tensor: other 2 -> 2.0")

    def test_ranges_and_guards(self):
        self.assert_changes(GOOD, GOOD.replace("max: 8", "max: 64"), "~ dim n: range from 2 to 8 -> from 2 to 64")
        self.assert_changes(GOOD, GOOD.replace("inputs:", "guards: [n % 2 == 0]\ninputs:"), "+ guard n % 2 == 0")
        self.assert_changes(GOOD, GOOD.replace("inputs:", "guards: [n < 100]\ninputs:"))

    def test_subgraphs(self):
        line = "~ node more in no: aten.add.Tensor: other 1 -> 2"
        self.assert_changes(BRANCHES, BRANCHES.replace("(x, 1)", "(x, 2)"), line)

    def export_with(self, weights, name, target="torch"):
        self.write("w.safetensors", weights)
        self.fxport("export", self.write("m.fx", LINEAR), "--weights=w.safetensors", "--target", target, "-o", name)
        return self.folder / name

    def test_weights(self):
        old = self.export_with(LINEAR_WEIGHTS, "old.pt2")
        self.assertEqual(self.changes_between(old, self.export_with(LINEAR_WEIGHTS, "same.pt2", "torch-2.4")), [])
        new = self.export_with(safetensors(fc__weight=([2, 2], [1, 2, 3, 5])), "new.pt2")
        self.assertRegex(
            "".join(self.changes_between(old, new)), r"^~ weight fc.weight: values crc32 \w+ -> crc32 \w+$"
        )
        self.assertRegex("".join(self.changes_between(old, "m.fx")), r"values crc32 \w+ -> none$")
        renamed = "~ weight head.weight (was fc.weight): name fc.weight -> head.weight"
        self.assert_changes(LINEAR, LINEAR.replace("fc.", "head."), renamed)

    def test_tied_weights_differ_from_equal_ones(self):
        def weights(tie_of_a="", tie_of_b=""):
            entry = "{type: 'f32[1]', kind: buffer, target: %s}"
            return graph(
                f"inputs: {{a: {entry % f'a{tie_of_a}'}, b: {entry % f'b{tie_of_b}'}}}", "a", "b", returns="a, b"
            )

        line, tied = "~ weight b: shares storage with (absent) -> a", weights(tie_of_b=", tied_to: a")
        self.assert_changes(weights(), tied, line)
        self.assert_changes(weights(tie_of_a=", tied_to: b"), tied)
        self.write("w.safetensors", safetensors(a=([1], [1]), b=([1], [1])))
        for name, text in ("apart.pt2", weights()), ("tied.pt2", tied):
            self.fxport("export", "-", "--weights=w.safetensors", "-o", name, stdin=text)
        self.assertEqual(self.changes_between("apart.pt2", "tied.pt2"), [line])

    def test_damaged_values_are_not_taken_for_equal(self):
        good = self.export_with(LINEAR_WEIGHTS, "good.pt2").read_bytes()
        self.write("bad.pt2", good.replace(LINEAR_WEIGHTS[-16:], bytes(16)))
        self.assertIn("bad.pt2: error[bad-archive]", self.fxport("diff", "good.pt2", "bad.pt2", status=1).err)

    def test_a_faulty_graph_is_still_compared(self):
        old = on_image("a = aten.sum.dim_IntList(%x, [1])", "out = aten.relu(%a)")
        done = self.fxport("diff", self.write("old", old), "-", stdin=old.replace("[1]", "[9]"), status=1)
        self.assertEqual(done.out, "~ node a: aten.sum.dim_IntList: dim [1] -> [9]\n")
        self.assertIn("bad-arguments", done.err)
