"""The Python package on live programs, in the running release of PyTorch."""

import collections
import copy
import io
import math
import subprocess
import sys
import unittest
import warnings
import zipfile

import torch
from loading import RELEASE, LoadingTest
from package import FOLDER, fxport
from support import TESTDATA
from torch import nn, randn
from torch.export import Dim
from torch.utils import _pytree as pytree

ROWS = ({0: Dim("rows", min=3, max=64)},)
Pair = collections.namedtuple("Pair", "left right")
pytree._register_namedtuple(Pair, serialized_type_name="package_test.Pair")
OPS = torch.library.Library("package_test", "DEF")
OPS.define('both(Tensor x, int k=2, *, str how="a") -> (Tensor, Tensor)')
OPS.impl("both", lambda x, k=2, how="a": (x * k, x + len(how)), "CompositeExplicitAutograd")


def model_of(forward, **parts):
    model = type("Model", (nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(model, name, part)
    return model.eval()


def exported(model, *args, dims=None, **kwargs):
    return torch.export.export(copy.deepcopy(model), args, kwargs, dynamic_shapes=dims, strict=False)


def saved(ep, **options):
    fxport.save(ep, archive := io.BytesIO(), **options)
    return archive.getvalue()


def modules(archive):
    return fxport.load_module(io.BytesIO(archive)), torch.export.load(io.BytesIO(archive)).module()


def rezipped(archive, change=lambda name, data: data, compression=zipfile.ZIP_STORED):
    with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(out := io.BytesIO(), "w", compression) as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return io.BytesIO(out.getvalue())


class Package(LoadingTest):
    def assert_same(self, got, wanted):
        self.assertEqual(pytree.tree_structure(got), pytree.tree_structure(wanted))
        torch.testing.assert_close(pytree.tree_leaves(got), pytree.tree_leaves(wanted))

    def test_it_saves_what_pytorch_cannot(self):
        model = model_of(lambda self, x: self.fc(x).sum() * x.new_ones(math.ceil(x.shape[0] / 3)), fc=nn.Linear(4, 2))
        for module in modules(saved(exported(model, randn(9, 4), dims=({0: Dim("rows", min=4)},)))):
            self.assert_same(module(x := randn(13, 4)), model(x))

    def test_it_loads_one_program_of_a_package(self):
        path, x = TESTDATA / "packages/pair.pt2", randn(3, 6)
        with self.assertRaisesRegex(fxport.Error, "encoder"):
            fxport.load(path)
        self.assert_same(fxport.load(path, graph="encoder").module()(x), fxport.load_module(path, graph=1)(x))

    def test_it_keeps_what_pytorch_keeps(self):
        ep = exported(nn.Sequential(nn.Linear(4, 2), nn.GELU()), x := randn(5, 4), dims=ROWS)
        torch.export.save(ep, self.folder / "theirs.pt2")
        fxport.save(ep, self.folder / "ours.pt2", extra_files={"a.txt": "é"})
        self.fxport("diff", "ours.pt2", "theirs.pt2")
        ours = fxport.load(self.folder / "ours.pt2", extra_files=(extra := {"a.txt": ""}))
        notes = [
            [[node.meta.get(key) for key in ("stack_trace", "nn_module_stack", "torch_fn")] for node in calls]
            for program in (ours, torch.export.load(self.folder / "theirs.pt2"))
            for calls in [[node for node in program.graph.nodes if node.op == "call_function"]]
        ]
        self.assertEqual((notes[0], extra), (notes[1], {"a.txt": "é"}))
        self.assert_same(ours.example_inputs[0], (x,))
        self.assertNotIn(b"linear.py", saved(ep, strip=True))

    @unittest.skipIf(RELEASE < 6, "needs Dim.AUTO")
    def test_guards_hold_through_every_route(self):
        ep = exported(model_of(lambda self, x: x * 2 if x.shape[0] % 4 != 1 else x), randn(6), dims=({0: Dim.AUTO},))
        with self.assertWarnsRegex(fxport.DiagnosticWarning, "constraint-violation") as warned:
            archive = saved(ep)
        self.assertEqual(warned.filename, __file__)
        self.assertFalse(fxport.check(ep, dynamic=["x:0"]))
        routes = [archive, self.fxport("export", "-", "--target", f"torch-2.{RELEASE}", stdin=fxport.dumps(ep)).stdout]
        torch.export.save(ep, theirs := io.BytesIO())
        reloaded = torch.export.load(io.BytesIO(theirs.getvalue()))
        if RELEASE >= 10:
            routes.append(saved(reloaded, strip=True))
        else:
            self.assertIn("guards_left_out_by: save", fxport.dumps(reloaded))
            self.assertWarnsRegex(fxport.DiagnosticWarning, "incomplete-input", fxport.load_module, theirs)
        for module in (module for route in routes for module in modules(route)):
            self.assert_same(module(x := randn(7)), x * 2)
            self.assertRaises((RuntimeError, AssertionError), module, randn(5))

    @unittest.skipIf(RELEASE < 6, "needs Dim.AUTO")
    def test_a_guard_on_a_stride_is_checked(self):
        model = model_of(lambda self, x: x * 2 if x.stride(0) > 7 else x + 1)
        ep = exported(model, randn(3, 9)[:, :4], dims=({0: Dim.AUTO, 1: Dim.AUTO},))
        torch.export.save(ep, theirs := io.BytesIO())
        again = fxport.load(io.BytesIO(saved(ep)))
        again.run_decompositions()
        loaded = [*modules(saved(ep)), *modules(saved(again)), *([fxport.load_module(theirs)] if RELEASE >= 10 else [])]
        for module in loaded:
            self.assert_same(module(x := randn(5, 8)[:, :3]), x * 2)
            for other in (randn(5, 6)[:, :3], randn(5, 3)):
                self.assertRaisesRegex(RuntimeError, "expected ", module, other)

    def test_a_loaded_module_checks_its_call(self):
        model = model_of(lambda self, x, pair, scale: {"sum": Pair(x + pair.left, pair.right["b"] * scale)})
        x, pair = randn(5), Pair(randn(5), {"a": randn(1), "b": randn(2)})
        dims = (*ROWS, Pair(*ROWS, {"a": None, "b": None}), None)
        module = fxport.load_module(io.BytesIO(saved(exported(model, x, pair, dims=dims, scale=0.0))))
        turned = pair._replace(right=dict(reversed(pair.right.items())))
        self.assert_same(module(x, turned, scale=0.0), model(x, pair, 0.0))
        for args, scale, cause in [
            ((x, pair), -0.0, "scale to be 0.0"),
            ((x, pair), 0, "scale to be 0.0"),
            ((randn(4), pair), 0.0, "to be 4, as"),
            ((randn(2), pair), 0.0, "at least 3"),
            ((randn(65), pair), 0.0, "at most 64"),
            ((randn(5, 1), pair), 0.0, "1 axes"),
            ((x, tuple(pair)), 0.0, "with the parts"),
            ((x, pair._replace(right={"b": randn(2), "c": x})), 0.0, "with the parts"),
            ((x,), 0.0, "expected the arguments"),
        ]:
            self.assertRaisesRegex((RuntimeError, ValueError), cause, module, *args, scale=scale)

    def test_weights_keep_ties_and_views_wherever_they_lie(self):
        whole = randn(3, 3)
        model = model_of(lambda self, x: self.b(self.a(x)) + self.row + self.table, a=nn.Linear(3, 3), table=randn(3))
        model.a.weight, model.row, model.b = nn.Parameter(whole), nn.Parameter(whole[1]), model.a
        archive = saved(torch.export.export(model, (x := randn(2, 3),), strict=False))
        for file in (io.BytesIO(archive), rezipped(archive), rezipped(archive, compression=zipfile.ZIP_DEFLATED)):
            module = fxport.load_module(file)
            self.assert_same(module(x), model(x))
            self.assertIs(module.a.weight, module.b.weight)
            self.assertEqual(module.row.data_ptr(), module.a.weight[1].data_ptr())
            self.assertEqual(set(module.state_dict()), set(model.state_dict()))
        twin = copy.deepcopy(module)
        twin.row = nn.Parameter(model.row + 1)
        self.assert_same((module(x), twin(x)), (model(x), model(x) + 1))

    def test_mutations_reach_buffers_and_inputs_but_not_the_file(self):
        model = model_of(lambda self, x: self.norm(x.mul_(2)), norm=nn.BatchNorm1d(4)).train()
        fxport.save(exported(model, randn(5, 4)).run_decompositions(), path := self.folder / "m.pt2")
        before, module, x = path.read_bytes(), fxport.load_module(path), randn(5, 4)
        self.assert_same((module(y := x.clone()), y, module.state_dict()), (model(x), x, model.state_dict()))
        self.assertEqual(path.read_bytes(), before)
        self.assertRaisesRegex(NotImplementedError, "training mode", module.eval)

    @unittest.skipIf(RELEASE < 8, "2.4 and 2.6 trace these otherwise")
    def test_subgraphs_run_without_sympy(self):
        def forward(self, x):
            with torch.no_grad():
                ones = x * 0 + 1
            return torch.cond(x.sum() > 0, lambda t: self.fc(t), lambda t: t.cos(), (x,)) + ones

        model = model_of(forward, fc=nn.Linear(4, 4))
        fxport.save(exported(model, randn(5, 4), dims=ROWS), path := self.folder / "m.pt2")
        for x in (torch.ones(3, 4), -torch.ones(7, 4)):
            self.assert_same(fxport.load_module(path)(x), torch.ones(1) + (model.fc(x) if x.sum() > 0 else x.cos()))
        script = (
            "import sys, torch, fxport; before = set(sys.modules); fxport.load_module(sys.argv[1])(torch.ones(3, 4));"
            "print([name for name in set(sys.modules) - before if 'sympy' in name or 'dynamo' in name])"
        )
        self.assertEqual(subprocess.check_output([sys.executable, "-c", script, path], cwd=FOLDER), b"[]\n")

    @unittest.skipIf(RELEASE < 6, "2.4 asserts no such limit")
    def test_a_limit_past_64_bits_is_no_obstacle(self):
        def forward(self, x, count):
            torch._check((n := count.item()) <= 3 * sys.maxsize)
            return x * n

        for module in modules(saved(exported(model_of(forward), x := randn(2), torch.tensor(3)))):
            self.assert_same(module(x, torch.tensor(5)), x * 5)

    def test_a_registered_operator_needs_no_description(self):
        model = model_of(lambda self, x: torch.ops.package_test.both(x, 3, how='"\u00a0😀')[1])
        ep = exported(model, x := randn(2))
        with warnings.catch_warnings():
            warnings.simplefilter("error", fxport.DiagnosticWarning)
            for module in (*modules(saved(ep)), fxport.load(io.BytesIO(saved(ep, target="torch-2.4"))).module()):
                self.assert_same(module(x), x + 3)

    def test_unsafe_examples_need_consent_or_are_not_read(self):
        archive = saved(exported(model_of(lambda self, pair: pair.left + 1), pair := Pair(randn(2), randn(2))))
        self.assertRaisesRegex(fxport.Error, "allow_unsafe=True", fxport.load, io.BytesIO(archive))
        self.assert_same(fxport.load(io.BytesIO(archive), allow_unsafe=True).module()(pair), pair.left + 1)
        self.assert_same(fxport.load_module(io.BytesIO(archive))(pair), pair.left + 1)

    def test_load_finds_damaged_weights(self):
        model = nn.Linear(4, 4)
        archive = saved(exported(model, randn(4))).replace(model.bias.detach().numpy().tobytes(), bytes(16))
        self.assertRaisesRegex(fxport.Error, "checksum", fxport.load, io.BytesIO(archive), allow_unsafe=True)

    def test_weights_without_values_are_meta_tensors(self):
        archive = saved(exported(nn.Linear(4, 2, device="meta"), randn(4, device="meta")))
        with self.assertWarnsRegex(fxport.DiagnosticWarning, "missing-weights"):
            self.assertTrue(fxport.load_module(io.BytesIO(archive)).weight.is_meta)

    def test_a_refusal_names_its_cause_and_keeps_the_earlier_file(self):
        path = self.write("m.pt2", b"earlier")
        for forward, cause in [
            (lambda _, x: x.max(0), "return_types.max"),
            (lambda _, x: x.to(torch.uint32), "target="),
        ]:
            with self.assertRaisesRegex(fxport.Error, cause) as raised:
                fxport.save(exported(model_of(forward), torch.ones(2)), path, target="torch-2.4")
            self.assertEqual((raised.exception.diagnostics[0].code, path.read_bytes()), ("unserializable", b"earlier"))


if __name__ == "__main__":
    unittest.main()
