"""check --backend: files of one's own, the built-in backends, guards, and what a compiler needs."""

import json
import re
import unittest
import zipfile

from short_form import graph, subgraph
from support import ROOT, FxportTest

BUILT_IN = ("aotinductor", "core-aten", "executorch", "onnx")
FREE = "dims: {n: {min: 2}}"
SIZE = "n = aten.sym_size.int(%x, 0)"


def calls(*lines, x="f32[4, 4]", spec=""):
    """It returns what the last line gives."""
    return graph({"x": x}, *lines, f"return ({re.match(r'[a-z_]+', lines[-1])[0]},)", spec=spec)


def guarded(guard, *lines, limits="min: 2"):
    spec = f'dims:\n  s0: {{{limits}, auto: true}}\ntraced_guards: ["{guard}"]'
    return calls(*lines or ["y = aten.relu(%x)"], x="f32[s0]", spec=spec)


class BackendTest(FxportTest):
    def judge(self, text, backend, *flags):
        """The verdict, and each error or warning about a backend. `backend` is a name or a file's content."""
        if ":" in backend:
            backend = self.write("npu.yaml", f"name: npu\n{backend}").name
        path = text if text.endswith(".pt2") else self.write("m.fx", text)
        found = self.report(path, "--backend", backend, *flags)
        others = self.report(path, *flags)["diagnostics"]
        return found["backends"][0]["verdict"], [each for each in found["diagnostics"] if each not in others]

    def assert_passes(self, text, backend, *flags):
        self.assertEqual(self.judge(text, backend, *flags), ("ok", []))

    def assert_finds(self, text, backend, code, *words, verdict="failed"):
        outcome, found = self.judge(text, backend)
        self.assertEqual((outcome, [each["code"] for each in found]), (verdict, [code]), found)
        for word in words:
            self.assertIn(word, f"{found[0]['message']}\n{found[0].get('help')}")
        return found[0]


class OwnFiles(BackendTest):
    def test_an_operator_is_reported_once_at_its_first_call(self):
        text = calls("a = aten.relu(%x)", "b = aten.tanh(%a)", "c = aten.tanh(%b)")
        found = self.assert_finds(text, "ops: [aten.relu]", "unsupported-op", "npu", "aten.tanh.default (2 calls)")
        self.assertEqual((found["node"], text.splitlines()[found["line"] - 1].split()[0]), ("b", "%b"))

    def test_names_as_people_write_them(self):
        text = calls("y = aten.add.Tensor(%x, %x)")
        for name in "aten.add aten.add.Tensor torch.ops.aten.add aten::add aten::add.Tensor add aten.* *".split():
            with self.subTest(name):
                self.assert_passes(text, f'ops: ["{name}"]')
        for name in ("aten.add.Scalar", "aten.add_", "aten.addmm", "prims.*"):
            self.assert_finds(text, f'ops: ["{name}"]', "unsupported-op")

    def test_calls_in_subgraphs_count(self):
        text = graph(
            {"p": "b8[]", "x": "f32[2]"},
            "%branch = get_attr[target=branch]",
            "both = higher_order.cond(%p, %branch, %branch, [%x])",
            "y = operator.getitem(%both, 0)",
            "return (y,)",
        ) + subgraph("branch", ["t"], "wave = aten.sin(%t)", "return (wave,)")
        self.assert_finds(text, "ops: [higher_order.cond]", "unsupported-op", "aten.sin")

    def test_dtypes_and_ranks(self):
        text = calls("a = aten.to.dtype(%x, torch.float64)", "b = aten.unsqueeze(%a, 0)")
        self.assert_finds(
            text, 'ops: ["*"]\ndtypes: [f32, int64]', "unsupported-dtype", "f64 (2 values)", "it takes i64, f32"
        )
        self.assert_passes(text, 'ops: ["*"]\ndtypes: [float32, torch.double]\nmax_rank: 3')
        self.assert_finds(text, 'ops: ["*"]\nmax_rank: 2', "unsupported-shape", "'b' is f64[1, 4, 4]")

    def test_the_dtype_of_a_result_that_nothing_takes_counts(self):
        text = calls("both = aten.max.dim(%x, 0)", "y = operator.getitem(%both, 0)")
        self.assert_finds(text, "ops: [aten.max]\ndtypes: [f32]", "unsupported-dtype", "i64 (1 value)")

    def test_static_shapes(self):
        static = 'ops: ["*"]\nstatic_shapes: true'
        self.assert_passes(calls("y = aten.relu(%x)"), static)
        dynamic = calls("y = aten.relu(%x)", x="f32[batch, 4]", spec="dims: {batch: {max: 8}}")
        self.assert_finds(dynamic, static, "unsupported-shape", "batch is dynamic (2 values)")
        self.assert_finds(calls("y = aten.nonzero(%x)"), static, "unsupported-shape", "depends on data")

    def test_extends(self):
        text = calls("both = aten.cummax(%x, 0)", "a = operator.getitem(%both, 0)", "y = aten.hardswish(%a)")
        self.assert_finds(text, "extends: core-aten", "unsupported-op", "aten.cummax")
        self.assert_passes(text, "extends: core-aten\nops: [aten.cummax]")
        narrower = "extends: core-aten\nops: [aten.cummax]\nwithout: [aten.clamp]"
        self.assert_finds(text, narrower, "unsupported-op", "aten.hardswish", "it needs aten.clamp.default")

    def test_a_base_is_found_from_the_file_that_names_it(self):
        self.write("chips/base.yaml", "ops: [aten.relu]\ndtypes: [f16]")
        self.write("chips/next.yaml", "extends: base.yaml\nops: [aten.sin]")
        self.assert_passes(calls("a = aten.relu(%x)", "y = aten.sin(%a)", x="f16[2]"), "chips/next.yaml")
        self.assert_finds(calls("y = aten.sin(%x)"), "chips/next.yaml", "unsupported-dtype")

    def test_the_closer_of_ops_and_without_decides(self):
        text = calls("y = aten.add.Tensor(%x, %x)")
        self.assert_finds(text, 'ops: ["*"]\nwithout: [aten.add]', "unsupported-op")
        self.assert_passes(text, "ops: [aten.add.Tensor]\nwithout: [aten.add]")

    def test_cases_ask_about_the_call(self):
        text = calls("y = aten.sum.dim_IntList(%x, [0, 1]; dtype: torch.float64)", x="f32[n, 4]", spec=FREE)
        facts = {
            **{"self": "f32", "self.rank": "2", "self.kind": "tensor", "dim": "mixed", "dim.length": "2"},
            **{"keepdim": "false", "dtype": "f64", "result": "f64", "result.rank": "0"},
            **{"self.dynamic": "leading", "result.dynamic": "none", "any.axis": "static", "any.lone": "false"},
            **{"any.dynamic": "batch", "any.empty": "false", "any.complex": "false"},
        }
        for fact, value in facts.items():
            with self.subTest(fact):
                file = 'ops: ["*"]\ncases: {aten.sum.dim_IntList: [{when: {%s: [%s]}, fails: it is slow}, {}]}'
                self.assert_finds(text, file % (fact, value), "unsupported-op", "it is slow")
                self.assert_passes(text, file % (fact, "other"))

    def test_a_call_that_no_case_fits_is_a_warning(self):
        file = "ops: [aten.relu]\ncases: {aten.relu.default: [{when: {self: [f16]}}]}"
        self.assert_finds(calls("y = aten.relu(%x)"), file, "uncertain-op", "cannot tell", verdict="unknown")
        self.assertIn("  npu: cannot tell\n", self.fxport("check", "m.fx", "--backend", "npu.yaml").out)
        self.fxport("check", "m.fx", "--backend", "npu.yaml", "--strict", status=1)

    def test_help_offers_only_what_the_backend_takes(self):
        text = calls("y = aten.silu(%x)")
        self.assert_finds(text, "ops: [aten.mul, aten.sigmoid]", "unsupported-op", "write `x * x.sigmoid()`")
        self.assertNotIn("help", self.assert_finds(text, "ops: [aten.relu]", "unsupported-op"))
        text = calls("y = aten.linear(%x, %x)")
        parts = "ops: [aten.permute, aten.addmm, aten.mm, aten.view]"
        self.assert_finds(text, parts, "unsupported-op", "run_decompositions() turns it into some of aten.permute")
        self.assertNotIn("help", self.assert_finds(text, "ops: [aten.permute]", "unsupported-op"))

    def test_what_only_an_assertion_needs_goes_with_it(self):
        lines = (
            "k = aten.item(%x)",
            "big = operator.ge(%k, 0)",
            'c = aten._assert_scalar(%big, "no")',
            "y = aten.neg(%x)",
        )
        text = calls(*lines, x="i64[]")
        self.assert_passes(text, "ops: [aten.neg]")
        self.assert_finds(text, "ops: [aten.neg, aten.item]\nassertions: kept", "unsupported-op", "operator.ge")

    def test_faults_of_the_file_have_their_place(self):
        self.write("m.fx", calls("y = aten.relu(%x)"))
        for content, said in [
            ("name: npu\nopps: [aten.relu]", "2:1: error[bad-spec]"),
            ("name: npu", "needs 'ops' or 'extends'"),
            ("", "needs 'ops' or 'extends'"),
            ("ops: aten.relu", "1:6"),
            ("ops: [[aten.relu]]", "1:7"),
            ("ops:\n  - aten.relu, aten.sin", "not the name of an operator"),
            ("ops: [aten.relu]\ndtypes: [f33]", "no dtype 'f33'"),
            ("ops: [aten.relu]\nmax_rank: -1", "negative"),
            ("ops: [aten.relu]\nstatic_shapes: maybe", "2:16"),
            ("extends: onxx", "did you mean 'onnx'?"),
            ("extends: npu.yaml", "circle"),
            ("extends: onnx\nwithout: [aten.rellu]", "no operator aten.rellu"),
            ("ops: []\ncases: {aten.relu: []}", "written in full"),
            ("ops: []\ncases: {aten.relu.default: [{when: {selff: [f32]}}]}", "no fact"),
            ("ops: []\ncases: {aten.relu.default: [{into: aten.sin.default}]}", "'into'"),
            ("ops: [aten.relu", "bad-spec"),
        ]:
            with self.subTest(content):
                self.write("npu.yaml", content)
                done = self.fxport("check", "m.fx", "--backend", "npu.yaml", "--allow", "bad-spec", status=1)
                self.assertIn(said, done.err)
                self.assertNotIn(": ok", done.out)
        self.write("npu.yaml", "ops: [aten.relu, aten.rellu]")
        self.assertIn("warning[bad-spec]", self.fxport("check", "m.fx", "--backend", "npu.yaml").err)
        self.assertIn("absent.yaml", self.fxport("check", "m.fx", "--backend", "absent.yaml", status=2).err)
        self.assertIn("core-aten", self.fxport("check", "m.fx", "--backend", "tpu", status=2).err)


class BuiltIn(BackendTest):
    def verdicts(self, text):
        found = self.report("-", *(f"--backend={name}" for name in BUILT_IN), stdin=text)
        self.assertEqual([each["backend"] for each in found["backends"]], list(BUILT_IN))
        self.assertEqual(found["targets"], [{"target": "torch", "ok": True}])
        return [each["backend"] for each in found["backends"] if each["verdict"] == "ok"]

    def test_each_file_passes_as_one_of_ones_own_and_names_its_version(self):
        self.write("m.fx", calls("y = aten.relu(%x)"))
        for name in BUILT_IN:
            path = ROOT / f"schema/backends/{name}.yaml"
            self.assertRegex(path.read_text(), r'\nversion: ".*\d\.\d')
            self.assertEqual(self.fxport("check", "m.fx", "--backend", path).err, "")

    def test_each_gets_its_own_verdict(self):
        self.assertEqual(self.verdicts(calls("a = aten.linear(%x, %x)", "y = aten.silu_(%a)")), list(BUILT_IN))
        self.assertEqual(self.verdicts(calls("y = aten.linalg_inv(%x)")), ["aotinductor"])
        self.assertEqual(self.verdicts(calls("y = aten.linalg_det(%x)")), ["aotinductor", "onnx"])
        self.assertEqual(self.verdicts(calls("y = aten.argsort(%x)")), ["aotinductor", "core-aten", "onnx"])

    def test_the_answer_depends_on_the_arguments(self):
        self.assert_passes(calls("y = aten.erf(%x)", x="f16[4]"), "onnx")
        self.assert_finds(calls("y = aten.sin(%x)", x="c64[4]"), "onnx", "unsupported-op", "with complex values")
        self.assert_passes(calls("y = aten.amax(%x, [0])"), "onnx")
        self.assert_finds(calls("y = aten.amax(%x)"), "onnx", "unsupported-op", "with dim=none")
        self.assert_finds(calls("y = aten.relu(%x)", x="f8e5m2[4]"), "executorch", "unsupported-dtype", "f8e5m2")

    def test_the_answer_depends_on_which_sizes_are_dynamic(self):
        attention, bounded = "y = aten.scaled_dot_product_attention(%x, %x, %x)", "dims: {n: {min: 2, max: 64}}"
        self.assert_passes(calls(attention, x="f32[2, 4, n, 8]", spec=bounded), "executorch")
        scaled_by_n = calls(attention, x="f32[2, 4, 8, n]", spec=bounded)
        self.assert_finds(scaled_by_n, "executorch", "unsupported-op", "a dynamic last size", "operator.pow")
        first = "y = operator.getitem(%parts, 0)"
        self.assert_passes(calls("parts = aten.chunk(%x, 2, -1)", first, x="f32[n, 8]", spec=bounded), "onnx")
        halved = calls("parts = aten.chunk(%x, 2, -2)", first, x="f32[2*n, 8]", spec=bounded)
        self.assert_finds(halved, "onnx", "unsupported-op", "a dynamic size along dim")
        same = 'y = aten.conv2d.padding(%x, %w, None, [1, 1], "same")'
        self.assert_passes(
            graph({"x": "f32[1, 3, n, n]", "w": "f32[4, 3, 3, 3]"}, same, "return (y,)", spec=bounded), "onnx"
        )

    def test_a_rounding_is_judged_as_export_writes_it(self):
        lines = SIZE, "third = operator.truediv(%n, 3)", "up = math.ceil(%third)", "y = aten.ones([%up])"
        self.assert_finds(calls(*lines, x="f32[n]", spec=FREE), "onnx", "unsupported-op", "sym_ite", "math.ceil", "max")
        self.assert_passes(calls(*lines, x="f32[n]", spec="dims: {n: {min: 2, max: 999}}"), "onnx")

    def test_an_unused_result_is_pruned_but_not_a_write(self):
        self.assert_passes(calls("a = aten.lgamma(%x)", "y = aten.relu(%x)"), "onnx")
        self.assert_finds(calls("a = aten.lgamma_(%x)", "y = aten.relu(%x)"), "onnx", "unsupported-op", "aten.lgamma_.")

    def test_a_custom_operator_must_be_listed(self):
        text = calls("y: f32[4, 4] = mine.op(%x)")
        self.assert_finds(text, "onnx", "unsupported-op", "a backend file of your own")
        self.assert_passes(text, "extends: onnx\nops: [mine.op]")

    def test_executorch_needs_upper_bounds(self):
        lines = "a = aten.relu(%x)", "y = aten.cat([%a, %a])"
        self.assert_finds(
            calls(*lines, x="f32[n]", spec=FREE), "executorch", "unsupported-shape", "n has none (3 values)"
        )
        self.assert_passes(calls(*lines, x="f32[n]", spec="dims: {n: {max: 9}}"), "executorch")
        self.assert_passes(calls("y = aten.nonzero(%x)"), "executorch")
        item, zeros = "k = aten.item(%x)", "y = aten.zeros([%k])"
        self.assert_finds(calls(item, zeros, x="i64[]"), "executorch", "unsupported-shape", "torch._check")
        check = "small = operator.le(%k, 9)", 'c = aten._assert_scalar(%small, "no")'
        self.assert_passes(calls(item, *check, zeros, x="i64[]"), "executorch")

    def test_executorch_goes_by_the_edge_dialects_rows(self):
        def pair(op, other):
            return graph({"x": "f32[4]", "z": f"{other}[4]"}, f"y = aten.{op}(%x, %z)", "return (y,)")

        self.assert_passes(pair("add.Tensor", "i64"), "executorch")
        self.assert_passes(pair("pow.Tensor_Tensor", "f32"), "executorch")
        self.assert_finds(pair("pow.Tensor_Tensor", "f16"), "executorch", "unsupported-op", "edge dialect")
        self.assert_passes(calls("y = aten.permute(%x, [1, 0])", x="c64[2, 3]"), "executorch")
        self.assert_finds(calls("y = aten.sin(%x)", x="c64[4]"), "executorch", "unsupported-op", "complex values")

    def test_executorch_emits_no_while_loop(self):
        text = graph(
            {"x": "f32[]"},
            "%test = get_attr[target=test]",
            "%body = get_attr[target=body]",
            "last = higher_order.while_loop(%test, %body, (%x,), ())",
            "y = operator.getitem(%last, 0)",
            "return (y,)",
        )
        text += subgraph("test", ["t"], "more = aten.lt.Scalar(%t, 9)", "return more")
        text += subgraph("body", ["t"], "grown = aten.exp(%t)", "return (grown,)")
        self.assert_passes(text, "core-aten")
        self.assert_finds(text, "executorch", "unsupported-op", "higher_order.while_loop")

    def test_a_faulty_graph_is_never_ok_and_still_gets_its_report(self):
        wrong = "y = aten.view(%a, [5])"
        self.assertEqual(self.judge(calls("a = aten.relu(%x)", wrong), "onnx"), ("unknown", []))
        self.assert_finds(calls("a = aten.lgamma(%x)", wrong), "onnx", "unsupported-op")

    def test_the_project_file_and_allow(self):
        self.write("models/m.fx", calls("y = aten.lgamma(%x)"))
        self.write("npu.yaml", "name: npu\nops: [aten.lgamma]")
        self.write("fxport.yaml", "backends: [onnx, npu.yaml]")
        done = self.fxport("check", "--config", "../fxport.yaml", cwd=self.folder / "models", status=1)
        self.assertIn("  onnx: failed\n  npu: ok\n", done.out)
        self.assertNotIn("onnx", self.fxport("check", "--backend", "aotinductor").out)
        self.assertIn("  onnx: ok\n", self.fxport("check", "--allow", "unsupported-op").out)


class Guards(BackendTest):
    HALF = guarded("s0 // 2 == 14", "y = aten.new_ones(%x, [14])", limits="min: 2, max: 64")

    def as_pytorchs(self, text, **changes):
        """The archive without fxport's record and assertions, as torch.export.save would write it."""
        self.fxport("export", "-", "-o", "ours.pt2", stdin=text)
        with zipfile.ZipFile(self.folder / "ours.pt2") as ours, zipfile.ZipFile(self.folder / "theirs.pt2", "w") as out:
            for name in ours.namelist():
                content = ours.read(name)
                if name.endswith("models/model.json"):
                    record = json.loads(content)
                    nodes = record["graph_module"]["graph"]["nodes"]
                    nodes[:] = [node for node in nodes if "_assert_scalar" not in node["target"]]
                    content = json.dumps(record | changes)
                if "/proto/" not in name:
                    out.writestr(name, content)
        return "theirs.pt2"

    def test_a_backend_without_assertions_drops_a_guard_from_any_archive(self):
        self.fxport("export", "-", "-o", "ours.pt2", stdin=self.HALF)
        for source in (self.HALF, "ours.pt2"):
            for backend in ("onnx", "executorch", 'ops: ["*"]'):
                self.assert_finds(source, backend, "dropped-guard", "x.shape[0]//2 == 14")

    def test_assertion_nodes_stand_for_guard_code(self):
        theirs = self.as_pytorchs(self.HALF, guards_code=["L['x'].size()[0] // 2 == 14"])
        self.fxport("export", theirs, "-o", "again.pt2")
        for backend in ("aotinductor", "core-aten"):
            self.assert_finds(theirs, backend, "dropped-guard", "`fxport export`")
            self.assert_passes("again.pt2", backend)
            self.assert_passes(self.HALF, backend)

    def test_a_guard_that_has_become_a_range(self):
        text = guarded("s0 > 4", limits="min: 5")
        self.assert_passes(text, "core-aten")
        self.assert_finds(text, "onnx", "dropped-guard")
        self.assert_finds(text, "aotinductor", "dropped-guard", "range")

    def test_guards_that_cannot_lead_to_other_numbers(self):
        self.assert_passes(guarded("s0 % 4 == 0", "y = aten.view(%x, [-1, 4])"), "onnx")
        self.assert_passes(guarded("s0 != 1", limits="min: 0"), "onnx")
        self.assert_passes(guarded("(s0 + 7) // 8 != 1", "y = aten.slice.Tensor(%x, 0, 0, None, 8)"), "onnx")
        self.assert_passes(calls("y = aten.relu(%x)", x="f32[n]", spec=f"{FREE}\nguards: [n % 8 == 0]"), "onnx")

    def test_an_assertion_on_an_inputs_size_is_dropped_too(self):
        lines = SIZE, "r = operator.mod(%n, 2)", "even = operator.eq(%r, 0)", 'c = aten._assert_scalar(%even, "no")'
        text = calls(*lines, "y = aten.relu(%x)", x="f32[n]", spec="dims: {n: {min: 2, auto: true}}")
        self.assert_finds(text, "onnx", "dropped-guard", "n % 2 == 0")
        self.assert_passes(text, "aotinductor")

    def test_without_the_guards_there_is_no_telling(self):
        text = (ROOT / "testdata/text/net.program.txt").read_text()
        self.assert_finds(text, "onnx", "incomplete-input", "cannot tell", verdict="unknown")
        self.assert_passes(text, "onnx", "--assume-complete")

    def test_a_compiler_needs_examples_and_hints(self):
        text = calls("y = aten.relu(%x)", x="f32[s0]", spec="dims: {s0: {min: 2, auto: true}}")
        self.fxport("export", "-", "--strip", "-o", "stripped.pt2", stdin=text)
        self.assert_finds("stripped.pt2", "aotinductor", "incomplete-input", "example inputs", "--strip")
        self.assert_passes("stripped.pt2", "onnx")
        theirs = self.as_pytorchs(text)
        self.assert_passes(theirs, "aotinductor")
        with zipfile.ZipFile(self.folder / theirs) as old, zipfile.ZipFile(self.folder / "bare.pt2", "w") as new:
            for name in old.namelist():
                new.writestr(name, re.sub(rb'"hint": \{"as_int": \d+\}', b'"hint": null', old.read(name)))
        self.assert_finds("bare.pt2", "aotinductor", "incomplete-input", "hint", "x.shape[0]")


if __name__ == "__main__":
    unittest.main()
