"""The text forms and the spec: what is read, what is printed, and what is said of faults."""

import json
import re
import textwrap
import zipfile

from support import ROOT, TESTDATA, FxportTest

TEXT = TESTDATA / "text"


def sample(name):
    return (TEXT / name).read_text()


def graph(*lines, inputs="x: f32[3, 4]"):
    body = "".join(f"    {line}\n" for line in ("%x = placeholder[target=x]", *lines, "return (x,)"))
    return f"---\ninputs:\n  {inputs}\n---\ngraph():\n{body}"


class TextTest(FxportTest):
    def printed(self, text, *args):
        return self.fxport("print", "-", *args, stdin=text).out

    def graph_lines(self, text, *args):
        """The printed graphs, without spec and notes."""
        return self.printed(text, *args).split("\n---\n")[1].split("\nnotes")[0]

    def faults(self, text, *args):
        return self.report("-", "--target", "fxport", *args, stdin=text)["diagnostics"]

    def with_spec(self, text):
        return ("--spec", self.write("spec.yaml", text))


class Printing(TextTest):
    def test_node_form_prints_everything_as_it_reads_it(self):
        self.assertEqual(self.printed(sample("everything.fx")), sample("everything.fx"))

    def test_the_record_holds_all_that_node_form_does(self):
        archive = self.fxport("export", TEXT / "everything.fx", "--target", "fxport", "--keep-unsafe").stdout
        self.assertEqual(self.printed(archive), sample("everything.fx"))

    def test_printed_text_gives_the_same_record(self):
        def record(text):
            self.fxport("export", "-", "--target", "fxport", "-o", "out.pt2", stdin=text)
            with zipfile.ZipFile(self.folder / "out.pt2") as archive:
                return next(archive.read(name) for name in archive.namelist() if name.endswith("model.pb"))

        for name in ("net.program.txt", "net.readable.txt", "branch.program.2.4.txt", "literals.program.txt"):
            with self.subTest(name):
                self.assertEqual(record(self.printed(sample(name))), record(sample(name)))

    def test_python_style_reads_back_but_for_notes(self):
        python = self.printed(sample("everything.fx"), "--style", "python")
        self.assert_matches_file(python, TEXT / "everything.python.txt")
        self.assertEqual(self.printed(python).split("\nnotes()")[0], sample("everything.fx").split("\nnotes()")[0])
        self.assertEqual(self.printed(python, "--style", "python"), python)

    def test_python_style_adds_no_spec_to_what_pytorch_printed(self):
        python = self.printed(sample("branch.program.txt"), "--style", "python")
        self.assertTrue(python.endswith("VR[2, 64]}\n"), python)
        self.assertEqual(self.printed(python), self.printed(sample("branch.program.txt")))

    def test_a_name_too_long_for_a_simple_yaml_key(self):
        name = "x" * 2000
        text = f"graph():\n    %{name} : f32[1] = placeholder[target={name}]\n    return ({name},)\n"
        self.assertEqual(self.printed(self.printed(text)), self.printed(text))


class WhatPyTorchPrints(TextTest):
    def test_print_ep(self):
        self.assert_matches_file(self.printed(sample("net.program.txt")), TEXT / "net.printed.fx")

    def test_2_4_gives_the_values_of_constants_and_source_lines(self):
        printed = self.printed(sample("net.program.2.4.txt"))
        self.assertIn('mode: {value: "tanh"}', printed)
        self.assertIn('b_calls: {type: "f32[1]", kind: buffer, target: calls, persistent: false}', printed)
        self.assertRegex(printed, r'%einsum {stack_trace: "File \\"model.py\\", line \d+, in forward\\n    g = torch')

    def test_2_4_names_subgraphs_by_their_order(self):
        lines = self.graph_lines(sample("branch.program.2.4.txt"))
        self.assertRegex(lines, r"graph true_graph_0.true_graph_0\(\):\n.*\n    %sin ")
        self.assertRegex(lines, r"graph true_graph_0.false_graph_0\(\):\n.*\n    %cos ")
        self.assertRegex(lines, r"graph false_graph_0\(\):\n.*\n    %add ")

    def test_every_print_of_a_program_is_the_same_program(self):
        spec = ("--spec", TEXT / "net.spec.yaml")
        for name in ("graph", "graph_module", "colored", "expanded"):
            with self.subTest(name):
                printed = self.printed(sample(f"net.{name}.txt"), *spec).replace("]cpu", "]")
                self.assertEqual(printed.split("\nnotes")[0], sample("net.printed.fx").split("\nnotes")[0])
                self.assertEqual(self.faults(sample(f"net.{name}.txt"), *spec), [])

    def test_literals_mean_the_same_with_and_without_quotes(self):
        def arguments(text, *args):
            lines = self.graph_lines(text, *args).splitlines()
            return [line.partition(" = ")[2] for line in lines if "%max" not in line], lines[-1]

        spec = self.with_spec("inputs:\n  x: f32[5, 3]\n  n: i64[]\n  type: f32[2]\n  max: f32[2]\n")
        calls, returned = arguments(sample("literals.graph.txt"), *spec)
        self.assertEqual((calls, returned), arguments(sample("literals.program.txt")))
        self.assertIn('call_function[target=aten._assert_async.msg](args = (%gt, "sum, (positive #2"))', calls)
        self.assertIn("call_function[target=aten.mul.Tensor](args = (%x, complex(-0.0, -1.0)))", calls)

    def test_strides_and_devices(self):
        self.assertIn("%einsum : f32[s17, 4, 2][8, 2, 1]cpu = ", self.printed(sample("net.readable.txt")))

    def test_a_dump_without_signature_and_ranges_says_what_is_lost(self):
        found = self.faults(sample("net.program.txt").split("Graph signature")[0])
        self.assertEqual([(d["severity"], d["code"]) for d in found], [("warning", "bad-spec")] * 2)
        self.assertIn("no graph signature", found[0]["message"])
        self.assertIn("no range constraints", found[1]["message"])

    def test_print_graph_has_no_subgraphs(self):
        found = self.faults(sample("branch.graph.txt"), *self.with_spec("inputs:\n  x: f32[5, 3]\n"))
        self.assertEqual([d["code"] for d in found], ["undefined-name"] * 2)
        self.assertIn("print(ep)", found[0]["help"])

    def test_floats_in_annotations_get_back_the_digits_that_sympy_drops(self):
        self.assertIn("TruncToInt(0.333333333333333*ToFloat(", sample("third.program.txt"))
        self.assertNotIn("0.333333333333333*", self.printed(sample("third.program.txt")))
        shapes = self.fxport("shapes", TEXT / "third.program.txt", "--dim", "s25=30", "--json").out
        self.assertEqual(json.loads(shapes)["values"]["upsample_nearest2d"]["shape"], [1, 3, 10, 10])

    def test_ranges(self):
        dump = (
            "class GraphModule(torch.nn.Module):\n"
            '  def forward(self, x: "f32[2*s0 + 1, s1, s2, 3*s3]", n: "Sym(s4)"):\n'
            "    return (x,)\nRange constraints: {2*s0 + 1: VR[6, 1025], 3*s3: VR[0, 9], s3: VR[2, 7], "
            "s1: VR[3, 9223372036854775806], u0: VR[-int_oo, int_oo], zuf1: VR[-0.5, oo]}\n"
        )
        dims = self.printed(dump).split("dims:\n")[1].split("inputs:")[0]
        self.assertEqual(
            textwrap.dedent(dims).splitlines(),
            [
                "s3: {min: 2, max: 7, auto: true}",
                "s1: {min: 3, auto: true}",
                "u0: {min: null, data: true}",
                "zuf1: {min: -1, data: true}",
                "s0: {min: 3, max: 512, auto: true}",
                "s2: {min: 2, auto: true}",
                "s4: {min: 0, auto: true}",
            ],
        )


class NodeForm(TextTest):
    def arguments(self, target, written, typed=""):
        text = graph(f"%y{typed} = call_function[target={target}]{written}")
        return self.graph_lines(text).splitlines()[2].partition("](")[2][:-1]

    def test_unquoted_strings_end_where_the_signature_says(self):
        for target, written, meant in [
            ("aten.einsum", "(args = (ij, kj -> ik, [%x, %x]), kwargs = {})", 'args = ("ij, kj -> ik", [%x, %x])'),
            ("aten.einsum", "(args = (...i,...i->..., [%x, %x]))  # (a), b", 'args = ("...i,...i->...", [%x, %x])'),
            ("aten.pad", "(args = (%x, [1, 1], constant, -1.5))", 'args = (%x, [1, 1], "constant", -1.5)'),
            ("aten._assert_scalar", "(args = (True, ), kwargs = {})", 'args = (True, "")'),
            ("aten._assert_scalar", "(args = (True, 'n' is 1) :(), kwargs = {})", "args = (True, \"'n' is 1) :(\")"),
            ("aten._assert_scalar", "(args = (True, None at all, 0), kwargs = {})", 'args = (True, "None at all, 0")'),
            ("aten._assert_scalar", "(args = (True, 100))", 'args = (True, "100")'),
            (
                "aten._assert_scalar",
                "(kwargs = {assert_msg: a, b, self: True})",
                'args = (), kwargs = {assert_msg: "a, b", self: True}',
            ),
            (
                "aten.div.Tensor_mode",
                "(args = (%x, 2), kwargs = {rounding_mode: None})",
                "args = (%x, 2), kwargs = {rounding_mode: None}",
            ),
            ("aten.to.device", "(args = (%x, cuda:1, torch.half))", 'args = (%x, device("cuda:1"), torch.float16)'),
            (
                "aten.ones",
                "(args = ([1],), kwargs = {'device': 'meta'})",
                'args = ([1],), kwargs = {device: device("meta")}',
            ),
        ]:
            with self.subTest(written):
                self.assertEqual(self.arguments(target, written), meant)

    def test_the_arguments_of_an_unknown_operator(self):
        written = "(args = (x, 3d, a.b, -2j, float('-inf'), {k: 1}), kwargs = {how: a, b, n: 1})"
        meant = 'args = ("x", "3d", "a.b", complex(0.0, -2.0), -inf, [("k", 1)]), kwargs = {how: "a, b", n: 1}'
        self.assertEqual(self.arguments("my.op", written, typed=" : f32[1]"), meant)

    def test_what_may_be_left_out_or_added_by_hand(self):
        by_hand = """
            inputs:   # the first --- may be left out
              x: f32[3, 4]
            ---
            %x : torch.Tensor [#users=1] = placeholder
            %y:"f32[12]"=call_function[ target = aten.view ](
                # the shape
                args=(%x, (12,)),  # flat
                kwargs={},
            )
              return %y, x
        """
        self.assertEqual(
            self.graph_lines(by_hand).splitlines()[1:],
            [
                "    %x = placeholder[target=x]",
                "    %y : f32[12] = call_function[target=aten.view.default](args = (%x, (12,)))",
                "    return (y, x)",
            ],
        )

    def test_without_a_spec_operators_are_checked_and_the_skeleton_works(self):
        text = sample("net.graph.txt")
        found = self.report("-", stdin=text.replace("aten.gelu", "aten.gellu"))["diagnostics"]
        self.assertEqual([(d["code"], d["line"]) for d in found], [("bad-spec", 2), ("unknown-op", 10)])
        skeleton = found[0]["help"][found[0]["help"].index("---") :]
        for shape in ("4, 3", "4", "1", "n, 3", "n, 2", ""):
            skeleton = skeleton.replace("?", shape, 1)
        self.assertEqual(self.faults(f"{skeleton}\n{text}"), [])
        self.assertEqual(self.faults(text, *self.with_spec(skeleton)), [])

    def test_without_a_spec_operators_are_held_to_the_target(self):
        text = (
            "graph():\n%x = placeholder[target=x]\n%y = call_function[target=aten.hash_tensor](args = (%x,))\nreturn y"
        )
        found = self.report("-", "--target", "torch-2.4", stdin=text)["diagnostics"]
        self.assertEqual([(d["code"], d["line"]) for d in found], [("bad-spec", 2), ("unserializable", 3)])


class Spec(TextTest):
    def test_a_new_name_for_a_symbol_holds_everywhere(self):
        spec = self.with_spec("dims:\n  batch: {min: 2, max: 8}\ninputs:\n  input: f32[batch, 3]\n")
        for source in (
            sample("net.program.txt"),
            self.fxport("export", TEXT / "net.program.txt", "--target", "fxport").stdout,
        ):
            printed = self.printed(source, *spec)
            self.assertNotIn("s17", printed)
            self.assertIn("y: f32[batch, 2]", printed)
            self.assertIn("%reshape : f32[2*batch, 4]", printed)

    def test_an_entry_changes_only_what_it_states(self):
        for entry, result in [
            ("{example: 5}", "{min: 2, max: 64, example: 5, auto: true}"),
            ("{max: 8}", "{min: 2, max: 8}"),
            ("{max: .inf}", "{min: 2}"),
            ("{max: null, auto: true}", "{min: 2, auto: true}"),
        ]:
            spec = self.with_spec(f"dims:\n  s17: {entry}\ninputs:\n  p_fc_bias: f32[4]\n")
            printed = self.printed(sample("net.readable.txt"), *spec)
            self.assertIn("p_fc_bias: f32[4][1]cpu\n", printed)
            self.assertIn(f"s17: {result}\n", self.printed(sample("net.program.txt"), *spec))

    def test_json_and_aliases_are_yaml(self):
        text = "graph():\n%x = placeholder\n%y = placeholder\n%c = placeholder\nreturn x"
        as_json = json.dumps({"inputs": {"x": "f32[2]", "y": "f32[2]", "c": {"value": [float("-inf"), None, "1"]}}})
        aliased = "inputs:\n  x: &same f32[2]\n  y: *same\n  c: {value: [-.inf, ~, '1']}\n"
        printed = self.printed(text, *self.with_spec(as_json))
        self.assertEqual(printed, self.printed(text, *self.with_spec(aliased)))
        self.assertIn('c: {literal: "[-inf, None, \\"1\\"]"}', printed)

    def test_a_fault_in_a_spec_file_names_that_file(self):
        done = self.fxport("check", TEXT / "net.program.txt", *self.with_spec("\ndims:\n  s17: {mn: 2}\n"), status=1)
        self.assertIn("spec.yaml:3:9: error[bad-spec]", done.err)


class Faults(TextTest):
    def test_each_faulty_text_gets_its_diagnostics(self):
        def diagnose(case):
            said = "".join(
                f"{d.get('line') or '-'}:{d.get('column') or '-'} {d['code']}: {d['message']}\n"
                + (f"    {d['help']}\n" if d.get("help") else "")
                for d in self.faults(case[2])
            )
            self.assertTrue(said, case[1])
            return f"{case[1]}{case[2]}>>>\n{said}\n"

        cases = r"(?ms)^(=== [^\n]*\n)(.*?)^>>>\n.*?(?=^===|\Z)"
        self.assert_matches_file(re.sub(cases, diagnose, sample("faults.txt")), TEXT / "faults.txt")

    def test_limits(self):
        laughs = "".join(f"  a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 9)}]\n" for i in range(12))
        deep = 100_000
        for name, text in {
            "aliases": graph(inputs=f"a0: &a0 ha\n{laughs}"),
            "aliased levels": graph(inputs=f"a: &a {'[' * 40}{']' * 40}\n  b: {'[' * 40}*a{']' * 40}"),
            "yaml": graph(inputs="x: " + "[" * deep),
            "rank": graph(inputs=f"x: f32[{', '.join('1' * 65)}]"),
            "size": graph(inputs=f"x: f32[{'(' * deep}1{')' * deep}]"),
            "terms": graph(inputs=f"x: f32[{'+'.join('1' * deep)}]"),
            "operands": graph(inputs=f"x: f32[Max({','.join('1' * deep)})]"),
            "signs": graph(inputs=f"x: f32[{'-' * deep}1]"),
            "tuple": graph(inputs="x: " + "(" * deep),
            "lists": graph(f"%y = call_function[target=aten.cat](args = ({'[' * deep}"),
            "dicts": graph(f"%y = call_function[target=aten.cat](args = ({'{a: ' * deep}"),
            "subgraphs": graph() + "".join(f"graph {'.'.join('g' * n)}():\n    return ()\n" for n in range(1, 70)),
        }.items():
            with self.subTest(name):
                self.assertEqual([d["code"] for d in self.faults(text)], ["limit"])


class Manual(TextTest):
    def test_its_programs_are_valid(self):
        programs = re.findall(r"(?ms)^```\n(---\n.*?)^```", (ROOT / "docs/text-forms.md").read_text())
        self.assertTrue(programs)
        for program in programs:
            self.assertEqual(self.faults(program), [])
