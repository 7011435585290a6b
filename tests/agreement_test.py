"""check confirms that PyTorch's record, in an archive that fxport wrote, is the program of the protobuf one."""

import json
import re
import zipfile

from torch_archives import RECORDS, RELEASES, Archive, ArchiveTest, graph, node, root_call, saved_by

PROGRAM = """---
dims:
  n: {min: 4, max: 64}
inputs:
  w: {type: "f32[64]", kind: buffer, target: w}
  x: f32[64]
  y: f32[n]
guards:
  - n % 2 == 0
---
graph():
    %w = placeholder[target=w]
    %x = placeholder[target=x]
    %y = placeholder[target=y]
    %n = call_function[target=aten.sym_size.int](args = (%y, 0))
    %third = call_function[target=operator.truediv](args = (%n, 3))
    %up = call_function[target=math.ceil](args = (%third,))
    %back = call_function[target=operator.neg](args = (%up,))
    %sum = call_function[target=aten.add.Tensor](args = (%x, %w), kwargs = {alpha: 2})
    %tail = call_function[target=aten.slice.Tensor](args = (%sum, 0, %back))
    %wave = call_function[target=aten.sin_.default](args = (%tail,))
    return (wave, y)
"""

CHANNELS_LAST = """---
strides_unknown: true
inputs:
  x: f32[2, 3, 4, 5]
---
graph():
    %x = placeholder[target=x]
    %pixels = call_function[target=aten.permute.default](args = (%x, [0, 2, 3, 1]))
    %flat = call_function[target=aten.view.default](args = (%pixels, [2, 60]))
    return (flat,)
"""

HARD_DATA_SIZES = """---
dims:
  n: {min: 2, max: 12, example: 6}
inputs:
  x: i64[n]
  count: i64[]
---
graph():
    %x = placeholder[target=x]
    %count = placeholder[target=count]
    %k = call_function[target=aten.item.default](args = (%count,))
    %real = call_function[target=torch.sym_float](args = (%k,))
    %steps = call_function[target=operator.floordiv](args = (%real, -0.3))
    %end = call_function[target=builtins.round](args = (%steps,))
    %head = call_function[target=aten.slice.Tensor](args = (%x, 0, None, %end))
    %length = call_function[target=aten.sym_size.int](args = (%head, 0))
    %more = call_function[target=operator.mul](args = (%length, 1.5))
    %up = call_function[target=math.ceil](args = (%more,))
    %size = call_function[target=operator.sub](args = (%up, 3))
    %ones = call_function[target=aten.new_ones.default](args = (%x, [%size]))
    return (ones,)
"""


def named(tensor):
    return {"as_tensor": {"name": tensor}}


def drop_assertions(record):
    graph(record)["nodes"] = [node for node in graph(record)["nodes"] if "assert" not in node["target"]]


def return_other(record):
    graph(record)["outputs"][1] = record["graph_module"]["signature"]["output_specs"][1]["user_output"]["arg"] = named(
        "x"
    )


class AgreementTest(ArchiveTest):
    def exported(self, target="torch", text=PROGRAM):
        return Archive(self.fxport("export", "-", "--target", target, stdin=text).stdout)

    def assert_agrees(self, archive):
        self.assertEqual([d for d in self.diagnostics(archive) if d["code"] != "missing-weights"], [])

    def test_what_export_writes_agrees(self):
        for release in RELEASES:
            with self.subTest(release):
                self.assert_agrees(self.exported(f"torch-{release}"))
                self.assert_agrees(
                    Archive(self.fxport("export", saved_by(release), "--target", f"torch-{release}").stdout)
                )

    def test_strides_that_the_writer_made_up_rule_out_no_view(self):
        self.assert_agrees(self.exported(text=CHANNELS_LAST))

    def test_each_stand_in_for_data_stands_alone_somewhere(self):
        archive = self.exported(text=HARD_DATA_SIZES)
        self.assertEqual({d["code"] for d in self.diagnostics(archive)} - {"data-dependent"}, set())

        def check_symbols(record):
            text = json.dumps(graph(record))
            alone = set(re.findall(r"\"(?:Equality\()?Symbol\('(z?uf?\d+)', \w+=True\)(?:, 1\))?\"", text))
            self.assertEqual(set(re.findall(r"Symbol\('(z?uf?\d+)'", text)), alone)
            self.assertGreater(len(alone), 1)

        archive.edit_json(check_symbols)

    def test_a_guard_that_only_its_code_enforces(self):
        source = self.edited(
            lambda record: record.update(guards_code=["math.gamma(L['rest']['extra']['shift'].size()[0]) > 2"])
        )
        archive = Archive(self.fxport("export", self.path(source)).stdout)
        self.assertNotIn("bad-archive", [d["code"] for d in self.diagnostics(archive)])
        self.assert_refused(archive.edit_json(lambda record: record.update(guards_code=[])), "bad-archive", "gamma")

    def test_another_spelling_of_the_same_program_agrees(self):
        archive = self.exported().replace('"wave"', '"renamed"').replace("s0", "s41")
        archive.edit_json(lambda r: node(r, "aten.slice")["inputs"].append({"name": "step", "arg": {"as_int": 1}}))
        archive[RECORDS] = json.dumps(json.loads(archive[RECORDS]), indent=1, sort_keys=True)
        archive.entries = dict(sorted(archive.entries.items()))
        self.assert_agrees(archive)
        self.fxport("check", self.write("deflated.pt2", archive.zipped(zipfile.ZIP_DEFLATED)))

    def test_edits_of_pytorchs_record(self):
        cases = [
            (lambda r: node(r, "aten.add").update(target="torch.ops.aten.sub.Tensor"), "aten.sub.Tensor"),
            (lambda r: node(r, "aten.add")["inputs"][2].update(arg={"as_int": 3}), "other arguments"),
            (lambda r: node(r, "aten.add")["inputs"].pop(), "other arguments"),
            (lambda r: node(r, "aten.add")["inputs"][1].update(arg=named("x")), "other arguments"),
            (lambda r: node(r, "floordiv")["inputs"][1].update(arg={"as_int": 4}), "disagree"),
            (lambda r: graph(r)["tensor_values"]["wave"].update(dtype=8), "f64"),
            (lambda r: r["range_constraints"]["s0"].update(max_val=65), "another range"),
            (lambda r: r["range_constraints"]["s0"].update(max_val=32), "another range"),
            (lambda r: r["graph_module"]["signature"]["input_specs"][0]["buffer"].update(buffer_name="v"), "input 'w'"),
            (drop_assertions, "does not require"),
            (return_other, "returns other values"),
        ]
        for change, words in cases:
            with self.subTest(words):
                self.assert_refused(self.exported().edit_json(change), "bad-archive", "disagree", words)

    def test_edits_in_a_subgraph_and_of_the_call_structure(self):
        def exported():
            return Archive(self.fxport("export", saved_by("2.14")).stdout)

        self.assert_refused(exported().replace("aten.cos.", "aten.tan."), "bad-archive", "aten.tan")
        other = exported().edit_json(
            lambda r: root_call(r).update(in_spec=root_call(r)["in_spec"].replace("shift", "k"))
        )
        self.assert_refused(other, "bad-archive", "in_spec")

    def test_another_protobuf_record(self):
        archive = self.exported()
        archive["proto/model.pb"] = self.exported(text=PROGRAM.replace("sin_", "cos_"))["proto/model.pb"]
        self.assert_refused(archive, "bad-archive", "disagree", "aten.cos_")

    def test_pytorchs_record_is_audited_too(self):
        archive = self.exported().edit_json(lambda record: record.update(guards_code=["print('word')"]))
        self.assert_refused(archive, "unsafe-content", "model.json", "print")
