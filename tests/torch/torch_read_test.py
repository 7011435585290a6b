"""fxport reads what torch.export.save writes for unusual programs, raises no false alarm, and loses nothing."""

import collections
import dataclasses
import json
import logging
import os
import subprocess
import tempfile
import unittest
import warnings
from pathlib import Path

import torch
from torch.export import Dim
from torch.utils import _pytree as pytree

FXPORT = os.environ.get("FXPORT", "build/fxport")
RELEASE = tuple(int(part) for part in torch.__version__.split(".")[:2])
TARGET = "torch-{}.{}".format(*RELEASE)
recent = unittest.skipIf(RELEASE < (2, 10), "needs a recent PyTorch")

Point = collections.namedtuple("Point", "x y")
pytree._register_namedtuple(Point, serialized_type_name="tests.Point")


@dataclasses.dataclass
class Pair:
    left: torch.Tensor
    right: torch.Tensor


torch.export.register_dataclass(Pair, serialized_type_name="tests.Pair")


@torch.library.custom_op("fxtest::halves", mutates_args=())
def halves(x: torch.Tensor, scale: float) -> tuple[torch.Tensor, torch.Tensor]:
    return x[:1] * scale, x[1:] * scale


@halves.register_fake
def _(x, scale):
    return x[:1] * scale, x[1:] * scale


@torch.library.custom_op("fxtest::bump", mutates_args=("x",))
def bump(x: torch.Tensor, by: int) -> None:
    x.add_(by)


class Function(torch.nn.Module):
    def __init__(self, function, **members):
        super().__init__()
        self.function = function
        for name, member in members.items():
            setattr(self, name, member)

    def forward(self, x):
        return self.function(self, x)


def export(function, x, dynamic=None, members=None, **options):
    shapes = None if dynamic is None else (dynamic,)
    return torch.export.export(Function(function, **members or {}), (x,), dynamic_shapes=shapes, **options)


class TorchReadTest(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("ignore")
        logging.disable(logging.WARNING)
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.saved, self.again = Path(scratch.name) / "saved.pt2", Path(scratch.name) / "again.pt2"

    def fxport(self, *args, status=0):
        done = subprocess.run([FXPORT, *map(str, args)], capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stderr + done.stdout)
        return done.stdout

    def check(self, program, **options):
        torch.export.save(program, self.saved, **options)
        self.fxport("check", self.saved, "--target", "fxport")

    def round_trip(self, program, *args, **options):
        """Saved by PyTorch, exported by fxport and loaded again, the program computes the same."""
        self.check(program, **options)
        self.fxport("export", self.saved, "--target", TARGET, "-o", self.again)
        self.fxport("check", self.again, "--target", TARGET)
        loaded = torch.export.load(self.again)
        results = [p.module()(*pytree.tree_map_only(torch.Tensor, torch.clone, args)) for p in (loaded, program)]
        self.assertEqual(*map(pytree.tree_structure, results))
        torch.testing.assert_close(*map(pytree.tree_leaves, results))
        return loaded

    def test_preserved_module_calls(self):
        x, members = torch.ones(3, 2), {"inner": torch.nn.Linear(2, 2)}
        program = export(lambda m, x: m.inner(x) + 1, x, members=members, preserve_module_call_signature=("inner",))
        loaded = self.round_trip(program, x)
        self.assertEqual(loaded.module_call_graph[1].signature.inputs, program.module_call_graph[1].signature.inputs)

    def test_named_tuple_as_output(self):
        x = torch.ones(3)
        self.round_trip(export(lambda m, x: Point(x + 1, {"k": [x * 2]}), x), x)

    @recent
    def test_guards_follow_named_tuples_and_dataclasses(self):
        for make, first in ((Point, lambda p: p.x), (Pair, lambda p: p.left)):
            dynamic = [{0: Dim.AUTO}, None]
            program = export(
                lambda m, p, first=first: first(p) + int(first(p).shape[0] / 2),
                make(torch.ones(8), torch.ones(1)),
                Point(*dynamic) if make is Point else dynamic,
            )
            program.example_inputs = None
            self.check(program)
            self.assertIn("8 or 9", self.fxport("check", self.saved, "--format", "json"))

    @recent
    def test_example_inputs_of_a_users_class_are_an_import(self):
        torch.export.save(export(lambda m, p: p.x + p.y, Point(torch.ones(2), torch.ones(2))), self.saved)
        (found,) = json.loads(self.fxport("check", self.saved, "--format", "json", status=1))["diagnostics"]
        self.assertEqual(found["code"], "unsafe-content")
        self.assertIn("Point", found["message"])
        self.fxport("export", self.saved, "--strip", "-o", self.again)

    @recent
    def test_numbers_read_from_tensors(self):
        x = torch.tensor([2.5, 1.0])
        self.round_trip(export(lambda m, x: (x * x[0].item(), x + torch.sym_ite((x[1] > 0).item(), 1, 2)), x), x)

    @recent
    def test_symbolic_floats_and_booleans(self):
        def function(m, x):
            n = x.shape[0]
            return x * (n / 2 + n**0.5), torch.cond(n > 4, lambda t: t + n, lambda t: t - n, (x,))

        self.round_trip(export(function, torch.ones(6), {0: Dim("n", min=2)}), torch.ones(3))

    def test_optional_tensor_lists(self):
        x = torch.rand(3, 4, 2)
        self.round_trip(export(lambda m, x: x[:, torch.tensor([0, 2])], x), x)

    def test_custom_operator_with_an_unused_result(self):
        x = torch.rand(4)
        self.round_trip(export(lambda m, x: halves(x, 2.0)[1], x, {0: Dim("n", min=3)}), x)

    @recent
    def test_custom_operator_that_writes(self):
        def function(m, x):
            y = x.clone()
            bump(y, 2)
            return y

        x = torch.rand(4)
        self.round_trip(export(function, x), x)
        self.round_trip(export(function, x).run_decompositions({}), x)

    @recent
    def test_effect_tokens(self):
        def function(m, x):
            torch.ops.aten._print("")
            return x + 1

        x = torch.ones(2)
        self.round_trip(export(function, x).run_decompositions({}), x)

    @recent
    def test_joint_graph(self):
        from torch.export.experimental import _export_forward_backward

        forward = export(lambda m, x: m.inner(x).sum(), torch.ones(3, 2), members={"inner": torch.nn.Linear(2, 2)})
        program = _export_forward_backward(forward)
        self.check(program)
        self.fxport("export", self.saved, "-o", self.again)
        self.assertEqual(
            torch.export.load(self.again).graph_signature.output_specs, program.graph_signature.output_specs
        )

    @recent
    def test_nested_higher_order_operators(self):
        from torch._higher_order_ops import map as map_rows

        def row(r):
            return torch.cond(r.sum() > 1, lambda t: (t.sin(), t + 1), lambda t: (t.cos(), t - 1), (r,))[1]

        self.round_trip(export(lambda m, x: map_rows(row, x), torch.rand(3, 2), {0: Dim("n")}), torch.rand(5, 2))

    @recent
    def test_vmap_is_no_alarm(self):
        torch.export.save(export(lambda m, x: torch.vmap(torch.sin)(x), torch.ones(2, 3)), self.saved)
        done = subprocess.run([FXPORT, "check", self.saved], capture_output=True, text=True)
        self.assertNotRegex(done.stderr, "unsafe-content|bad-archive")

    def test_strided_input_with_an_offset(self):
        x = torch.rand(5, 6)[1:, ::2]
        self.round_trip(export(lambda m, x: x.t() * 2, x, {0: Dim("n")}), x)

    def test_every_pickle_protocol(self):
        x, members = torch.ones(3, 2), {"inner": torch.nn.Linear(2, 2)}
        program = export(lambda m, x: m.inner(x), x, members=members)
        for protocol in (2, 3, 4, 5) if RELEASE >= (2, 8) else ():
            self.round_trip(program, x, pickle_protocol=protocol)

    def test_weights_of_rare_dtypes(self):
        dtypes = (torch.bfloat16, torch.complex64, torch.bool, torch.int16)
        members = {f"w{i}": torch.nn.Parameter(torch.ones(2).to(d), False) for i, d in enumerate(dtypes)}
        x = torch.ones(2)
        self.round_trip(export(lambda m, x: (m.w0 + x, m.w1 * x, m.w2 * x, m.w3 + x), x, members=members), x)

    def test_fake_weights_and_inputs_are_missing_and_no_alarm(self):
        with torch._subclasses.FakeTensorMode():
            x, members = torch.ones(3, 2), {"inner": torch.nn.Linear(2, 2)}
        torch.export.save(export(lambda m, x: m.inner(x), x, members=members), self.saved)
        found = json.loads(self.fxport("check", self.saved, "--target", "fxport", "--format", "json"))["diagnostics"]
        self.assertEqual([d["code"] for d in found], ["missing-weights"])


if __name__ == "__main__":
    unittest.main()
