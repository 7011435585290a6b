"""Notes and warnings on limits, help in Python, `dims`, and what a loader needs."""

import json
import os
import random
import re
import textwrap

from short_form import graph
from support import FxportTest

SOURCE = (
    'File "m.py", line 9, in forward\n    y = self.fc(x)\n'
    '  File "/env/site-packages/torch/nn/modules/linear.py", line 1, in forward\n    return F.linear(x)'
)


def printed(lines, guards="[]", ranges="s0: VR[2, int_oo]", inputs='x: "f32[s0]"'):
    """What print(ep) shows, with the guards of tracing stated."""
    body = textwrap.indent("\n".join(lines), " " * 12)
    header = f"ExportedProgram:\n    class GraphModule(torch.nn.Module):\n        def forward(self, {inputs}):"
    return f"---\ntraced_guards: {guards}\n---\n{header}\n{body}\n\nRange constraints: {{{ranges}}}\n"


RELU = ['y: "f32[s0]" = torch.ops.aten.relu.default(x)', "return (y,)"]
TABLE = [
    'n: "Sym(s0)" = torch.ops.aten.sym_size.int(x, 0)',
    'table: "f32[40]" = torch.ops.aten.ones.default([40])',
    'rows: "f32[s0]" = torch.ops.aten.slice.Tensor(table, 0, 0, n)',
    'y: "f32[s0]" = torch.ops.aten.add.Tensor(x, rows)',
    "return (y,)",
]
EIGHTS = ['y: "f32[s0//8, 8]" = torch.ops.aten.view.default(x, [-1, 8])', "return (y,)"]


class AdviceTest(FxportTest):
    def found(self, text, *flags):
        return self.report("-", *flags, stdin=text)["diagnostics"]

    def assert_finds(self, text, severity, *words, flags=()):
        (found,) = self.found(text, *flags)
        self.assertEqual(found["severity"], severity, found)
        for word in words:
            self.assertIn(word, f"{found['message']} | {found.get('help')} | {found.get('origin')}")
        self.assertNotRegex(str(found), "in the spec|Piecewise|Min\\(|Max\\(|trunc\\(")


class Limits(AdviceTest):
    def test_the_same_guard_is_a_note_if_an_operator_needs_it(self):
        for guards, ranges, own in (
            ("[s0 <= 40]", "s0: VR[2, 40]", TABLE),
            ("[s0 % 8 == 0]", "s0: VR[2, int_oo]", EIGHTS),
        ):
            self.assert_finds(printed(own, guards, ranges), "note", "x.shape[0] (s0) must be", "aten.")
            self.assert_finds(printed(RELU, guards, ranges), "warning", "torch.cond(x.shape[0] ", "Dim(")

    def test_a_multiple_that_a_spec_does_not_state_is_a_warning(self):
        text = graph(
            {"x": "f32[n]"}, "y = aten.view(%x, [-1, 4])", "return (y,)", spec="dims:\n  n: {min: 2, auto: true}"
        )
        self.assertEqual([(d["severity"], d["code"]) for d in self.found(text)], [("warning", "constraint-violation")])

    def test_a_lower_bound_is_a_note_and_a_hole_is_not(self):
        self.assert_finds(printed(RELU, "[s0 > 4]", "s0: VR[5, int_oo]"), "note", "at least 5")
        self.assert_finds(printed(RELU, "[(s0 + 1)//2 != 1]"), "note", "at least 3")
        self.assert_finds(printed(RELU, "[s0 != 7]"), "warning", "fails at x.shape[0]=7")

    def test_only_a_stated_bound_is_cut_into(self):
        self.assert_finds(printed(TABLE, "[s0 <= 40]", "s0: VR[2, 100]"), "warning", "min=2, max=40")
        self.assert_finds(printed(RELU, "[s0//4 > 4]", "s0: VR[8, int_oo]"), "warning", "min=20")
        self.assert_finds(printed(RELU, "[s0 > 7, s0//4 > 4]", "s0: VR[8, int_oo]"), "note", "at least 20")
        self.assertEqual(self.found(printed(TABLE, "[]", "s0: VR[4, 40]")), [])

    def test_notes_pass_strict_and_are_still_enforced(self):
        text = printed(EIGHTS, "[s0 % 8 == 0]")
        self.assertNotIn("warning", self.fxport("check", "-", "--strict", stdin=text).out)
        self.assertEqual(self.fxport("export", "-", stdin=text).err, "")
        self.assertEqual(self.found(text, "--allow", "model-limit"), [])
        self.assertIn("::notice ", self.fxport("check", "-", "--format", "github", stdin=text).out)
        self.fxport("check", "-", "--deny", "model-limit", stdin=text, status=1)
        self.fxport("shapes", "-", "--dim", "x:0=9", stdin=text, status=1)

    def test_many_notes_take_a_few_lines(self):
        names = [f"s{i}" for i in range(9)]
        guards = f"[{', '.join(f'{name}//3 > 1' for name in names)}]"
        text = printed(["return (x,)"], guards, "", f'x: "f32[{", ".join(names)}]"')
        self.assertEqual(len(self.found(text)), 9)
        self.assertRegex(self.fxport("check", "-", stdin=text).err, r"\A(.*at least 6\n){3}.*and 6 more.*\n\Z")

    def test_dynamic_excuses_size_zero_and_takes_a_range(self):
        table, eights = printed(TABLE, "[s0 <= 40]", "s0: VR[2, 40]"), printed(EIGHTS, "[s0 % 8 == 0]")
        for text, axis, status in (
            (printed(RELU, "[s0 != 0]", "s0: VR[0, int_oo]"), "x:0", 0),
            (printed(RELU, "[s0 != 0]", "s0: VR[0, int_oo]"), "x:0=0..9", 1),
            (printed(RELU, "[s0 > 1]", "s0: VR[0, int_oo]"), "x:0", 1),
            (printed(RELU, "[s0 != 1]"), "x:0=1..9", 1),
            (printed(RELU, "[s0 != 7]"), "x:0=1..6", 0),
            (printed(RELU, "[s0 != 7]"), "x:0=5..9", 1),
            (printed(RELU, "[s0 != 7]"), "y:0=8..", 0),
            *((table, "x:0=1..40", 0), (table, "x:0=1..41", 1), (table, "x:0=1..", 1)),
            *((eights, "x:0=8..16", 1), (eights, "x:0=16..16", 0), (eights, "y:0=1..9", 1)),
            *((table, f"x:0={bad}", 2) for bad in ("", "4", "9..4", "..4", "-1..4", "1..4x")),
        ):
            with self.subTest(axis):
                self.fxport("check", "-", "--dynamic", axis, stdin=text, status=status)


class Help(AdviceTest):
    def test_a_truncation(self):
        lines = ["# File: m.py:9 in forward, code: y = x.new_ones(int(x.shape[0] / 2))"]
        lines += ['y: "f32[14]" = torch.ops.aten.new_ones.default(x, [14])', "return (y,)"]
        text = printed(lines, "[trunc(s0/2) == 14]")
        self.assert_finds(text, "warning", "28 or 29", "| int(x.shape[0]/2) made", "write x.shape[0]//2", "m.py:9")
        self.assertEqual([bool(found.get("help")) for found in self.found(text, "--dynamic", "x:0")].count(True), 1)

    def test_no_sympy_is_shown(self):
        guard = '["Piecewise((Max(s0, 9), s0 > 5), (3, True)) != 12"]'
        self.assert_finds(printed(RELU, guard), "warning", "x.shape[0]", "torch.sym_")

    def test_the_source_line_is_the_users_own(self):
        text = graph({"x": "f32[2]"}, "y = aten.select.int(%x, 0, 5)", "return y")
        text += f"\nnotes():\n    %y {{stack_trace: {json.dumps(SOURCE)}}}\n"
        self.assertEqual(self.found(text)[0]["origin"], "m.py:9: y = self.fc(x)")

    def test_node_form_keeps_its_spec_lines(self):
        text = self.fxport("print", "-", stdin=printed(RELU, "[s0 % 8 == 0]")).out
        self.assertIn("write in the spec", self.found(text)[0]["help"])


class Dims(AdviceTest):
    def dims(self, text):
        return self.fxport("dims", "-", stdin=text).out.split("\n", 2)[2]

    def test_ranges_multiples_and_holes(self):
        for text, line, entry in (
            (printed(TABLE, "[s0 <= 40]", "s0: VR[2, 40]"), 'x_len = Dim("x_len", min=1, max=40)', "x_len"),
            (printed(EIGHTS, "[s0 % 8 == 0]"), 'x_len_by_8 = Dim("x_len_by_8", min=1)', "8 * x_len_by_8"),
            (printed(RELU, "[s0 != 7]"), 'x_len = Dim("x_len", min=1, max=6)', "x_len"),
        ):
            self.assertTrue(
                self.dims(text).startswith(f"{line}\ndynamic_shapes = (\n    {{0: {entry}}},\n)\n"), self.dims(text)
            )

    def test_ties_are_shared_and_the_rest_is_a_comment(self):
        inputs = 'x: "f32[s0, 3]", y: "f32[s1, s2]"'
        found = self.dims(printed(["return (x, y)"], "[s1 == 2*s0 + 1, s2 >= s0]", "", inputs))
        self.assertRegex(found, r"\{0: batch\},\n +\{0: 2 \* batch \+ 1, 1: y_dim1\}")
        self.assertIn("#   y.shape[1] >= x.shape[0]\n", found)

    def test_names_from_the_file_stay_text(self):
        leaf = {"type": None, "context": None, "children_spec": []}
        key = '"\n__import__("os")#'

        def tree(kind, context, *children):
            return {"type": f"builtins.{kind}", "context": json.dumps(context), "children_spec": children}

        in_spec = json.dumps([1, tree("tuple", None, tree("tuple", None), tree("dict", [key], leaf))])
        spec = f"dims:\n  class: {{min: 2}}\nnotes:\n  in_spec: {json.dumps(in_spec)}\nguards: [class != 3]"
        names = {"Dim": lambda name, **_: name}
        exec(
            self.dims(graph({"x": "f32[class]"}, "return x", spec=spec.replace("min: 2", "min: 2, example: 5"))), names
        )
        self.assertEqual(names["dynamic_shapes"], {key: {0: "x_class"}})


class Needs(AdviceTest):
    def test_classes_and_libraries(self):
        leaf = {"type": None, "context": None, "children_spec": []}
        pair = {"type": "collections.namedtuple", "context": "m.Pair", "children_spec": [leaf]}
        out = json.dumps([1, {"type": "m.Answer", "context": '[["a", "b"], []]', "children_spec": [leaf, pair]}])
        text = graph(
            {"x": "f32[2]"},
            "y: f32[2] = mylib.f.default(%x)",
            "return (x, y)",
            spec=f"notes:\n  out_spec: {json.dumps(out)}",
        )
        ops = self.write("ops.yaml", "ops:\n  mylib.f:\n    signature: (Tensor x) -> Tensor\n")
        needs = ["class m.Answer", "class m.Pair", "operator library mylib"]
        targets = self.report("-", "--ops", ops, "--target", "torch", "--target", "fxport", stdin=text)["targets"]
        self.assertEqual([target.get("needs") for target in targets], [needs, None])
        self.assertIn(", ".join(needs), self.fxport("check", "-", "--ops", ops, "--target", "torch", stdin=text).out)
        plain = self.fxport("export", "-", "--ops", ops, "--plain-outputs", stdin=text).stdout
        self.assertEqual(
            json.loads(self.fxport("inspect", "-", "--json", "--ops", ops, stdin=plain).out)["needs"], needs[2:]
        )
        self.assertRegex(
            self.fxport("print", "-", "--ops", ops, stdin=plain).out, r"builtins.dict.*a.*b.*builtins.tuple"
        )


class AgainstCounting(AdviceTest):
    """Random guards on one dim, with each verdict compared to the sizes that meet them."""

    FORMS = ("s0 % {a} != {b}", "s0 % {a} == {b}", "s0 != {c}", "s0 < {c} + 9", "s0 > {b}", "(s0 + {b})//{a} != {b}")

    def test_ranges_and_declarations_hold_only_good_sizes(self):
        pick = random.Random(0)
        for _ in range(int(os.environ.get("CASES", 40))):
            guards = [
                pick.choice(self.FORMS).format(a=pick.randint(3, 6), b=pick.randint(0, 2), c=pick.randint(2, 40))
                for _ in range(pick.randint(1, 3))
            ]
            good = {n for n in range(200) if all(eval(guard, {"s0": n}) for guard in guards)}
            if len(good - {0, 1}) < 2:
                continue
            text, least = printed(RELU, json.dumps(guards)), pick.choice(sorted(good)[:20])
            most = least + pick.randint(0, 6)
            with self.subTest(guards=guards, least=least, most=most):
                status = int(not good >= set(range(least, most + 1)))
                self.fxport("check", "-", "--dynamic", f"x:0={least}..{most}", stdin=text, status=status)
                is_lower_bound = good - {0, 1} == set(range(min(good - {0, 1}), 200))
                self.fxport("check", "-", "--strict", stdin=text, status=int(not is_lower_bound))
                code = self.fxport("dims", "-", stdin=text).out
                if named := re.search(r"(\w+) = Dim\(.*?(?:min=(\d+))?(?:, max=(\d+))?\)\n.*\n *\{0: (.*)\}", code):
                    steps = range(int(named[2] or 0), int(named[3] or 200) + 1)
                    self.assertLessEqual({eval(named[4], {named[1]: k}) for k in steps} & set(range(200)), good, code)
