"""The Python package, as far as it needs no PyTorch, and the C functions that it brought."""

import ctypes
import io
import json
import re
import struct
import subprocess
import sys
import unittest
import zipfile

from graphs import blocks
from support import ROOT, SANITIZED, TESTDATA, FxportTest

if SANITIZED:
    raise unittest.SkipTest("the interpreter cannot load an instrumented library")

from package import FOLDER, fxport  # noqa: E402

# isort: split
from fxport import _native  # noqa: E402
from fxport._native import library  # noqa: E402
from fxport._program import Program, address  # noqa: E402

FAULTY = TESTDATA / "examples/shared_batch.fx"
VIEWS = """\
---
dims:
  n: {min: 4, max: 64, auto: true}
inputs:
  whole: {type: "f32[2, 2]", kind: parameter, target: a.whole}
  row: {type: "f32[2] offset(2)", kind: parameter, target: a.row}
  x: f32[n, 2]
traced_guards:
  - {code: "L['x'].size()[0] % 2 == 0"}
notes:
  in_spec: '[1, {"type": "builtins.tuple", "context": "null", "children_spec": [{"type": "builtins.tuple",
    "context": "null", "children_spec": [{"type": null, "context": null, "children_spec": []}]},
    {"type": "builtins.dict", "context": "[]", "children_spec": []}]}]'
  forward_arg_names: '["x"]'
---
graph():
    %whole = placeholder
    %row = placeholder
    %x = placeholder
    %y = call_function[target=aten.linear](args = (%x, %whole, %row))
    %top = call_function[target=aten.max.dim](args = (%y, 1))
    %values = call_function[target=operator.getitem](args = (%top, 0))
    return (values,)
"""
VALUES = struct.pack("<4f", 1, 2, 3, 4)


class PythonCheck(FxportTest):
    def test_it_needs_no_pytorch(self):
        script = "import sys, fxport; print(fxport.check(sys.argv[1]).ok, 'torch' in sys.modules)"
        done = subprocess.run([sys.executable, "-B", "-c", script, FAULTY], cwd=FOLDER, capture_output=True, text=True)
        self.assertEqual(done.stdout, "False False\n", done.stderr)

    def test_the_report_is_that_of_the_command(self):
        found = fxport.check(FAULTY, targets=["torch-2.4", "torch"])
        flags = [FAULTY, "--target", "torch-2.4", "--target", "torch"]
        done, wanted = self.fxport("check", *flags, status=1), self.report(*flags)
        self.assertFalse(found)
        self.assertEqual(f"{found}\n", done.err + done.out)
        self.assertEqual(found.diagnostics, [fxport.Diagnostic(**one) for one in wanted["diagnostics"]])
        self.assertEqual(found.targets, [fxport.TargetVerdict(**one) for one in wanted["targets"]])

    def test_options_and_the_project_file_apply(self):
        graph, project = self.write("m.fx", VIEWS), self.write("fxport.yaml", "strict: true\n")
        self.assertTrue(fxport.check(graph))
        self.assertTrue(fxport.check(io.BytesIO(VIEWS.encode())))
        self.assertFalse(fxport.check(io.BytesIO(b"no graph")))
        for options in ({"dynamic": "x:0"}, {"deny": ["constraint-violation"]}, {"loads": True}, {"config": project}):
            self.assertFalse(fxport.check(graph, **options), options)
        self.assertTrue(fxport.check(graph, config=project, strict=False))
        self.assertTrue(fxport.check(graph, strict=True, allow="constraint-violation"))

    def test_a_folder_names_the_file_of_each_finding(self):
        self.write("a.fx", VIEWS)
        bad = self.write("b.fx", FAULTY.read_text())
        errors = [one for one in fxport.check(self.folder).diagnostics if one.severity == "error"]
        self.assertEqual([one.path for one in errors], [str(bad)])

    def test_no_verdict_is_an_error(self):
        for path, options, cause in [
            (self.folder / "absent.pt2", {}, "absent.pt2"),
            (FAULTY, {"targets": ["torch-9"]}, "torch-9"),
            (f"{FAULTY}\0.pt2", {}, "NUL"),
        ]:
            self.assertRaisesRegex(fxport.Error, cause, fxport.check, path, **options)

    def test_the_declarations_have_the_parameters_of_the_header(self):
        header = (ROOT / "lib/include/fxport.h").read_text()
        for name, (_, *parameters) in _native._FUNCTIONS.items():
            (listed,) = re.findall(rf"^FXP_API [^(]*\bfxp_{name}\(([^;]*)\);", header, re.M)
            self.assertEqual(0 if listed == "void" else listed.count(",") + 1, len(parameters), name)


class PythonCost(FxportTest):
    def test_the_cost_is_that_of_the_command(self):
        graph = self.write("m.fx", blocks())
        found = fxport.cost(graph, {"x:0": 5})
        self.assertEqual((found.flops, found.weight_bytes, found.peak["node"]), (3200, 512, "both"))
        self.assertEqual(f"{found}\n", self.fxport("cost", graph, "--dim=x:0=5").out)
        self.assertEqual(fxport.cost(io.BytesIO(blocks().encode())).flops, "640*n")

    def test_what_fits(self):
        graph = self.write("m.fx", blocks())
        self.assertEqual(fxport.cost(graph, fit="1GiB", solve="x:0").largest, 99)
        found = fxport.cost(graph, fit=100)
        self.assertEqual((found.fits, found.largest), (False, None))

    def test_no_answer_is_an_error(self):
        graph = self.write("m.fx", blocks())
        for path, options, cause in [
            (FAULTY, {}, "error"),
            (self.folder / "absent.pt2", {}, "absent.pt2"),
            (graph, {"dims": {"n": 100}}, "constraint-violation"),
            (graph, {"dims": {"n": 2**64}}, "64 bits"),
            (graph, {"fit": "lots"}, "no amount of memory"),
        ]:
            self.assertRaisesRegex(fxport.Error, cause, fxport.cost, path, **options)


class PythonLibraryCalls(FxportTest):
    def loaded(self, memory):
        program = Program("m")
        self.addCleanup(program.__exit__)
        program.call(library.fxp_program_load, program.file("m", memory), None)
        return program

    def lend(self, program, offset=2, names=(b"a.whole", b"a.row"), extra="notes.txt"):
        tensors = (_native.Tensor * 2)()
        for tensor, name, rank, start in zip(tensors, names, (2, 1), (0, offset)):
            tensor.name, tensor.flags, tensor.dtype, tensor.offset = name, _native.PARAMETER, b"f32", start
            tensor.rank, tensor.sizes = rank, (ctypes.c_int64 * 2)(2, 2)
            tensor.storage, tensor.storage_size = address(VALUES), len(VALUES)
        contents = _native.Contents(tensors, 2, ctypes.pointer(program.file(extra, b"kept")), 1)
        program.call(library.fxp_program_attach_contents, contents)

    def test_lent_views_share_their_storage_and_the_steps_find_it(self):
        self.lend(program := self.loaded(VIEWS.encode()))
        for target, extra in [("torch-2.4", "extra_files"), ("torch-2.8", "model/extra"), ("torch", "model/extra")]:
            archive = program.read(library.fxp_program_export, target.encode(), 0)
            self.fxport("check", "-", "--loads", "--target", target, stdin=archive)
            self.assertEqual(zipfile.ZipFile(io.BytesIO(archive)).read(f"{extra}/notes.txt"), b"kept")
            self.assertEqual(archive.count(VALUES), 1)
            steps = json.loads(self.loaded(archive).read(library.fxp_program_write_steps, b"torch-2.14"))
            places = [(weight["position"], weight["bytes"], weight["offset"]) for weight in steps["weights"]]
            self.assertEqual(places, [(archive.index(VALUES), 16, 0), (archive.index(VALUES), 16, 2)])

    def test_contents_that_do_not_fit_are_refused(self):
        for wrong, cause in [
            ({"offset": 3}, "reach past"),
            ({"names": (b"a.whole", b"other")}, "a.row"),
            ({"names": (b"a.row", b"a.whole")}, r"is f32\[2, 2\] in the graph"),
            ({"extra": "../out"}, "inside the archive"),
        ]:
            self.assertRaisesRegex(fxport.Error, cause, self.lend, self.loaded(VIEWS.encode()), **wrong)

    def test_the_steps_assert_a_guard_that_was_stated_as_code(self):
        steps = json.loads(self.loaded(VIEWS.encode()).read(library.fxp_program_write_steps, b"torch-2.14"))
        calls = steps["graph"]["calls"]
        self.assertEqual((steps["ranges"], steps["guard_code"]), ({"n": [4, 64]}, []))
        self.assertEqual(steps["inputs"][2], {"name": "x", "kind": "user_input", "sizes": ["n", 2]})
        self.assertRegex(next(args[1] for op, args, _ in calls if "assert" in op), "^expected n % 2 == 0")
        (returned,) = steps["graph"]["outputs"]
        self.assertEqual(calls[returned - 3], ["operator.getitem", [returned - 1, {"int": 0}], {}])
        self.assertEqual(calls[returned - 4][0], "aten.max.dim")

    def test_the_steps_refuse_an_operator_that_touches_files(self):
        text = "graph():\n    %y : f32[1] = call_function[target=aten.from_file](args = ('f', True, 1))\n    return y\n"
        with self.assertRaisesRegex(fxport.Error, "unsafe-content"):
            self.loaded(text.encode()).read(library.fxp_program_write_steps, b"torch")

    def test_what_the_input_left_out_and_where_it_came_from(self):
        stated = VIEWS.replace("notes:\n", "guards_left_out_by: save\nnotes:\n  torch_version: '2.6.0'\n")
        for text, wanted in [(VIEWS, (False, None)), (stated, (True, b"2.6.0"))]:
            handle = self.loaded(text.encode()).handle
            got = library.fxp_program_lacks_guards(handle), library.fxp_program_torch_version(handle)
            self.assertEqual(got, wanted)

    def test_a_file_that_cannot_be_written_is_an_error(self):
        with open("/dev/full", "wb", buffering=0) as full, self.assertRaisesRegex(fxport.Error, "No space"):
            self.loaded(VIEWS.encode()).write(full, library.fxp_program_export, b"torch", 0)
