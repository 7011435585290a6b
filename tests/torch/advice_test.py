"""Advice is judged by following it: a model is edited as the help says, and exported again."""

import collections
import dataclasses
import importlib.util
import io
import math
import re
import subprocess
import sys
import textwrap
import unittest

import torch
from loading import LoadingTest
from package import fxport
from torch import randn
from torch.export import Dim
from torch.utils import _pytree as pytree

AUTO = Dim.AUTO
ROWS = ({0: AUTO},)
Pair = collections.namedtuple("Pair", "left right")
pytree._register_namedtuple(Pair, serialized_type_name="advice_test.Pair")


@dataclasses.dataclass
class Answer:
    logits: torch.Tensor
    pair: Pair


torch.export.register_dataclass(Answer, serialized_type_name="advice_test.Answer")


class AdviceTest(LoadingTest):
    count, save = 0, staticmethod(torch.export.save)

    def model(self, body, parameters="x"):
        """From a file, so that its nodes have source lines."""
        self.count += 1
        source = f"class Model(torch.nn.Module):\n    def forward(self, {parameters}):\n" + textwrap.indent(
            body, " " * 8
        )
        path = self.write(f"model{self.count}.py", source + "\n")
        module = importlib.util.module_from_spec(spec := importlib.util.spec_from_file_location(path.stem, path))
        vars(module).update(torch=torch, F=torch.nn.functional, math=math, Answer=Answer, Pair=Pair)
        spec.loader.exec_module(module)
        return module.Model()

    def archive(self, model, args, dims, kwargs=None):
        self.save(torch.export.export(model, args, kwargs, dynamic_shapes=dims), self.folder / "m.pt2")
        return self.folder / "m.pt2"

    def findings(self, *arguments, **options):
        return [d for d in fxport.check(self.archive(*arguments), **options).diagnostics if d.severity != "note"]

    def assert_runs_as(self, model, *calls):
        loaded = torch.export.load(self.folder / "m.pt2").module()
        for args in calls:
            torch.testing.assert_close(loaded(*args), model(*args))


class Fixes(AdviceTest):
    def test_a_rounded_size(self):
        for size in ("int(x.shape[0] / 2)", "int(x.shape[0] * 0.3)", "int(math.ceil(x.shape[0] * 0.3))"):
            body = "return x.new_ones({}) * x.sum()"
            (found,) = self.findings(self.model(body.format(size)), (randn(28),), ROWS)
            self.assertIn(size, found.origin)
            self.assertNotIn("likely", found.help)
            if "fxport.save" in found.help:
                self.save = fxport.save
            mended = self.model(body.format(re.search(r"write (.*?)(, which| without)", found.help)[1]))
            self.assertEqual(self.findings(mended, (randn(28),), ROWS), [], found.help)
            self.assert_runs_as(mended, (randn(56),), (randn(17),))

    def test_a_branch_by_cond_and_by_a_narrower_dim(self):
        for test in ("x.shape[0] < 40", "x.shape[0] % 4 == 0", "x.shape[0] != 7", "x.shape[0] < 20 or x.shape[0] > 30"):
            model = self.model(f"return x + 1 if {test} else x * 2")
            (found,) = self.findings(model, (randn(12),), ROWS)
            call = re.search(r"torch\.cond\(.*operands\)", found.help)[0]
            body = f"then_fn, else_fn, operands = lambda x: x + 1, lambda x: x * 2, (x,)\nreturn {call}"
            self.assertEqual(self.findings(self.model(body), (randn(12),), ROWS), [], found.help)
            self.assert_runs_as(self.model(body), (randn(7),), (randn(41),))
            if declared := re.search(r"declare x.shape\[0\] as (.*)", found.help):
                self.assertEqual(self.findings(model, (randn(12),), ({0: eval(declared[1])},)), [], found.help)

    def test_a_slice_past_the_end(self):
        (found,) = self.findings(self.model("return x[:7] * 2"), (randn(5),), ROWS)
        self.assertIn("x[:7]", found.origin)
        self.assertIn("torch.sym_min(bound, size)", found.help)
        mended = self.model("return x[:torch.sym_min(7, x.shape[0])] * 2")
        self.assertEqual(self.findings(mended, (randn(5),), ROWS), [])
        self.assert_runs_as(mended, (randn(9),))

    def test_a_slice_that_may_be_all_of_its_axis(self):
        body = "n = x.shape[1]\nmask = torch.ones(64, 64).tril(){}\nreturn (x @ x.mT).masked_fill(mask == 0, -9) @ x"
        (found,) = self.findings(self.model(body.format("[:n, :n]")), (randn(2, 9, 4),), ({1: AUTO},))
        self.assertRegex(f"{found.origin} {found.help}", r"\[:n, :n\].*narrow_copy")
        mended = self.model(body.format(".narrow_copy(0, 0, n).narrow_copy(1, 0, n)"))
        self.assertEqual(self.findings(mended, (randn(2, 9, 4),), ({1: AUTO},)), [])
        self.assert_runs_as(mended, (randn(2, 64, 4),))

    def test_a_limit_inside_a_stated_range(self):
        model = self.model("return F.embedding(torch.arange(x.shape[0]), torch.ones(40, 1)) + x")
        (found,) = self.findings(model, (randn(5, 1),), ({0: Dim("n", min=2, max=100)},))
        declared = eval(re.search(r"declare x.shape\[0\] as (.*)", found.help)[1])
        self.assertEqual((declared.max, self.findings(model, (randn(5, 1),), ({0: declared},))), (40, []))

    def test_a_fixed_axis(self):
        (found,) = self.findings(self.model("return x.view(len(x), -1)"), (randn(5, 2, 2),), ROWS, dynamic="x:0")
        self.assertIn("len(x)", found.origin)
        mended = self.model(f"return x.view({re.search('write (.*), which', found.help)[1]}, -1)")
        self.assertEqual(self.findings(mended, (randn(5, 2, 2),), ROWS, dynamic="x:0"), [])
        (found,) = self.findings(mended, (randn(1, 2, 2),), ROWS, dynamic="x:0")
        self.assertIn("example of 2 or more", found.help)

    def test_a_size_from_data(self):
        for first, second in (
            ("n = x.argmax().item()", "return F.embedding(torch.arange(n), x[:, None])"),
            ("kept = x[x > 0]", "return F.embedding(torch.arange(kept.shape[0]), torch.ones(6, 1))"),
        ):
            (found,) = self.findings(self.model(f"{first}\n{second}"), (torch.ones(5),), ROWS)
            self.assertIn(first, found.help)
            check = re.search(r"add (.*) to the model,", found.help)[1]
            self.assertEqual(
                self.findings(self.model(f"{first}\n{check}\n{second}"), (torch.ones(5),), ROWS), [], check
            )

    def test_a_live_program_gets_the_same(self):
        model = self.model("return x + 1 if x.shape[0] < 40 else x")
        (live,) = fxport.check(torch.export.export(model, (randn(9),), dynamic_shapes=ROWS)).diagnostics
        (saved,) = self.findings(model, (randn(9),), ROWS)
        self.assertEqual((live.message, live.help), (saved.message, saved.help))


class Declarations(AdviceTest):
    def declared(self, model, args, dims, kwargs=None):
        exec(text := fxport.dims(self.archive(model, args, dims, kwargs)), names := {})
        with self.subTest(text):
            self.archive(model, args, names["dynamic_shapes"], kwargs)
        return text

    def test_pytorch_accepts_them(self):
        for body, size, other in (
            ("return x.view(-1, 8).sum(1)", 32, 80),
            ("return x + torch.ones(40)[:x.shape[0]]", 9, 1),
            ("return x + 1 if x.shape[0] != 7 else x", 9, 8),
            ("return x + 1 if x.shape[0] % 4 != 1 else x", 10, 22),
            ("return x.new_ones(int(x.shape[0] / 2))", 28, 29),
            ("return torch.cat(x.split(4)[::-1])", 10, 12),
            (
                "return F.conv1d(F.conv1d(x[None], torch.ones(1, 1, 3), stride=2), torch.ones(1, 1, 3), stride=2)",
                30,
                11,
            ),
            ("return x.squeeze(0)", 9, 2),
            ("return x[2:] - x[:-2]", 9, 20),
            ("return F.pixel_unshuffle(x.expand(1, 2, -1), 2)", 12, 20),
        ):
            self.assertNotRegex(self.declared(model := self.model(body), (randn(size),), ROWS), "AUTO|DYNAMIC")
            self.assertTrue(fxport.check(self.folder / "m.pt2", strict=True) or "int(" in body, body)
            self.assert_runs_as(model, (randn(other),))

    def test_a_guard_that_pytorch_cannot_see_to_hold(self):
        model = self.model("return x + 1 if 2 * (x.shape[0] // 8) <= x.shape[0] // 4 else x")
        self.assertIn("Dim.DYNAMIC(min=1)", self.declared(model, (randn(30),), ROWS))

    def test_sizes_that_depend_on_each_other(self):
        model = self.model("return torch.cat([x, y]) + z", "x, y, z")
        self.assertIn("z.shape[0] is", self.declared(model, (randn(9), randn(3), randn(12)), ROWS * 3))
        self.assert_runs_as(model, (randn(4), randn(5), randn(9)))
        model = self.model("return x[:-1] + y", "x, y")
        self.assertRegex(self.declared(model, (randn(9), randn(8)), ROWS * 2), r"_len [+-] 1")

    def test_each_shape_of_call(self):
        rows = {0: AUTO}
        for parameters, body, args, dims, kwargs in (
            ("*xs", "return xs[0] + xs[1]", (randn(4), randn(4)), ((rows, rows),), None),
            ("x, *, n, flag", "return x * n", (randn(4),), (rows, AUTO, None), {"n": 5, "flag": "a"}),
            ("**named", "return named['a'] + 1", (), {"named": {"a": rows}}, {"a": randn(4)}),
            (
                "x",
                "return x[1] + x['\"\\n'][0]",
                ({1: randn(4), '"\n': (randn(4),)},),
                ({1: rows, '"\n': (rows,)},),
                None,
            ),
            ("x", "return x.left + x.right", (Pair(randn(4), randn(4)),), (Pair(rows, rows),), None),
            (
                "x",
                "return x.logits + x.pair.left",
                (Answer(randn(4), Pair(randn(4), 2)),),
                ([rows, Pair(rows, None)],),
                None,
            ),
        ):
            self.assertEqual(self.declared(self.model(body, parameters), args, dims, kwargs).count("= Dim("), 1)


class Needs(AdviceTest):
    def test_plain_outputs_load_with_pytorch_alone(self):
        ep = torch.export.export(self.model("return Answer(x + 1, Pair(x * 2, x * 3))"), (randn(2),))
        self.assertEqual(fxport.check(ep).targets[0].needs, ["class advice_test.Answer", "class advice_test.Pair"])
        fxport.save(ep, path := self.folder / "plain.pt2", plain_outputs=True)
        self.assertEqual(fxport.check(path).targets[0].needs, [])
        script = (
            "import sys, torch; torch.save(torch.export.load(sys.argv[1]).module()(torch.ones(2)), sys.stdout.buffer)"
        )
        got = torch.load(io.BytesIO(subprocess.run([sys.executable, "-c", script, path], capture_output=True).stdout))
        ones = torch.ones(2)
        torch.testing.assert_close(got, {"logits": ones + 1, "pair": (ones * 2, ones * 3)})

    def test_example_inputs_of_a_class_of_ones_own(self):
        path = self.archive(self.model("return x.logits + 1"), (Answer(randn(2), Pair(1, 2)),), None)
        self.assertEqual({"--strip" in found.help for found in fxport.check(path).diagnostics}, {True})
        self.fxport("export", path, "--strip", "-o", "stripped.pt2")
        self.assertTrue(fxport.check(self.folder / "stripped.pt2", strict=True))


if __name__ == "__main__":
    unittest.main()
