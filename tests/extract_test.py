"""What `fxport extract` keeps of small graphs. tests/torch/cuts_test.py runs parts in PyTorch."""

import json
import re

from graphs import BRANCHES, LINEAR, LINEAR_WEIGHTS, blocks
from short_form import graph, subgraph
from support import TESTDATA, FxportTest

ROWS = "dims:\n  n: {min: 2}"
TWO = {"x": "f32[n, 4]", "y": "f32[m, 4]"}
TWO_DIMS = "dims:\n  n: {min: 2}\n  m: {min: 2, max: 19}"


class ExtractTest(FxportTest):
    def extract(self, text, *flags):
        """Gives the lines that list the part's inputs and outputs."""
        said = self.fxport("extract", "-", "-o", "part.pt2", *flags, stdin=text).err
        self.fxport("check", "part.pt2")
        return [" ".join(line.split()) for line in said.splitlines() if re.match("(in|out)put ", line)]

    def printed(self):
        return self.fxport("print", "part.pt2").out

    def calls(self):
        return re.findall(r"%(\w+) .*= call_function", self.printed())

    def inspected(self):
        return json.loads(self.fxport("inspect", "part.pt2", "--json").out)

    def takes(self, *sizes):
        return not self.fxport("shapes", "part.pt2", *(f"--dim={size}" for size in sizes), status=(0, 1)).returncode

    def refusal(self, text, *flags, status=2):
        said = self.fxport("extract", "-", "-o", "refused.pt2", *flags, stdin=text, status=status).err
        self.assertFalse((self.folder / "refused.pt2").exists())
        return said


class Bounds(ExtractTest):
    def test_a_module(self):
        listed = self.extract(blocks(), "--module", "blocks.1")
        self.assertEqual(listed, ["input bent: f32[n, 8]", "input first: f32[n, 8]", "output gate: f32[2*n, 8]"])
        self.assertEqual(self.calls(), ["both", "mixed", "gate"])
        self.assertEqual(
            [each["target"] for each in self.inspected()["inputs"] if "target" in each], ["blocks.1.mlp.weight"]
        )
        self.assertEqual([self.takes("n=99"), self.takes("n=100")], [True, False])
        self.assertEqual(self.extract(blocks(), "--module", "blocks"), ["input first: f32[n, 8]", listed[-1]])

    def test_a_module_that_is_called_twice(self):
        twice = blocks().replace("head,head,", "embed@1,embed,")
        self.assertIn("from 'embed@0' to 'embed@1'", self.refusal(twice, "--module", "embed"))
        self.extract(twice, "--module", "embed@1")
        self.assertEqual(self.calls(), ["out"])

    def test_values(self):
        cases = {
            "--from wave --to both": (["wave", "first", "both"], ["bent", "both"]),
            "--from %first --to bent --to wave": (["first", "bent", "wave"], ["wave", "bent"]),
            "--to wave": (["x", "wave"], ["first", "wave"]),
            "--from mixed": (["mixed", "out"], ["gate", "out"]),
        }
        for flags, (names, calls) in cases.items():
            listed = self.extract(blocks(), *flags.split())
            self.assertEqual(([re.split("[ :]", line)[1] for line in listed], self.calls()), (names, calls))

    def test_weights_keep_their_values_and_the_input_is_spared(self):
        self.write("w.safetensors", LINEAR_WEIGHTS)
        self.fxport("export", "-", "--weights", "w.safetensors", "-o", "whole.pt2", stdin=LINEAR)
        self.fxport("extract", "whole.pt2", "--to", "out", "-o", "part.pt2")
        self.fxport("diff", "whole.pt2", "part.pt2")
        before = (self.folder / "whole.pt2").read_bytes()
        self.fxport("extract", "whole.pt2", "--to", "out", "-o", "whole.pt2", status=2)
        self.assertEqual((self.folder / "whole.pt2").read_bytes(), before)

    def test_archives_of_each_release(self):
        for archive in sorted((TESTDATA / "torch_archives").glob("*.pt2")):
            values = json.loads(self.fxport("shapes", archive, "--json").out)["values"]
            last = [name for name, kind in values.items() if "dtype" in kind][-1]
            listed = self.extract(archive.read_bytes(), "--to", last)
            self.assertTrue(listed[-1].startswith(f"output {last}:"), listed)

    def test_misuse(self):
        cases = {
            "": "either --module, or --from and --to",
            "--module head --to out": "either --module, or --from and --to",
            "--to mixd": "did you mean 'mixed'?",
            "--from gate --to wave": "'wave' is not computed from 'gate'",
            "--from gate --to gate": "both start and end at 'gate'",
            "--module block.1": "did you mean 'blocks.1'?",
            "--module embed.inner.layer": "it has embed, blocks.0",
        }
        for flags, words in cases.items():
            self.assertIn(words, self.refusal(blocks(), *flags.split()))
        self.assertIn("notes no modules", self.refusal(LINEAR, "--module", "fc"))
        self.assertIn("inside a branch", self.refusal(BRANCHES, "--to", "wave"))
        self.assertIn("such as 'getitem'", self.refusal(BRANCHES, "--to", "cond"))

    def test_a_branch_is_taken_whole(self):
        self.assertIn("incomplete-input", self.refusal(BRANCHES, "--from", "x", status=1))
        listed = self.extract(BRANCHES, "--from", "x", "--assume-complete")
        self.assertEqual(listed, ["input x: f32[s0, 3]", "input flag: b8[]", "output getitem: f32[s0, 3]"])
        self.assertEqual(self.calls(), ["cond", "getitem", "wave", "more"])

    def test_a_cut_inside_a_block_keeps_its_effect(self):
        text = graph(
            {"x": "f32[n, 4]cpu"},
            "%body = get_attr[target=body]",
            "low = higher_order.wrap_with_autocast('cpu', torch.bfloat16, True, False, %body, %x)",
            "out = operator.getitem(%low, 0)",
            "return (out,)",
            spec=ROWS,
        ) + subgraph("body", ["x"], "wave = aten.sin(%x)", "low = aten.linear(%wave, %wave)", "return (low,)")
        # PyTorch names a block after its result.
        for name in "out", "low":
            self.assertEqual(self.extract(text, "--from", "wave", "--to", name)[-1], "output out: bf16[n, n]")


class Sizes(ExtractTest):
    def test_they_are_recomputed_or_else_passed_in(self):
        text = graph(
            TWO,
            "cols = aten.sym_size.int(%y, 0)",
            "both = aten.cat([%x, %y])",
            "wave = aten.sin(%x)",
            "scaled = aten.mul.Tensor(%both, %cols)",
            "total = aten.sum(%wave)",
            "out = aten.add.Tensor(%scaled, %total)",
            "return (out,)",
            spec=TWO_DIMS,
        )
        self.assertEqual(self.extract(text, "--from", "both", "--to", "scaled")[1], "input cols: Sym(m)")
        self.assertEqual(len(self.extract(text, "--from", "both", "--from", "wave")), 3)
        values = json.loads(self.fxport("shapes", "part.pt2", "--json", "--dim=both:0=12", "--dim=wave:0=5").out)
        self.assertEqual([kind["sym"] for kind in values["values"].values() if "sym" in kind][-1], 7)

    def test_guards_follow_the_sizes_that_they_are_about(self):
        cases = [
            ("[%x, %y]", "[%y, %x]", "n + m != 23", ["a:0=22"], ["a:0=23"]),
            ("[%x, %x, %y, %y, %y]", "[%y, %x, %y, %x, %y]", "2*n + 3*m != 51", ["a:0=50"], ["a:0=51"]),
            ("[%x, %y, %x, %y]", "[%x, %x, %y, %y]", "(n + m) % 5 != 3", ["a:0=18"], ["a:0=16"]),
            ("[%x, %y]", "[%x, %x, %y, %y, %y]", "m != 4", ["a:0=10", "b:0=25"], ["a:0=10", "b:0=24"]),
            ("[%x]", "[%x, %y]", "n != 99", ["a:0=5", "b:0=24"], ["a:0=5", "b:0=25"]),
            ("[%x]", "[%x, %y]", "n != 99", ["a:0=5", "b:0=7"], ["a:0=5", "b:0=6"]),
            ("[%x]", "[%pairs]", "m != 4", ["a:0=5", "b:0=25"], ["a:0=5", "b:0=20"]),
        ]
        for first, second, guard, taken, refused in cases:
            with self.subTest(guard=guard, second=second):
                text = graph(
                    TWO,
                    "rows = aten.sym_size.int(%y, 0)",
                    "pairs = aten.repeat(%x, [%rows, 1])",
                    f"a = aten.cat({first})",
                    f"b = aten.cat({second})",
                    "out = aten.cat([%a, %b])",
                    "return (out,)",
                    spec=f"{TWO_DIMS}\ntraced_guards:\n  - {guard}",
                )
                self.extract(text, "--from", "a", "--from", "b")
                self.assertEqual([self.takes(*taken), self.takes(*refused)], [True, False])

    def test_a_size_from_data_becomes_a_dim_and_keeps_its_assertion(self):
        text = graph(
            {"x": "f32[n]"},
            "found = aten.nonzero(%x)",
            "count = aten.sym_size.int(%found, 0)",
            "enough = operator.ge(%count, 3)",
            "checked = aten._assert_scalar(%enough, 'too few')",
            "out = aten.select.int(%found, 0, 2)",
            "return (out,)",
            spec=ROWS,
        )
        self.extract(text, "--to", "out")
        self.assertIn("checked", self.calls())
        self.assertEqual(self.extract(text, "--from", "found")[0], "input found: i64[found_size0, 1]")
        self.assertEqual([self.takes("found:0=3"), self.takes("found:0=2")], [True, False])

    def test_a_size_from_data_that_an_input_holds_too(self):
        text = graph(
            {"x": "f32[n]"},
            "found: i64[u0, 1] = aten.nonzero(%x)",
            "twice: i64[2*u0, 1] = aten.cat([%found, %found])",
            "out: i64[2*u0, 1] = aten.neg(%twice)",
            "return (out,)",
            spec=ROWS,
        )
        listed = self.extract(text, "--from", "x", "--from", "twice", "--to", "found", "--to", "out")
        self.assertEqual(listed[-1], "output out: i64[twice_size0, 1]")


class Writes(ExtractTest):
    FILLED = graph(
        {"x": "f32[n, 4]"},
        "wave = aten.sin(%x)",
        "base = aten.cos(%x)",
        "column = aten.select.int(%base, 1, 0)",
        "early = aten.exp(%base)",
        "written = aten.neg_(%column)",
        "out = aten.add.Tensor(%base, %wave)",
        "return (out, early)",
        spec=ROWS,
    )

    def test_a_write_stays_where_it_is_read(self):
        self.extract(self.FILLED, "--from", "base", "--to", "out")
        self.assertEqual(self.calls(), ["column", "written", "out"])
        self.extract(self.FILLED, "--from", "base", "--to", "early")
        self.assertEqual(self.calls(), ["early"])

    def test_an_output_is_the_value_as_it_was_made(self):
        self.extract(self.FILLED, "--to", "base", "--to", "out")
        self.assertRegex(
            self.printed(), r"(?s)%(\w+) [^\n]*aten.clone.default\]\(args = \(%base,.*neg_.*return \(\1, out"
        )

    def test_inputs_that_share_written_memory_are_refused(self):
        said = self.refusal(self.FILLED, "--from", "column", "--to", "out", status=1)
        self.assertIn("'written' writes to memory that 'column' and 'base' may share", said)

    def test_a_start_at_a_write_does_not_lose_it(self):
        said = self.refusal(self.FILLED, "--from", "x", "--from", "written", "--to", "out", status=1)
        self.assertIn("'written' is outside the part, and may change 'base'", said)
        from_nothing = self.FILLED.replace("aten.cos](args = (%x,", "aten.ones](args = ([1, 4],")
        listed = self.extract(from_nothing, "--from", "written", "--to", "out")
        self.assertEqual((listed[1], self.calls()), ("input base: f32[1, 4]", ["out"]))

    def test_an_output_that_the_rest_goes_on_to_change_is_refused(self):
        lines = "turned = aten.t(%x)", "out = aten.unsqueeze(%turned, 0)", "late = aten.neg_(%x)", "return (out,)"
        text = graph({"x": "f32[2, 3]"}, *lines)
        self.assertIn("'late' is outside the part", self.refusal(text, "--from", "turned", status=1))
        self.extract(text, "--from", "turned", "--to", "out")

    def test_operands_of_one_loop_are_apart(self):
        text = graph(
            {"x": "f32[n, 4]"},
            "start = aten.zeros([])",
            "one = aten.add_.Tensor(%start, 1)",
            "%test = get_attr[target=test]",
            "%step = get_attr[target=step]",
            "loop = higher_order.while_loop(%test, %step, (%one, %x), ())",
            "out = operator.getitem(%loop, 1)",
            "return (out,)",
            spec=ROWS,
        )
        text += subgraph("test", ["i", "t"], "more = aten.lt.Scalar(%i, 3)", "return more")
        text += subgraph("step", ["i", "t"], "j = aten.add.Tensor(%i, 1)", "u = aten.sin(%t)", "return (j, u)")
        self.assertEqual(self.extract(text, "--to", "out"), ["input x: f32[n, 4]", "output out: f32[n, 4]"])

    def test_a_mutation_is_kept_and_is_no_result(self):
        spec = f"{ROWS}\noutputs:\n  - {{kind: user_input_mutation, target: x}}\n  - {{kind: user_output}}"
        text = graph({"x": "f32[n]"}, "new = aten.neg(%x)", "out = aten.sin(%new)", "return (new, out)", spec=spec)
        self.assertEqual(self.extract(text, "--from", "x"), ["input x: f32[n]", "output out: f32[n]"])
        self.assertEqual([each["kind"] for each in self.inspected()["outputs"]], ["user_input_mutation", "user_output"])
