"""The graphs that people have at hand: other dialects, modules, logs, failed exports, pasted and older text."""

import functools
import json
import re
import textwrap

from archive_support import ArchiveTest, entries_of, zipped
from support import TESTDATA

EDGE = "executorch.exir.dialects.edge.ops."


def sample(name):
    return (TESTDATA / "text" / name).read_text()


class FormsTest(ArchiveTest):
    def printed(self, text, *args):
        return self.fxport("print", "-", *args, stdin=text).out

    def errors(self, text):
        found = self.report("-", "--target", "fxport", stdin=text)["diagnostics"]
        return [d for d in found if d["severity"] == "error"]


class ExecuTorch(FormsTest):
    def test_names_are_those_of_the_operators_and_only_the_delegate_is_trusted(self):
        report = self.report("-", "--target", "fxport", stdin=sample("edge.program.txt"), status=0)
        self.assertEqual(report["trusted"], 1)
        self.assertIn("target=aten.mm.default", self.printed(sample("edge.program.txt")))

    def test_a_wrong_size_is_found(self):
        (found,) = self.errors(sample("edge.program.txt").replace('x: "f32[s0, 3]"', 'x: "f32[s0, 5]"'))
        self.assertEqual((found["code"], found["node"]), ("shape-mismatch", "aten_mm_default"))

    def test_the_pointer_of_an_error_message_is_passed_over(self):
        text = "graph():\n    %w : f32[3] = placeholder\n    %x : f32[3] = placeholder\n    return [x]\n"
        self.assertEqual(self.printed(text.replace("    %x", "--> %x")), self.printed(text))

    def test_no_type_is_asked_of_a_delegate_that_is_not_called(self):
        (found,) = self.errors(
            "def forward(self, x):\n    lowered_module_0 = self.lowered_module_0\n"
            "    y = executorch_exir_dialects_edge__ops_aten_sin_default(x);  x = None\n    return (y,)\n"
        )
        self.assertEqual(found["message"], "there is no spec to give the type of 'x'")

    def test_no_edge_call_is_dropped_after_a_return(self):
        text = sample("edge.program.txt")
        early = re.sub(r"(?m)^( +)aten_mm_default:", r"\1return (x,)\n\g<0>", text)
        self.assertIn("after the return", self.errors(early)[0]["message"])

    def saved(self, linear):
        entries = {name: data for name, data in entries_of(self.linear("torch-2.4")).items() if "proto/" not in name}
        name = "serialized_exported_program.json"
        record = json.loads(entries[name].decode().replace("torch.ops.aten.linear.default", linear))
        return zipped(entries | {name: json.dumps(record | {"verifiers": ["EDGE"]})})

    def test_a_saved_program_exports_as_aten(self):
        exported = self.export(self.saved(EDGE + "aten.linear.default"), target="torch")
        record = entries_of(exported)["model/models/model.json"].decode()
        self.assertIn("torch.ops.aten.linear.default", record)
        self.assertNotRegex(record, "executorch|EDGE")

    def test_the_dialect_hides_no_unsafe_operator(self):
        self.assertIn("unsafe-content", [d["code"] for d in self.errors(self.saved(EDGE + "aten.from_file.default"))])


class Attributes(FormsTest):
    def test_the_module_of_a_program_has_its_weights_as_inputs(self):
        printed = self.printed(sample("attributes.readable.txt"))
        self.assertRegex(printed, r"seq_0_weight: .*kind: parameter, target: seq\.0\.weight")
        self.assertRegex(printed, r"cnt: .*kind: buffer")
        self.assertNotRegex(printed.split("\nnotes")[0], "_guards_fn|pytree")

    def test_make_fx_names_the_kinds_and_a_spec_overrides_them(self):
        text = sample("make_fx.readable.txt")
        self.assertRegex(self.printed(text), "_tensor_constant0: .*kind: constant")
        spec = self.write("spec.yaml", "inputs:\n  _tensor_constant0: {kind: buffer}\n")
        self.assertRegex(self.printed(text, "--spec", spec), "_tensor_constant0: .*kind: buffer")

    def test_an_unnamed_subgraph_of_2_4_is_not_taken_for_a_weight(self):
        printed = self.printed(sample("no_grad.module.2.4.txt"))
        self.assertRegex(printed, "fc_weight: .*kind: parameter")
        self.assertIn("graph submod_1():", printed)

    def test_an_attribute_that_is_read_twice_is_one_input(self):
        printed = self.printed(sample("reread.readable.txt"))
        self.assertEqual(printed.count("kind: constant"), 1)
        self.assertIn("aten.mul_.Tensor](args = (%_tensor_constant0, 2))", printed)


class Dictionaries(FormsTest):
    def test_a_dict_in_text_is_exported_as_one(self):
        call = "call_function[target=higher_order.wrap](args = (aten.sin.default, %x, {}), kwargs = {hints: {n: 3}})"
        text = f"graph():\n  %x : f32[3] = placeholder\n  %y : f32[3] = {call}\n  return (y,)\n"
        for given in (text, text + 'notes():\n  %y {torch_fn: "f"}\n', self.printed(text)):
            record = entries_of(self.export(given, target="torch-2.14"))["model/models/model.json"]
            self.assertEqual(record.count(b"as_string_to_argument"), 2)


class Logs(FormsTest):
    def verdicts(self, text, *args, status):
        lines = self.fxport("check", "-", "--format", "json", *args, stdin=text, status=status).out.splitlines()
        return [(each["graph"], each["graph_name"], each["ok"]) for each in map(json.loads, lines)]

    def test_check_judges_each_graph(self):
        log = sample("compiled.log.txt").replace("aten.addmm", "aten.none")
        self.assertEqual(self.verdicts(log, status=1), [(1, "Forward graph 1", False), (2, "Backward graph 1", True)])
        self.assertEqual(self.verdicts(log, "--graph", "back", status=0), [(2, "Backward graph 1", True)])

    def test_other_commands_need_a_choice(self):
        log = sample("compiled.log.txt")
        for choice in ([], ["--graph", "3"], ["--graph", "sideways"]):
            self.assertIn("2 'Backward graph 1'", self.fxport("print", "-", *choice, stdin=log, status=2).err)
        self.assertEqual(self.printed(log, "--graph", "2"), self.printed(log, "--graph", "Backward graph 1"))

    def test_diff_compares_two_graphs_of_one_log(self):
        log = TESTDATA / "text/compiled.log.txt"
        self.fxport("diff", log, log, "--graph", "1")
        self.fxport("diff", log, log, "--graph", "1", "--graph", "2", status=1)

    def test_code_that_inductor_logs_after_a_graph_is_no_part_of_it(self):
        text = sample("make_fx.readable.txt")
        code = "aten = torch.ops.aten\ndef call(args):\n    buf0 = torch.ops.aten.sort.default(arg0_1)\n"
        key = '{"components": ["gm: <lambda>()", "def forward(self, x):", "    y = x.sin();  x = None"]}\n'
        self.assertEqual(self.printed(text + code + key), self.printed(text))

    def test_dynamo_is_known_by_python_operators_on_tensors(self):
        (found,) = self.errors(
            'class GraphModule(torch.nn.Module):\n    def forward(self, L_x_: "f32[4]"):\n        l_x_ = L_x_\n'
            '        sin: "f32[4]" = torch.ops.aten.sin.default(l_x_);  l_x_ = None\n'
            '        mul: "f32[4]" = sin * 3;  sin = None\n        return (mul,)\n'
        )
        self.assertIn("Dynamo", found["message"])

    def test_a_damaged_heading_makes_no_program_of_a_subgraph(self):
        text = sample("branch.program.txt")
        readable = text.split("Graph signature")[0].removeprefix("ExportedProgram:\n")
        for damaged in (
            text.replace("class true_graph", "clasz true_graph"),
            text.replace("def forward", "def forwarb", 1),
            readable.replace("def forward", "def forwarb", 1),
        ):
            self.fxport("print", "-", stdin=damaged, status=1)

    def test_graphs_above_aten_get_one_error(self):
        (found,) = self.errors(sample("symbolic_trace.txt"))
        self.assertIn("symbolic_trace", found["message"])
        done = self.fxport("check", TESTDATA / "text/dynamo.log.txt", status=1)
        self.assertEqual(done.err.count("error["), 1)
        self.assertIn("Dynamo", done.err)


class Packages(FormsTest):
    PAIR = TESTDATA / "packages/pair.pt2"

    def test_export_keeps_every_program_and_is_stable(self):
        for target in ("fxport", "torch", "torch-2.8"):
            with self.subTest(target):
                exported = self.export(self.PAIR.read_bytes(), target=target)
                self.assertEqual(self.export(exported, target=target), exported)
                self.assertEqual(entries_of(exported)["model/extra/a.txt"], b"hi")
                for name in ("encoder", "decoder"):
                    self.fxport("diff", self.PAIR, "-", "--graph", name, stdin=exported)

    def test_a_chosen_program_leaves_the_others_behind(self):
        entries = entries_of(self.export(self.PAIR.read_bytes(), "--graph", "encoder", target="torch"))
        self.assertIn("model/models/model.json", entries)
        self.assertNotRegex(" ".join(entries), "coder|tensor_0")

    def test_a_chosen_program_does_not_replace_its_package(self):
        path = self.write("pair.pt2", self.PAIR.read_bytes())
        self.fxport("export", path, "--graph", "1", "-o", path, status=2)
        self.assertEqual(path.read_bytes(), self.PAIR.read_bytes())

    def test_a_program_that_cannot_be_read_leaves_the_next_to_be_judged(self):
        path = self.write("pair.pt2", zipped(entries_of(self.PAIR.read_bytes()) | {"pair/models/encoder.json": b"{"}))
        lines = self.fxport("check", path, "--format", "json", status=1).out.splitlines()
        self.assertEqual([each.get("failure") for each in map(json.loads, lines)], [None, None])

    def test_older_releases_take_one_program(self):
        self.assertIn("--graph", self.fxport("export", self.PAIR, "--target", "torch-2.6", status=1).err)

    def test_a_program_is_only_as_safe_as_its_package(self):
        entries, name = entries_of(self.PAIR.read_bytes()), "pair/models/decoder.json"
        for record in (entries[name].replace(b"torch.ops.aten.linear.default", b"torch.os.system"), b"{"):
            found = self.report("-", "--graph", "encoder", stdin=zipped(entries | {name: record}), status=1)
            self.assertIn("unsafe-content", [d["code"] for d in found["diagnostics"]])


class FailedExport(FormsTest):
    def test_the_symbol_its_node_and_the_way_past(self):
        text = sample("failed_export.txt")
        for given in (text, text.split("Traceback")[0], re.sub("(?m)^", "[rank0]: ", text)):
            (found,) = self.errors(given)
            self.assertEqual((found["code"], found["node"]), ("data-dependent", "item"))
            self.assertIn("torch._check(u0 >= 5)", found["help"])
            self.assertIn("torch.cond", found["help"])

    def test_a_check_is_not_put_after_the_line_that_asks(self):
        self.assertIn("before it is used", self.errors(sample("failed_export.txt"))[0]["help"])

    def test_modes_and_subgraphs_that_export_had_yet_to_finish_are_no_faults(self):
        (found,) = self.errors(sample("failed_export.modes.txt"))
        self.assertEqual((found["code"], found["node"]), ("data-dependent", "item"))

    def test_a_branch_that_stopped_dynamo(self):
        text = sample("failed_export.strict.txt")
        for given in (text, text[text.index("Traceback") :]):
            (found,) = self.errors(given)
            self.assertEqual(found["code"], "data-dependent")
            self.assertRegex(found["origin"], r"model.py:\d+: if x.sum")

    def test_the_traceback_alone(self):
        (found,) = self.errors("Traceback" + sample("failed_export.txt").split("Traceback")[1])
        self.assertEqual(found["code"], "data-dependent")
        self.assertIn("model.py:65", found["origin"])


class PastedText(FormsTest):
    def nodes(self, text):
        """Whether a blank stood where an assertion's message was broken is not known."""
        return re.sub(r'"Runtime.*', "", self.printed(text).split("\nnotes")[0])

    def test_each_gives_the_clean_program(self):
        text = sample("branch.program.txt")
        lines = text.splitlines()
        for name, pasted in {
            "between words": sample("branch.wrapped.txt"),
            "narrowly": "\n".join(textwrap.fill(line, 50, break_long_words=False) for line in lines),
            "by a terminal": "\n".join(line[at : at + 80] for line in lines for at in range(0, len(line) + 1, 80)),
            "with its releases cut off": re.sub(r"(?m)^([^#\n]*;)  .* = None$", r"\1", text),
            "with no-break spaces in types": text.replace(", ", ",\xa0"),
            "commented": "print(ep)\n" + "".join(f"# {line}\n" for line in lines),
            "fenced": text.replace("ExportedProgram:\n", "ExportedProgram:\n```python\n") + "```\n",
        }.items():
            with self.subTest(name):
                self.assertEqual(self.printed(pasted).split("\nnotes")[0], self.printed(text).split("\nnotes")[0])

    def test_no_statement_is_lost_at_any_width(self):
        """PyTorch 2.6 and 2.8 indent comments further than statements, and nothing uses an assertion's result."""
        text = sample("checked.program.2.8.txt")
        clean, lines = self.nodes(text), text.splitlines()
        for width in range(72, 130, 7):
            fill = functools.partial(textwrap.fill, width=width, break_long_words=False)
            for name, wrapped in {
                "to the margin": [fill(line) for line in lines],
                "hanging": [fill(line, subsequent_indent=" " * 18) for line in lines],
                "by a terminal": [line[at : at + width] for line in lines for at in range(0, len(line) + 1, width)],
            }.items():
                with self.subTest(name, width=width):
                    self.assertEqual(self.nodes("\n".join(wrapped)), clean)

    def test_the_signature_ranges_and_equalities_of_2_1(self):
        printed = self.printed(sample("counter.program.2.1.txt"))
        self.assertRegex(printed, "arg0_1: .*kind: parameter, target: L__self___gain")
        self.assertIn("kind: buffer_mutation, target: L__self___calls", printed)
        self.assertIn("max: 16", printed)
        self.assertEqual(self.report("-", stdin=sample("counter.program.2.1.txt"))["diagnostics"], [])
