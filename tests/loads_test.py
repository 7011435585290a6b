"""Who loads an archive of PyTorch's as it stands, and what an export keeps callable.

tests/torch/who_loads.py holds the same verdicts against the loaders themselves.
"""

import json
import pickle

from short_form import graph as text_graph
from torch_archives import RECORDS, Archive, ArchiveTest, graph, node, root_call

MINORS = (4, 6, 8, 10, 13, 14)
EXAMPLES = "sample_inputs/model.pt"
UNREAD_GUARD = "math.gamma(L['x'].size()[0]) > 2"


def marked_dynamic(archive, state):
    saved = Archive(archive[EXAMPLES])
    saved["data.pkl"] = b"\x80\x02ctorch._dynamo.decorators\n_DimRange\n)\x81" + pickle.dumps(state, 2)[2:-1] + b"b."
    archive[EXAMPLES] = saved.zipped()
    return archive


class Verdicts(ArchiveTest):
    def loaders(self, archive):
        verdicts = self.report(self.path(archive), *(f"--target=torch-2.{minor}" for minor in MINORS))["targets"]
        return [minor for minor, verdict in zip(MINORS, verdicts) if verdict["loads"]]

    def plain(self, release):
        """fxport's own archive for a release, without its protobuf record."""
        text = text_graph({"x": "f32[n]"}, "y = aten.relu(%x)", "return (y,)", spec="dims:\n  n: {min: 2}")
        archive = Archive(self.fxport("export", "-", f"--target=torch-{release}", stdin=text).stdout)
        del archive.entries[archive.name("proto/model.pb")]
        return archive

    def test_entries_that_the_loader_needs(self):
        nested = ("archive_format", "archive_version", ".data/version", EXAMPLES)
        for release, endings in (("2.6", ("version", "example_inputs.pt")), ("2.8", nested), ("2.14", nested)):
            self.assertIn(14, self.loaders(self.plain(release)))
            for ending in endings:
                with self.subTest(release=release, ending=ending):
                    archive = self.plain(release)
                    del archive.entries[archive.name(ending)]
                    self.assertEqual(self.loaders(archive), [])

    def test_further_entries(self):
        for release, name, content, loads in (
            ("2.14", "model/data/", b"", True),
            ("2.14", "model/models/", b"", False),
            ("2.14", "__MACOSX/", b"", False),
            ("2.14", "model/extra/notes", "a€".encode() * 400_000, True),
            ("2.14", "model/extra/notes", "a€".encode()[:-1], False),
            ("2.14", "model/extra/logo", b"\x89PNG\r\n", False),
            ("2.14", "model/logo", b"\x89PNG\r\n", True),
            ("2.6", "extra_files/", b"", True),
            ("2.6", "extra_files/logo", b"\x89PNG\r\n", False),
        ):
            with self.subTest(name=name, loads=loads):
                archive = self.plain(release)
                archive.entries[name] = content
                self.assertEqual(14 in self.loaders(archive), loads)

    def test_fields_count_and_the_minor_version_does_not(self):
        def loaders(change):
            return self.loaders(self.plain("2.6").edit_json(change))

        self.assertEqual(loaders(lambda record: record["schema_version"].update(minor=7)), [6, 8, 10, 13, 14])
        self.assertEqual(loaders(lambda record: node(record, "relu")["inputs"][0].update(kind=1)), [8, 10, 13, 14])
        self.assertEqual(loaders(lambda record: record.update(guards_code=[])), [10, 13, 14])
        self.assertEqual(loaders(lambda record: record.update(later=None)), [10, 13, 14])

    def test_module_names(self):
        for path, wanted in (
            ("getattr(L['fn'], '0')", [6, 8, 10, 13, 14]),
            ("getattr(getattr(L['fn'], '1'), '0')", [8, 10, 13, 14]),
            ("a(b", [6]),
            ("a,b", []),
        ):
            with self.subTest(path):
                stack = {"nn_module_stack": f"root,,Sequential;key,{path},ReLU"}
                archive = self.plain("2.6").edit_json(lambda r, stack=stack: node(r, "relu").update(metadata=stack))
                self.assertEqual(self.loaders(archive), wanted)

    def test_sizes_that_2_4_cannot_rebuild(self):
        def resize(record):
            size = graph(record)["tensor_values"]["y"]["sizes"][0]["as_expr"]
            size["expr_str"] = f"CeilToInt(IntTrueDiv({size['expr_str']}, 1))"

        self.assertEqual(self.loaders(self.plain("2.4")), [4])
        self.assertEqual(self.loaders(self.plain("2.4").edit_json(resize)), [])
        self.assertEqual(self.loaders(self.plain("2.4").edit_json(lambda r: r.update(range_constraints={}))), [])

    def test_calls(self):
        for target, outputs, wanted in (
            ("higher_order.hints_wrapper", [{"as_none": True}], [8, 10, 13, 14]),
            ("higher_order.hints_wrapper", [], []),
            ("higher_order.print", [{"as_none": True}], [10, 13, 14]),
            ("higher_order.unheard_of", [{"as_none": True}], []),
            ("mine.bump.default", [], [6, 8, 10, 13, 14]),
        ):
            with self.subTest(target=target, outputs=outputs):
                call = {"target": f"torch.ops.{target}", "inputs": [], "outputs": outputs, "metadata": {}}
                archive = self.plain("2.6").edit_json(lambda r, call=call: graph(r)["nodes"].append(call))
                self.assertEqual(self.loaders(archive), wanted)

    def test_examples_marked_as_dynamic(self):
        self.assertEqual(self.loaders(marked_dynamic(self.plain("2.10"), dict(dim=0, min=2, max=9))), [10, 13, 14])
        archive = marked_dynamic(self.plain("2.10"), [0, 2, 9])
        self.assertEqual(self.loaders(archive), [13, 14])
        done = self.fxport("export", self.path(archive))
        self.assertIn("replaced by zeros", done.err)
        self.assertEqual(self.loaders(Archive(done.stdout)), [10, 13, 14])

    def test_examples_that_a_move_leaves_behind(self):
        path = self.path(self.plain("2.10"))
        for flags in ([], ["--target", "fxport"]):
            self.assertIn("example inputs are on another", self.fxport("export", path, "--device", "cuda", *flags).err)
        for flags in (["cpu"], ["cuda", "--strip"]):
            self.assertNotIn("example inputs", self.fxport("export", path, "--device", *flags).err)

    def test_an_empty_entry_that_weights_of_two_sizes_share(self):
        def share(listed):
            for weight in listed["config"].values():
                weight["path_name"] = "weight_0"
                weight["tensor_meta"]["device"]["type"] = "cpu"

        for sizes, wanted in (((3, 2), [10, 13, 14]), ((2, 3), [])):
            inputs = {name: f'{{type: "f32[{n}]", kind: parameter, target: {name}}}' for name, n in zip("ab", sizes)}
            archive = Archive(self.fxport("export", "-", stdin=text_graph(inputs, "return (a, b)")).stdout)
            del archive.entries[archive.name("proto/model.pb")]
            self.assertEqual(self.loaders(archive.edit_json(share, "weights_config.json")), wanted)


class Exports(ArchiveTest):
    def exported(self, archive, *flags):
        return Archive(self.fxport("export", self.path(archive), *flags).stdout)

    def assert_unserializable(self, source, words, *flags):
        """`check` gives the same answer, where it has the flags."""
        path = self.path(source) if isinstance(source, Archive) else self.write("in.fx", source)
        commands = [("export", "-o", "out.pt2")] + [("check",)] * ("--strip" not in flags)
        for command in commands:
            done = self.fxport(*command, path, *flags, status=1)
            self.assertRegex(done.err + done.out, rf"error\[unserializable\].*{words}")
        self.assertFalse((self.folder / "out.pt2").exists())

    def test_operators_that_a_release_cannot_load(self):
        for target, release, words in (
            ("higher_order.auto_functionalized_v2", "2.6", "auto_f"),
            ("mine.bump", "2.4", "writes"),
        ):
            call = {"target": f"torch.ops.{target}", "inputs": [], "outputs": [{"as_none": True}], "metadata": {}}
            text = text_graph({"x": "f32[2]"}, "return (x,)")
            archive = Archive(self.fxport("export", "-", stdin=text).stdout)
            del archive.entries[archive.name("proto/model.pb")]
            call["target"] += ".default" * (release == "2.4")
            archive.edit_json(lambda record, call=call: graph(record)["nodes"].append(call))
            self.assert_unserializable(archive, words, f"--target=torch-{release}")
            self.exported(archive)

    def test_an_extra_file_that_is_no_text(self):
        archive = self.archive()
        archive.entries[archive.root + "extra/logo.png"] = b"\x89PNG"
        self.assert_unserializable(archive, "logo.png", "--target=torch")
        self.assertEqual(self.exported(archive, "--target=fxport")["logo.png"], b"\x89PNG")

    def test_a_guard_that_nothing_would_check(self):
        archive = self.edited(lambda record: record.update(guards_code=[UNREAD_GUARD]))
        self.assert_unserializable(archive, "gamma.*--strip", "--strip")
        self.assertIn(
            UNREAD_GUARD, self.exported(self.exported(archive, "--strip", "--target=fxport"))[RECORDS].decode()
        )
        archive.edit_json(lambda record: root_call(record).update(forward_arg_names=None))
        self.assert_unserializable(archive, "gamma", "--target=torch")

    def test_guard_code_of_keyword_arguments(self):
        archive = self.edited(lambda r: r.update(guards_code=["L['options']['extra']['shift'].size()[0] > L['scale']"]))
        (code,) = json.loads(self.exported(archive)[RECORDS])["guards_code"]
        self.assertEqual(code, "L['extra']['shift'].size()[0] > L['scale']")

    def test_argument_names_outside_ascii(self):
        names = ["größe", "scale", "extra"]
        archive = self.exported(self.edited(lambda record: root_call(record).update(forward_arg_names=names)))
        self.assertEqual(root_call(json.loads(archive[RECORDS]))["forward_arg_names"], names)

    def test_examples_that_would_break_the_guard_code(self):
        def give_string(record):
            graph(record)["inputs"].append({"as_string": "it's"})
            value = {"constant_input": {"name": "word", "value": {"as_string": "it's"}}}
            record["graph_module"]["signature"]["input_specs"].append(value)
            call = record["graph_module"]["module_call_graph"][0]["signature"]
            protocol, tree = json.loads(call["in_spec"])
            keywords = tree["children_spec"][1]
            keywords["context"] = json.dumps([*json.loads(keywords["context"]), "word"])
            keywords["children_spec"].append({"type": None, "context": None, "children_spec": []})
            call["in_spec"] = json.dumps([protocol, tree])

        for archive in (
            self.edited(give_string),
            self.edited(lambda r: r.update(guards_code=[])).replace("shift\\\\\\", "it's\\\\\\"),
        ):
            done = self.fxport("export", self.path(archive))
            self.assertRegex(done.err, "example inputs are left out.*it's")
            self.assertEqual(Archive(done.stdout)[EXAMPLES], b"")

    def test_added_nodes_are_in_the_root_module(self):
        archive = self.exported(self.edited(lambda record: record.update(guards_code=["L['x'].size()[0] % 2 == 0"])))
        nodes = graph(json.loads(archive[RECORDS]))["nodes"]
        self.assertEqual(
            node(json.loads(archive[RECORDS]), "_operator.mod")["metadata"],
            {"nn_module_stack": "L__self__,,__main__.Model"},
        )
        self.assertTrue(all(call["metadata"]["nn_module_stack"] for call in nodes))

    def test_a_module_name_that_the_loader_cannot_parse(self):
        stack = {"nn_module_stack": "root,,Model;a,a,Block;b,a.b,c,Linear;d,a.b,c.d,ReLU"}
        record = json.loads(self.exported(self.edited(lambda r: node(r, "matmul").update(metadata=stack)))[RECORDS])
        self.assertEqual(node(record, "matmul")["metadata"], {"nn_module_stack": "root,,Model;a,a,Block"})

    def test_a_custom_operator_that_may_write(self):
        def make_custom(record):
            node(record, "relu").update(target="torch.ops.mine.bump.default")

        text = text_graph({"x": "f32[2]"}, "y = aten.relu(%x)", "return (y,)")
        archive = Archive(self.fxport("export", "-", stdin=text).stdout)
        del archive.entries[archive.name("proto/model.pb")]
        self.assert_unserializable(archive.edit_json(make_custom), "writes", "--target=torch-2.4")
        self.exported(archive.edit_json(lambda record: record.update(verifiers=["ATEN"])), "--target=torch-2.4")

    def test_a_module_signature_follows_its_values(self):
        def with_signature(*lines):
            signature = {"inputs": [{"as_tensor": {"name": "x"}}], "outputs": [{"as_tensor": {"name": "sum"}}]}
            calls = json.dumps([{"fqn": "inner", "signature": signature | {"in_spec": "[]", "out_spec": "[]"}}])
            return text_graph(
                {"x": "f32[2]"}, *lines, "return (sum,)", spec=f"notes:\n  module_calls: {json.dumps(calls)}"
            )

        archive = Archive(self.fxport("export", "-", stdin=with_signature("sum = aten.relu(%x)")).stdout)
        record = json.loads(archive[RECORDS])
        self.assertNotEqual(graph(record)["outputs"], [{"as_tensor": {"name": "sum"}}])
        self.assertEqual(
            record["graph_module"]["module_call_graph"][1]["signature"]["outputs"], graph(record)["outputs"]
        )
        self.assert_unserializable(with_signature("sum = aten.relu_(%x)"), "'inner'", "--target=torch-2.4")
