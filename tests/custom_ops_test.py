"""Operators that the user describes with --ops."""

import json
import re
import textwrap

from support import ROOT, TESTDATA, FxportTest

EXAMPLE = TESTDATA / "custom_ops"
VISION = ("--ops", EXAMPLE / "torchvision.yaml")


class TorchvisionTest(FxportTest):
    def changed(self, old, new):
        text = (EXAMPLE / "detector_head.fx").read_text()
        self.assertIn(old, text)
        return self.write("changed.fx", text.replace(old, new))

    def faults(self, *args):
        return [(d["code"], d["node"]) for d in self.report(*args)["diagnostics"]]

    def test_types_come_from_the_description(self):
        values = json.loads(self.fxport("shapes", EXAMPLE / "detector_head.fx", *VISION, "--json").out)["values"]
        self.assertEqual(values["keep"], {"dtype": "i64", "shape": ["u0"]})
        self.assertEqual(values["pooled"], {"dtype": "f32", "shape": ["u0", 8, 7, 7]})
        report = self.report(EXAMPLE / "detector_head.fx", *VISION, status=0)
        self.assertEqual((report["trusted"], report["diagnostics"]), (0, []))

    def test_without_the_description_there_is_no_type(self):
        self.assertFalse(self.report(self.changed("torchvision", "ours"), status=1)["ok"])

    def test_the_built_in_rules_agree_with_the_description(self):
        shapes = ("shapes", EXAMPLE / "detector_head.fx")
        self.assertEqual(self.fxport(*shapes).out, self.fxport(*shapes, *VISION).out)

    def test_an_archive_is_checked_with_the_file_and_trusted_without(self):
        ours = ("--ops", self.write("ours.yaml", VISION[1].read_text().replace("torchvision", "ours")))
        self.fxport("export", self.changed("torchvision", "ours"), *ours, "-o", "head.pt2")
        self.assertEqual(self.report("head.pt2", *ours, status=0)["trusted"], 0)
        self.assertEqual(self.report("head.pt2", status=0)["trusted"], 2)

    def test_an_archive_written_without_the_file_is_checked_with_it(self):
        printed = self.fxport("print", EXAMPLE / "detector_head.fx", *VISION, "--style", "python").out
        self.fxport("export", "-", "-o", "head.pt2", stdin=printed)
        self.assertEqual(self.report("head.pt2", *VISION, status=0)["trusted"], 0)

    def test_faulty_calls(self):
        for old, new, fault in [
            ("scores: f32[proposals]", "scores: f32[proposals + 1]", ("shape-mismatch", "keep")),
            ("scores: f32[proposals]", "scores: f32[proposals, 1]", ("shape-mismatch", "keep")),
            ("scores: f32[proposals]", "scores: f32[6]", ("specialized-dim", "keep")),
            ("scores: f32", "scores: f64", ("dtype-mismatch", "keep")),
            ("f32[proposals", "i64[proposals", ("dtype-mismatch", "keep")),
            ("[1, 0]", "[0, 0]", ("shape-mismatch", "pooled")),
            ("7, 7, 2, True", "7, 7", ("bad-arguments", "pooled")),
            ("7, 7", "-7, 7", ("shape-mismatch", "pooled")),
            ("%keep =", "%keep : i32[u0] =", ("annotation-mismatch", "keep")),
        ]:
            with self.subTest(new):
                self.assertEqual(self.faults(self.changed(old, new), *VISION), [fault])

    def test_the_manual_shows_the_real_file_and_a_valid_one(self):
        shown, other = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/custom-operators.md").read_text(), re.S)
        self.assertEqual(shown, (EXAMPLE / "torchvision.yaml").read_text())
        self.report(EXAMPLE / "detector_head.fx", "--ops", self.write("both.yaml", shown + other[5:]), status=0)


class DescriptionTest(FxportTest):
    INPUTS = {"x": "f32[n, 6]", "y": "f32[2, n, 6]", "z": "i64[6]", "s": "f32[]"}

    def run_call(self, description, args, *command, status=0):
        """Calls my.op, and takes its first two results if it has several."""
        ops = self.write("ops.yaml", "ops:\n  my.op:\n" + textwrap.indent(textwrap.dedent(description), "    "))
        lines = [f"%{name} = placeholder[target={name}]" for name in self.INPUTS]
        lines.append(f"%r = call_function[target=my.op](args = ({args},))")
        for i in range(2 if re.search(r"-> (\(\w|Tensor\[\])", description) else 0):
            lines.append(f"%r{i} = call_function[target=operator.getitem](args = (%r, {i}))")
        inputs = "".join(f"  {name}: {kind}\n" for name, kind in self.INPUTS.items())
        text = f"---\ndims:\n  n: {{min: 2}}\ninputs:\n{inputs}---\ngraph():\n    " + "\n    ".join(lines)
        return self.fxport(*command, "-", "--ops", ops, stdin=text + "\n    return (x,)\n", status=status)

    def types(self, description, args):
        values = json.loads(self.run_call(description, args, "shapes", "--json", "--dim", "n=5").out)["values"]
        found = [values[name] for name in (("r0", "r1") if "r0" in values else ("r",))]
        return " ".join(f"{v['dtype']}{v['shape']}" if "dtype" in v else str(v["sym"]) for v in found)

    def fault(self, description, args="%x"):
        done = self.run_call(description, args, "check", "--format", "json", status=1)
        return json.loads(done.out)["diagnostics"][0]

    def test_runs_of_sizes(self):
        description = """\
            signature: my::op(Tensor a, Tensor b) -> Tensor
            arguments:
              a: T[batch..., width]
              b: _[..., width]
            result: T[width, batch..., batch...]"""
        self.assertEqual(self.types(description, "%y, %z"), "f32[6, 2, 5, 2, 5]")
        self.assertEqual(self.types(description, "%z, %y"), "i64[6]")
        self.assertEqual(self.fault(description, "%s, %z")["code"], "shape-mismatch")

    def test_a_run_has_one_value(self):
        description = 'signature: (Tensor[] all) -> Tensor\narguments: {all: "T[shape...]"}\nresult: T[shape...]'
        self.assertEqual(self.types(description, "[%x, %x]"), "f32[5, 6]")
        self.assertEqual(self.fault(description, "[%x, %y]")["code"], "shape-mismatch")

    def test_numbers_of_each_kind(self):
        description = """\
            signature: (Tensor a, int[2] kernel, float scale, bool pad=True) -> (Tensor, SymInt)
            arguments:
              a: T[n, m]
              kernel: [kh, kw]
            result:
              - T[floor(n * scale), m // kw + (kh if pad else 0)]
              - Sym(n * m)"""
        self.assertEqual(self.types(description, "%x, [1, 2], 1.5"), "f32[7, 4] 30")
        self.assertEqual(self.types(description, "%x, 3, 2, False"), "f32[10, 2] 30")
        self.assertIn("divisor", self.fault(description, "%x, [1, 0], 1.5")["message"])

    def test_a_list_of_results_and_a_dtype_parameter(self):
        description = """\
            signature: (Tensor a, ScalarType? dtype=None) -> Tensor[]
            arguments: {a: "T[...]"}
            result: ["dtype|T[]", "b8[1]"]"""
        self.assertEqual(self.types(description, "%x"), "f32[] b8[1]")
        self.assertEqual(self.types(description, "%x, torch.int8"), "i8[] b8[1]")

    def test_an_argument_that_is_none(self):
        description = """\
            signature: (Tensor a, Tensor? bias) -> Tensor
            arguments: {a: "T[n, m]", bias: "_[k]"}
            requires: [k == m + 1]
            result: T[n]"""
        self.assertEqual(self.types(description, "%x, None"), "f32[5]")
        self.assertIn("requires k == m + 1", self.fault(description, "%x, %z")["message"])
        self.assertEqual(self.fault(description.replace("T[n]", "T[k]"), "%x, None")["code"], "bad-arguments")

    def test_an_unproved_requirement_names_the_range(self):
        fault = self.fault('signature: (Tensor a) -> ()\narguments: {a: "_[rows, _]"}\nrequires: [rows <= 64]')
        self.assertEqual(fault["code"], "constraint-violation")
        self.assertIn("max: 64", fault["help"])

    def test_without_a_result_only_the_arguments_are_checked(self):
        description = 'signature: (Tensor a) -> Tensor\narguments: {a: "f32[...]"}'
        self.assertIn("unchecked-op", self.run_call(description, "%x", "check").err)
        self.assertEqual(self.fault(description, "%z")["code"], "dtype-mismatch")

    def test_faults_in_the_file(self):
        start = "signature: (Tensor a, int k=1, float f=1.) -> Tensor\narguments:\n  a: T[rows, _]\n"
        for description, line, words in [
            ("result: f32[]", 2, "no signature"),
            ("signature: (Tensor a", 3, "signature cannot be read"),
            (start + "reslt: T[]", 6, "did you mean 'result'"),
            (start + "  aa: T[]", 6, "no parameter 'aa'"),
            (start + "  k: T[]", 6, "only tensors and lists"),
            (start + "result: T[rws]", 6, "did you mean 'rows'"),
            (start + "result: U[rows]", 6, "nothing gives 'U' a value"),
            (start + "result: f23[rows]", 6, "expected a dtype"),
            (start + "result: T[rows...]", 6, "is a number, and is used as a run"),
            (start + "result: T[_]", 6, "must name its sizes"),
            (start + "result: T[rows * f]", 6, "expected an integer"),
            (start + "result: T[a.shape[0]]", 6, "name its sizes in a pattern"),
            (start + "result: T[rows] x", 6, "expected nothing more"),
            (start + "result: T[open(rows)]", 6, "not a function of sizes"),
            (start + 'result: ["T[]", "T[]"]', 6, "gives 2 types"),
            (start + "requires: [rows]", 6, "expected a condition"),
            (start + "dtypes: {T: [float]}", 6, "a dtype must be"),
            (start + "data_sizes: {rows: {}}", 6, "needs a new name"),
            (start + "data_sizes: {u: {max: u}}", 6, "nothing gives 'u' a value"),
            (start.replace("rows, _", "a..., b..."), 5, "only one run"),
            (start.replace("rows, _", "2 * rows"), 5, "nothing gives 'rows' a value"),
        ]:
            with self.subTest(description):
                fault = self.fault(description)
                self.assertEqual((fault["code"], fault["line"]), ("bad-spec", line))
                self.assertIn(words, f"{fault['message']} {fault.get('help')}")

    def test_names_of_operators(self):
        entry = ": {signature: (Tensor a) -> ()}\n"
        for names, words in [(["nms"], "not the name"), (["a::b", "torch.ops.a.b.default"], "described twice")]:
            ops = self.write("ops.yaml", "ops:\n" + "".join(f"  {name}{entry}" for name in names))
            self.assertIn(words, self.fxport("check", EXAMPLE / "detector_head.fx", "--ops", ops, status=1).err)
