"""`cost` against PyTorch's counter and a real run, and `extract` against the values inside one."""

import itertools
import sys
import tempfile
import unittest
import warnings
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import nn, randn
from torch.export import Dim
from torch.utils import _pytree as pytree
from watched import Watched, cost, counted_flops, extract

sys.path.append(str(Path(__file__).resolve().parent.parent))
from package import fxport  # noqa: E402


def module(forward, **parts):
    made = type("Model", (nn.Module,), {"forward": forward})()
    for name, part in parts.items():
        setattr(made, name, part)
    return made.eval()


class Saved(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.whole, self.part = (Path(scratch.name) / name for name in ("whole.pt2", "part.pt2"))
        torch.manual_seed(0)
        warnings.simplefilter("ignore")

    def save(self, model, *inputs, dims=None):
        ep = torch.export.export(model, inputs, dynamic_shapes=dims)
        torch.export.save(ep, self.whole)
        return ep


class Cost(Saved):
    def test_operations(self):
        def einsum(equation, *shapes):
            return lambda *operands: torch.einsum(equation, *operands), *shapes

        cases = [
            (torch.matmul, (2, 1, 3, 5), (4, 5, 7)),
            (F.linear, (2, 3, 5), (7, 5), (7,)),
            (torch.addmm, (7,), (3, 5), (5, 7)),
            (torch.baddbmm, (7,), (2, 3, 5), (2, 5, 7)),
            (torch.inner, (2, 3, 5), (7, 5)),
            (lambda a, b: torch.tensordot(a, b, ([0, 2], [1, 0])), (2, 3, 5), (5, 2, 7)),
            (lambda x, w: F.conv1d(x, w, stride=2, groups=2), (4, 11), (6, 2, 3)),
            (lambda x, w: F.conv3d(x, w, padding=1, dilation=2), (2, 3, 7, 6, 5), (4, 3, 2, 3, 2)),
            (lambda x, w: F.conv_transpose2d(x, w, stride=2, groups=2), (2, 4, 5, 7), (4, 3, 3, 2)),
            (
                lambda *qkv: F.scaled_dot_product_attention(*qkv, enable_gqa=True),
                (2, 4, 3, 8),
                (2, 2, 5, 8),
                (2, 2, 5, 6),
            ),
            einsum("bij, bjk -> bik", (2, 3, 5), (2, 5, 7)),
            einsum("...ij,jk", (2, 4, 3, 5), (5, 7)),
            einsum("i,j->ij", (3,), (5,)),
            einsum("aij,jkb->ik", (2, 3, 5), (5, 7, 4)),
            einsum("b...j,b...j->b...", (2, 3, 5), (1, 3, 5)),
            einsum("ij,jk,kl->il", (9, 3), (3, 5), (5, 2)),
        ]
        for index, (call, *shapes) in enumerate(cases):
            with self.subTest(index=index):
                model, inputs = module(lambda self, *xs, call=call: call(*xs)), [randn(shape) for shape in shapes]
                ep = self.save(model, *inputs)
                found = cost(ep, self.whole, *inputs)
                self.assertEqual((found["flops"], found["uncounted"]), (counted_flops(model, *inputs), {}))

    def test_layers(self):
        layers = [
            nn.GRU(6, 4, 2, bidirectional=True),
            nn.LSTM(6, 4, 2, proj_size=3),
            nn.TransformerEncoderLayer(6, 2, 10),
        ]
        for layer in layers:
            with self.subTest(type(layer).__name__):
                x = randn(5, 3, 6)
                ep = self.save(layer.eval(), x)
                self.assertEqual(cost(ep, self.whole, x)["flops"], counted_flops(layer, x))

    def test_a_live_program(self):
        model = nn.Linear(4, 3)
        ep = torch.export.export(model, (randn(2, 4),), dynamic_shapes=({0: Dim("n")},))
        self.assertEqual(fxport.cost(ep, {"input:0": 7}).flops, counted_flops(model, randn(7, 4)))
        self.assertEqual(fxport.cost(ep, fit=60 + 28 * 9).largest, 9)

    def test_views_and_copies(self):
        steps = [
            lambda y: y.transpose(0, 1).reshape(-1),
            lambda y: y.transpose(0, 1).reshape(6, 4, 2, 4),
            lambda y: y[:, 1:].flatten(1),
            lambda y: y.transpose(1, 2).contiguous(),
            lambda y: y.contiguous().to(torch.float32),
            lambda y: y.to(torch.float64),
            lambda y: y.to(torch.float32, copy=True),
            lambda y: y[..., ::2].ravel(),
            lambda y: F.dropout(y, 0.5, training=False),
            lambda y: F.dropout(y, 0.5, training=True),
            lambda y: y.chunk(2)[1],
            lambda y: torch.broadcast_tensors(y[:1] + 1, y)[0],
            lambda y: y.max(0).values,
            lambda y: y.relu_(),
        ]
        for index, step in enumerate(steps):
            with self.subTest(index=index):
                x = randn(4, 6, 8)
                ep = self.save(module(lambda self, x, step=step: (y := x.sin(), step(y))), x)
                self.assertEqual(cost(ep, self.whole, x)["peak_bytes"], Watched(ep, x).peak)


class Extract(Saved):
    def assert_part_agrees(self, values, *flags):
        inputs, outputs = extract(self.whole, self.part, *flags)
        part = torch.export.load(self.part)
        given = [values[name].clone() if torch.is_tensor(values[name]) else values[name] for name in inputs]
        wanted = [flag for before, flag in itertools.pairwise(flags) if before == "--to"] or outputs
        torch.testing.assert_close(pytree.tree_leaves(part.module()(*given)), [values[name] for name in wanted])
        return part

    def test_sizes_of_an_inner_layer(self):
        def forward(self, x):
            y = self.second(self.first(x).relu_())
            rows = y.flatten(2).transpose(1, 2).reshape(-1, 4).tanh()
            return (rows * x.shape[2]).view(y.shape[0], y.shape[2], y.shape[3], 4)

        model = module(forward, first=nn.Conv2d(3, 4, 3, stride=2), second=nn.Conv2d(4, 4, 3, stride=2))
        ep = self.save(model, randn(2, 3, 21, 25), dims=({0: Dim.AUTO, 2: Dim.AUTO, 3: Dim.AUTO},))
        values = Watched(ep, randn(3, 3, 30, 17)).values
        part = self.assert_part_agrees(values, "--module", "second")
        self.assertEqual(set(part.state_dict), {"second.weight", "second.bias"})
        self.assert_part_agrees(values, "--from", "conv2d", "--to", "tanh")
        self.assert_part_agrees(values, "--from", "conv2d", "--to", "conv2d_1", "--to", "relu_")
        self.assert_part_agrees(values, "--from", "tanh")

    def test_writes_through_views(self):
        def forward(self, x):
            y = x.sin()
            out = torch.zeros(x.shape[0], 6)
            out[:, :3] = y
            kept = out.cos()
            out[:, 3:] += y
            return out.exp() + kept

        ep = self.save(module(forward), randn(4, 3), dims=({0: Dim("n")},))
        values = Watched(ep, randn(7, 3)).values
        self.assert_part_agrees(values, "--from", "sin", "--to", "exp")
        self.assert_part_agrees(values, "--from", "cos")
        self.assert_part_agrees(values, "--to", "zeros", "--to", "cos")

    def test_sizes_from_data(self):
        def forward(self, x):
            rows = self.fc(x[x[:, 0] > 0])
            return rows + torch.arange(rows.shape[0])[:, None]

        ep = self.save(module(forward, fc=nn.Linear(3, 2)), randn(4, 3), dims=({0: Dim("n")},))
        values = Watched(ep, randn(9, 3)).values
        self.assert_part_agrees(values, "--from", "index")
        self.assert_part_agrees(values, "--from", "gt")

    def test_a_branch_and_a_slice_of_a_weight(self):
        def forward(self, x):
            y = x.sin() @ self.mine
            return torch.cond(y.sum() > 0, lambda t: self.fc(t), lambda t: t.cos(), (y,)) @ self.other

        both = randn(200, 4)
        model = module(forward, fc=nn.Linear(4, 4), mine=nn.Parameter(both[4:8]), other=nn.Parameter(both[:4]))
        ep = self.save(model, randn(3, 4), dims=({0: Dim("n")},))
        part = self.assert_part_agrees(Watched(ep, randn(5, 4)).values, "--from", "sin", "--to", "getitem")
        self.assertEqual(part.state_dict["mine"].untyped_storage().nbytes(), 64)

    def test_a_module_under_no_grad_and_autocast(self):
        def forward(self, x):
            with torch.no_grad():
                y = self.first(x.sin()).cos()
                with torch.autocast("cpu", torch.bfloat16):
                    return self.second(y.exp()).tanh()

        model = module(forward, first=nn.Linear(4, 4), second=nn.Linear(4, 2))
        self.save(model, randn(3, 4), dims=({0: Dim("n")},))
        x = randn(5, 4)
        extract(self.whole, self.part, "--module", "first")
        torch.testing.assert_close(torch.export.load(self.part).module()(x), model.first(x))
        extract(self.whole, self.part, "--module", "second")
        with torch.autocast("cpu", torch.bfloat16):
            wanted = model.second(x)
        torch.testing.assert_close(torch.export.load(self.part).module()(x), wanted)


if __name__ == "__main__":
    unittest.main()
