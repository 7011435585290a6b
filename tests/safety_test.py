"""The safety audit. Every stand-in is harmless, and none is ever loaded: at worst it would print a word."""

import collections
import json
import pickle
import struct
import zipfile
import zlib

from torch_archives import RECORDS, Archive, ArchiveTest, graph, node, root_call

EXAMPLES = ("sample_inputs/model.pt", "serialized_example_inputs.pt")
WEIGHTS = "model_weights_config.json"
CALL = "print('word')"


class Printer:
    def __reduce__(self):
        return print, ("word",)


def with_pickle(archive, ending, content):
    saved = Archive(archive[ending])
    saved["data.pkl"] = content
    archive[ending] = saved.zipped()
    return archive


def text(string):
    return b"X" + len(string).to_bytes(4, "little") + string.encode()


def set_size(record, size, field="sizes"):
    graph(record)["tensor_values"]["matmul"][field][0] = {"as_expr": {"expr_str": size}}


class SafetyTest(ArchiveTest):
    def assert_unsafe(self, archive, *words):
        self.assert_refused(archive, "unsafe-content", *words)
        for target in ("torch", "fxport"):
            refusal = self.fxport("export", self.path(archive), "--target", target, "-o", "out.pt2", status=1)
            self.assertFalse((self.folder / "out.pt2").exists(), refusal.err)

    def assert_no_alarm(self, archive):
        self.assertNotIn("unsafe-content", [d["code"] for d in self.diagnostics(archive, status=(0, 1))])

    def test_a_call_in_any_pickle_of_any_layout(self):
        places = [("2.4", "state_dict.pt"), ("2.6", "constants.pt"), ("2.6", EXAMPLES), ("2.8", "weights/model.pt")]
        for release, ending in [*places, ("2.8", "constants/model.pt"), ("2.14", EXAMPLES)]:
            with self.subTest(release=release, ending=ending):
                archive = with_pickle(self.archive(release), ending, pickle.dumps({"w": Printer()}, 4))
                self.assert_unsafe(archive, archive.name(ending), "builtins.print")

    def test_every_protocol(self):
        data = {"a": [1, -(2**40), 2**80, 2.5, None, True], "b": (b"x", {3}, collections.OrderedDict(c=1j), "y" * 300)}
        for protocol in range(6):
            with self.subTest(protocol):
                self.assert_unsafe(with_pickle(self.archive(), EXAMPLES, pickle.dumps(Printer(), protocol)), "print")
                if protocol >= 2:
                    self.assert_no_alarm(with_pickle(self.archive(), EXAMPLES, pickle.dumps(data, protocol)))

    def test_pickles_that_hide_a_call(self):
        fake = b"ctorch._export.serde.serialize\n_reconstruct_fake_tensor\n"
        meta = graph(json.loads(self.archive()[RECORDS]))["tensor_values"]["x"]
        meta["storage_offset"] = {"as_expr": {"expr_str": CALL}}
        cases = [
            (b"(ibuiltins\nprint\n.", "builtins.print"),
            (b"\x80\x02cbuiltins\nprint\n)R", "builtins.print"),
            (b"\x80\x04" + text("torch") + text("storage.UntypedStorage") + b"\x93.", "torch:storage"),
            (b"\x80\x04" + text("torch") + text("Size\0") + b"\x93.", "torch:Size"),
            (b"\x80\x02ctorch\nTensor\n}b.", "changes torch.Tensor"),
            (b"\x80\x02\x82\x01.", "opcode 0x82"),
            (b"\x80\x04\x95\x02" + bytes(7) + text("abc") + b".", "frame"),
            (b"\x80\x02" + fake + text(json.dumps(meta)) + b"\x89\x86R.", "print"),
            (b"\x80\x02" + fake + b"\x85.", "_reconstruct_fake_tensor"),
            (b"\x80\x02" + fake + b"N\x89\x86R.", "fake tensor"),
            (pickle.dumps({'"+print()+"': 1}, 2), "has the key"),
            (pickle.dumps({"+print('')+": 1}, 2), "has the key"),
            (pickle.dumps({(('"+print()+"',), 0): 1}, 2), "has the key"),
            (pickle.dumps({'"+': {"+print()+": {'+"': 1}}}, 2), "has the key"),
            (b"\x80\x02}cbuiltins\nstr\nK\x01\x85RNs.", "computes a string"),
        ]
        for content, words in cases:
            with self.subTest(words):
                self.assert_unsafe(with_pickle(self.archive(), EXAMPLES, content), words)

    def test_what_pytorch_itself_leaves_in_examples(self):
        for module, name in (
            ("torch._dynamo.decorators", "_DimRange"),
            ("torch.fx.immutable_collections", "immutable_list"),
            ("torch.fx.immutable_collections", "immutable_dict"),
        ):
            self.assert_no_alarm(
                with_pickle(self.archive(), EXAMPLES, f"\x80\x02c{module}\n{name}\n)R.".encode("latin1"))
            )
        self.assert_no_alarm(with_pickle(self.archive(), EXAMPLES, pickle.dumps({"it's": 'a "word"'}, 2)))

    def test_a_pickle_too_long_to_follow(self):
        archive = with_pickle(self.archive(), EXAMPLES, b"\x80\x02" + b"N0" * 2_000_000 + b"N.")
        self.assertNotIn("limit", [d["code"] for d in self.diagnostics(archive, status=(0, 1))])
        compressed = self.write("compressed.pt2", archive.zipped(zipfile.ZIP_DEFLATED))
        self.assertRegex(self.fxport("check", compressed, status=1).err, r"error\[limit\].* steps")

    def test_files_that_torch_load_treats_otherwise(self):
        archive = self.archive()
        saved = Archive(archive[EXAMPLES])
        saved.entries["archive/constants.pkl"] = pickle.dumps(())
        for content, words in (
            (pickle.dumps(Printer()), "builtins.print"),
            (pickle.dumps(1) + pickle.dumps(Printer()), "not the ZIP"),
            (saved.zipped(), "TorchScript"),
        ):
            archive[EXAMPLES] = content
            self.assert_unsafe(archive, words)

    def test_weights_marked_as_pickled(self):
        archive = self.archive().edit_json(lambda value: value["config"]["calls"].update(use_pickle=True), WEIGHTS)
        entry = "/" + json.loads(archive[WEIGHTS])["config"]["calls"]["path_name"]
        self.assert_unsafe(archive, entry, '"calls" as a pickle')
        archive[entry] = pickle.dumps(Printer())
        self.assert_unsafe(archive, entry, "builtins.print")
        for target in ("torch", "fxport"):
            kept = self.fxport("export", self.path(archive), "--keep-unsafe", "--target", target)
            self.assert_unsafe(Archive(kept.stdout), "as a pickle")

    def test_constants_that_are_unpickled_for_their_name(self):
        archive = self.archive().replace('"tensor_0"', '"opaque_obj_0"', "constants_config.json")
        archive.entries[archive.root + "data/constants/opaque_obj_0"] = pickle.dumps(Printer())
        self.assert_unsafe(archive, "opaque_obj_0", "builtins.print")

    def test_sizes(self):
        for size in (
            CALL,
            "(print)(1)",
            "s0.name",
            'Max(1, "print(1)")',
            "[print][0](1)",
            "(lambda: 1)()",
            "Symbol('a+print()')",
            "Symbol('s0', a=print())",
            "Integer(1)(2)",
            "1\nprint",
            "Integer(1",
        ):
            for field in ("sizes", "strides"):
                with self.subTest(size=size, field=field):
                    self.assert_unsafe(self.edited(lambda r, s=size, f=field: set_size(r, s, f)), "model.json", "size")

    def test_arithmetic_that_fxport_does_not_know_is_only_a_warning(self):
        (found,) = self.diagnostics(
            self.edited(lambda r: set_size(r, "OpaqueUnaryFn_cosh(Float('1.5e+3', precision=53))"))
        )
        self.assertEqual(found["severity"], "warning")
        self.assertIn("cosh", found["message"])

    def test_guard_code(self):
        for code in (
            CALL,
            "L['x'].size()[0] == 4 or print()",
            "L['x'].add_(1) == 1",
            "L['x'].__class__ == 1",
            "torch.rand(1) > 0",
            "True), print(",
            "True\nimport this",
            "L['\"+print()+\"'] == 1",
            "max(print for _ in L['x'])",
            "math.__loader__ == 1",
            "L['x'] (1)",
            "(print)()",
            "max(L['x'].size()[0], 1, key=abs) > 0",
            "max(1, **L['x']) > 0",
            "max(*L['x']) > 0",
            "L['x'].size()[0] != print",
            "L['x'].size()[0] != math.floor",
        ):
            with self.subTest(code):
                self.assert_unsafe(self.edited(lambda r, code=code: r.update(guards_code=[code])), "has the guard")

    def test_ordinary_guard_code(self):
        codes = [
            "torch.sym_float(L['x'].size()[0]) * 1.5e-3 < math.inf and not (L['p'].left[0].stride()[1] != 1)",
            "(1 if max(1, L['a b'][-1].storage_offset()) >= 2 else 0) == torch._sym_sqrt(___as_tensor(L['f']).item())",
        ]
        self.assert_no_alarm(self.edited(lambda record: record.update(guards_code=codes)))

    def test_operator_targets(self):
        for target in (
            "torch.os.getcwd",
            "os.getcwd",
            "_operator.attrgetter",
            "torch.ops.import_module",
            "torch.ops.aten.add.Tensor.__call__",
            "torch.ops.__class__.mro.default",
            "torch.ops.aten.from_file.default",
            "torch._higher_order_ops.utils.autograd_not_implemented",
            "torch._higher_order_ops.aoti_call_delegate.aoti_call_delegate",
        ):
            with self.subTest(target):
                self.assert_unsafe(self.edited(lambda r, t=target: node(r, "matmul").update(target=t)), target)
        as_argument = {"as_operator": "torch.os.getcwd"}
        self.assert_unsafe(self.edited(lambda r: node(r, "cond")["inputs"][0].update(arg=as_argument)), "getcwd")
        for target in (
            "torch.ops.mine.__and__.default",
            "torch._higher_order_ops.auto_functionalize.auto_functionalized",
        ):
            self.assert_no_alarm(self.edited(lambda r, t=target: node(r, "matmul").update(target=t)))

    def test_text_that_is_spliced_into_python(self):
        def name_keyword(record):
            node(record, "cond")["inputs"].append({"name": "a=print(),b", "arg": {"as_int": 1}, "kind": 2})

        def give_string(record):
            graph(record)["inputs"][-2] = {"as_string": "'+print()+'"}

        def name_module(record):
            node(record, "matmul")["metadata"]["nn_module_stack"] = 'a,b" if 0 else "c,Linear'

        def list_module(record):
            record["graph_module"]["module_call_graph"].append({"fqn": "a\\"})

        cases = [
            (self.edited(name_module), "the module path"),
            (self.edited(list_module), "the module path"),
            (self.archive().replace('"matmul"', '"a=print();b"'), "a value named"),
            (self.archive().replace('"getitem"', '"a=print();b_unused_0"'), "a value named"),
            (self.archive().replace('"name": "scale"', '"name": "a=print()"'), "a value named"),
            (self.archive().replace('"true_graph_0"', '"a\\"+print()+\\""'), "a subgraph named"),
            (self.archive().replace('"calls"', '"a\\"+print()+\\""'), "a weight named"),
            (self.archive().replace('\\\\\\"extra\\\\\\"', "\\\\\\\"e':print(),'f\\\\\\\""), "the parameter"),
            (self.edited(lambda r: root_call(r).update(forward_arg_names=["x", "s=print()", "e=1"])), "the parameter"),
            (self.edited(name_keyword), "an argument named"),
            (self.edited(give_string), "the constant input"),
        ]
        for archive, words in cases:
            with self.subTest(words):
                self.assert_unsafe(archive, words)

    def with_out_spec(self, kind, context):
        leaf = {"type": None, "context": None, "children_spec": []}
        spec = json.dumps([1, {"type": kind, "context": context, "children_spec": [leaf, leaf]}])
        return self.edited(lambda record: root_call(record).update(out_spec=spec))

    def test_call_structure_that_imports(self):
        enum = json.dumps(["a", {"__enum__": True, "fqn": "this:s", "name": "b"}])
        self.assert_unsafe(self.with_out_spec("builtins.dict", enum), "this:s", "import")
        factory = {"default_factory_module": "builtins", "default_factory_name": "list", "dict_context": ["a", "b"]}
        self.assert_no_alarm(self.with_out_spec("collections.defaultdict", factory))
        factory["default_factory_module"] = "this"
        self.assert_unsafe(self.with_out_spec("collections.defaultdict", factory), '"this"', "import")

    def test_printing_does_not_launder_it(self):
        enum = json.dumps(["a", {"__enum__": True, "fqn": "this:s", "name": "b"}])
        printed = self.fxport("print", self.path(self.with_out_spec("builtins.dict", enum))).stdout
        self.assertIn("unsafe-content", self.fxport("export", "-", stdin=printed, status=1).err)
        self.assertIn("unsafe-content", self.fxport("check", "-", stdin=printed, status=1).err)

    def test_entries(self):
        for name, words in (
            ("extra/../../word.txt", "out of the folder"),
            ("extra/..\\word.txt", "out of the folder"),
            ("data/aotinductor/model/word.so", "compiled"),
        ):
            with self.subTest(name):
                archive = self.archive()
                archive.entries[archive.root + name] = b""
                self.assert_unsafe(archive, name, words)

    def test_a_second_name_for_an_entry(self):
        for second, codes in ((b"extra_files/notes", []), (b"serialized_example_inputs.pt", ["bad-archive"])):
            entry, path = zipfile.ZipInfo("extra_files/notes"), self.path(self.archive("2.6"))
            entry.extra = struct.pack("<HHBI", 0x7075, 5 + len(second), 1, zlib.crc32(b"extra_files/notes")) + second
            with zipfile.ZipFile(path, "a") as opened:
                opened.writestr(entry, b"word")
            found = self.report(path, "--target", "fxport")["diagnostics"]
            self.assertEqual([d["code"] for d in found if d["severity"] == "error"], codes)

    def test_a_second_layout_in_the_same_file(self):
        archive = self.archive("2.6")
        archive.entries = self.archive().entries | archive.entries
        self.assert_unsafe(archive, "models/model.json", "second program")

    def test_a_weight_outside_its_folder(self):
        outside = {"path_name": "../../word"}
        archive = self.archive().edit_json(lambda value: value["config"]["calls"].update(outside), WEIGHTS)
        self.assert_unsafe(archive, "outside its folder")

    def test_export_passes_it_on_only_when_asked(self):
        archive = with_pickle(self.archive(), EXAMPLES, pickle.dumps(Printer(), 2))
        for target in ("torch", "fxport"):
            kept = self.fxport("export", self.path(archive), "--keep-unsafe", "--target", target)
            self.assertIn("unsafe-content", kept.err)
            self.assertEqual(Archive(kept.stdout)[EXAMPLES], archive[EXAMPLES])
            self.assert_unsafe(Archive(kept.stdout), "print")

    def test_stripping_the_example_inputs_removes_their_pickle(self):
        archive = with_pickle(self.archive(), EXAMPLES, pickle.dumps(Printer(), 2))
        stripped = Archive(self.fxport("export", self.path(archive), "--strip").stdout)
        self.assertEqual(self.diagnostics(stripped), [])
