"""Whatever a package holds is carried exactly, or the export is refused and names it."""

import itertools
import json
import pickletools
import struct

from archive_support import (
    LINEAR,
    RECORD,
    TENSORS,
    WEIGHT,
    ArchiveTest,
    entries_of,
    floats,
    safetensors,
    zipped,
)

PICKLE, MODEL, CONFIG = "model/data/weights/model.pt", "model/models/model.json", "model_weights_config.json"
END_OF_TENSOR = b"OrderedDict\n)RtR"


def buffers(type_text, body="aten.add.Tensor](args = (%a, %b))"):
    return f"""---
inputs:
  a: {{type: "{type_text}", kind: buffer, target: a}}
  b: {{type: "{type_text}", kind: buffer, target: b}}
---
graph():
    %a = placeholder[target=a]
    %b = placeholder[target=b]
    %c = call_function[target={body}
    return (c,)
"""


WRITES = "aten.add_.Tensor](args = (%a, %b))"
HEAD = """---
inputs:
  embed: {type: "f32[3, 2]", kind: parameter, target: embed.weight}
  head: {type: "f32[3, 2]", kind: parameter, target: head.weight}
---
graph():
    %embed = placeholder[target=embed]
    %head = placeholder[target=head]
    %y = call_function[target=aten.relu](args = (%head,))
    return (y,)
"""
MATRIX, OTHER = ("F32", [3, 2], WEIGHT), ("F32", [3, 2], floats(*range(6)))


def text(word):
    return b"X" + struct.pack("<I", len(word)) + word.encode()


def stored(archive):
    return [content for name, content in entries_of(archive).items() if "/weight_" in name]


def recalls(archive):
    """How many weights are an object that the pickle has made before."""
    pickle = entries_of(entries_of(archive)[PICKLE])["archive/data.pkl"]
    return sum(opcode.name.endswith("GET") for opcode, _, _ in pickletools.genops(pickle))


class LossTest(ArchiveTest):
    def native(self, source=LINEAR, weights=None, target="torch"):
        """The entries of an archive as PyTorch would have saved it."""
        entries = entries_of(self.export(source, weights=weights or safetensors(TENSORS), target=target))
        del entries[RECORD]
        return entries

    def repickled(self, change, source=LINEAR, weights=None):
        entries = self.native(source, weights, "torch-2.8")
        inner = entries_of(entries[PICKLE])
        return zipped({**entries, PICKLE: zipped({**inner, "archive/data.pkl": change(inner["archive/data.pkl"])})})

    def refusal(self, source, *flags, weights=None, target="torch"):
        given = ["--weights", self.write("weights", weights)] if weights else []
        done = self.fxport("export", "-", "--target", target, *given, *flags, stdin=source, status=1)
        self.assertEqual(done.stdout, b"")
        return done.err

    def assert_unfit(self, archive, target, words):
        self.assertIn(words, self.refusal(archive, target=target))
        found = self.report("-", "--target", target, stdin=archive, status=1)["diagnostics"]
        self.assertTrue(any(words in d["message"] for d in found), found)


class Signs(LossTest):
    def flagged(self, flags, type_text, tensor, *body):
        flagged = b"OrderedDict\n)R}(" + b"".join(text(flag) + b"\x88" for flag in flags) + b"utR"
        weights = safetensors({"a": tensor, "b": tensor})
        return self.repickled(lambda p: p.replace(END_OF_TENSOR, flagged, 1), buffers(type_text, *body), weights)

    def test_conjugated_and_negated_views_keep_their_values(self):
        pairs, numbers = ("C64", [2], floats(1, 2, -3, 0)), ("I16", [3], struct.pack("<3h", 256, -3, 0))
        for flags, type_text, tensor, wanted in [
            (["conj"], "c64[2]", pairs, floats(1, -2, -3, -0.0)),
            (["neg"], "c64[2]", pairs, floats(-1, -2, 3, -0.0)),
            (["conj", "neg"], "c64[2]", pairs, floats(-1, 2, 3, 0)),
            (["neg"], "f32[2]", ("F32", [2], floats(1, -2)), floats(-1, 2)),
            (["neg"], "i16[3]", numbers, struct.pack("<3h", -256, 3, 0)),
        ]:
            with self.subTest(flags=flags, type=type_text):
                archive = self.flagged(flags, type_text, tensor)
                self.assertEqual(self.report("-", stdin=archive, status=0)["diagnostics"], [])
                self.assertEqual(stored(self.export(archive)), [wanted, tensor[2]])
                self.assertEqual(stored(self.export(self.export(archive, target="torch-2.4"))), [wanted, tensor[2]])
                self.assertEqual(stored(self.export(buffers(type_text), weights=archive)), [wanted, tensor[2]])

    def test_diff_compares_the_values_and_not_what_is_stored(self):
        tensor = ("C64", [1], floats(1, 2))
        plain, conjugated = (self.flagged(flags, "c64[1]", tensor) for flags in ([], ["conj"]))
        path = self.write("conjugated.pt2", conjugated)
        self.fxport("diff", path, "-", stdin=plain, status=1)
        self.fxport("diff", path, "-", stdin=self.export(conjugated))

    def test_a_view_is_not_parted_from_a_base_that_may_be_written(self):
        def shared(*body):
            entries = entries_of(self.flagged(["conj"], "c64[1]", ("C64", [1], floats(1, 2)), *body))
            inner = entries_of(entries[PICKLE])
            inner["archive/data.pkl"] = inner["archive/data.pkl"].replace(text("1"), text("0"))
            return zipped({**entries, PICKLE: zipped(inner)})

        self.assertEqual(stored(self.export(shared())), [floats(1, -2), floats(1, 2)])
        self.assert_unfit(shared(WRITES), "torch", "share memory")
        self.export(shared(WRITES), target="torch-2.8")


class Objects(LossTest):
    def with_state(self):
        return self.repickled(lambda p: p[:-2] + text("net._extra_state") + b"}" + text("steps") + b"K\x07su.")

    def test_what_is_no_tensor_travels_in_its_pickle(self):
        archive = self.with_state()
        for target, name in (("torch", PICKLE), ("torch-2.8", PICKLE), ("torch-2.4", "serialized_state_dict.pt")):
            with self.subTest(target):
                written = self.export(archive, target=target)
                self.assertEqual(entries_of(written)[name], entries_of(archive)[PICKLE])
                self.assertTrue(self.report("-", "--target", target, stdin=written, status=0)["targets"][0]["loads"])
                self.assertEqual(self.export(written, target=target), written)

    def test_it_is_named_where_the_pickle_cannot_be_copied(self):
        self.assert_unfit(self.with_state(), "fxport", "net._extra_state")
        self.assertIn("net._extra_state", self.refusal(self.with_state(), "--device", "cuda"))
        self.assertIn("net._extra_state", self.refusal(self.with_state(), weights=safetensors(TENSORS)))

    def test_only_a_tensor_loads_without_its_values(self):
        for entry in ("kind: custom_object", 'kind: buffer, type: "Sym(3)"'):
            with self.subTest(entry):
                text = f"inputs:\n  q: {{{entry}, target: q}}\n  x: f32[2]\n---\ngraph():\n"
                text += "    %q = placeholder[target=q]\n    %x = placeholder[target=x]\n    return (x,)\n"
                kept = self.fxport("export", "-", "--target", "fxport", stdin=text).stdout
                for command, source in itertools.product(("check", "export"), (text, kept)):
                    self.assertIn("'q' without its value", self.fxport(command, "-", stdin=source, status=1).err)

    def test_a_sparse_weight_never_becomes_a_meta_tensor(self):
        archive = self.repickled(lambda p: p.replace(b"_rebuild_tensor_v2", b"_rebuild_sparse_tensor", 1))
        self.assertEqual(self.report("-", stdin=archive, status=0)["diagnostics"], [])
        self.assertEqual(entries_of(self.export(archive, target="torch"))[PICKLE], entries_of(archive)[PICKLE])
        self.assert_unfit(archive, "fxport", "net.weight")
        self.assertIn("'net.weight' is a pickled object", self.refusal(LINEAR, weights=archive))

    def test_attributes_are_kept_in_a_pickle_or_reported(self):
        for key, reported in (("tag", True), ("_dynamo_static_input_type", False)):
            state = b"\x89ccollections\nOrderedDict\n)R}" + text(key) + b"K\x01stRr"
            archive = self.repickled(
                lambda p, state=state: p.replace(b"_parameter\n", b"_parameter_with_state\n", 1).replace(
                    b"\x89ccollections\n" + END_OF_TENSOR + b"r", state, 1
                )
            )
            self.assertEqual("attributes of 'net.weight'" in self.fxport("export", "-", stdin=archive).err, reported)
            self.assertEqual(text(key) in self.export(archive, target="torch-2.6"), reported)

    def test_values_are_not_replaced_by_none(self):
        self.assertIn("and none in", self.refusal(self.linear(), weights=self.export()))

    def test_check_and_export_agree_on_a_weight_that_no_input_takes(self):
        entries = self.native()
        config = json.loads(entries[f"model/data/weights/{CONFIG}"])
        spare = config["config"]["scales"] = json.loads(json.dumps(config["config"]["net.bias"]))
        spare["tensor_meta"]["dtype"], spare["path_name"] = 29, "weight_2"
        entries |= {f"model/data/weights/{CONFIG}": json.dumps(config), "model/data/weights/weight_2": b"abc"}
        self.assert_unfit(zipped(entries), "torch-2.6", "scales")


class Ties(LossTest):
    def tied(self, target="fxport"):
        return self.export(
            HEAD, weights=safetensors({"embed.weight": MATRIX}, **{"head.weight": "embed.weight"}), target=target
        )

    def test_tied_weights_are_one_object_in_a_pickle(self):
        self.assertEqual(recalls(self.tied("torch-2.8")), 1)
        self.assertEqual(recalls(self.export(self.tied("torch"), target="torch-2.8")), 1)
        equal = safetensors({"embed.weight": MATRIX, "head.weight": MATRIX})
        self.assertEqual(recalls(self.export(HEAD, weights=equal, target="torch-2.8")), 0)
        self.assertEqual(recalls(self.export(HEAD, target="torch-2.8")), 0)

    def test_a_tie_takes_one_value(self):
        for values, make in ((OTHER, safetensors), (OTHER, lambda t: self.export(HEAD, weights=safetensors(t)))):
            equal, unequal = ({"embed.weight": values, "head.weight": head} for head in (values, MATRIX))
            self.assertEqual(stored(self.export(self.tied(), weights=make(equal))), [values[2]])
            self.assertRegex(
                self.refusal(self.tied(), weights=make(unequal)), "'embed.weight' and 'head.weight' are tied"
            )

    def test_the_help_for_a_missing_twin_can_be_followed(self):
        for listed in ("embed.weight", "head.weight"):
            weights = safetensors({listed: MATRIX})
            said = self.refusal(HEAD, weights=weights)
            self.assertIn(f"looks tied to '{listed}'", said)
            spec = self.write("tie.yaml", "inputs:\n  " + said.split("inputs:")[1].strip().splitlines()[0])
            archive = self.export(HEAD, "--spec", spec, weights=weights, target="torch-2.8")
            self.assertEqual((archive.count(WEIGHT), recalls(archive)), (1, 1))

    def test_a_stated_tie_outlasts_an_archive_without_values(self):
        stated = HEAD.replace("target: head.weight", "target: head.weight, tied_to: embed.weight")
        pickled = entries_of(self.export(stated, target="torch-2.8"))
        del pickled[RECORD]
        for source in (self.export(stated, target="torch"), self.export(zipped(pickled), target="torch")):
            for form in (source, self.fxport("print", "-", stdin=source).stdout):
                self.assertEqual(stored(self.export(form, weights=safetensors({"embed.weight": MATRIX}))), [WEIGHT])

    def test_a_tie_that_cannot_hold(self):
        spec = self.write("tie.yaml", "inputs: {head: {tied_to: embed.weight}}")
        apart = self.export(HEAD, weights=safetensors({"embed.weight": MATRIX, "head.weight": OTHER}))
        self.assertIn("different values", self.refusal(apart, "--spec", spec))
        self.assertIn("one type", self.refusal(HEAD.replace("f32", "f64", 1), "--spec", spec))
        self.assertIn("no weight has", self.refusal(HEAD.replace("target: embed.", "target: other."), "--spec", spec))

    def test_overlapping_weights_that_may_be_written_are_not_parted(self):
        weights = safetensors({name: ("F32", [2], floats(1, 2)) for name in "ab"})

        def overlapping(*body):
            entries = self.native(buffers("f32[2]", *body), weights)
            config = json.loads(entries[f"model/data/weights/{CONFIG}"])
            config["config"]["b"]["path_name"] = "weight_0"
            config["config"]["b"]["tensor_meta"]["storage_offset"]["as_int"] = 1
            del entries["model/data/weights/weight_1"]
            return zipped(
                entries | {f"model/data/weights/{CONFIG}": json.dumps(config), "model/data/weights/weight_0": WEIGHT}
            )

        self.assertIn("share memory", self.refusal(overlapping(WRITES), weights=weights))
        self.assertEqual(stored(self.export(overlapping(WRITES), weights=overlapping())), [WEIGHT])
        self.export(overlapping(), weights=weights)
        norm = "aten.batch_norm](args = (%c, None, None, %a, %b, True, 0.1, 1e-05, False))"
        rows = f"aten.ones](args = ([3, 2],))\n    %d = call_function[target={norm}"
        self.assertIn("share memory", self.refusal(overlapping(rows), weights=weights))


class Strides(LossTest):
    def test_weights_of_another_archive_get_the_strides_of_the_graph(self):
        weights = safetensors({"a": MATRIX, "b": OTHER})
        by_columns = self.export(buffers("f32[3, 2][1, 3]"), weights=weights)
        self.assertEqual(stored(self.export(buffers("f32[3, 2]"), weights=by_columns)), [WEIGHT, OTHER[2]])

    def test_a_transposed_view_is_not_taken_for_a_tie(self):
        source = buffers("f32[2, 2][2, 1]").replace("[2, 1]", "[1, 2]", 1)
        self.assertIn(
            "different strides", self.refusal(source, weights=safetensors({"b": ("F32", [2, 2], WEIGHT[:16])}, a="b"))
        )

    def test_strides_that_the_graph_reads_must_be_those_of_the_file(self):
        weights = safetensors({"a": MATRIX, "b": OTHER})
        for call in ("aten.as_strided](args = (%a, [2], [4]))", "aten.sym_stride.int](args = (%a, 0))"):
            self.assertIn("other strides", self.refusal(buffers("f32[3, 2][4, 1]", call), weights=weights))
        self.export(buffers("f32[3, 2][4, 1]", "aten.view](args = (%a, [3, 2]))"), weights=weights)


class Package(LossTest):
    def test_a_program_keeps_its_name(self):
        named = {
            name.replace("/model", "/encoder").replace("/encoders/", "/models/"): content
            for name, content in self.native().items()
        }
        for source in (zipped(named), self.export(zipped(named)), self.export(zipped(named), target="torch-2.6")):
            self.assertEqual(set(entries_of(self.export(source, target="torch"))), {*named, RECORD})
        self.assertIn("encoder", self.fxport("export", "-", "--target", "torch-2.6", stdin=zipped(named)).err)
        self.assertIn("name", self.refusal(LINEAR, "--spec", self.write("s.yaml", "notes: {program_name: ../x}")))

    def test_unknown_entries_are_carried_from_every_folder(self):
        added = {f"model/{name}": name.encode() for name in ("data/weights/LICENSE", "data/constants/a", ".data/b")}
        archive = zipped(self.native() | added)
        for target in ("torch-2.4", "fxport", "torch-2.8", "torch"):
            archive = self.export(archive, target=target)
        self.assertLessEqual(added.items(), entries_of(archive).items())

    def test_an_entry_that_a_loader_would_mistake_is_left_out_by_name(self):
        archive = zipped(self.native() | {"model/serialized_state_dict.json": b""})
        done = self.fxport("export", "-", "--target", "torch-2.6", stdin=archive)
        self.assertIn("serialized_state_dict.json' is left out", done.err)
        self.assertNotIn("serialized_state_dict.json", entries_of(done.stdout))

    def test_a_compiled_model_keeps_its_weights(self):
        entries = self.native()
        config = entries[f"model/data/weights/{CONFIG}"].replace(b"weight_0", b"weight_2")
        entries |= {f"model/data/weights/{CONFIG}": config, "model/data/weights/weight_2": WEIGHT}
        compiled = {"model/data/aotinductor/model/a.so": b"code", "model/data/weights/weight_0": b"folded"}
        for target in ("torch", "fxport"):
            written = self.export(zipped(entries | compiled), "--keep-unsafe", target=target)
            self.assertLessEqual(compiled.items(), entries_of(written).items())
            self.assertEqual(self.export(written, "--keep-unsafe", target=target), written)
            self.assertEqual(stored(self.export(weights=written))[0], WEIGHT)
        self.assertIn(
            "compiled", self.refusal(zipped(entries | compiled), "--keep-unsafe", weights=safetensors(TENSORS))
        )

    def test_a_field_of_a_newer_schema_stops_the_export(self):
        places = [
            lambda r: r,
            lambda r: r["graph_module"]["graph"]["nodes"][-1],
            lambda r: r["graph_module"]["graph"]["tensor_values"]["y"]["device"],
            lambda r: r["graph_module"]["module_call_graph"][0]["signature"],
        ]
        entries = self.native()
        for place in places:
            for minor, value, status in ((99, {"scale": 2}, 1), (99, False, 1), (99, None, 0), (15, 2, 0)):
                record = json.loads(entries[MODEL])
                record["schema_version"]["minor"], place(record)["calibration"] = minor, value
                archive = zipped(entries | {MODEL: json.dumps(record)})
                self.assertIn("calibration", self.fxport("export", "-", stdin=archive, status=status).err)
                self.report("-", "--target", "torch", stdin=archive, status=status)
                self.report("-", stdin=archive, status=0)

    def test_an_unknown_field_of_a_weight_stops_it_from_being_taken(self):
        entries, name = self.native(), f"model/data/weights/{CONFIG}"
        entries[name] = entries[name].replace(b'"is_param"', b'"codec":"zstd","is_param"')
        self.assertIn("codec", self.refusal(LINEAR, weights=zipped(entries)))

    def test_extra_files_may_differ_in_case_only_in_the_flat_layout(self):
        twins = {"extra_files/notes": b"lower", "extra_files/NOTES": b"upper"}
        entries = entries_of(self.linear("torch-2.6"))
        archive = zipped(entries | twins)
        self.assertLessEqual(twins.items(), entries_of(self.export(archive, target="torch-2.6")).items())
        self.assert_unfit(archive, "torch", "extra_files/NOTES")
        rooted = {name.replace("model/", "extra_files/", 1): content for name, content in self.native().items()}
        self.assert_refused(zipped(rooted | {"extra_files/BYTEORDER": b"big"}), "bad-archive", "duplicate")


class Unsigned(LossTest):
    def program(self, call):
        return buffers("f32[2]", call)

    def test_an_integer_past_int64_keeps_its_bits_in_every_form(self):
        for number in (2**63, 2**63 + 5, 2**64 - 1):
            source = self.program(f"aten.full_like](args = (%a, {number}), kwargs = {{dtype: torch.uint64}})")
            archive = self.export(source, target="torch-2.14")
            entries = entries_of(archive)
            self.assertIn(f'"as_int":{number}'.encode(), entries[MODEL])
            self.report("-", "--target", "torch-2.14", stdin=archive, status=0)
            printed = self.fxport("print", "-", stdin=archive).stdout
            self.assertEqual(entries_of(self.export(printed))[RECORD], entries.pop(RECORD))
            self.assertIn(f", {number})", self.fxport("print", "-", stdin=zipped(entries)).out)

    def test_it_is_not_the_negative_number_of_the_same_bits(self):
        sources = [self.program(f"aten.add.Tensor](args = (%a, {number}))") for number in (2**64 - 1, -1)]
        self.fxport("diff", self.write("a.pt2", self.export(sources[0])), "-", stdin=self.export(sources[1]), status=1)
        self.assert_unfit(sources[0], "torch-2.8", str(2**64 - 1))

    def test_where_pytorch_cannot_take_it(self):
        for call, words in [
            (f"aten.full](args = ([1], {2**63}))", "overflow"),
            (f"aten.view](args = (%a, [{2**63}]))", "bad-arguments"),
            (f"aten.arange](args = ({2**63},))", "bad-arguments"),
            (f"aten.add.Tensor](args = (%a, {2**64}))", "64 bits"),
        ]:
            self.assertIn(words, self.refusal(self.program(call)))
