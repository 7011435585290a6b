"""fxport's archives go on to ONNX, and `check --backend onnx` says what the exporter does. Needs onnxruntime."""

import math
import unittest

import onnxruntime
import torch
import torch.nn.functional as F
from converting import ROOT, BackendTest, half_of_a_size, module
from package import fxport
from torch import nn, randn
from torch.export import Dim


def slice_by_a_value(self, items, lengths):
    longest = lengths.max().item()
    torch._check(longest >= 0)
    torch._check(longest <= items.shape[1])
    return self.fc(items[:, :longest]).sum(1)


class Archives(BackendTest):
    def converted(self, path):
        torch.onnx.export(torch.export.load(path), verbose=False).save(self.folder / "model.onnx")
        session = onnxruntime.InferenceSession(self.folder / "model.onnx")
        names = [slot.name for slot in session.get_inputs()]
        return lambda *inputs: torch.from_numpy(session.run(None, dict(zip(names, (x.numpy() for x in inputs))))[0])

    def assert_goes_on(self, model, inputs, dims):
        ours = self.exported(self.saved(model, inputs(3), dims))
        self.assertEqual(self.verdict(ours, "onnx"), ("ok", []))
        converted = self.converted(ours)
        for size in (2, 3, 5):
            given = inputs(size)
            torch.testing.assert_close(converted(*given), model(*given).detach())

    def test_a_negative_slice(self):
        model = module(lambda self, x, y: self.fc(x)[:, -y.shape[0] :], fc=nn.Linear(8, 4))
        self.assert_goes_on(model, lambda n: (randn(2, 6, 8), randn(n)), (None, {0: Dim("n", min=2, max=5)}))

    def test_a_slice_by_a_tensors_value(self):
        model = module(slice_by_a_value, fc=nn.Linear(4, 3))
        dims = {1: Dim("items", min=2, max=64)}, None
        self.assert_goes_on(model, lambda n: (randn(2, n, 4), torch.tensor([1, n - 1])), dims)

    def test_unique(self):
        model = module(lambda self, x: torch.unique(x) + 1)
        self.assert_goes_on(model, lambda n: (torch.arange(2 * n) // 2,), ({0: Dim("n", min=2)},))

    def test_a_dynamic_batch_through_a_convolution(self):
        layers = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(True), nn.AdaptiveAvgPool2d(1))
        model = module(lambda self, x: self.layers(x).flatten(1), layers=layers)
        self.assert_goes_on(model, lambda n: (randn(n, 3, 8, 8),), ({0: Dim("batch", min=2)},))

    def test_a_checked_flag(self):
        """The text is 2.14's. 2.10 cannot save such a program, or decompose it as it is."""
        ours = self.exported(ROOT / "testdata/backends/checked_flag.txt")
        self.assertEqual(self.verdict(ours, "onnx"), ("ok", []))
        x = randn(3)
        torch.testing.assert_close(self.converted(ours)(x, torch.tensor(True)), x + 1)
        with self.assertRaises(RuntimeError):
            torch.export.load(ours).run_decompositions().module()(x, torch.tensor(False))

    def test_a_dropped_guard_gives_other_numbers(self):
        theirs = self.saved(*half_of_a_size())
        for path in (theirs, self.exported(theirs)):
            self.assertEqual(self.verdict(path, "onnx"), ("failed", ["dropped-guard"]))
            self.assertEqual(self.converted(path)(randn(1, 3, 56)).shape[2], 14)

    def test_a_live_program_through_the_package(self):
        model, example, dims = half_of_a_size()
        own = self.write("npu.yaml", 'name: npu\nops: ["*"]\nstatic_shapes: true')
        for shapes, verdict, codes in (dims, "failed", {"dropped-guard", "unsupported-shape"}), (None, "ok", set()):
            program = torch.export.export(model, example, dynamic_shapes=shapes)
            report = fxport.check(program, backends=["onnx", own], config=False)
            self.assertEqual(
                {each.backend: each.verdict for each in report.backends}, {"onnx": verdict, "npu": verdict}
            )
            self.assertEqual({each.code for each in report.diagnostics if each.severity == "error"}, codes)


def without_grad(x):
    with torch.no_grad():
        return x.sin()


def written_through_views(x):
    y = x.clone()
    y[1:, 0] += 1
    y.t().mul_(2)
    return y


class Verdicts(BackendTest):
    """What the operator samples leave out: sizes, control flow and writes."""

    def test_they_are_the_exporters(self):
        def loop(x):
            return torch._higher_order_ops.while_loop(lambda t: t.sum() < 9, lambda t: (t + 1,), (x,))

        for name, forward in {
            "arithmetic": lambda x: x.new_ones((x.shape[0] * 3 + 1) // 2 % 7 + 2),
            "numel": lambda x: x / x.numel(),
            "chunks": lambda x: x.chunk(2, -1)[0],
            "one piece": lambda x: x[:, :1].unbind(1)[0],
            "one split": lambda x: x.split(4, 1)[0],
            "mask": lambda x: x * (x.shape[0] & 3),
            "floor": lambda x: x.new_ones(math.floor(x.shape[0] / 3) + 2),
            "ceil": lambda x: x.new_ones(math.ceil(x.shape[0] / 3) + 2),
            "sqrt": lambda x: x * torch.sym_sqrt(x.shape[0]),
            "choice": lambda x: x + torch.sym_ite(x.shape[0] > 4, 2, 3),
            "cond": lambda x: torch.cond(x.sum() > 0, lambda t: t.sin(), lambda t: t.cos(), (x,)),
            "cond with lgamma": lambda x: torch.cond(x.sum() > 0, lambda t: t.sin(), lambda t: t.lgamma(), (x,)),
            "while_loop": loop,
            "no_grad": without_grad,
            "views": written_through_views,
            "unused": lambda x: (x.lgamma(), F.gelu(x))[1],
        }.items():
            with self.subTest(name):
                model = module(lambda self, x, forward=forward: forward(x))
                ours = self.exported(self.text_of(model, (randn(6, 4),), ({0: Dim.AUTO},)))
                try:
                    converts = bool(torch.onnx.export(torch.export.load(ours), verbose=False))
                except torch.onnx.OnnxExporterError:
                    converts = False
                self.assertEqual(self.verdict(ours, "onnx")[0], "ok" if converts else "failed")


if __name__ == "__main__":
    unittest.main()
